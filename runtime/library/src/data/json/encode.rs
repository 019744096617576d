//! Values as JSON text.

use crate::data::{Options, build_text};
use hhy_core::display::{self, Digits};
use hhy_core::scan::Block;
use hhy_core::{Context, Items, Result, Text, Value, View, fail, stack};
use hhy_format::Unit;

pub fn encode(cx: &mut Context, value: &Value, options: Option<&Value>) -> Result<Value> {
    let pretty = Options::new("encode_json", options)?.flag("pretty", false)?;
    build_text(cx, |cx, out| Encoder { cx, out, pretty }.value(value, 0))
}

struct Encoder<'a> {
    cx: &'a mut Context,
    out: &'a mut String,
    pretty: bool,
}

impl Encoder<'_> {
    #[inline(always)]
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        if let Some(text) = value.as_text() {
            self.string(text);
        } else if let Some(int) = value.as_int() {
            display::write_int(self.out, int);
        } else {
            self.other(value, depth)?;
        }
        Ok(())
    }

    fn other(&mut self, value: &Value, depth: usize) -> Result<()> {
        match value.view() {
            View::Null => self.out.push_str("null"),
            View::Bool(true) => self.out.push_str("true"),
            View::Bool(false) => self.out.push_str("false"),
            View::Float(float) | View::Unit(Unit::Bytes, float) if float.is_finite() => {
                display::write_float(self.out, float, Digits::RoundTrip)
            }
            View::Path(_) | View::DateTime(_) => display::write_nested(self.out, value),
            View::List(list) => match list.items() {
                Items::Values(items) => self.container(['[', ']'], items.iter(), depth, Self::value)?,
                _ => self.container(['[', ']'], list.iter(), depth, |this, item, _| this.value(&item, 0))?,
            },
            View::Map(map) => match map.shaped() {
                Some((shape, values)) => {
                    self.container(['{', '}'], shape.keys().iter().zip(values), depth, Self::entry)?
                }
                None => self.container(['{', '}'], map.iter(), depth, Self::entry)?,
            },
            _ => return refuse(value),
        }
        Ok(())
    }

    #[inline(always)]
    fn container<T>(
        &mut self,
        [opener, closer]: [char; 2],
        items: impl Iterator<Item = T>,
        depth: usize,
        write: impl Fn(&mut Self, T, usize) -> Result<()>,
    ) -> Result<()> {
        stack::check()?;
        self.out.push(opener);
        let mut is_empty = true;
        for item in items {
            self.cx.check()?;
            if self.pretty {
                self.out.push_str(if is_empty { "" } else { "," });
                self.new_line(depth + 1);
            } else if !is_empty {
                self.out.push_str(", ");
            }
            write(self, item, depth + 1)?;
            is_empty = false;
        }
        if self.pretty && !is_empty {
            self.new_line(depth);
        }
        self.out.push(closer);
        Ok(())
    }

    #[inline(always)]
    fn entry(&mut self, (key, value): (&Text, &Value), depth: usize) -> Result<()> {
        self.string(key);
        self.out.push_str(": ");
        self.value(value, depth)
    }

    #[inline(always)]
    fn string(&mut self, text: &Text) {
        if text.has_any(Block::escaped) {
            return display::write_quoted(self.out, text);
        }
        self.out.push('"');
        text.append_to(self.out);
        self.out.push('"');
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        (0..depth).for_each(|_| self.out.push_str("  "));
    }
}

#[cold]
fn refuse(value: &Value) -> Result<()> {
    let advice = match value.view() {
        View::Float(_) | View::Unit(Unit::Bytes, _) => {
            fail!(JsonEncode, "JSON has no number for {}", display::to_string(value))
        }
        View::Stream(_) => "`collect` it first",
        View::Record(..) => "put the fields that you need in a Map",
        View::Unit(..) => "convert it with `amount` or `to_string`",
        _ => "convert it with `to_string`",
    };
    fail!(JsonEncode, "JSON has no form for a {}; {advice}", value.type_name())
}
