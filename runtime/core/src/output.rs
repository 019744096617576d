//! Standard output and error, shared by all threads. Each write arrives whole.

use crate::fault::Reason;
use crate::{Code, Fault, Result, interrupt};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fd::BorrowedFd;
use rustix::io::Errno;
use rustix::stdio::{stderr, stdout};
use std::io::{self, IsTerminal};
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

/// Writes all of `bytes`, unless a cancellation arrives while a reader keeps it waiting.
fn write_whole(to: BorrowedFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(to, bytes) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => bytes = &bytes[count..],
            Err(Errno::INTR) => {}
            // Another process that shares the pipe has made it non-blocking.
            Err(Errno::AGAIN) => _ = poll(&mut [PollFd::new(&to, PollFlags::OUT)], None),
            Err(error) => return Err(error.into()),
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
        write_whole(stdout(), &self.bytes[..len])
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.probed {
            (self.probed, self.is_terminal) = (true, stdout().is_terminal());
        }
        if self.is_terminal || bytes.len() > CAPACITY - self.len {
            self.flush()?;
            if self.is_terminal || bytes.len() > CAPACITY {
                return write_whole(stdout(), bytes);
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
    let _whole = io::stderr().lock();
    write_whole(stderr(), text.as_bytes()).map_err(write_fault)
}
