//! The steps that compute one column from others.

use super::columns::{EXACT, Lanes, Operand, Source, int_bound};
use hhy_format::kernel::KernelOp;

#[inline(always)]
fn flag(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

/// Adding 0 turns the -0 that a Float would have into the 0 of an Int.
#[inline(always)]
pub fn compute(op: KernelOp, operands: &[Operand], lanes: &mut Lanes) -> Option<Operand> {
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
        // Half a step away from every multiple, a product with the reciprocal is near enough to the quotient.
        (KernelOp::Remainder | KernelOp::Div, Some((bound, largest)))
            if let (Source::Constant(y), true) = (y, bound < EXACT / 2.0) =>
        {
            let reciprocal = 1.0 / y;
            let quotient = |x: f64| ((x + 0.5f64.copysign(x)) * reciprocal).trunc();
            match op {
                KernelOp::Div => (lanes.unary(x, |x| quotient(x) + 0.0), Some(bound)),
                _ => (lanes.unary(x, |x| x - quotient(x) * y), Some(bound.min(largest))),
            }
        }
        // At these sizes, a quotient never rounds up to the next whole number.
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
    let is_run = match op {
        KernelOp::Add => first.is_run && second.is_constant_int() || second.is_run && first.is_constant_int(),
        _ => op == KernelOp::Subtract && first.is_run && second.is_constant_int(),
    };
    Some(Operand { source, int_bound, is_run })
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
        Source::Column(index) => lanes.out.copy_from_slice(lanes.column(index)),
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
    Some(Operand::new(lanes.here(), yes.int_bound.zip(no.int_bound).map(|(yes, no)| yes.max(no))))
}
