//! Where a kernel's items come from, and where they go.

use super::columns::{BATCH, EXACT, Lanes, Operand, int_bound, reduce};
use super::wide::{prefetch_after, to_ints};
use hhy_core::{Items, Value};
use hhy_format::kernel::{KernelOp, KernelStep};
use hhy_library::flow::{Seen, extreme_step};

/// The registers with the source's end, or its List, and with the position in it.
#[inline(always)]
pub fn cursor(source: KernelStep) -> [usize; 2] {
    let first = source.operand as usize;
    if source.op == KernelOp::FromRange { [first + 1, first] } else { [first, first + 1] }
}

/// The position, and how many items are left.
#[inline(always)]
pub fn remaining(source: KernelStep, registers: &[Value]) -> Option<(i64, usize)> {
    let [end, position] = cursor(source);
    let position = registers[position].as_int()?;
    let end = registers[end]
        .as_int()
        .or_else(|| Some(registers[end].as_list().filter(|_| position >= 0)?.len() as i64))?;
    Some((position, usize::try_from(end.saturating_sub(position)).ok()?))
}

#[inline(always)]
pub fn advance(source: KernelStep, registers: &mut [Value], position: i64) {
    registers[cursor(source)[1]] = Value::int(position);
}

#[inline(always)]
pub fn items(source: KernelStep, registers: &[Value], position: i64, lanes: &mut Lanes) -> Option<Operand> {
    let Some(list) = registers[cursor(source)[0]].as_list() else {
        let bound = Some(position.unsigned_abs() as f64 + BATCH as f64).filter(|&bound| bound < EXACT)?;
        for (offset, out) in lanes.out.iter_mut().enumerate() {
            *out = position as f64 + f64::from(offset as i32);
        }
        return Some(Operand { source: lanes.here(), int_bound: Some(bound) });
    };
    let part = position as usize..position as usize + lanes.out.len();
    let int_bound = match list.items() {
        Items::Floats(floats) => {
            lanes.out.copy_from_slice(&floats[part.clone()]);
            prefetch_after(floats, part.end);
            None
        }
        Items::Ints(ints) => {
            for (out, &int) in lanes.out.iter_mut().zip(&ints[part.clone()]) {
                *out = int as f64;
            }
            prefetch_after(ints, part.end);
            Some(int_bound(lanes.out)?)
        }
        _ => return None,
    };
    Some(Operand { source: lanes.here(), int_bound })
}

#[inline(always)]
pub fn gather(list: &Value, positions: Operand, lanes: &mut Lanes) -> Option<Operand> {
    let (items, mut buffer) = (list.as_list().filter(|_| positions.int_bound.is_some())?.items(), [0; BATCH]);
    let positions = to_ints(lanes.spread(positions.source), &mut buffer);
    for (out, &position) in lanes.out.iter_mut().zip(&*positions) {
        *out = match items {
            Items::Floats(floats) => *floats.get(position as usize)?,
            Items::Ints(ints) => *ints.get(position as usize)? as f64,
            _ => return None,
        };
    }
    let int_bound = if let Items::Ints(_) = items { Some(int_bound(lanes.out)?) } else { None };
    Some(Operand { source: lanes.here(), int_bound })
}

/// Runs the last step, and the `Distinct` before it if there is one. There is at least one item.
#[inline(always)]
pub fn finish(
    steps: &[KernelStep],
    registers: &mut [Value],
    operand: Operand,
    lanes: &mut Lanes,
) -> Option<()> {
    let (last, is_int) = (*steps.last()?, operand.int_bound.is_some());
    if last.op == KernelOp::Search {
        return (!lanes.any(operand.source, |flag| flag != 0.0)).then_some(());
    }
    let (items, result) = (lanes.spread(operand.source), last.operand as usize);
    if !matches!(last.op, KernelOp::Collect | KernelOp::Count) {
        return fold(last.op, &mut registers[result], items, operand.int_bound);
    }
    let count = registers[result].as_int().filter(|count| count.checked_add(BATCH as i64).is_some());
    (if last.op == KernelOp::Count { count.is_some() } else { registers[result].as_list().is_some() })
        .then_some(())?;
    let (mut buffer, mut len) = ([0; BATCH], items.len());
    if is_int && (steps.len() > 1 || last.op == KernelOp::Collect) {
        to_ints(items, &mut buffer);
    }
    if steps.len() > 1 {
        len = registers[steps[0].operand as usize]
            .as_native_mut::<Seen>()
            .filter(|_| is_int)?
            .keep_new(&mut buffer[..len]);
    }
    match registers[result].as_list_mut() {
        Some(list) => {
            list.extend_from_items(if is_int { Items::Ints(&buffer[..len]) } else { Items::Floats(items) })
        }
        None => registers[result] = Value::int(count? + len as i64),
    }
    Some(())
}

#[inline(always)]
fn fold(op: KernelOp, state: &mut Value, items: &[f64], int_bound: Option<f64>) -> Option<()> {
    if op == KernelOp::Sum {
        *state = match (state.as_int(), int_bound) {
            (Some(total), Some(bound)) => {
                // No partial sum can overflow.
                let reach = bound * items.len() as f64;
                total.checked_abs()?.checked_add(reach as i64 + (1 << 12))?;
                let sum = if reach < EXACT {
                    reduce(items, 0.0, |x, y| x + y) as i64
                } else {
                    to_ints(items, &mut [0; BATCH]).iter().sum()
                };
                Value::int(total + sum)
            }
            _ => Value::float(items.iter().fold(state.as_number()?, |total, item| total + item)),
        };
        return Some(());
    }
    (state.is_null() || state.as_number().is_some()).then_some(())?;
    let (is_max, typed) =
        (
            op == KernelOp::Max,
            |item: f64| if int_bound.is_some() { Value::int(item as i64) } else { Value::float(item) },
        );
    let best = if is_max {
        reduce(items, f64::NEG_INFINITY, |best, item| if item > best { item } else { best })
    } else {
        reduce(items, f64::INFINITY, |best, item| if item < best { item } else { best })
    };
    // A leading NaN stays, and of the two zeros the first wins.
    let best = if best == 0.0 { items.iter().copied().find(|&item| item == 0.0)? } else { best };
    [items[0], best].into_iter().try_for_each(|item| extreme_step(state, &typed(item), is_max).ok())
}
