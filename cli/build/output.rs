//! Chooses where each artifact goes, and keeps it off the files that it is built from.

use super::{Order, Unit};
use crate::failure::Failure;
use hhy_policy::real_location;
use hhy_store::ArtifactFile;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

fn default_name(source: &Path, standalone: bool) -> PathBuf {
    let stem = if source.extension().is_some_and(|extension| extension == "hhy") {
        source.with_extension("")
    } else {
        source.into()
    };
    if standalone { stem } else { stem.with_added_extension("hhyc") }
}

/// A standalone program's default name has no extension, so it may well be that of some other file.
fn spare_stranger(output: PathBuf, standalone: bool) -> Result<PathBuf, Failure> {
    if standalone && output.is_file() && ArtifactFile::open(&output).is_err() {
        let output = output.display();
        return Err(Failure::usage(format!(
            "will not overwrite {output}: it is not a standalone program; remove it, or name the output with -o"
        )));
    }
    Ok(output)
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

/// Pairs each source with its output.
pub fn assign<'a>(
    sources: &[&'a Path],
    given: Option<&PathBuf>,
    standalone: bool,
) -> Result<Vec<(&'a Path, PathBuf)>, Failure> {
    let output = |source: &Path| match (given, default_name(source, standalone)) {
        (None, beside) => spare_stranger(beside, standalone),
        (Some(folder), beside) if is_folder(folder) => {
            spare_stranger(folder.join(beside.file_name().unwrap_or_default()), standalone)
        }
        (Some(file), _) if sources.len() == 1 => Ok(file.clone()),
        (Some(_), _) => Err(Failure::usage("with several source files, -o has to name a folder")),
    };
    sources.iter().map(|&source| Ok((source, output(source)?))).collect()
}

/// Refuses, before anything is written, an output that would replace an input or another output.
pub(super) fn spare_inputs(order: &Order<'_>, units: &[Unit]) -> Result<(), Failure> {
    let named =
        order.settings_files.iter().map(|path| path.as_path()).chain(order.files.iter().map(|file| file.0));
    let named: Vec<_> = named.filter_map(real_location).collect();
    let read =
        units.iter().flat_map(|unit| unit.program.sources.files()).filter_map(|(_, file)| file.location());
    let inputs: HashSet<_> = read.chain(named.iter().map(PathBuf::as_path)).collect();
    let mut outputs = HashSet::new();
    for output in units.iter().map(|unit| &unit.output).chain(order.depfile) {
        let Some(place) = real_location(output) else { continue };
        let objection = if inputs.contains(place.as_path()) {
            "it is one of the program's own inputs"
        } else if place.extension().is_some_and(|extension| extension == "hhy") && is_text(&place) {
            "it is a source file"
        } else if !outputs.insert(place) {
            "two outputs would go there"
        } else {
            continue;
        };
        return Err(Failure::usage(format!(
            "will not overwrite {}: {objection}; choose another name with -o",
            output.display()
        )));
    }
    Ok(())
}

fn is_text(path: &Path) -> bool {
    path.is_file() && hhy_store::Script::open(path).is_ok()
}
