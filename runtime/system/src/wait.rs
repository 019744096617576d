//! Waiting, in slices with a check point before each. Output is flushed first.

use hhy_core::{Context, Result, output};
use rustix::event::{PollFd, PollFlags, Timespec};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

/// The longest that a wait goes without noticing a cancellation.
pub const SLICE: Duration = Duration::from_millis(20);

/// What comes before each slice.
pub fn prepare(cx: &mut Context) -> Result<()> {
    output::flush()?;
    cx.check()
}

pub fn sleep(cx: &mut Context, duration: Duration) -> Result<()> {
    let start = Instant::now();
    loop {
        prepare(cx)?;
        match duration.saturating_sub(start.elapsed()) {
            Duration::ZERO => return Ok(()),
            left => std::thread::sleep(left.min(SLICE)),
        }
    }
}

/// Whether any of `files` became ready within `timeout`, or one slice if that is less.
pub fn poll(files: &mut [PollFd<'_>], timeout: Duration) -> bool {
    let timeout = Timespec { tv_sec: 0, tv_nsec: timeout.min(SLICE).subsec_nanos().into() };
    rustix::event::poll(files, Some(&timeout)).is_ok_and(|ready| ready > 0)
}

/// Waits until a read or a write of `file` would not block.
pub fn ready(cx: &mut Context, file: impl AsFd, direction: PollFlags) -> Result<()> {
    let mut timeout = Duration::ZERO;
    while !poll(&mut [PollFd::new(&file, direction)], timeout) {
        prepare(cx)?;
        timeout = SLICE;
    }
    Ok(())
}
