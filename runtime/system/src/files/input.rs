//! A file, pipe or device that is being read.

use super::failure;
use crate::wait;
use hhy_core::{Context, Result};
use hhy_policy::Access;
use rustix::event::PollFlags;
use rustix::io::Errno;
use std::fs::{File, Metadata};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;

/// Bytes in one read or write: enough to hide the system call, and few enough to stay in the cache.
pub const BLOCK: usize = 64 << 10;

pub struct Input {
    /// `None` is standard input.
    file: Option<(File, Metadata)>,
    pub name: String,
}

impl Input {
    pub fn open(cx: &Context, path: &str) -> Result<Input> {
        cx.permit(Access::Read(path.as_ref()))?;
        // Opening a FIFO would otherwise wait for its writer, deaf to cancellation.
        let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path);
        match opened.and_then(|file| file.metadata().map(|metadata| (file, metadata))) {
            Ok((_, metadata)) if metadata.is_dir() => Err(failure("open", path, "it is a directory")),
            Ok(file) => Ok(Input { file: Some(file), name: path.into() }),
            Err(error) => Err(failure("open", path, error)),
        }
    }

    pub fn stdin() -> Input {
        Input { file: None, name: "standard input".into() }
    }

    pub fn is_stdin(&self) -> bool {
        self.file.is_none()
    }

    /// The file and its metadata, if it is a regular one.
    pub fn regular(&self) -> Option<&(File, Metadata)> {
        self.file.as_ref().filter(|(_, metadata)| metadata.is_file())
    }

    /// The size that the system reports. Only a hint: a file may grow, and those under `/proc` report none.
    pub fn expected_size(&self) -> u64 {
        self.regular().map_or(0, |(_, metadata)| metadata.len())
    }

    /// A buffer to read with: no larger than a small file needs.
    pub fn buffer(&self) -> Vec<u8> {
        match self.expected_size() {
            0 => vec![0; BLOCK],
            size => vec![0; size.clamp(4096, BLOCK as u64) as usize],
        }
    }

    /// Reads what is there, waiting for at least one byte. Zero is the end.
    pub fn read(&self, cx: &mut Context, buffer: &mut [u8]) -> Result<usize> {
        let file = self.file.as_ref().map_or(rustix::stdio::stdin(), |(file, _)| file.as_fd());
        loop {
            if self.regular().is_none() {
                wait::ready(cx, file, PollFlags::IN)?;
            }
            match rustix::io::read(file, &mut *buffer) {
                Ok(count) => return Ok(count),
                Err(Errno::INTR | Errno::AGAIN) => cx.check()?,
                Err(error) => return Err(failure("read", &self.name, error)),
            }
        }
    }
}
