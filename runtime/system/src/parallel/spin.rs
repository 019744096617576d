//! Waiting without sleeping, for an answer that another core is about to give.

use std::time::{Duration, Instant};

/// Longer than a thread takes to wake, so that two sleepers can fall into step.
const LIMIT: Duration = Duration::from_micros(60);
const MAX_BACKOFF: u32 = 1024;

/// Tries ever more seldom while it fails, as it does when the other thread is slow or has no core.
#[derive(Default)]
pub struct Spin {
    backoff: u32,
    skips_left: u32,
}

impl Spin {
    /// What `poll` gives, if it does so soon.
    pub fn until<T>(&mut self, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
        if self.skips_left > 0 {
            self.skips_left -= 1;
            return None;
        }
        let start = Instant::now();
        while start.elapsed() < LIMIT {
            if let Some(found) = poll() {
                self.backoff = 0;
                return Some(found);
            }
            std::hint::spin_loop();
        }
        self.skips_left = self.backoff;
        self.backoff = (2 * self.backoff + 1).min(MAX_BACKOFF);
        None
    }
}
