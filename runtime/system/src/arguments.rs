//! Checks on arguments and options.

use hhy_core::{Fault, Fields, RecordKind, Result, Value, fail};
use hhy_format::Unit;
use std::time::Duration;

pub fn text<'a>(who: &str, value: &'a Value) -> Result<&'a str> {
    value.as_str().ok_or_else(|| Fault::expected(who, "a String", value))
}

pub fn path<'a>(who: &str, value: &'a Value) -> Result<&'a str> {
    value.as_path().ok_or_else(|| {
        let fault = Fault::expected(who, "a Path", value);
        if value.as_str().is_some() { fault.with_help("make one with `path(text)`") } else { fault }
    })
}

pub fn record<'a>(who: &str, kind: RecordKind, value: &'a Value) -> Result<&'a Fields> {
    let fields = value.as_fields().filter(|fields| fields.kind() == kind);
    fields.ok_or_else(|| Fault::expected(who, kind.name(), value))
}

/// Refuses U+0000, at which the operating system would cut `text` short.
pub fn without_nul<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.contains('\0') {
        fail!(Value, "{what} cannot hold U+0000");
    }
    Ok(text)
}

/// A Duration that is not negative. One too long to wait for is cut to 584 years.
pub fn duration(value: &Value) -> Option<Duration> {
    let nanos = value.as_unit(Unit::Duration).filter(|nanos| *nanos >= 0.0)?;
    Some(Duration::from_nanos(nanos.ceil() as u64))
}

pub fn positive_duration(value: &Value) -> Option<Duration> {
    duration(value).filter(|duration| !duration.is_zero())
}

/// An options Map, in which a missing key and null both select the default.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    who: &'a str,
    fields: Option<&'a Fields>,
}

impl<'a> Options<'a> {
    pub fn new(who: &'a str, argument: Option<&'a Value>) -> Result<Options<'a>> {
        let map = |value: &'a Value| match value.as_map() {
            Some(map) => Ok(&**map),
            None => Err(Fault::expected(who, "a Map of options", value)),
        };
        Ok(Options { who, fields: argument.map(map).transpose()? })
    }

    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.fields?.field(key)
    }

    /// The option as `convert` reads it; a `TypeError` if it cannot.
    pub fn typed<T>(
        self,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let refuse = |value| Fault::expected(self.who, &format!("`{key}` to be {wanted}"), value);
        self.get(key).map(|value| convert(value).ok_or_else(|| refuse(value))).transpose()
    }

    /// The option as `convert` reads it; a `ValueError` if it cannot, whatever its type.
    pub fn valid<T>(
        self,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        match self.get(key).map(convert) {
            Some(None) => fail!(Value, "{} expects `{key}` to be {wanted}", self.who),
            converted => Ok(converted.flatten()),
        }
    }

    pub fn flag(self, key: &str, default: bool) -> Result<bool> {
        Ok(self.typed(key, "a Bool", Value::as_bool)?.unwrap_or(default))
    }

    pub fn size(self, key: &str, most: u64) -> Result<Option<u64>> {
        self.valid(key, &format!("Bytes from 0b to {most}b"), |value| {
            let bytes = value.as_unit(Unit::Bytes)?;
            (0.0..=most as f64).contains(&bytes).then_some(bytes as u64)
        })
    }
}
