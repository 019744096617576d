//! One word that running code polls, and that signals, timers and the allocator set.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub const CANCELLED: u32 = 1;
pub const TIMED_OUT: u32 = 2;
pub const MEMORY: u32 = 4;
/// Added once for each job that is cancelled and still running.
const CANCELLED_JOB: u32 = 1 << 8;

/// Zero unless some thread must take the slow path at its next check point.
pub static ATTENTION: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
pub fn pending() -> u32 {
    ATTENTION.load(Relaxed)
}

/// Safe to call from a signal handler.
pub fn raise(bits: u32) {
    ATTENTION.fetch_or(bits, Relaxed);
}

/// Clears `bits`, and says whether any was set.
pub fn clear(bits: u32) -> bool {
    pending() & bits != 0 && ATTENTION.fetch_and(!bits, Relaxed) & bits != 0
}

/// The cancellation mark of `parallel` jobs. It keeps check points slow until it is dropped.
#[derive(Debug, Default)]
pub struct JobSignal {
    is_cancelled: AtomicBool,
    /// When its caller stopped wanting the result.
    dismissed: OnceLock<Instant>,
}

impl JobSignal {
    pub fn cancel(&self) {
        if !self.is_cancelled.swap(true, Relaxed) {
            ATTENTION.fetch_add(CANCELLED_JOB, Relaxed);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    /// Cancels the job, and starts the time that it has to clean up in.
    pub fn dismiss(&self) {
        self.dismissed.get_or_init(Instant::now);
        self.cancel();
    }

    pub fn is_abandoned(&self) -> bool {
        self.dismissed.get().is_some_and(|since| since.elapsed() > Duration::from_millis(500))
    }
}

impl Drop for JobSignal {
    fn drop(&mut self) {
        if self.is_cancelled() {
            ATTENTION.fetch_sub(CANCELLED_JOB, Relaxed);
        }
    }
}
