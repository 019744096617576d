//! The native stack: running on a large one, and knowing when it runs low.
#![allow(unsafe_code)]

use crate::{Code, Fault, Result};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Kept free for code that does not check: library calls, and two frames of native code.
pub const RESERVE: usize = 1 << 20;
const GUARD: usize = 64 << 10;

thread_local! {
    static FLOOR: Cell<usize> = const { Cell::new(0) };
}

/// Runs `work` on a new stack of `bytes`, which costs only the pages that it touches.
pub fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let bytes = (bytes + RESERVE).next_multiple_of(GUARD);
    if FLOOR.get() != 0 && psm::stack_pointer() as usize - FLOOR.get() + 2 * RESERVE >= bytes {
        return work();
    }
    let mut memory = crate::memory::reserve(bytes + GUARD);
    let base = memory.as_mut_ptr();
    let outer_floor = FLOOR.replace(base as usize + GUARD + RESERVE);
    // SAFETY: the mapping is page-aligned and outlives the call, its lowest pages are made a guard, and no
    // panic unwinds across the switch.
    let outcome = unsafe {
        libc::mprotect(base.cast(), GUARD, libc::PROT_NONE);
        psm::on_stack(base.add(GUARD), bytes, || catch_unwind(AssertUnwindSafe(work)))
    };
    FLOOR.set(outer_floor);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// The lowest address that checked code may reach.
pub fn floor() -> usize {
    FLOOR.get()
}

/// Called by whatever recurses as deeply as a script or its data says.
#[inline(always)]
pub fn check() -> Result<()> {
    let probe = 0u8;
    if (&raw const probe as usize) < FLOOR.get() { Err(overflow()) } else { Ok(()) }
}

#[cold]
pub fn overflow() -> Fault {
    Fault::new(Code::RecursionLimit, "calls or Streams are nested too deeply for the stack (max_recursion)")
}

/// The stack that a thread needs to run a script under these limits.
pub fn bytes_for(limits: &hhy_format::RunLimits) -> usize {
    const BYTES_PER_CALL: u64 = 4 << 10;
    (64 << 20) + limits.max_recursion.saturating_mul(BYTES_PER_CALL).min(4 << 30) as usize
}
