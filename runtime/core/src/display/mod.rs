//! The printed form of values, at any depth.

mod number;
mod redact;

pub use number::{Digits, write_fixed, write_float, write_int};
pub use redact::redact_url;

use crate::scan::{self, Block};
use crate::{DateTime, Fields, List, RecordKind, Value, View};
use hhy_format::Unit;
use std::fmt::Write;

/// Values that share parts can have exponentially long text. Past this length, writing one can be stopped.
const LONG_TEXT: usize = 16 << 20;

/// The top-level form for a message, in which a very long container is cut short.
pub fn to_string(value: &Value) -> String {
    let mut text = String::new();
    if write_top_level(&mut text, value, || Err(())).is_err() {
        text.push_str("...");
    }
    text
}

/// The form of an argument of `print`. Once the text is long, it asks `go_on` before each item.
#[inline]
pub fn write_top_level<E>(
    out: &mut String,
    value: &Value,
    go_on: impl FnMut() -> Result<(), E>,
) -> Result<(), E> {
    match value.view() {
        View::Str(text) | View::Path(text) => out.push_str(text),
        View::Int(int) => write_int(out, int),
        View::DateTime(time) => write_datetime(out, time),
        View::Record(RecordKind::Error, error) => {
            let text = |key| error.field(key).and_then(Value::as_str).unwrap_or_default();
            out.extend([text("kind"), ": ", text("message")]);
        }
        _ => return write_items(out, value, go_on),
    }
    Ok(())
}

/// A container that is being written.
enum Open {
    List(List, usize),
    Fields(Fields, usize),
}

/// The form of a value inside a List, Map or record.
pub fn write_nested(out: &mut String, value: &Value) {
    let Ok(()) = write_items(out, value, || Ok::<(), std::convert::Infallible>(()));
}

fn write_items<E>(
    out: &mut String,
    value: &Value,
    mut go_on: impl FnMut() -> Result<(), E>,
) -> Result<(), E> {
    let mut open = Vec::new();
    write_start(out, value, &mut open);
    while let Some(innermost) = open.last_mut() {
        if out.len() > LONG_TEXT {
            go_on()?;
        }
        let (cursor, entry, closer) = match innermost {
            Open::List(list, next) => {
                *next += 1;
                (*next - 1, list.get(*next - 1).map(|item| (None, item)), ']')
            }
            Open::Fields(fields, next) => {
                (*next, fields.next_entry(next).map(|(key, value)| (Some(key), value.clone())), '}')
            }
        };
        let Some((key, item)) = entry else {
            out.push(closer);
            open.pop();
            continue;
        };
        if cursor > 0 {
            out.push_str(", ");
        }
        if let Some(key) = key {
            write_quoted(out, key);
            out.push_str(": ");
        }
        write_start(out, &item, &mut open);
    }
    Ok(())
}

/// Writes a simple value whole, or opens a container.
fn write_start(out: &mut String, value: &Value, open: &mut Vec<Open>) {
    match value.view() {
        View::Null => out.push_str("null"),
        View::Bool(value) => out.push_str(if value { "true" } else { "false" }),
        View::Int(int) => write_int(out, int),
        View::Float(float) => write_float(out, float, Digits::Fifteen),
        View::Unit(unit, amount) => {
            write_float(out, amount, Digits::Fifteen);
            out.push_str(match unit {
                Unit::Bytes => "b",
                Unit::Duration => "ns",
                Unit::Percent => "%",
            });
        }
        View::DateTime(time) => {
            out.push('"');
            write_datetime(out, time);
            out.push('"');
        }
        View::Str(text) | View::Path(text) => write_quoted(out, text),
        View::Buffer(bytes) => _ = write!(out, "<BytesBuffer {}>", bytes.len()),
        View::Regex(regex) => out.extend(["/", regex.pattern, "/"]),
        View::Range(start, end) => _ = write!(out, "{start}..{end}"),
        View::Function => out.push_str("<function>"),
        View::Stream(_) => out.push_str("<stream>"),
        View::Internal => out.push_str("<internal>"),
        View::List(list) => {
            out.push('[');
            open.push(Open::List(list.clone(), 0));
        }
        View::Map(map) => {
            out.push('{');
            open.push(Open::Fields(Fields::clone(map), 0));
        }
        View::Record(kind, fields) => {
            out.push('{');
            let is_request = kind == RecordKind::HttpRequest;
            open.push(Open::Fields(
                if is_request { redact::printable_request(fields) } else { fields.clone() },
                0,
            ));
        }
    }
}

/// Writes `text` in quotes, escaped as JSON requires.
pub fn write_quoted(out: &mut String, mut text: &str) {
    out.push('"');
    while let Some(at) = scan::find(text.as_bytes(), 0, Block::escaped) {
        out.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            8 => out.push_str("\\b"),
            12 => out.push_str("\\f"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        text = &text[at + 1..];
    }
    out.push_str(text);
    out.push('"');
}

pub fn write_datetime(out: &mut String, time: DateTime) {
    let local = time.nanos.div_euclid(1_000_000_000) + i64::from(time.offset_minutes) * 60;
    let local =
        jiff::Timestamp::from_second(local).expect("64-bit nanoseconds span fewer years than jiff does");
    let minutes = time.offset_minutes.abs();
    _ = write!(out, "{}", jiff::tz::Offset::UTC.to_datetime(local));
    match time.offset_minutes {
        0 => out.push('Z'),
        offset => {
            _ = write!(out, "{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
        }
    }
}
