//! Output to a file. A replacement is written beside its target and renamed onto it, or leaves no trace.

use super::failure;
use super::input::BLOCK;
use crate::cleanup::{self, Leftover, Ticket};
use crate::{os, wait};
use hhy_core::fault::Reason;
use hhy_core::{Context, Fault, Result, output};
use rustix::event::PollFlags;
use rustix::io::Errno;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::TempPath;

/// How the name of every temporary file begins.
pub const TEMPORARY_PREFIX: &str = ".hhy-tmp-";
const WRITE_BLOCK: usize = 4 * BLOCK;
const WRITEBACK_STEP: usize = 8 << 20;
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub overwrite: bool,
    pub create_parents: bool,
    /// The permission bits to give the file, in place of those of the one that it replaces.
    pub mode: Option<u32>,
    /// Whether a link at the target is itself replaced, as by a rename, and not what it leads to.
    pub replaces_link: bool,
}

struct Replacement {
    // Declared first, so that the file is deleted before it leaves the list.
    temporary: TempPath,
    _ticket: Ticket,
    target: PathBuf,
    overwrite: bool,
}

pub struct Output<'a> {
    file: File,
    name: &'a str,
    pending: Vec<u8>,
    since_writeback: usize,
    /// `None` when writing in place.
    replacement: Option<Replacement>,
}

#[cold]
pub fn already_exists(name: &str) -> Fault {
    failure("write", name, "it already exists").with_help("pass {overwrite: true} to replace it")
}

impl<'a> Output<'a> {
    /// Begins a replacement of `name`, which the caller is permitted to write.
    pub fn replacing(cx: &mut Context, name: &'a str, placement: Placement) -> Result<Output<'a>> {
        let entry = fs::symlink_metadata(name).ok();
        if entry.is_some() && !placement.overwrite {
            return Err(already_exists(name));
        }
        let entry = entry.filter(|entry| !(entry.is_symlink() && placement.replaces_link));
        let is_link = entry.as_ref().is_some_and(Metadata::is_symlink);
        let old = if is_link { fs::metadata(name).ok() } else { entry };
        if old.as_ref().is_some_and(|old| !old.is_file() || is_link && standard_stream(old).is_some()) {
            return Output::appending(cx, name);
        }
        let target = if is_link { link_target(name.into()) } else { Ok(name.into()) };
        match target.and_then(|target| create_temporary(target, old.as_ref(), placement)) {
            Ok((file, replacement)) => Ok(Output::new(file, name, Some(replacement))),
            Err(error) if error.kind() == ErrorKind::NotFound && !placement.create_parents => {
                Err(failure("write", name, "its folder does not exist")
                    .with_help("make the folder first, with `make_dir`"))
            }
            Err(error) => Err(failure("write", name, error)),
        }
    }

    /// Opens `name`, which the caller is permitted to write, to add to it in place.
    pub fn appending(cx: &mut Context, name: &'a str) -> Result<Output<'a>> {
        let existing = fs::metadata(name).ok();
        if let Some(stream) = existing.as_ref().and_then(standard_stream) {
            output::flush()?;
            return Ok(Output::new(stream, name, None));
        }
        let is_fifo = existing.is_some_and(|existing| existing.file_type().is_fifo());
        let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
        loop {
            match File::options().append(true).create(true).custom_flags(flags).open(name) {
                Ok(file) => return Ok(Output::new(file, name, None)),
                Err(error) if is_fifo && error.raw_os_error() == Some(libc::ENXIO) => {
                    wait::sleep(cx, wait::SLICE)?
                }
                Err(error) => return Err(failure("write", name, error)),
            }
        }
    }

    fn new(file: File, name: &'a str, replacement: Option<Replacement>) -> Output<'a> {
        Output { file, name, pending: Vec::new(), since_writeback: 0, replacement }
    }

    /// Adds `bytes` and then `end`.
    #[inline(always)]
    pub fn write<const N: usize>(&mut self, cx: &mut Context, bytes: &[u8], end: [u8; N]) -> Result<()> {
        if self.pending.len() + bytes.len() + N > WRITE_BLOCK {
            self.write_through(cx, bytes)?;
        } else {
            self.pending.extend_from_slice(bytes);
        }
        self.pending.extend(end);
        Ok(())
    }

    /// Fills the buffer and writes whole blocks, which the file system takes fastest.
    #[inline(never)]
    fn write_through(&mut self, cx: &mut Context, bytes: &[u8]) -> Result<()> {
        let (head, tail) = bytes.split_at(WRITE_BLOCK.saturating_sub(self.pending.len()).min(bytes.len()));
        self.pending.extend_from_slice(head);
        self.flush(cx)?;
        let (blocks, rest) = tail.as_chunks::<WRITE_BLOCK>();
        for (index, block) in blocks.iter().enumerate() {
            // A handler may still save a small file after a cancellation.
            if index >= 4 && self.replacement.is_some() {
                cx.check()?;
            }
            self.write_now(cx, block)?;
        }
        self.pending.extend_from_slice(rest);
        Ok(())
    }

    fn flush(&mut self, cx: &mut Context) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        self.write_now(cx, &pending)?;
        self.pending = pending;
        self.pending.clear();
        Ok(())
    }

    /// Writes past the buffer, which must be empty.
    pub fn write_now(&mut self, cx: &mut Context, mut bytes: &[u8]) -> Result<()> {
        self.since_writeback += bytes.len();
        while !bytes.is_empty() {
            match self.file.write(bytes) {
                Ok(0) => return Err(failure("write", self.name, "it takes no more data")),
                Ok(count) if count == bytes.len() => break,
                Ok(count) => bytes = &bytes[count..],
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                // As with `print`, a reader that has had enough ends the run quietly.
                Err(error) if error.kind() == ErrorKind::BrokenPipe && self.is_standard_stream() => {
                    return Err(Reason::Exit(0).into());
                }
                Err(error) => return Err(failure("write", self.name, error)),
            }
            cx.check()?;
            wait::ready(cx, &self.file, PollFlags::OUT)?;
        }
        if self.since_writeback >= WRITEBACK_STEP {
            self.since_writeback = 0;
            os::start_writeback(&self.file);
        }
        Ok(())
    }

    fn is_standard_stream(&self) -> bool {
        self.file.metadata().is_ok_and(|metadata| standard_stream(&metadata).is_some())
    }

    /// Dates a replacement, once all of it has been written. Some file systems keep no times.
    pub fn set_modified(&self, time: SystemTime) {
        if self.replacement.is_some() {
            _ = self.file.set_modified(time);
        }
    }

    /// Writes what is left, and puts a replacement in its place.
    pub fn finish(mut self, cx: &mut Context) -> Result<()> {
        self.flush(cx)?;
        let Some(Replacement { temporary, target, overwrite, _ticket }) = self.replacement else {
            return Ok(());
        };
        sync(&self.file).map_err(|error| failure("write", self.name, error))?;
        cx.refuse_if_abandoned()?;
        let renamed = if overwrite { temporary.persist(target) } else { temporary.persist_noclobber(target) };
        renamed.map_err(|refusal| match refusal.error.kind() {
            ErrorKind::AlreadyExists => already_exists(self.name),
            _ => failure("write", self.name, refusal.error),
        })
    }
}

/// Not `File::sync_all`, which on macOS also empties the drive's cache, at tens of milliseconds a call.
fn sync(file: &File) -> io::Result<()> {
    match rustix::io::retry_on_intr(|| rustix::fs::fsync(file)) {
        // This file system has nothing to sync, or no way to.
        Err(Errno::INVAL | Errno::NOTSUP) => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref())
}

/// Makes the name `path` outlast a crash, which syncing its file does not. An unreadable folder cannot be synced.
pub fn sync_name(path: &Path) -> io::Result<()> {
    File::open(folder_of(path)).map_or(Ok(()), |folder| sync(&folder))
}

/// Standard output or error, if `file` is where it leads, as `/dev/stdout` does. Sharing it keeps writes in order.
fn standard_stream(file: &Metadata) -> Option<File> {
    [io::stdout().as_fd(), io::stderr().as_fd()].into_iter().find_map(|stream| {
        let status = rustix::fs::fstat(stream).ok()?;
        let is_same = (status.st_dev as u64, status.st_ino) == (file.dev(), file.ino());
        is_same.then(|| stream.try_clone_to_owned().ok().map(File::from))?
    })
}

/// Where a chain of links ends, whether or not anything is there.
fn link_target(mut path: PathBuf) -> io::Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.set_file_name(next);
    }
    Err(Errno::LOOP.into())
}

fn create_temporary(
    target: PathBuf,
    old: Option<&Metadata>,
    placement: Placement,
) -> io::Result<(File, Replacement)> {
    let folder = folder_of(&target);
    if placement.create_parents && old.is_none() {
        fs::create_dir_all(folder)?;
    }
    let mode = placement.mode.or(old.map(|old| old.mode()));
    let mut options = File::options();
    // Private until its owner and mode are settled; a new file gets what the umask leaves.
    options.write(true).create_new(true).mode(if mode.is_some() { 0o600 } else { 0o666 });
    let create = |path: &Path| cleanup::enlist(Leftover::File(path.into()), |_| options.open(path));
    let ((file, _ticket), temporary) =
        tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, create)?.into_parts();
    // Only root may give a file away, and some file systems have no owners or modes.
    if let Some(old) = old {
        _ = std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| std::os::unix::fs::fchown(&file, None, Some(old.gid())));
    }
    if let Some(mode) = mode {
        _ = file.set_permissions(Permissions::from_mode(mode & 0o777));
    }
    Ok((file, Replacement { temporary, _ticket, target, overwrite: placement.overwrite }))
}
