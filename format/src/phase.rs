//! The time that each phase of start-up takes. No clock is read until a profile asks for it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Read,
    Checksum,
    Verify,
    Plan,
    Compile,
}

static IS_TIMED: AtomicBool = AtomicBool::new(false);
static NANOSECONDS: [AtomicU64; Phase::ALL.len()] = [const { AtomicU64::new(0) }; _];

fn total() -> Duration {
    Phase::ALL.into_iter().map(Phase::spent).sum()
}

impl Phase {
    pub const ALL: [Phase; 5] = [Self::Read, Self::Checksum, Self::Verify, Self::Plan, Self::Compile];

    pub fn name(self) -> &'static str {
        ["read", "checksum", "verify", "plan", "compile"][self as usize]
    }

    pub fn start_timing() {
        IS_TIMED.store(true, Relaxed);
    }

    pub fn stop_timing() {
        IS_TIMED.store(false, Relaxed);
    }

    /// Charges `work` to this phase, but for the phases that run inside it.
    #[inline]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        let before = IS_TIMED.load(Relaxed).then(|| (Instant::now(), total()));
        let result = work();
        if let Some((started, charged)) = before {
            let own = started.elapsed().saturating_sub(total() - charged);
            NANOSECONDS[self as usize].fetch_add(own.as_nanos() as u64, Relaxed);
        }
        result
    }

    pub fn spent(self) -> Duration {
        Duration::from_nanos(NANOSECONDS[self as usize].load(Relaxed))
    }
}
