//! Runs Stream Kernels, a batch at a time.
//!
//! Every column holds Floats. An Int is one too, which is exact while a bound on its size stays under 2^51; a Bool is
//! 0 or 1. A batch in which anything could differ from the ordinary loop is given up.

mod arithmetic;
mod columns;
mod ends;
mod lists;
mod steps;
mod totals;
mod wide;

pub use ends::cursor;

use crate::jit;
use columns::BATCH;
use hhy_core::{Value, interrupt, profile};
use hhy_format::kernel::{FEWEST_ITEMS, KernelOp, KernelStep};
use std::cell::{Cell, RefCell};
use steps::{Batch, Scratch};

thread_local! {
    static SCRATCH: RefCell<Option<Box<Scratch>>> = const { RefCell::new(None) };
}

/// A kernel that has been verified, and what one thread has learnt of it.
pub struct Kernel {
    pub steps: Box<[KernelStep]>,
    /// A shorter source is left to the loop. Native code reads this too.
    pub fewest_items: Cell<i64>,
    /// The loop will be compiled, and will then be the faster if the kernel takes items one at a time.
    has_native_rival: bool,
}

/// One run of a kernel.
struct Work<'a> {
    kernel: &'a Kernel,
    registers: &'a mut [Value],
    inputs: &'a [Value],
    scratch: &'a mut Scratch,
}

impl Kernel {
    pub fn new(steps: Box<[KernelStep]>, jit: jit::Mode) -> Kernel {
        let mut kernel = Kernel { steps, has_native_rival: jit == jit::Mode::On, fewest_items: 0.into() };
        *kernel.fewest_items.get_mut() = match jit {
            // A search usually ends long before its source does.
            jit::Mode::On if kernel.is_search() => 1 << 16,
            jit::Mode::On => 1024,
            jit::Mode::Off => FEWEST_ITEMS as i64,
            jit::Mode::Eager | jit::Mode::Chaos => 4,
        };
        kernel
    }

    fn is_search(&self) -> bool {
        self.steps.last().is_some_and(|last| last.op == KernelOp::Search)
    }

    #[inline]
    fn items_left(&self, registers: &[Value]) -> usize {
        ends::remaining(self.steps[0], registers).map_or(0, |(_, left)| left)
    }

    #[inline]
    pub fn is_worth_running(&self, registers: &[Value]) -> bool {
        self.items_left(registers) >= self.fewest_items.get() as usize
    }

    /// Does what it can of a loop's work. `inputs` are the instruction's window.
    #[inline(never)]
    pub fn run(&self, registers: &mut [Value], inputs: &[Value]) {
        let before = self.items_left(registers);
        let taken = SCRATCH.with_borrow_mut(|scratch| {
            let scratch = profile::unseen(|| {
                let scratch = scratch.get_or_insert_default();
                scratch.make_room(self.steps.len());
                scratch
            });
            let mut work = || {
                wide::run(Work { kernel: self, registers, inputs, scratch });
                let taken = before.saturating_sub(self.items_left(registers)) as u64;
                (taken, taken)
            };
            match profile::track() {
                Some(track) => track.nested(profile::Nested::Kernel, work),
                None => work().0,
            }
        });
        // Data that it cannot take is likely to come again.
        if taken == 0 && !self.is_search() {
            self.fewest_items.update(|fewest| fewest.saturating_mul(2));
        }
    }
}

#[inline(always)]
fn run_batches<const WIDTH: usize>(Work { kernel, registers, inputs, scratch }: Work) {
    let (steps, mut batch) = (&*kernel.steps, Batch::new(scratch));
    // A search starts small, as it may end at once.
    let mut size = if kernel.is_search() { 16 } else { BATCH };
    while let Some((position, left @ 1..)) = ends::remaining(steps[0], registers)
        && interrupt::pending() == 0
    {
        let len = left.min(size);
        let outcome = batch.run::<WIDTH>(steps, registers, inputs, position, len);
        // After `Expand`, the next batch should be nearly full.
        size = (len * (BATCH - BATCH / 8) / batch.widest.max(1)).clamp(1, BATCH.min(4 * size));
        match outcome {
            Some(()) => ends::advance(steps[0], registers, position + len as i64),
            None if batch.widest > BATCH && len > 1 => {}
            None => return,
        }
        if batch.is_serial && kernel.has_native_rival {
            return kernel.fewest_items.set(i64::MAX);
        }
    }
}
