//! `value[key]` and `value.name`.

use super::code_points;
use crate::{Code, Fault, Result, Text, Value, fail};

#[inline]
pub fn index(object: &Value, key: &Value) -> Result<Value> {
    if let (Some(fields), Some(key)) = (object.as_fields(), key.as_text()) {
        return Ok(fields.get(key).cloned().unwrap_or_default());
    }
    let item = key.as_int().and_then(|position| usize::try_from(position).ok()).and_then(|position| {
        match object.as_text() {
            Some(text) => code_points::at(text, position).map(Value::from),
            None => object.as_list()?.get(position),
        }
    });
    item.ok_or_else(|| index_fault(object, key))
}

#[cold]
pub fn outside(position: i64, owner: &str, len: usize) -> Fault {
    Fault::new(Code::Index, format!("index {position} is outside a {owner} of length {len}"))
}

#[cold]
fn index_fault(object: &Value, key: &Value) -> Fault {
    let len = object.as_list().map(|list| list.len()).or_else(|| object.as_text().map(code_points::length));
    let owner = object.type_name();
    match (len, key.as_int()) {
        (Some(len), Some(position)) => outside(position, owner, len),
        _ => {
            let fault = Fault::new(Code::Type, format!("cannot index {owner} with {}", key.type_name()));
            match (len, key.as_float()) {
                (Some(_), Some(_)) => {
                    fault.with_help("`/` always gives a Float; use `div(a, b)` or `to_int(n)`")
                }
                _ => fault,
            }
        }
    }
}

pub fn member(object: &Value, name: &Text) -> Result<Value> {
    if let Some(fields) = object.as_fields() {
        return Ok(fields.get(name).cloned().unwrap_or_default());
    }
    let (name, Some(path)) = (name.as_str(), object.as_path()) else {
        fail!(Type, "{} has no member `{}`", object.type_name(), name.as_str())
    };
    match name {
        "name" => Ok(path_name(path).into()),
        "extension" => Ok(path_extension(path).into()),
        "parent" => Ok(Value::path(&path_parent(path))),
        _ => fail!(PathMember, "a Path has `name`, `extension` and `parent`, but no `{name}`"),
    }
}

pub fn path_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn path_extension(path: &str) -> &str {
    let name = path_name(path);
    name.rfind('.').filter(|&dot| dot > 0 && name != "..").map_or("", |dot| &name[dot..])
}

pub fn path_parent(path: &str) -> std::borrow::Cow<'_, str> {
    match path.rsplit_once('/') {
        _ if path_name(path) == ".." => format!("{path}/..").into(),
        Some(("", _)) => "/".into(),
        Some((parent, _)) => parent.into(),
        None => ".".into(),
    }
}
