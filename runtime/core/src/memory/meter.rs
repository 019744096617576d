//! The global allocator: the system's, with a running total.
#![allow(unsafe_code)]

use crate::{interrupt, profile};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

/// A thread reports to the shared total in steps of this size.
const STEP: isize = 16 << 10;
/// Room for buffers that are not script values, so that a tiny limit is still reported at a check point.
const HEADROOM: isize = 1 << 20;
/// What `UNREPORTED` stays at in a heap profile, so that every change takes the slow way.
const ALWAYS_DUE: isize = isize::MIN / 2;

/// Half of the largest threshold that the C library takes.
const MAX_KEPT_BLOCK: usize = 16 << 20;

static KEPT_BLOCK: AtomicUsize = AtomicUsize::new(0);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static LIMIT: AtomicIsize = AtomicIsize::new(isize::MAX);
static ALERT_AT: AtomicIsize = AtomicIsize::new(isize::MAX);
static STOP_AT: AtomicIsize = AtomicIsize::new(isize::MAX);
static ON_EXHAUSTED: OnceLock<fn() -> !> = OnceLock::new();

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
    /// In a heap profile, what is really unreported.
    static SET_ASIDE: Cell<Option<isize>> = const { Cell::new(None) };
    static IS_EXEMPT: Cell<bool> = const { Cell::new(false) };
}

/// Has the C library keep freed blocks of up to twice this size for reuse. Else a loop that builds or copies a large
/// List faults each page in anew.
#[cold]
pub fn keep_freed_memory(block: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if block <= MAX_KEPT_BLOCK && KEPT_BLOCK.fetch_max(block, Relaxed) < block {
        // SAFETY: these only set thresholds.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * block as i32);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 8 * block as i32);
        }
    }
}

/// For a thread that holds no script values.
pub fn exempt_this_thread() {
    IS_EXEMPT.set(true);
}

pub(super) fn charge_this_thread() {
    SET_ASIDE.set(Some(0));
    publish(UNREPORTED.replace(ALWAYS_DUE));
}

/// Publishes what a heap profile has set aside.
pub(super) fn settle() {
    publish(SET_ASIDE.replace(Some(0)).unwrap_or_default());
}

/// Limits what is allocated from now on. `on_exhausted` runs inside the allocator, with the limit lifted.
pub fn set_limit(bytes: u64, on_exhausted: fn() -> !) {
    let bytes = isize::try_from(bytes).unwrap_or(isize::MAX);
    let limit = HELD.load(Relaxed).saturating_add(bytes);
    ON_EXHAUSTED.get_or_init(|| on_exhausted);
    PEAK.store(HELD.load(Relaxed), Relaxed);
    LIMIT.store(limit, Relaxed);
    ALERT_AT.store(limit, Relaxed);
    STOP_AT.store(limit.saturating_add((bytes / 4 * 3).max(HEADROOM)), Relaxed);
}

pub fn lift_limit() {
    for threshold in [&LIMIT, &ALERT_AT, &STOP_AT] {
        threshold.store(isize::MAX, Relaxed);
    }
}

pub fn held_bytes() -> u64 {
    HELD.load(Relaxed).max(0) as u64
}

/// The most that was held since the limit was set.
pub fn peak_bytes() -> u64 {
    PEAK.load(Relaxed).max(0) as u64
}

/// Ends the run as over its memory limit. Also for a value too large to be represented.
#[cold]
pub fn exhausted() -> ! {
    lift_limit();
    match ON_EXHAUSTED.get() {
        Some(end_run) => end_run(),
        None => host_is_out_of_memory(),
    }
}

#[cold]
pub(super) fn host_is_out_of_memory() -> ! {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), b"hhy: out of memory\n");
    std::process::exit(70)
}

/// Whether the limit is passed, not counting `reusable` bytes. If not, the next alert waits for real growth.
pub(super) fn reassess(reusable: usize) -> bool {
    let (held, limit) = (HELD.load(Relaxed), LIMIT.load(Relaxed));
    ALERT_AT.store(limit.max(held.saturating_add(limit / 32)), Relaxed);
    held - reusable as isize > limit
}

#[inline]
fn note(change: isize) {
    let pending = UNREPORTED.get() + change;
    if pending.abs() < STEP { UNREPORTED.set(pending) } else { report(pending) }
}

#[cold]
fn report(pending: isize) {
    let Some(set_aside) = SET_ASIDE.get() else {
        UNREPORTED.set(0);
        return publish(pending);
    };
    let change = pending - ALWAYS_DUE;
    if let (Some(track), 1..) = (profile::track(), change) {
        track.charge(change as usize);
    }
    let pending = set_aside.saturating_add(change);
    SET_ASIDE.set(Some(pending));
    if pending.abs() >= STEP {
        settle();
    }
}

fn publish(change: isize) {
    if IS_EXEMPT.get() {
        return;
    }
    let held = HELD.fetch_add(change, Relaxed).saturating_add(change);
    if change > 0 {
        PEAK.fetch_max(held, Relaxed);
        if held > STOP_AT.load(Relaxed) {
            exhausted();
        }
        if held > ALERT_AT.load(Relaxed) {
            interrupt::raise(interrupt::MEMORY);
        }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { host_is_out_of_memory() } else { block }
}

/// The allocator that the `hhy` binary installs.
pub struct Metered;

// SAFETY: every request goes to `System` unchanged, and its answer is returned unchanged.
unsafe impl GlobalAlloc for Metered {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        // SAFETY: the caller keeps `GlobalAlloc`'s contract.
        let block = granted(unsafe { System.alloc(layout) });
        super::pool::advise(block, layout.size());
        block
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        // SAFETY: as in `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(-(layout.size() as isize));
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(size as isize - layout.size() as isize);
        // SAFETY: as in `alloc`.
        granted(unsafe { System.realloc(block, layout, size) })
    }
}
