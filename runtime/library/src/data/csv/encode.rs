//! The Stream of CSV lines for a Stream of rows.

use super::{Dialect, fresh_stream};
use crate::data::{Options, build_text, excerpt};
use hhy_core::display::{self, Digits};
use hhy_core::scan::{Block, Class, Positions};
use hhy_core::{Context, Fault, Flow, Map, Native, Result, Shape, Source, Stream, Text, Value, View, fail};
use hhy_format::Unit;

/// A spreadsheet evaluates a cell that begins with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub fn encode(rows: &Value, options: Option<&Value>) -> Result<Value> {
    let options = Options::new("encode_csv", options)?;
    let stream = fresh_stream("encode_csv", "a Stream of rows", rows)?;
    let dialect = Dialect::new(options)?;
    let is_in_numbers = |mark: char| mark.is_ascii_alphanumeric() || "+-.:".contains(mark);
    let writer = Writer {
        dialect,
        escapes_formulas: options.flag("escape_formulas", false)?,
        may_quote_numbers: is_in_numbers(dialect.delimiter.character)
            || is_in_numbers(dialect.quote.character),
    };
    let lines = Lines { rows: stream.claim()?, writer, columns: None, first_row: None, count: 0 };
    Ok(Stream::of(lines, stream.is_unbounded()))
}

/// The keys of the first row.
struct Columns {
    names: Map,
    /// The layout that has exactly these keys in this order.
    shape: Option<&'static Shape>,
}

impl Columns {
    fn of(row: &Map) -> Columns {
        let names: Vec<Text> = row.iter().map(|(name, _)| name.clone()).collect();
        let shape = row.shaped().map(|(shape, _)| shape).or_else(|| Shape::for_data(&names));
        Columns { names: names.into_iter().map(|name| (name.clone(), name.into())).collect(), shape }
    }
}

struct Lines {
    rows: Flow,
    writer: Writer,
    columns: Option<Columns>,
    /// Held back while its header goes out.
    first_row: Option<Value>,
    count: u64,
}

impl Source for Lines {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let row = if self.first_row.is_some() { self.first_row.take() } else { self.rows.next(cx)? };
        let Some(row) = row else { return Ok(None) };
        let (writer, has_header) = (&self.writer, self.writer.dialect.has_header);
        let Some(map) = row.as_map() else {
            self.count += 1;
            let wanted = "a Map for each row, or a List with {header: false}";
            let list = row.as_list().filter(|_| !has_header);
            let list = list.ok_or_else(|| Fault::expected("encode_csv", wanted, &row))?;
            return writer.line(cx, list.iter()).map(Some);
        };
        let is_first = self.columns.is_none();
        let Columns { names, shape } = self.columns.get_or_insert_with(|| Columns::of(map));
        if is_first && has_header {
            self.first_row = Some(row);
            return writer.line(cx, names.iter().map(|(_, name)| name)).map(Some);
        }
        self.count += 1;
        if let (Some((own, values)), Some(shape)) = (map.shaped(), *shape)
            && std::ptr::eq(own, shape)
        {
            return writer.line(cx, values.iter()).map(Some);
        }
        if let Some((key, _)) = map.iter().find(|(key, _)| names.get(key).is_none()) {
            let advice = "give the first row every column, or `pick` the columns";
            fail!(
                Value,
                "row {} has the key {}, which the first row lacks; {advice}",
                self.count,
                excerpt(key)
            );
        }
        let missing = Value::NULL;
        writer.line(cx, names.iter().map(|(name, _)| map.get(name).unwrap_or(&missing))).map(Some)
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.rows.trace(visit);
        self.first_row.iter().for_each(visit);
    }
}

struct Writer {
    dialect: Dialect,
    escapes_formulas: bool,
    may_quote_numbers: bool,
}

impl Writer {
    fn line(
        &self,
        cx: &mut Context,
        fields: impl Iterator<Item: std::borrow::Borrow<Value>>,
    ) -> Result<Value> {
        build_text(cx, |_, out| {
            for (index, field) in fields.enumerate() {
                if index > 0 {
                    out.push(self.dialect.delimiter.character);
                }
                self.field(out, std::borrow::Borrow::borrow(&field))?;
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn may_need_quotes(&self) -> impl Class + use<> {
        let (delimiter, quote) = (self.dialect.delimiter.first_byte, self.dialect.quote.first_byte);
        move |block: Block| block.equal(delimiter) | block.equal(quote) | block.controls()
    }

    #[inline(always)]
    fn field(&self, out: &mut String, field: &Value) -> Result<()> {
        match field.as_text() {
            Some(text) if self.escapes_formulas || text.has_any(self.may_need_quotes()) => {
                self.text(out, text)
            }
            Some(text) => text.append_to(out),
            None => match field.as_int() {
                Some(int) if !self.may_quote_numbers => display::write_int(out, int),
                _ => self.other(out, field)?,
            },
        }
        Ok(())
    }

    fn other(&self, out: &mut String, field: &Value) -> Result<()> {
        let start = out.len();
        match field.view() {
            View::Null => {}
            View::Int(int) => display::write_int(out, int),
            View::Float(float) | View::Unit(Unit::Bytes, float) => {
                display::write_float(out, float, Digits::RoundTrip)
            }
            View::Bool(_) => display::write_nested(out, field),
            View::DateTime(time) => display::write_datetime(out, time),
            View::Path(path) => {
                self.text(out, path);
                return Ok(());
            }
            _ => {
                let advice = "convert it with `to_string` or `encode_json`";
                fail!(Type, "a CSV field cannot hold a {}; {advice}", field.type_name())
            }
        }
        if self.may_quote_numbers {
            let written = out.split_off(start);
            self.quote_if_needed(out, &written);
        }
        Ok(())
    }

    fn text(&self, out: &mut String, text: &str) {
        if self.escapes_formulas && text.starts_with(FORMULA_STARTS) {
            self.quote_if_needed(out, &format!("'{text}"));
        } else {
            self.quote_if_needed(out, text);
        }
    }

    fn quote_if_needed(&self, out: &mut String, text: &str) {
        let Dialect { delimiter, quote, .. } = self.dialect;
        let mut specials = Positions::new(text.as_bytes(), 0, self.may_need_quotes());
        let is_special = |at: usize| {
            delimiter.is_at(text, at) || quote.is_at(text, at) || b"\r\n".contains(&text.as_bytes()[at])
        };
        if !specials.clone().any(is_special) {
            return out.push_str(text);
        }
        out.push(quote.character);
        let mut copied = 0;
        while let Some(at) = specials.find(|&at| quote.is_at(text, at)) {
            // The next piece begins with this quote again.
            out.push_str(&text[copied..at + quote.len]);
            copied = at;
        }
        out.push_str(&text[copied..]);
        out.push(quote.character);
    }
}
