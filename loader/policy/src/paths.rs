//! Finds where a path really leads, even one that does not exist yet.

use crate::Denial;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Default)]
struct Walk {
    place: PathBuf,
    links: Vec<PathBuf>,
    missing: bool,
}

impl Walk {
    fn follow(&mut self, path: &Path) -> Option<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                // Making the missing folder first would be a write that nobody checked.
                Component::ParentDir if self.missing => return None,
                Component::ParentDir => _ = self.place.pop(),
                Component::RootDir | Component::Prefix(_) => self.place.push(component),
                Component::Normal(name) => {
                    self.place.push(name);
                    match std::fs::read_link(&self.place).map_err(|error| error.kind()) {
                        Ok(_) if self.links.len() == MAX_LINKS => return None,
                        Ok(target) => {
                            self.links.push(self.place.clone());
                            self.place.pop();
                            self.follow(&target)?;
                        }
                        Err(ErrorKind::InvalidInput) => {}
                        // Too long to examine, though a shorter relative path to it would work.
                        Err(ErrorKind::InvalidFilename) => return None,
                        Err(_) => self.missing = true,
                    }
                }
            }
        }
        Some(())
    }
}

fn walk(path: &Path) -> Option<Walk> {
    let mut walk = Walk::default();
    if path.is_relative() {
        walk.place = std::env::current_dir().ok()?;
    }
    walk.follow(path).map(|()| walk)
}

/// The absolute path with no link or `..` in it. Unlike `canonicalize`, it follows a dangling link too.
pub fn real_location(path: &Path) -> Option<PathBuf> {
    walk(path).map(|walk| walk.place)
}

/// Where `path` leads, and each link on the way: replacing any of them changes what it names.
pub fn steps_to(path: &Path) -> Vec<PathBuf> {
    walk(path).map_or_else(Vec::new, |walk| walk.links.into_iter().chain([walk.place]).collect())
}

pub(crate) fn locate(path: &Path) -> Result<PathBuf, Denial> {
    real_location(path).ok_or_else(|| {
        Denial(format!(
            "the policy denies {}: it is too long, or has a loop of links or `..` after a missing folder",
            path.display()
        ))
    })
}

/// As [`locate`], but a link at the end stands for itself.
pub(crate) fn locate_unfollowed(path: &Path) -> Result<PathBuf, Denial> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(locate(folder)?.join(name)),
        None => locate(path),
    }
}
