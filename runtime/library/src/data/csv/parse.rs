//! The Stream of a CSV text's rows.

use super::record::{Ending, Record};
use super::{Dialect, fresh_stream};
use crate::data::{Options, excerpt};
use hhy_core::scan::{self, Block, Positions};
use hhy_core::{Code, Context, Fault, Flow, List, Map, Native, Result, Shape, Source, Stream, Text, Value};
use std::ops::Range;

pub fn parse(input: &Value, options: Option<&Value>) -> Result<Value> {
    let options = Options::new("parse_csv", options)?;
    let stream = match input.as_text() {
        Some(_) => None,
        None => Some(fresh_stream("parse_csv", "a String or a Stream of lines", input)?),
    };
    let dialect = Dialect::new(options)?;
    let lines = Lines {
        flow: stream.map(Stream::claim).transpose()?,
        text: input.as_text().cloned().unwrap_or_else(|| "".into()),
        next_start: 0,
        count: 0,
    };
    let rows = Rows { lines, dialect, record: Record::default(), header: None };
    Ok(Stream::of(rows, stream.is_some_and(Stream::is_unbounded)))
}

/// The lines of a Stream, or of one String.
struct Lines {
    flow: Option<Flow>,
    /// The String that holds the current line.
    text: Text,
    next_start: usize,
    count: u64,
}

impl Lines {
    /// Where the next line lies in `text`.
    #[inline(always)]
    fn next(&mut self, cx: &mut Context) -> Result<Option<Range<usize>>> {
        let mut range = if let Some(flow) = &mut self.flow {
            let Some(mut line) = flow.next(cx)? else { return Ok(None) };
            match line.as_text_mut() {
                Some(line) => std::mem::swap(&mut self.text, line),
                None => return Err(Fault::expected("parse_csv", "a String for each line", &line)),
            }
            0..self.text.len()
        } else {
            cx.check()?;
            let start = self.next_start;
            let rest = self.text.as_bytes().get(start..).unwrap_or_default();
            if rest.is_empty() {
                return Ok(None);
            }
            let line = &rest[..scan::find(rest, 0, |block: Block| block.equal(b'\n')).unwrap_or(rest.len())];
            self.next_start += line.len() + 1;
            start..start + line.len() - usize::from(line.ends_with(b"\r"))
        };
        self.count += 1;
        if self.count == 1 && self.text.starts_with('\u{feff}') {
            range.start += '\u{feff}'.len_utf8();
        }
        Ok(Some(range))
    }
}

struct Header {
    names: Vec<Text>,
    shape: Option<&'static Shape>,
    line: u64,
}

struct Rows {
    lines: Lines,
    dialect: Dialect,
    record: Record,
    header: Option<Header>,
}

impl Source for Rows {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let Dialect { delimiter, quote, has_header, .. } = self.dialect;
        while let Some(range) = self.lines.next(cx)? {
            let (source, line) = (self.lines.text.cutter(), self.lines.count);
            if self.is_skipped(source.whole(), range.clone()) {
                continue;
            }
            let bytes = &source.whole().as_bytes()[..range.end];
            let mut quotes = Positions::new(bytes, range.start, |block: Block| block.equal(quote.first_byte));
            let expects_header = has_header && self.header.is_none();
            if delimiter.len == 1 && !expects_header && quotes.next().is_none() {
                let fields = source.split(range.start, range.end, delimiter.first_byte);
                return make_row(self.header.as_ref(), line, fields).map(Some);
            }
            self.read_record(cx, range)?;
            if !expects_header {
                return make_row(self.header.as_ref(), line, self.record.fields.drain(..)).map(Some);
            }
            self.header = Some(self.take_header(line)?);
        }
        match &self.header {
            Some(header) if header.line == self.lines.count => {
                refuse_bare_cr(&header.names, header.line).map(|()| None)
            }
            _ => Ok(None),
        }
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        if let Some(flow) = &self.lines.flow {
            flow.trace(visit);
        }
    }
}

#[inline(always)]
fn make_row(
    header: Option<&Header>,
    line: u64,
    fields: impl ExactSizeIterator<Item = Value>,
) -> Result<Value> {
    Ok(match header {
        Some(header) if header.names.len() != fields.len() => {
            return Err(wrong_width(header, line, fields.len()));
        }
        Some(Header { shape: Some(shape), .. }) => shape.build(fields),
        Some(Header { names, .. }) => names.iter().cloned().zip(fields).collect::<Map>().into(),
        None => List::boxed(fields).into(),
    })
}

impl Rows {
    /// Fills `record` from the current line, which lies at `range`, and from as many more as it needs.
    #[inline(never)]
    fn read_record(&mut self, cx: &mut Context, mut range: Range<usize>) -> Result<()> {
        let first_line = self.lines.count;
        loop {
            let source = self.lines.text.cutter();
            match self.record.read(&self.dialect, source, range.clone(), self.lines.count > first_line) {
                Ending::Complete => return Ok(()),
                Ending::StrayText => return Err(self.stray_text(first_line, &source.whole()[range])),
                Ending::Open => {
                    let unclosed = || fault(first_line, "a quoted field of this record is never closed");
                    range = self.lines.next(cx)?.ok_or_else(unclosed)?;
                }
            }
        }
    }

    /// Whether a line is blank, or holds only delimiters, where that cannot be a row.
    #[inline(always)]
    fn is_skipped(&self, text: &str, line: Range<usize>) -> bool {
        let Dialect { has_header, delimiter, .. } = self.dialect;
        let is_wide = || self.header.as_ref().is_some_and(|header| header.names.len() > 1);
        has_header
            && match text.as_bytes()[line.clone()] {
                [] => self.header.is_none() || is_wide(),
                _ if delimiter.is_at(text, line.start) => {
                    text[line].trim_matches(delimiter.character).is_empty()
                }
                [b' ' | b'\t', ..] => {
                    is_wide()
                        && text[line].chars().all(|it| matches!(it, ' ' | '\t') && it != delimiter.character)
                }
                _ => false,
            }
    }

    #[cold]
    fn take_header(&mut self, line: u64) -> Result<Header> {
        let names: Vec<Text> = self.record.fields.drain(..).filter_map(Value::into_text).collect();
        if let [name] = &names[..]
            && let Some(advice) = self.delimiter_advice(name)
        {
            return Err(fault(line, &format!("the header is the one field {}{advice}", excerpt(name))));
        }
        let mut seen = Map::with_capacity(names.len());
        if let Some(name) = names.iter().find(|name| !seen.put(name, Value::NULL)) {
            refuse_bare_cr(&names, line)?;
            let advice = "rename it, `skip` any lines above the header, or pass {header: false}";
            return Err(fault(line, &format!("the header repeats the name {}; {advice}", excerpt(name))));
        }
        Ok(Header { shape: Shape::for_data(&names), names, line })
    }

    /// What to say if the text suggests a delimiter that the script did not name.
    fn delimiter_advice(&self, text: &str) -> Option<String> {
        let likely = text.matches([';', '\t']).next().filter(|_| !self.dialect.is_delimiter_given)?;
        let likely = excerpt(likely);
        Some(format!("; if {likely} separates the fields, pass {{delimiter: {likely}}}"))
    }

    #[cold]
    fn stray_text(&self, first_line: u64, line: &str) -> Fault {
        let mut problem = format!("text follows the closing quote of field {}", self.record.fields.len());
        if first_line < self.lines.count {
            problem += &format!(" of the record that began on line {first_line}");
        }
        let advice = self.delimiter_advice(line).filter(|_| self.header.is_none());
        problem += advice.as_deref().unwrap_or("; a quote inside a quoted field is written twice");
        fault(self.lines.count, &problem)
    }
}

/// A CR is data, so a file whose lines end in CR alone would pass for a header with no rows.
fn refuse_bare_cr(names: &[Text], line: u64) -> Result<()> {
    if names.iter().any(|name| name.contains('\r')) {
        return Err(fault(line, "lines seem to end in CR alone; `replace` each \"\\r\" with \"\\n\" first"));
    }
    Ok(())
}

#[cold]
fn wrong_width(header: &Header, line: u64, fields: usize) -> Fault {
    let (columns, header_line) = (header.names.len(), header.line);
    let advice = match columns {
        1 => "`skip` any title above the header",
        _ if fields > columns && line == header_line + 1 => {
            "`skip` any title above the header, and quote any field that holds the delimiter"
        }
        _ if fields > columns => "quote any field that holds the delimiter",
        _ => "pass {header: false} to read rows of any length",
    };
    let noun = if fields == 1 { "field" } else { "fields" };
    fault(line, &format!("{fields} {noun}, but the header on line {header_line} has {columns}; {advice}"))
}

#[cold]
fn fault(line: u64, problem: &str) -> Fault {
    Fault::new(Code::Value, format!("invalid CSV at line {line}: {problem}"))
}
