//! Where values live, and how `max_memory` is kept.
//!
//! Allocation never fails for the code that asks. Past the limit, the next check point reports it; well past
//! it, or on one huge request, the allocator ends the run itself.

mod meter;
pub mod pool;

pub use meter::{
    Metered, exempt_this_thread, exhausted, held_bytes, keep_freed_memory, lift_limit, peak_bytes, set_limit,
};

/// Whether this build is for a memory checker, which should find nothing lost at the end of a run.
pub const IS_CHECKED: bool = cfg!(feature = "no-pool");

/// Frees what this thread can, and says whether the live values still exceed the limit.
pub(crate) fn still_over_limit() -> bool {
    crate::value::collect_cycles();
    meter::reassess(pool::trim())
}

/// Has all that this thread allocates charged to its profile.
pub(crate) fn charge_this_thread() {
    pool::charge_this_thread();
    meter::charge_this_thread();
}

/// For a heap profile: the most that was held, and what is once this thread has freed what it can.
pub(crate) fn peak_and_live_bytes() -> [u64; 2] {
    meter::settle();
    let peak = peak_bytes();
    // The run has ended, and the room that collecting takes must not fail it.
    lift_limit();
    crate::value::collect_cycles();
    let reusable = pool::free_bytes() as u64;
    meter::settle();
    [peak, held_bytes().saturating_sub(reusable).min(peak)]
}

/// Zeroed address space for a stack. It is not counted, and costs only the pages that are touched.
pub fn reserve(bytes: usize) -> memmap2::MmapMut {
    memmap2::MmapOptions::new()
        .len(bytes)
        .no_reserve_swap()
        .map_anon()
        .unwrap_or_else(|_| meter::host_is_out_of_memory())
}
