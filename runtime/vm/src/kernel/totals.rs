//! The totals and extremes of one batch, which reach their registers only if all of it succeeds.

use super::columns::{Lanes, Operand, Source, reduce, to_int};
use super::wide;
use hhy_core::Value;
use hhy_format::kernel::{KernelOp, KernelStep};
use hhy_library::flow::extreme_step;
use smallvec::SmallVec;

struct Total {
    register: usize,
    value: Value,
    /// How far an Int can have moved, at any point in the batch.
    reach: i64,
}

#[derive(Default)]
pub struct Totals(SmallVec<[Total; 4]>);

impl Totals {
    #[inline(always)]
    pub fn discard(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn commit(&mut self, registers: &mut [Value]) {
        self.0.drain(..).for_each(|total| registers[total.register] = total.value);
    }

    #[inline(always)]
    pub fn fold<const WIDTH: usize>(
        &mut self,
        step: KernelStep,
        registers: &[Value],
        [flags, terms]: [Operand; 2],
        lanes: &mut Lanes,
    ) -> Option<()> {
        let register = step.operand as usize;
        let (before, is_sum) = (&registers[register], matches!(step.op, KernelOp::Sum | KernelOp::Deduct));
        let whole = before.as_int().zip(terms.int_bound).filter(|_| is_sum);
        let items = match flags.source {
            Source::Constant(0.0) => &[],
            Source::Constant(_) => lanes.spread(terms.source),
            Source::Column(_) if whole.is_some() => {
                let flagged = lanes.binary(flags.source, terms.source, |flag, term| flag * term);
                lanes.spread(flagged)
            }
            Source::Column(index) => {
                let (copy, flags) = (lanes.unary(terms.source, |term| term), lanes.column(index));
                lanes.spread(copy);
                let kept = wide::keep::<WIDTH>(lanes.out, flags);
                &lanes.out[..kept]
            }
        };
        if items.is_empty() {
            return Some(());
        }
        let earlier = self.0.iter().position(|total| total.register == register);
        let mut total = match earlier {
            // The loop takes turns between two steps, and only a sum of Ints is the same in any order.
            Some(index) => (whole.is_some() && self.0[index].reach > 0).then(|| self.0.swap_remove(index))?,
            None => Total { register, value: before.clone(), reach: 0 },
        };
        let sign = if step.op == KernelOp::Deduct { -1 } else { 1 };
        if let Some((start, bound)) = whole {
            let reach = bound * items.len() as f64;
            total.reach = total.reach.checked_add(reach as i64 + (1 << 12))?;
            start.checked_abs()?.checked_add(total.reach)?;
            let mut sum = 0;
            for &item in items {
                sum += to_int(item);
            }
            total.value = Value::int(total.value.as_int()? + sign * sum);
        } else if is_sum {
            let add = |total, item: &f64| total + sign as f64 * item;
            total.value = Value::float(items.iter().fold(before.as_number()?, add));
            // Each addition waits for the last, and only the widest vectors make up for that.
            lanes.is_serial = WIDTH < 8;
        } else {
            let may_be_null = matches!(step.op, KernelOp::Min | KernelOp::Max);
            (before.as_number().is_some() || may_be_null && before.is_null()).then_some(())?;
            let is_max = matches!(step.op, KernelOp::Max | KernelOp::Raise);
            extreme(&mut total.value, items, terms.int_bound.is_some(), is_max)?;
        }
        self.0.push(total);
        Some(())
    }
}

#[inline(always)]
fn extreme(state: &mut Value, items: &[f64], are_ints: bool, is_max: bool) -> Option<()> {
    let typed = |item: f64| if are_ints { Value::int(item as i64) } else { Value::float(item) };
    let best = if is_max {
        reduce(items, f64::NEG_INFINITY, |best, item| if item > best { item } else { best })
    } else {
        reduce(items, f64::INFINITY, |best, item| if item < best { item } else { best })
    };
    // A leading NaN stays, and of the two zeros the first wins.
    let best = if best == 0.0 { items.iter().copied().find(|&item| item == 0.0)? } else { best };
    [items[0], best].into_iter().try_for_each(|item| extreme_step(state, &typed(item), is_max).ok())
}
