//! The tables that `instrument` has the compiler emit, each with an entry for every edge.
#![allow(unsafe_code)]

use std::slice;

unsafe extern "C" {
    static __executable_start: u8;
    static mut __start___sancov_cntrs: u8;
    static mut __stop___sancov_cntrs: u8;
    /// An address and some flags.
    static __start___sancov_pcs: [usize; 2];
}

fn count() -> usize {
    (&raw const __stop___sancov_cntrs) as usize - (&raw const __start___sancov_cntrs) as usize
}

/// How often each edge was taken, modulo 256.
///
/// # Safety
/// No other such slice is in use. Instrumented code still adds to it.
pub unsafe fn counters() -> &'static mut [u8] {
    // SAFETY: the linker puts its two symbols around the counters.
    unsafe { slice::from_raw_parts_mut(&raw mut __start___sancov_cntrs, count()) }
}

/// Where in the executable each edge lies, or 0 if it was optimized away.
pub fn offsets() -> impl Iterator<Item = usize> {
    // SAFETY: this table is in step with the counters, and nothing changes it once the program is loaded.
    let table = unsafe { slice::from_raw_parts(&raw const __start___sancov_pcs, count()) };
    table.iter().map(|[address, _]| address.saturating_sub((&raw const __executable_start) as usize))
}
