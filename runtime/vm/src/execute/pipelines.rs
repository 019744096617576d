//! Iterators and collectors.
//!
//! An iterator is two registers: a List or Map and a position in it; a Range's end and its next Int; or a `Flow`.

use super::{Activation, rare};
use hhy_core::stream::{next_item, require_collection};
use hhy_core::{Context, Flow, Result, Stream, Value};
use hhy_format::code::{IterMode, bit};
use hhy_library::flow::{Collector, Groups, Seen, Sorter, claim_inner};

#[inline(never)]
fn start(source: Value, mode: IterMode) -> Result<[Value; 2]> {
    let flow = match (mode, source.as_stream()) {
        (IterMode::Inner, _) => claim_inner("flat_map", &source)?,
        (IterMode::For, Some(stream)) => stream.claim()?,
        (IterMode::Stream, _) => Stream::expect("a pipeline", &source)?.claim()?,
        _ => {
            match mode {
                IterMode::For => require_collection("for", &source)?,
                _ => require_collection("stream", &source).map_err(|fault| fault.within("stream"))?,
            }
            return Ok(source
                .as_range()
                .map_or([source, Value::int(0)], |(start, end)| [end.into(), start.into()]));
        }
    };
    Ok([Value::native(flow), Value::int(0)])
}

#[inline(never)]
fn pull(cx: &mut Context, [source, position]: &mut [Value; 2]) -> Result<Option<Value>> {
    if let Some(flow) = source.as_native_mut::<Flow>() {
        return flow.next(cx);
    }
    let mut cursor = position.as_int().unwrap_or_default() as usize;
    let item = next_item(source, &mut cursor);
    *position = Value::int(cursor as i64);
    Ok(item)
}

#[inline(never)]
fn collect(state: &mut Value, key: &Value, item: Value) -> Result<()> {
    match state.as_native_mut::<Groups>() {
        Some(groups) => groups.add(key, item),
        None => state.as_native_mut::<Sorter>().ok_or_else(rare::malformed)?.add(key, item),
    }
}

pub fn finish(cx: &mut Context, state: &mut Value) -> Result<Value> {
    match state.as_native_mut::<Groups>() {
        Some(groups) => groups.finish(cx),
        None => state.as_native_mut::<Sorter>().ok_or_else(rare::malformed)?.finish(cx),
    }
}

#[inline(never)]
fn is_new(state: &mut Value, key: &Value) -> Result<bool> {
    state.as_native_mut::<Seen>().ok_or_else(rare::malformed)?.insert(key)
}

impl Activation<'_> {
    #[inline(always)]
    pub(super) unsafe fn start_iterator(self) -> Result<()> {
        // SAFETY: `Rule::Register`, which for an iterator covers both registers.
        unsafe {
            let [iterator, source, mode] = self.instr().fields();
            let [source, position] = start(self.consume(source, bit::LAST_B), IterMode::ALL[mode])?;
            self.set(iterator, source);
            self.set(iterator + 1, position);
            Ok(())
        }
    }

    /// Puts the next item in its register, and says whether there was one.
    #[inline(always)]
    pub(super) unsafe fn advance(self) -> Result<bool> {
        // SAFETY: as in `start_iterator`. Functions that a pull calls get registers above this frame's.
        unsafe {
            let [iterator, target, _] = self.instr().fields();
            let position = self.get(iterator + 1).as_int().unwrap_or_default();
            let item = if let Some(list) = self.get_mut(iterator).as_list_mut() {
                // A List that only the loop holds gives its items away.
                match list.unique_values() {
                    Some(items) => items.get_mut(position as usize).map(Value::take),
                    None => list.get(position as usize),
                }
            } else if let Some(end) = self.get(iterator).as_int() {
                (position < end).then_some(Value::int(position))
            } else {
                let item = pull(self.context(), &mut *self.registers.add(iterator).cast())?;
                let has_item = item.is_some();
                self.set(target, item.unwrap_or_default());
                return Ok(has_item);
            };
            let has_item = item.is_some();
            self.set(iterator + 1, Value::int(position.wrapping_add(1)));
            self.set(target, item.unwrap_or_default());
            Ok(has_item)
        }
    }

    #[inline(always)]
    pub(super) unsafe fn is_new(self) -> Result<bool> {
        // SAFETY: `Rule::Register`.
        unsafe { is_new(self.get_mut(self.instr().a.get()), &self.peek(self.instr().b.get())) }
    }

    #[inline(always)]
    pub(super) unsafe fn collect(self) -> Result<()> {
        // SAFETY: `Rule::Register`.
        unsafe {
            let [state, key, item] = self.instr().fields();
            let item = self.consume(item, bit::LAST_C);
            collect(self.get_mut(state), &self.peek(key), item)?;
            self.drop_last(bit::LAST_B);
            Ok(())
        }
    }
}
