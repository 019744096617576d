//! The callables that the VM runs in place. Each validates before it changes anything.

use super::outside;
use crate::{Fault, Result, Value};

/// `append(target, item)`.
#[inline(always)]
pub fn append(target: &mut Value, item: Value) -> Result<()> {
    match target.as_list_mut() {
        Some(list) => list.push(item),
        None => return Err(Fault::expected("append", "a List", target)),
    }
    Ok(())
}

/// `put(target, key, item)`.
#[inline(always)]
pub fn put(target: &mut Value, key: &Value, item: Value) -> Result<()> {
    match (target.as_map_mut(), key.as_text()) {
        (Some(map), Some(key)) => map.put(key, item),
        (Some(_), None) => return Err(Fault::expected("put", "a String key", key)),
        (None, _) => return Err(Fault::expected("put", "a Map", target)),
    };
    Ok(())
}

/// `set_at(target, position, item)`.
#[inline(always)]
pub fn set_at(target: &mut Value, position: &Value, item: Value) -> Result<()> {
    match (target.as_list_mut(), position.as_int()) {
        (Some(list), Some(position)) if (position as usize) < list.len() => list.set(position as usize, item),
        (Some(list), Some(position)) => return Err(outside(position, "List", list.len())),
        (Some(_), None) => return Err(Fault::expected("set_at", "an Int position", position)),
        (None, _) => return Err(Fault::expected("set_at", "a List", target)),
    }
    Ok(())
}
