//! One batch's way through a kernel's steps.

use super::arithmetic::compute;
use super::columns::{BATCH, Column, EXACT, Lanes, Operand, Source, reduce, to_ints};
use super::totals::Totals;
use super::{ends, lists, wide};
use hhy_core::Value;
use hhy_format::kernel::{KernelOp, KernelOperand, KernelStep, MAX_LOCALS, MAX_STEPS, Role};

/// How many items `Expand` writes at once.
const STRIDE: usize = 16;

/// What a thread's kernels work in. It is kept between runs, as many of those are short.
pub struct Scratch {
    columns: Vec<Column>,
    ints: [i64; BATCH],
    stack: [Operand; MAX_STEPS],
    locals: [Operand; MAX_LOCALS],
}

impl Default for Scratch {
    fn default() -> Scratch {
        let (stack, locals) = ([Operand::ZERO; MAX_STEPS], [Operand::ZERO; MAX_LOCALS]);
        Scratch { columns: Vec::new(), ints: [0; BATCH], stack, locals }
    }
}

impl Scratch {
    /// Each step needs at most one more column.
    pub fn make_room(&mut self, steps: usize) {
        if self.columns.len() < steps {
            self.columns.resize(steps, Column::EMPTY);
        }
    }
}

pub struct Batch<'a> {
    columns: &'a mut [Column],
    ints: &'a mut [i64; BATCH],
    stack: &'a mut [Operand; MAX_STEPS],
    locals: &'a mut [Operand; MAX_LOCALS],
    totals: Totals,
    /// The most items that `Expand` was asked for in the last batch. More than fit give the batch up.
    pub widest: usize,
    /// Some step has taken its items one at a time.
    pub is_serial: bool,
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn new(Scratch { columns, ints, stack, locals }: &'a mut Scratch) -> Self {
        Batch { columns, ints, stack, locals, totals: Totals::default(), widest: 0, is_serial: false }
    }

    /// `None` if the batch is given up, in which case no register has changed.
    #[inline(always)]
    pub fn run<const WIDTH: usize>(
        &mut self,
        steps: &[KernelStep],
        registers: &mut [Value],
        inputs: &[Value],
        position: i64,
        mut len: usize,
    ) -> Option<()> {
        // The columns that locals have, and may still have.
        let (mut depth, mut stored) = (0, 0);
        self.totals.discard();
        self.widest = 0;
        for (index, &step) in steps.iter().enumerate() {
            if len == 0 {
                break;
            }
            // Reusing columns keeps them all in the nearest cache.
            let own =
                self.stack[..depth].iter().fold(stored, |used, it| used | it.source.bit()).trailing_ones()
                    as usize;
            let (mut lanes, at) = (Lanes::new(self.columns, own, len), step.operand as usize);
            depth -= step.op.effect().0.len();
            let operands = &self.stack[depth..];
            self.stack[depth] = match step.op {
                op if op.role() == Role::First => ends::items(step, registers, position, &mut lanes)?,
                KernelOp::Int => Operand::of_int(step.operand as i64)?,
                KernelOp::Float => Operand::of_float(step.as_float()),
                KernelOp::True => Operand::of_float(1.0),
                KernelOp::Input => match inputs[at].as_int() {
                    Some(int) => Operand::of_int(int)?,
                    None => Operand::of_float(inputs[at].as_float()?),
                },
                KernelOp::Gather => lists::gather(&inputs[at], operands[0], &mut lanes)?,
                KernelOp::Cell => lists::cell(&inputs[at], operands[0], operands[1], &mut lanes)?,
                KernelOp::Field => lists::field(&inputs[at..], operands[0], &mut lanes)?,
                KernelOp::FieldIs => lists::field_is(&inputs[at..], operands[0], &mut lanes)?,
                KernelOp::Load | KernelOp::LoadBool => self.locals[at],
                KernelOp::Store | KernelOp::StoreBool => {
                    (self.locals[at], stored) = (operands[0], stored | operands[0].source.bit());
                    continue;
                }
                KernelOp::Filter => {
                    let flags = operands[0].source;
                    stored = self.rearranged(step.operand);
                    len = self.filter::<WIDTH>(flags, stored, len);
                    continue;
                }
                KernelOp::Expand => {
                    let bounds = [operands[0], operands[1]];
                    stored = self.rearranged(step.operand);
                    let (counter, total) = self.expand(own, bounds, stored, len)?;
                    (len, self.is_serial) = (total, true);
                    self.stack[depth] = counter;
                    depth += 1;
                    continue;
                }
                op if op.role() == Role::Middle && op.operand() == KernelOperand::Register => {
                    self.totals.fold::<WIDTH>(step, registers, [operands[0], operands[1]], &mut lanes)?;
                    self.is_serial |= lanes.is_serial;
                    continue;
                }
                KernelOp::End => break,
                op if op.role() == Role::Middle => compute(op, operands, &mut lanes)?,
                _ => {
                    ends::finish(&steps[index..], registers, operands[0], &mut lanes, self.ints)?;
                    break;
                }
            };
            self.is_serial |= lanes.is_serial;
            depth += 1;
        }
        self.totals.commit(registers);
        Some(())
    }

    /// A bit for each column of the `needed` locals, which are about to be rearranged.
    #[inline(always)]
    fn rearranged(&mut self, needed: u64) -> u64 {
        bits(needed).fold(0, |columns, local| {
            self.locals[local].is_run = false;
            columns | self.locals[local].source.bit()
        })
    }

    /// Keeps the flagged items in each of the `needed` columns, and counts them.
    #[inline(always)]
    fn filter<const WIDTH: usize>(&mut self, flags: Source, needed: u64, len: usize) -> usize {
        let flags = match flags {
            Source::Constant(flag) => return if flag != 0.0 { len } else { 0 },
            Source::Column(index) => index,
        };
        let mut kept = None;
        for index in bits(needed) {
            // These hold numbers, so none is the column of the flags.
            if let Ok([items, flags]) = self.columns.get_disjoint_mut([index, flags]) {
                kept = Some(wide::keep::<WIDTH>(&mut items.0[..len], &flags.0[..len]));
            }
        }
        kept.unwrap_or_else(|| reduce(&self.columns[flags].0[..len], 0.0, |x, y| x + y) as usize)
    }

    /// Puts the Ints of each item's range in the column `own`, and repeats the `needed` columns to match.
    #[inline(always)]
    fn expand(
        &mut self,
        own: usize,
        [start, end]: [Operand; 2],
        needed: u64,
        len: usize,
    ) -> Option<(Operand, usize)> {
        // So that their differences are exact.
        let bound = Some(start.int_bound?.max(end.int_bound?)).filter(|&bound| bound < EXACT / 2.0)?;
        let mut lanes = Lanes::new(self.columns, own, len);
        let sizes = lanes.binary(end.source, start.source, |end, start| end - start);
        let sizes = to_ints(lanes.spread(sizes), self.ints);
        (!sizes.iter().fold(false, |is_unfit, &size| is_unfit | (size as u64 > BATCH as u64)))
            .then_some(())?;
        let total = sizes.iter().sum::<i64>() as usize;
        self.widest = self.widest.max(total);
        (total <= BATCH).then_some(())?;

        let starts = lanes.unary(start.source, |start| start);
        lanes.spread(starts);
        let mut wide = [0.0; BATCH + STRIDE];
        for index in bits(needed).chain([own]) {
            let (column, mut next) = (&mut self.columns[index].0, 0);
            let ramp: [f64; STRIDE] = std::array::from_fn(|lane| lane as f64);
            for (&first, &size) in column.iter().zip(&*sizes) {
                // Writing more than is needed costs less than a branch on each size.
                for done in (0..size.max(1) as usize).step_by(STRIDE) {
                    let counted = ramp.map(|lane| first + done as f64 + lane);
                    wide[next + done..][..STRIDE].copy_from_slice(&if index == own {
                        counted
                    } else {
                        [first; STRIDE]
                    });
                }
                next += size as usize;
            }
            column[..total].copy_from_slice(&wide[..total]);
        }
        Some((Operand::new(Source::Column(own), Some(bound)), total))
    }
}

#[inline(always)]
fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
