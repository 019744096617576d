//! Standard output and error, shared by all threads. Each write arrives whole.
#![allow(unsafe_code)]

use crate::fault::Reason;
use crate::{Code, Fault, Result, interrupt};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::sync::{Mutex, MutexGuard, PoisonError};

const CAPACITY: usize = 64 << 10;

/// Nothing allocates while it is locked, so the allocator can flush it when it ends a run.
struct Buffer {
    bytes: [u8; CAPACITY],
    len: usize,
    probed: bool,
    is_terminal: bool,
}

static STDOUT: Mutex<Buffer> =
    Mutex::new(Buffer { bytes: [0; CAPACITY], len: 0, probed: false, is_terminal: false });

/// Standard output without the standard library's line buffer.
fn raw_stdout() -> ManuallyDrop<File> {
    // SAFETY: descriptor 1 is open for the life of the process, and this never closes it.
    ManuallyDrop::new(unsafe { File::from_raw_fd(1) })
}

/// Writes all of `bytes`, unless a cancellation arrives while a reader keeps it waiting.
fn write_whole(mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match raw_stdout().write(bytes) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => bytes = &bytes[count..],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        if !bytes.is_empty() && interrupt::pending() & (interrupt::CANCELLED | interrupt::TIMED_OUT) != 0 {
            return Err(io::ErrorKind::Interrupted.into());
        }
    }
    Ok(())
}

fn lock() -> MutexGuard<'static, Buffer> {
    STDOUT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Buffer {
    fn flush(&mut self) -> io::Result<()> {
        let len = std::mem::take(&mut self.len);
        write_whole(&self.bytes[..len])
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.probed {
            (self.probed, self.is_terminal) = (true, raw_stdout().is_terminal());
        }
        if self.is_terminal || bytes.len() > CAPACITY - self.len {
            self.flush()?;
            if self.is_terminal || bytes.len() > CAPACITY {
                return write_whole(bytes);
            }
        }
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }
}

#[cold]
fn write_fault(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Reason::Exit(0).into(),
        io::ErrorKind::Interrupted => crate::context::stopped(),
        _ => Fault::new(Code::Io, format!("cannot write output: {error}")),
    }
}

/// Writes to standard output, buffered unless it is a terminal. A closed pipe ends the run quietly.
pub fn write(text: &str) -> Result<()> {
    let written = lock().write(text.as_bytes());
    written.map_err(write_fault)
}

/// Called before any wait, child process or exit.
pub fn flush() -> Result<()> {
    let flushed = lock().flush();
    flushed.map_err(write_fault)
}

/// Writes to standard error, after what is waiting for standard output.
pub fn write_error(text: &str) -> Result<()> {
    flush()?;
    io::stderr().write_all(text.as_bytes()).map_err(write_fault)
}
