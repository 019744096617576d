//! The callables on Maps.

use super::{list, map, text};
use hhy_core::{Fault, List, Map, Result, Text, Value, fail, ops};

#[inline]
pub fn get(owner: &Value, key: &Value) -> Result<Value> {
    if let Some(key) = key.as_text() {
        Ok(owner.as_fields().and_then(|fields| fields.get(key)).cloned().unwrap_or_default())
    } else if owner.as_list().is_some() && key.as_int().is_some() {
        ops::index(owner, key)
    } else {
        fail!(
            Type,
            "get expects a String key, or a List and an Int, got {} and {}",
            owner.type_name(),
            key.type_name()
        )
    }
}

#[inline]
pub fn has_key(owner: &Value, key: &Value) -> Result<Value> {
    Ok(map("has_key", owner)?.get(text("has_key", key)?).is_some().into())
}

pub fn require(owner: &Value, key: &Value) -> Result<Value> {
    let (owner, key) = (map("require", owner)?, text("require", key)?);
    match owner.get(key) {
        Some(value) => Ok(value.clone()),
        None => fail!(MapKey, "the Map has no key `{}`", key.as_str()),
    }
}

fn map_mut<'a>(who: &str, value: &'a mut Value) -> Result<&'a mut Map> {
    map(who, value)?;
    value.as_map_mut().ok_or_else(|| Fault::expected(who, "a Map", &Value::NULL))
}

pub fn remove_key(target: &mut Value, key: &Value) -> Result<()> {
    map_mut("remove_key", target)?.remove(text("remove_key", key)?);
    Ok(())
}

pub fn merge(target: &mut Value, other: &Value) -> Result<()> {
    let target = map_mut("merge", target)?;
    for (key, value) in map("merge", other)?.iter() {
        target.put(key, value.clone());
    }
    Ok(())
}

pub fn pick(owner: &Value, keys: &Value) -> Result<Value> {
    let (owner, keys) = (map("pick", owner)?, list("pick", keys)?);
    let mut picked = Map::with_capacity(keys.len().min(owner.len()));
    for key in keys.iter() {
        let key = text("pick", &key)?;
        if let Some(value) = owner.get(key) {
            picked.put(key, value.clone());
        }
    }
    Ok(picked.into())
}

pub fn column(who: &str, owner: &Value, part: fn((&Text, &Value)) -> Value) -> Result<Value> {
    Ok(map(who, owner)?.iter().map(part).collect::<List>().into())
}
