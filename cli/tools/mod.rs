//! The commands that examine, tidy and try out sources.

pub mod check;
pub mod contracts;
pub mod fmt;
pub mod listing;
pub mod repl;

use crate::failure::Failure;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// `path` itself or, for a folder, each `.hhy` file below it. Hidden names and links in it are passed over.
fn sources_at(path: &Path) -> Vec<Result<PathBuf, Failure>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_shown = |item: &DirEntry| !item.file_name().as_encoded_bytes().starts_with(b".");
    let is_source = |item: &DirEntry| {
        item.file_type().is_file() && item.path().extension().is_some_and(|end| end == "hhy")
    };
    let order = |item: &DirEntry| (item.file_type().is_dir(), item.file_name().to_owned());
    let walk = WalkDir::new(path).min_depth(1).sort_by_key(order).into_iter().filter_entry(is_shown);
    let unreadable = |error: walkdir::Error| {
        let folder = error.path().unwrap_or(path).display().to_string();
        Failure::io(format!(
            "cannot open {folder}: {}",
            error.into_io_error().map(|why| why.to_string()).unwrap_or_default()
        ))
    };
    let mut found: Vec<_> = (walk.filter(|item| item.as_ref().map_or(true, is_source)))
        .map(|item| item.map(DirEntry::into_path).map_err(unreadable))
        .collect();
    if found.is_empty() {
        found.push(Err(Failure::io(format!("there is no .hhy file in the folder {}", path.display()))));
    }
    found
}

/// Of several files, the last to fail gives the exit status.
fn last_failure(statuses: impl Iterator<Item = u8>) -> u8 {
    statuses.fold(0, |earlier, status| if status == 0 { earlier } else { status })
}
