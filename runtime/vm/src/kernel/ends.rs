//! Where a kernel's items come from, and where they go.

use super::columns::{BATCH, EXACT, Lanes, Operand, to_ints};
use super::lists;
use hhy_core::{Items, Value};
use hhy_format::kernel::{KernelOp, KernelStep};
use hhy_library::flow::Seen;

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
    if let (KernelOp::FromIterator, Some(list)) = (source.op, registers[cursor(source)[0]].as_list()) {
        return lists::run_of(list.items(), position as usize, lanes);
    }
    let bound = Some(position.unsigned_abs() as f64 + BATCH as f64).filter(|&bound| bound < EXACT)?;
    for (offset, out) in lanes.out.iter_mut().enumerate() {
        *out = position as f64 + f64::from(offset as i32);
    }
    Some(Operand { source: lanes.here(), int_bound: Some(bound), is_run: true })
}

/// Runs the last step, and the `Distinct` before it if there is one. There is at least one item.
#[inline(always)]
pub fn finish(
    steps: &[KernelStep],
    registers: &mut [Value],
    operand: Operand,
    lanes: &mut Lanes,
    buffer: &mut [i64],
) -> Option<()> {
    let (last, is_int) = (*steps.last()?, operand.int_bound.is_some());
    if last.op == KernelOp::Search {
        return (!lanes.any(operand.source, |flag| flag != 0.0)).then_some(());
    }
    let (items, result) = (lanes.spread(operand.source), last.operand as usize);
    let count = registers[result].as_int().filter(|count| count.checked_add(BATCH as i64).is_some());
    (if last.op == KernelOp::Count { count.is_some() } else { registers[result].as_list().is_some() })
        .then_some(())?;
    let mut len = items.len();
    if is_int && (steps.len() > 1 || last.op == KernelOp::Collect) {
        to_ints(items, buffer);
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
