//! Runs Stream Kernels, a batch at a time.
//!
//! Every column holds Floats. An Int is one too, which is exact while a bound on its size stays under 2^53; a Bool is
//! 0 or 1. A batch in which anything could differ from the ordinary loop is given up.

mod columns;
mod ends;
mod steps;
mod wide;

pub use ends::cursor;

use columns::{BATCH, Column};
use hhy_core::{Value, interrupt, profile};
use hhy_format::kernel::{KernelOp, KernelStep};
use std::cell::RefCell;
use steps::Batch;

thread_local! {
    /// One for each step, which is where its result goes.
    static COLUMNS: RefCell<Vec<Column>> = const { RefCell::new(Vec::new()) };
}

/// Does what it can of a loop's work. `inputs` are the instruction's window, and `steps` have been verified.
pub fn run(steps: &[KernelStep], registers: &mut [Value], inputs: &[Value], fewest_items: usize) {
    let left = |registers: &[Value]| ends::remaining(steps[0], registers).map(|(_, left)| left);
    let Some(before) = left(registers).filter(|&left| left >= fewest_items) else { return };
    COLUMNS.with_borrow_mut(|columns| {
        profile::unseen(|| columns.resize(columns.len().max(steps.len()), Column::EMPTY));
        let mut work = || {
            wide::run(steps, registers, inputs, columns);
            ((), before.saturating_sub(left(registers).unwrap_or_default()) as u64)
        };
        match profile::track() {
            Some(track) => track.nested(profile::Nested::Kernel, work),
            None => work().0,
        }
    });
}

#[inline(always)]
fn run_batches<const HAS_AVX512: bool>(
    steps: &[KernelStep],
    registers: &mut [Value],
    inputs: &[Value],
    columns: &mut [Column],
) {
    let mut batch = Batch::new(columns);
    // A search starts small, as it may end at once.
    let mut size = if steps[steps.len() - 1].op == KernelOp::Search { 16 } else { BATCH };
    while let Some((position, left @ 1..)) = ends::remaining(steps[0], registers)
        && interrupt::pending() == 0
    {
        let len = left.min(size);
        size = BATCH.min(4 * size);
        if batch.run::<HAS_AVX512>(steps, registers, inputs, position, len).is_none() {
            return;
        }
        ends::advance(steps[0], registers, position + len as i64);
    }
}
