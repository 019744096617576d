//! The thread that keeps `max_runtime`.

use hhy_core::interrupt;
use std::sync::mpsc::{RecvTimeoutError::Timeout, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Dropping the sender ends the thread.
static RUNNING: Mutex<Option<Sender<()>>> = Mutex::new(None);

/// How long a run may take to reach a check point and clean up, before it is ended from here.
const GRACE: Duration = Duration::from_secs(2);

pub fn start(limit: Duration, on_overrun: fn() -> !) {
    let (sender, stopped) = channel();
    let interrupt_blocked_call = crate::os::interrupter();
    let keep_time = move || {
        let (mut delay, start) = (limit, Instant::now());
        while stopped.recv_timeout(delay) == Err(Timeout) {
            if start.elapsed() > limit.saturating_add(GRACE)
                && interrupt::pending() & interrupt::TIMED_OUT != 0
            {
                on_overrun();
            }
            interrupt::raise(interrupt::TIMED_OUT);
            interrupt_blocked_call();
            delay = crate::wait::SLICE;
        }
    };
    if std::thread::Builder::new().stack_size(256 << 10).spawn(keep_time).is_err() {
        // A limit that cannot be kept must not become no limit.
        interrupt::raise(interrupt::TIMED_OUT);
    }
    *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
}

pub fn stop() {
    let sender = RUNNING.lock().unwrap_or_else(PoisonError::into_inner).take();
    drop(sender);
}
