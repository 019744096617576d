//! A depth-first walk that holds one descriptor however deep it goes, and stats only the entries that it is asked to.

use super::failure;
use hhy_core::{Code, Context, Fault, Result};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// A directory whose names have been read, with what the walk's user keeps about it.
struct Level<T> {
    names: Vec<u8>,
    /// Where each name ends in `names`, and its type if the file system gave one.
    entries: std::vec::IntoIter<(usize, FileType)>,
    next_name: usize,
    /// The length of the directory's path, with its `/`.
    prefix: usize,
    note: T,
}

pub struct Walk<T> {
    levels: Vec<Level<T>>,
    /// The path of the current entry.
    path: Vec<u8>,
    /// The directory of the current entry, once it has been needed.
    directory: Option<OwnedFd>,
}

/// An entry that has vanished or may not be seen is passed over. Any other failure would lose entries unnoticed.
fn unless_unreadable<T>(outcome: rustix::io::Result<T>, path: &[u8]) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error @ (Errno::MFILE | Errno::NFILE | Errno::NOMEM | Errno::IO | Errno::NAMETOOLONG)) => {
            Err(failure("list", &String::from_utf8_lossy(path), error))
        }
        Err(_) => Ok(None),
    }
}

fn open_directory(path: &[u8]) -> Result<Option<OwnedFd>> {
    let (name, flags) = (if path.is_empty() { b"." } else { path }, OFlags::DIRECTORY | OFlags::CLOEXEC);
    unless_unreadable(rustix::io::retry_on_intr(|| rustix::fs::open(name, flags, Mode::empty())), name)
}

impl<T> Walk<T> {
    /// A walk of the directory `root`, which is followed if it is a link.
    pub fn new(cx: &mut Context, root: &str, note: T) -> Result<Walk<T>> {
        let path = if root == "." { Vec::new() } else { root.into() };
        let mut walk = Walk { levels: Vec::new(), path, directory: None };
        walk.enter(cx, note)?;
        Ok(walk)
    }

    /// Makes the contents of the current entry come next.
    pub fn enter(&mut self, cx: &mut Context, note: T) -> Result<()> {
        let Some(directory) = open_directory(&self.path)? else { return Ok(()) };
        let Some(mut reader) = unless_unreadable(Dir::new(directory), &self.path)? else { return Ok(()) };
        let (mut names, mut entries) = (Vec::new(), Vec::new());
        while let Some(read) = reader.read() {
            cx.check()?;
            let Some(entry) = unless_unreadable(read, &self.path)? else { break };
            if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
                names.extend_from_slice(entry.file_name().to_bytes());
                entries.push((names.len(), entry.file_type()));
            }
        }
        if self.path.last().is_some_and(|last| *last != b'/') {
            self.path.push(b'/');
        }
        self.directory = None;
        self.levels.push(Level {
            names,
            entries: entries.into_iter(),
            next_name: 0,
            prefix: self.path.len(),
            note,
        });
        Ok(())
    }

    /// Moves to the next entry, and gives its own type: that of a link is `Symlink`.
    pub fn advance(&mut self) -> Result<Option<FileType>> {
        while let Some(level) = self.levels.last_mut() {
            let Some((end, kind)) = level.entries.next() else {
                self.levels.pop();
                self.directory = None;
                continue;
            };
            self.path.truncate(level.prefix);
            self.path.extend_from_slice(&level.names[std::mem::replace(&mut level.next_name, end)..end]);
            if kind != FileType::Unknown {
                return Ok(Some(kind));
            } else if let Some(status) = self.stat(false)? {
                return Ok(Some(FileType::from_raw_mode(status.st_mode)));
            }
        }
        Ok(None)
    }

    fn prefix(&self) -> usize {
        self.levels.last().map_or(0, |level| level.prefix)
    }

    pub fn name(&self) -> &[u8] {
        &self.path[self.prefix()..]
    }

    pub fn path(&self) -> &Path {
        OsStr::from_bytes(&self.path).as_ref()
    }

    pub fn utf8_path(&self) -> Result<&str> {
        str::from_utf8(&self.path).map_err(|_| {
            Fault::new(Code::PathUtf8, format!("the path {} is not UTF-8; rename it", self.path().display()))
        })
    }

    /// The notes of the directories that hold the current entry, innermost first.
    pub fn notes(&self) -> impl Iterator<Item = &T> {
        self.levels.iter().rev().map(|level| &level.note)
    }

    /// The status of the current entry, unless it has gone.
    pub fn stat(&mut self, follow_link: bool) -> Result<Option<Stat>> {
        if self.directory.is_none() {
            self.directory = open_directory(&self.path[..self.prefix()])?;
        }
        let Some(directory) = &self.directory else { return Ok(None) };
        let flags = if follow_link { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        unless_unreadable(rustix::fs::statat(directory, self.name(), flags), &self.path)
    }
}
