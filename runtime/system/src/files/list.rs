//! `files`.
#![allow(clippy::unnecessary_cast, reason = "the fields of `Stat` differ in type between systems")]

use super::atomic::TEMPORARY_PREFIX;
use super::failure;
use super::glob::{Glob, Positions};
use super::walk::Walk;
use crate::arguments::{self, Options};
use crate::slots::Slots;
use crate::{cleanup, dry_run};
use hhy_core::ops::{path_extension, path_name};
use hhy_core::{Context, DateTime, Result, Source, Stream, Value, shape};
use hhy_format::Unit;
use hhy_policy::Access;
use rustix::fs::{FileType, Stat};

/// A file's device and inode.
type Identity = (u64, u64);

fn identity(status: &Stat) -> Identity {
    (status.st_dev as u64, status.st_ino as u64)
}

struct Folder {
    positions: Positions,
    /// Known when links are followed, to recognise one that leads back here.
    identity: Option<Identity>,
}

struct Listing {
    root: String,
    root_identity: Identity,
    glob: Glob,
    follow_links: bool,
    walk: Option<(Walk<Folder>, Slots)>,
    /// The directory that was met last, to be entered at the next pull.
    to_enter: Option<Folder>,
}

pub fn files(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let (root, glob) = (arguments::path("files", &args[0])?, arguments::text("files", &args[1])?);
    let follow_links = Options::new("files", args.get(2))?.flag("follow_symlinks", false)?;
    arguments::without_nul("a glob", glob)?;
    cx.permit(Access::Read(root.as_ref()))?;
    dry_run::describe(cx, &[("source", root), ("glob", glob)])?;
    let status = rustix::fs::stat(root).map_err(|error| failure("open", root, error))?;
    if !FileType::from_raw_mode(status.st_mode).is_dir() {
        return Err(failure("list", root, "it is not a directory"));
    }
    let (root, root_identity, glob) = (root.into(), identity(&status), Glob::new(glob));
    Ok(Stream::of(Listing { root, root_identity, glob, follow_links, walk: None, to_enter: None }, false))
}

impl Source for Listing {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let (walk, _) = match &mut self.walk {
            Some(started) => started,
            None => {
                // The root may have become a link since the call.
                cx.permit(Access::Read(self.root.as_ref()))?;
                let slot = Slots::files(cx, 1)?;
                let root = Folder { positions: self.glob.start(), identity: Some(self.root_identity) };
                self.walk.insert((Walk::new(cx, &self.root, root)?, slot))
            }
        };
        loop {
            cx.check()?;
            if let Some(folder) = self.to_enter.take() {
                walk.enter(cx, folder)?;
            }
            let Some(kind) = walk.advance()? else { return Ok(None) };
            let positions = walk.notes().next().map_or(&[][..], |folder| &folder.positions);
            let name = String::from_utf8_lossy(walk.name());
            let is_followed = kind.is_symlink() && self.follow_links;
            let is_match = self.glob.matches(positions, &name)
                && !(name.starts_with(TEMPORARY_PREFIX) && cleanup::is_temporary((*name).as_ref()));
            let inside =
                if kind.is_dir() || is_followed { self.glob.enter(positions, &name) } else { Vec::new() };
            if !is_match && inside.is_empty() {
                continue;
            } else if !is_match && !self.follow_links {
                self.to_enter = Some(Folder { positions: inside, identity: None });
                continue;
            }
            let Some(status) = walk.stat(is_followed)? else { continue };
            let (kind, identity) = (FileType::from_raw_mode(status.st_mode), Some(identity(&status)));
            if self.follow_links && walk.notes().any(|folder| folder.identity == identity) {
                continue;
            }
            if is_followed && (is_match || kind.is_dir()) {
                cx.permit(Access::Read(walk.path()))?;
            }
            if kind.is_dir() && !inside.is_empty() {
                self.to_enter = Some(Folder { positions: inside, identity });
            }
            if is_match && (kind.is_file() || kind.is_dir() || kind.is_symlink()) {
                return Ok(Some(record(walk.utf8_path()?, kind, &status)));
            }
        }
    }
}

fn time(seconds: i64, nanos: i64) -> Value {
    DateTime { nanos: seconds.saturating_mul(1_000_000_000).saturating_add(nanos), offset_minutes: 0 }.into()
}

fn record(path: &str, kind: FileType, status: &Stat) -> Value {
    macro_rules! layout {
        ($kind:ident) => {
            shape!($kind: "path", "name", "extension", "size", "created", "modified", "is_file", "is_dir", "is_symlink")
        };
    }
    #[cfg(target_os = "macos")]
    let created = time(status.st_birthtime as i64, status.st_birthtime_nsec as i64);
    #[cfg(not(target_os = "macos"))]
    let created = Value::NULL;
    let name = path_name(path);
    (if kind.is_dir() { layout!(Directory) } else { layout!(File) }).build([
        Value::path(path),
        name.into(),
        path_extension(name).into(),
        Value::unit(Unit::Bytes, status.st_size as f64),
        created,
        time(status.st_mtime as i64, status.st_mtime_nsec as i64),
        kind.is_file().into(),
        kind.is_dir().into(),
        kind.is_symlink().into(),
    ])
}
