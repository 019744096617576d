//! What must not outlive a run: the temporary files and children of all threads.
//!
//! The allocator may sweep in the middle of any allocation, so nothing allocates while the list is locked.

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use std::collections::LinkedList;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a child has to act on SIGTERM.
const GRACE: Duration = Duration::from_millis(500);

pub enum Leftover {
    File(PathBuf),
    /// A child, which leads its own process group.
    Child(Option<Pid>),
}

static LEFTOVERS: Mutex<LinkedList<(u64, Leftover)>> = Mutex::new(LinkedList::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(0);
static BEING_CREATED: AtomicUsize = AtomicUsize::new(0);
static ENDED: AtomicBool = AtomicBool::new(false);

fn leftovers() -> MutexGuard<'static, LinkedList<(u64, Leftover)>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A place on the list. Its owner drops it after cleaning up by itself.
pub struct Ticket(u64);

impl Drop for Ticket {
    fn drop(&mut self) {
        leftovers().extract_if(|(id, _)| *id == self.0).next();
    }
}

/// Lists `leftover` once `create` has made it, unless the run has ended.
pub fn enlist<T>(
    leftover: Leftover,
    create: impl FnOnce(&mut Leftover) -> io::Result<T>,
) -> io::Result<(T, Ticket)> {
    let id = NEXT_ID.fetch_add(1, SeqCst);
    let mut node = LinkedList::from([(id, leftover)]);
    BEING_CREATED.fetch_add(1, SeqCst);
    let created = match node.front_mut() {
        Some((_, leftover)) if !has_ended() => create(leftover),
        _ => Err(io::Error::other("the run has ended")),
    };
    if created.is_ok() {
        leftovers().append(&mut node);
    }
    BEING_CREATED.fetch_sub(1, SeqCst);
    Ok((created?, Ticket(id)))
}

/// Whether this run made, or may be making, a temporary file with this name.
pub fn is_temporary(name: &Path) -> bool {
    let has_name = |leftover: &Leftover| matches!(leftover, Leftover::File(path) if path.ends_with(name));
    BEING_CREATED.load(SeqCst) > 0 || leftovers().iter().any(|(_, leftover)| has_name(leftover))
}

pub fn has_ended() -> bool {
    ENDED.load(SeqCst)
}

pub fn reopen() {
    ENDED.store(false, SeqCst);
}

pub fn sweep() {
    ENDED.store(true, SeqCst);
    // Bounded, since the creator may be the very thread that the allocator has interrupted.
    wait_until(|| BEING_CREATED.load(SeqCst) == 0);
    let mut children = Vec::new();
    let swept = std::mem::take(&mut *leftovers());
    for (_, leftover) in swept {
        match leftover {
            Leftover::File(path) => _ = std::fs::remove_file(path),
            Leftover::Child(child) => children.extend(child),
        }
    }
    stop_children(&children);
}

/// Sends SIGTERM to each child's group, and SIGKILL if the child outlasts the grace. It reaps none.
pub fn stop_children(children: &[Pid]) {
    let is_running = |child: &Pid| {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        matches!(waitid(WaitId::Pid(*child), options), Ok(None))
    };
    for &child in children {
        _ = kill_process_group(child, Signal::TERM);
        // A stopped process acts on SIGTERM only once it runs again.
        _ = kill_process_group(child, Signal::CONT);
    }
    wait_until(|| !children.iter().any(is_running));
    for child in children.iter().copied().filter(is_running) {
        _ = kill_process_group(child, Signal::KILL);
    }
}

fn wait_until(is_done: impl Fn() -> bool) {
    let mut deadline = None;
    while !is_done() && Instant::now() < *deadline.get_or_insert_with(|| Instant::now() + GRACE) {
        std::thread::sleep(Duration::from_millis(1));
    }
}
