//! What `watch` sees at one moment, and the changes between two moments.

use crate::files::atomic::TEMPORARY_PREFIX;
use crate::files::failure;
use crate::files::walk::Walk;
use hashbrown::HashMap;
use hhy_core::{Context, Result};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The time of creation tells a file from an earlier one whose inode it has reused.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    device: u64,
    inode: u64,
    created: Option<SystemTime>,
}

#[derive(Clone, Copy, PartialEq)]
struct State {
    identity: Identity,
    modified: Option<SystemTime>,
    size: u64,
}

impl State {
    fn of(metadata: &Metadata) -> State {
        let identity =
            Identity { device: metadata.dev(), inode: metadata.ino(), created: metadata.created().ok() };
        State { identity, modified: metadata.modified().ok(), size: metadata.len() }
    }
}

#[derive(Default)]
pub struct Snapshot {
    files: Vec<(String, State)>,
    pub places: Vec<Place>,
}

/// Where a change can make the next snapshot differ. Nearly all are directories.
#[derive(PartialEq)]
pub struct Place {
    /// Absolute.
    pub path: PathBuf,
    pub identity: Identity,
    /// The one name in it that matters, if it is only on the way to the target.
    pub sole_entry: Option<OsString>,
}

#[derive(Debug, PartialEq)]
pub struct Change {
    pub kind: &'static str,
    pub path: String,
    pub old_path: Option<String>,
}

impl Place {
    fn whole(path: PathBuf, metadata: &Metadata) -> Place {
        Place { path, identity: State::of(metadata).identity, sole_entry: None }
    }

    fn at(path: &Path) -> Option<Place> {
        Some(Place::whole(std::path::absolute(path).ok()?, &fs::metadata(path).ok()?))
    }
}

/// For each of `steps`, the nearest folder above it that exists.
fn folders_of(steps: &[PathBuf]) -> Vec<Place> {
    let folder = |entry: &Path| {
        Some(Place { sole_entry: entry.file_name().map(Into::into), ..Place::at(entry.parent()?)? })
    };
    steps.iter().filter_map(|step| step.ancestors().find_map(folder)).collect()
}

impl Snapshot {
    /// A file, which may be missing. Its folder shows an editor replacing it, and those of the links on the way
    /// show them being switched. Only the file itself shows a write through another name or mount.
    pub fn of_file(path: &str) -> Snapshot {
        let files = fs::metadata(path).iter().map(|metadata| (path.into(), State::of(metadata))).collect();
        let mut places = folders_of(&hhy_policy::steps_to(path.as_ref()));
        places.extend(Place::at(path.as_ref()));
        Snapshot { files, places }
    }

    pub fn of_directory(cx: &mut Context, root: &str, recursive: bool) -> Result<Snapshot> {
        let refuse = |error| failure("watch", root, error);
        let metadata = fs::metadata(root).map_err(refuse)?;
        let cwd =
            if root.starts_with('/') { PathBuf::new() } else { std::env::current_dir().map_err(refuse)? };
        let mut links = hhy_policy::steps_to(root.as_ref());
        links.pop();
        let mut snapshot = Snapshot { files: Vec::new(), places: folders_of(&links) };
        snapshot.places.push(Place::whole(cwd.join(root), &metadata));
        let mut walk = Walk::new(cx, root, ())?;
        while let Some(kind) = walk.advance()? {
            cx.check()?;
            let is_wanted = if kind.is_dir() { recursive } else { kind.is_file() || kind.is_symlink() };
            if !is_wanted || memchr::memmem::find(walk.name(), TEMPORARY_PREFIX.as_bytes()).is_some() {
                continue;
            }
            let Ok(metadata) = fs::symlink_metadata(walk.path()) else { continue };
            if kind.is_dir() {
                snapshot.places.push(Place::whole(cwd.join(walk.path()), &metadata));
                walk.enter(cx, ())?;
            } else {
                snapshot.files.push((walk.utf8_path()?.into(), State::of(&metadata)));
            }
        }
        Ok(snapshot)
    }

    fn by_path(&self) -> HashMap<&str, State> {
        self.files.iter().map(|(path, state)| (path.as_str(), *state)).collect()
    }

    pub fn changes_to(&self, next: &Snapshot) -> Vec<Change> {
        let (before, after) = (self.by_path(), next.by_path());
        // Only a file that has just arrived at its path can be the result of a rename.
        let mut arrivals = HashMap::<Identity, Vec<(&str, State)>>::new();
        for (path, state) in next.files.iter().rev() {
            if before.get(path.as_str()).is_none_or(|old| old.identity != state.identity) {
                arrivals.entry(state.identity).or_default().push((path, *state));
            }
        }
        let (mut changes, mut renamed) = (Vec::new(), hashbrown::HashSet::new());
        for (path, old) in &self.files {
            let change = |kind| Change { kind, path: path.clone(), old_path: None };
            // With no time of creation to go by, only an unchanged file is taken for the same one.
            let is_same_file = |(_, new): &mut (&str, State)| old.identity.created.is_some() || new == old;
            match after.get(path.as_str()) {
                Some(new) => changes.extend((new != old).then(|| change("modified"))),
                None => match arrivals.get_mut(&old.identity).and_then(|paths| paths.pop_if(is_same_file)) {
                    Some((new_path, _)) => {
                        renamed.insert(new_path);
                        changes.push(Change {
                            kind: "renamed",
                            path: new_path.into(),
                            old_path: Some(path.clone()),
                        });
                    }
                    None => changes.push(change("removed")),
                },
            }
        }
        let paths = next.files.iter().map(|(path, _)| path.as_str());
        let created = paths.filter(|path| !before.contains_key(path) && !renamed.contains(path));
        changes.extend(created.map(|path| Change { kind: "created", path: path.into(), old_path: None }));
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    /// Each file is its path, inode, second of creation and size.
    type Files<'a> = &'a [(&'a str, u64, Option<u64>, u64)];

    fn changes(before: Files<'_>, after: Files<'_>) -> Vec<String> {
        let snapshot = |files: Files<'_>| {
            let files = files.iter().map(|&(path, inode, created, size)| {
                let created = created.map(|second| SystemTime::UNIX_EPOCH + Duration::from_secs(second));
                (
                    path.into(),
                    State { identity: Identity { device: 1, inode, created }, modified: None, size },
                )
            });
            Snapshot { files: files.collect(), places: Vec::new() }
        };
        let changes = snapshot(before).changes_to(&snapshot(after));
        changes.iter().map(|change| format!("{} {}", change.kind, change.path)).collect()
    }

    #[test]
    fn only_the_same_file_under_a_new_name_is_a_rename() {
        assert_eq!(changes(&[("a", 7, Some(1), 0)], &[("b", 7, Some(1), 9)]), ["renamed b"]);
        assert_eq!(changes(&[("a", 7, Some(1), 0)], &[("b", 7, Some(2), 0)]), ["removed a", "created b"]);
        assert_eq!(changes(&[("a", 7, None, 0)], &[("b", 7, None, 0)]), ["renamed b"]);
        assert_eq!(changes(&[("a", 7, None, 0)], &[("b", 7, None, 9)]), ["removed a", "created b"]);
        assert_eq!(
            changes(&[("a", 7, None, 0), ("link", 7, None, 0)], &[("link", 7, None, 0)]),
            ["removed a"]
        );
    }
}
