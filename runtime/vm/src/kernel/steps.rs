//! One batch's way through a kernel's steps.

use super::columns::{Column, EXACT, Lanes, Operand, Source, int_bound};
use super::{ends, wide};
use hhy_core::Value;
use hhy_format::kernel::{KernelOp, KernelStep, MAX_LOCALS, MAX_STEPS, Role};

pub struct Batch<'a> {
    columns: &'a mut [Column],
    stack: [Operand; MAX_STEPS],
    locals: [Operand; MAX_LOCALS],
}

#[inline(always)]
fn flag(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn new(columns: &'a mut [Column]) -> Self {
        Batch { columns, stack: [Operand::ZERO; MAX_STEPS], locals: [Operand::ZERO; MAX_LOCALS] }
    }

    /// `None` if the batch is given up, in which case no register has changed.
    #[inline(always)]
    pub fn run<const HAS_AVX512: bool>(
        &mut self,
        steps: &[KernelStep],
        registers: &mut [Value],
        inputs: &[Value],
        position: i64,
        mut len: usize,
    ) -> Option<()> {
        let mut depth = 0;
        for (index, &step) in steps.iter().enumerate() {
            let (earlier, later) = self.columns.split_at_mut(index);
            let (mut lanes, at) = (Lanes { earlier, out: &mut later[0].0[..len] }, step.operand as usize);
            depth -= step.op.effect().0.len();
            let operands = &self.stack[depth..];
            self.stack[depth] = match step.op {
                KernelOp::FromRange | KernelOp::FromIterator => {
                    ends::items(step, registers, position, &mut lanes)?
                }
                KernelOp::Int => Operand::of_int(step.operand as i64)?,
                KernelOp::Float => Operand::of_float(step.as_float()),
                KernelOp::Input => match inputs[at].as_int() {
                    Some(int) => Operand::of_int(int)?,
                    None => Operand::of_float(inputs[at].as_float()?),
                },
                KernelOp::Gather => ends::gather(&inputs[at], operands[0], &mut lanes)?,
                KernelOp::Load => self.locals[at],
                KernelOp::Store => {
                    self.locals[at] = operands[0];
                    continue;
                }
                KernelOp::Filter => {
                    let flags = operands[0].source;
                    len = self.filter::<HAS_AVX512>(flags, step.operand, len);
                    if len == 0 {
                        break;
                    }
                    continue;
                }
                op if op.role() == Role::Middle => compute(op, operands, &mut lanes)?,
                _ => return ends::finish(&steps[index..], registers, operands[0], &mut lanes),
            };
            depth += 1;
        }
        Some(())
    }

    /// Keeps the flagged items in each of the `needed` locals, and counts them.
    #[inline(always)]
    fn filter<const HAS_AVX512: bool>(&mut self, flags: Source, needed: u64, len: usize) -> usize {
        let flags = match flags {
            Source::Constant(flag) => return if flag != 0.0 { len } else { 0 },
            Source::Column(index) => index,
        };
        let (mut done, mut kept) = (0u64, None);
        for (local, operand) in self.locals.iter().enumerate() {
            // A local holds numbers, so its column is not that of the flags.
            if let (1, Source::Column(index)) = (needed >> local & 1, operand.source)
                && done >> index & 1 == 0
                && let Ok([items, flags]) = self.columns.get_disjoint_mut([index, flags])
            {
                done |= 1 << index;
                kept = Some(wide::keep::<HAS_AVX512>(&mut items.0[..len], &flags.0[..len]));
            }
        }
        kept.unwrap_or_else(|| self.columns[flags].0[..len].iter().filter(|&&flag| flag != 0.0).count())
    }
}

/// Adding 0 turns the -0 that a Float would have into the 0 of an Int.
#[inline(always)]
fn compute(op: KernelOp, operands: &[Operand], lanes: &mut Lanes) -> Option<Operand> {
    let (first, second) = (operands[0], operands.get(1).copied().unwrap_or(Operand::ZERO));
    let (x, y, bounds) = (first.source, second.source, first.int_bound.zip(second.int_bound));
    if matches!(op, KernelOp::Divide | KernelOp::Remainder | KernelOp::Div)
        && lanes.any(y, |divisor| divisor == 0.0)
    {
        return None;
    }
    let (source, int_bound) = match (op, bounds) {
        (KernelOp::Add, _) => (lanes.binary(x, y, |x, y| x + y), bounds.map(|(x, y)| x + y)),
        (KernelOp::Subtract, _) => (lanes.binary(x, y, |x, y| x - y), bounds.map(|(x, y)| x + y)),
        (KernelOp::Multiply, Some(bounds)) => {
            (lanes.binary(x, y, |x, y| x * y + 0.0), Some(bounds.0 * bounds.1))
        }
        (KernelOp::Multiply, None) => (lanes.binary(x, y, |x, y| x * y), None),
        (KernelOp::Divide, _) => (lanes.binary(x, y, |x, y| x / y), None),
        // Below 2^53, a quotient never rounds up to the next whole number.
        (KernelOp::Remainder, Some(bounds)) => {
            (lanes.binary(x, y, |x, y| x - (x / y).trunc() * y), Some(bounds.0.min(bounds.1)))
        }
        (KernelOp::Remainder, None) => (lanes.binary(x, y, |x, y| x % y), None),
        (KernelOp::Div, _) => (lanes.binary(x, y, |x, y| (x / y).trunc() + 0.0), Some(bounds?.0)),
        (KernelOp::Negate, _) if first.int_bound.is_some() => (lanes.unary(x, |x| 0.0 - x), first.int_bound),
        (KernelOp::Negate, _) => (lanes.unary(x, |x| -x), None),
        (KernelOp::Abs, _) => (lanes.unary(x, f64::abs), first.int_bound),
        (KernelOp::Sqrt, _) if lanes.any(x, |x| x < 0.0) => return None,
        (KernelOp::Sqrt, _) => (lanes.unary(x, f64::sqrt), None),
        (KernelOp::ToFloat, _) => (x, None),
        (KernelOp::Less, _) => (lanes.binary(x, y, |x, y| flag(x < y)), None),
        (KernelOp::LessEqual, _) => (lanes.binary(x, y, |x, y| flag(x <= y)), None),
        (KernelOp::Equal, _) => (lanes.binary(x, y, |x, y| flag(x == y)), None),
        (KernelOp::NotEqual, _) => (lanes.binary(x, y, |x, y| flag(x != y)), None),
        (KernelOp::Not, _) => (lanes.unary(x, |x| 1.0 - x), None),
        (KernelOp::And, _) => (lanes.binary(x, y, |x, y| x * y), None),
        (KernelOp::Or, _) => (lanes.binary(x, y, |x, y| flag(x + y != 0.0)), None),
        (KernelOp::Select, _) => return select(x, second, *operands.get(2)?, lanes),
        _ => {
            let whole = match op {
                KernelOp::Floor => lanes.unary(x, |x| x.floor() + 0.0),
                KernelOp::Ceil => lanes.unary(x, |x| x.ceil() + 0.0),
                KernelOp::Round => lanes.unary(x, |x| x.round() + 0.0),
                _ => lanes.unary(x, |x| x.trunc() + 0.0),
            };
            (whole, Some(int_bound(lanes.spread(whole))?))
        }
    };
    // A bound that is too loose may still be met by the items themselves, as rounding keeps them on their side of it.
    let int_bound = match int_bound {
        Some(bound) if bound >= EXACT => Some(self::int_bound(lanes.spread(source))?),
        bound => bound,
    };
    Some(Operand { source, int_bound })
}

#[inline(always)]
fn select(flags: Source, yes: Operand, no: Operand, lanes: &mut Lanes) -> Option<Operand> {
    let flags = match flags {
        Source::Constant(flag) => return Some(if flag != 0.0 { yes } else { no }),
        Source::Column(index) => lanes.column(index),
    };
    (yes.int_bound.is_some() == no.int_bound.is_some()).then_some(())?;
    match no.source {
        Source::Constant(value) => lanes.out.fill(value),
        Source::Column(index) => lanes.out.copy_from_slice(&lanes.earlier[index].0[..flags.len()]),
    }
    match yes.source {
        Source::Constant(value) => {
            for (out, &flag) in lanes.out.iter_mut().zip(flags) {
                *out = if flag != 0.0 { value } else { *out };
            }
        }
        Source::Column(index) => {
            let items = lanes.column(index);
            for ((out, &flag), &item) in lanes.out.iter_mut().zip(flags).zip(items) {
                *out = if flag != 0.0 { item } else { *out };
            }
        }
    }
    Some(Operand {
        source: lanes.here(),
        int_bound: yes.int_bound.zip(no.int_bound).map(|(yes, no)| yes.max(no)),
    })
}
