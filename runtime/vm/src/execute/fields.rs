//! The quick ways to read and change Lists and Maps. Each falls back to the operator itself.

use super::{Activation, rare};
use crate::function::Slot;
use hhy_core::{Fields, Result, Shape, Value, ops};

#[inline(always)]
pub fn item(list: &Value, position: &Value) -> Option<Value> {
    list.as_list()?.get(position.as_int()? as usize)
}

#[inline(always)]
pub fn position_in(list: &Value, position: &Value) -> Option<usize> {
    let len = list.as_list()?.len();
    Some(position.as_int()? as usize).filter(|&position| position < len)
}

/// Where the value that `slot` names is in `object`, if that has the layout last seen.
#[inline(always)]
fn cached(object: &Value, slot: &Slot) -> Option<*mut Value> {
    let (word, data) = object.words();
    let values = (data as *mut Value).wrapping_byte_add(Fields::VALUES_OFFSET as usize);
    (word == slot.layout.get()).then(|| values.wrapping_add(slot.position.get()))
}

fn remember(object: &Value, slot: &Slot) {
    let position =
        Shape::of_value(object).zip(slot.value.as_text()).and_then(|(shape, name)| shape.position(name));
    if let Some(position) = position {
        slot.layout.set(object.words().0);
        slot.position.set(position);
    }
}

#[inline(always)]
pub fn get(object: &Value, slot: &Slot) -> Option<Value> {
    // SAFETY: `remember` found this position in the layout that the object's word names.
    cached(object, slot).map(|field| unsafe { (*field).clone() })
}

#[cold]
pub fn get_uncached(object: &Value, slot: &Slot) -> Result<Value> {
    remember(object, slot);
    ops::member(object, slot.value.as_text().ok_or_else(rare::malformed)?)
}

#[inline(always)]
pub fn put_cached(map: &mut Value, slot: &Slot, item: Value) -> Result<()> {
    match cached(map, slot).filter(|_| map.as_map().is_some() && map.is_unique()) {
        // SAFETY: as in `get`, and nothing else holds the Map.
        Some(field) => unsafe { *field = item },
        None => return put_uncached(map, slot, item),
    }
    Ok(())
}

#[inline(never)]
fn put_uncached(map: &mut Value, slot: &Slot, item: Value) -> Result<()> {
    put(map, &slot.value, item)?;
    remember(map, slot);
    Ok(())
}

#[inline(never)]
pub fn put(map: &mut Value, key: &Value, item: Value) -> Result<()> {
    ops::put(map, key, item)
}

#[inline]
pub fn detach(owner: &mut Value, key: &Value) {
    let entry = match (owner.is_unique(), key.as_text(), key.as_int()) {
        (true, Some(key), _) => owner.as_map_mut().and_then(|map| map.get_mut(key)),
        (true, _, Some(position)) => {
            owner.as_list_mut().and_then(|list| list.unique_values()?.get_mut(position as usize))
        }
        _ => None,
    };
    entry.into_iter().for_each(|entry| *entry = Value::NULL);
}

impl Activation<'_> {
    #[inline(always)]
    pub(super) unsafe fn make_map(self) -> Result<Value> {
        // SAFETY: `Rule::ConstantKind` and `Rule::Window`, as the shape has the constant's keys.
        unsafe {
            let shape = self.slot(self.instr().b.get()).shape.ok_or_else(rare::malformed)?;
            let first = self.instr().a.get();
            Ok(shape.build((first..).map(|register| self.take(register))))
        }
    }
}
