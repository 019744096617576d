//! The thread that keeps `max_runtime`.

use hhy_core::interrupt;
use std::sync::mpsc::{RecvTimeoutError::Timeout, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Dropping the sender ends the thread.
static RUNNING: Mutex<Option<Sender<()>>> = Mutex::new(None);

pub fn start(limit: Duration) {
    let (sender, stopped) = channel();
    let interrupt_blocked_call = crate::os::interrupter();
    let keep_time = move || {
        let mut delay = limit;
        while stopped.recv_timeout(delay) == Err(Timeout) {
            interrupt::raise(interrupt::TIMED_OUT);
            interrupt_blocked_call();
            delay = crate::wait::SLICE;
        }
    };
    if std::thread::Builder::new().stack_size(64 << 10).spawn(keep_time).is_err() {
        // A limit that cannot be kept must not become no limit.
        interrupt::raise(interrupt::TIMED_OUT);
    }
    *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
}

pub fn stop() {
    let sender = RUNNING.lock().unwrap_or_else(PoisonError::into_inner).take();
    drop(sender);
}
