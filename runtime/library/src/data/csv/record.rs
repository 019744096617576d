//! Cuts lines into the fields of one record.

use super::{Dialect, Mark};
use hhy_core::Value;
use hhy_core::scan::{self, Block, Positions};
use hhy_core::value::Cutter;
use std::ops::Range;

/// How a line ended.
pub enum Ending {
    Complete,
    /// In a quoted field, which goes on in the next line.
    Open,
    /// At something other than a delimiter after a closing quote.
    StrayText,
}

#[derive(Default)]
pub struct Record {
    pub fields: Vec<Value>,
    /// The start of the quoted field being read, where it differs from the text of the line.
    unescaped: String,
}

impl Record {
    /// Adds the fields of the line at `range`. If `is_open`, it continues the line before.
    #[inline(always)]
    pub fn read(
        &mut self,
        dialect: &Dialect,
        source: Cutter<'_>,
        range: Range<usize>,
        is_open: bool,
    ) -> Ending {
        let Dialect { delimiter, quote, .. } = *dialect;
        let (line, mut start) = (&source.whole()[..range.end], range.start);
        let mut delimiters =
            Positions::new(line.as_bytes(), start, move |block: Block| block.equal(delimiter.first_byte));
        let mut is_open = is_open;
        loop {
            let end = if is_open || quote.is_at(line, start) {
                let content = if std::mem::take(&mut is_open) { start } else { start + quote.len };
                let Some(mut end) = self.read_quoted(quote, source, line, content) else {
                    return Ending::Open;
                };
                while end < line.len() && !delimiter.is_at(line, end) {
                    if !matches!(line.as_bytes()[end], b' ' | b'\t') {
                        return Ending::StrayText;
                    }
                    end += 1;
                }
                delimiters.skip_to(line.len().min(end + 1));
                end
            } else {
                let end = loop {
                    match delimiters.next() {
                        Some(at) if !delimiter.goes_on_at(line, at) => {}
                        found => break found.unwrap_or(line.len()),
                    }
                };
                self.fields.push(source.cut(start, end).into());
                end
            };
            if end == line.len() {
                return Ending::Complete;
            }
            start = end + delimiter.len;
        }
    }

    /// Reads a quoted field from `start`, and gives the position after its closing quote if this line has it.
    fn read_quoted(
        &mut self,
        quote: Mark,
        source: Cutter<'_>,
        line: &str,
        mut start: usize,
    ) -> Option<usize> {
        let mut from = start;
        while let Some(at) =
            scan::find(line.as_bytes(), from, move |block: Block| block.equal(quote.first_byte))
        {
            let after = at + quote.len;
            if !quote.goes_on_at(line, at) {
                from = at + 1;
            } else if quote.is_at(line, after) {
                self.unescaped.push_str(&line[start..after]);
                (start, from) = (after + quote.len, after + quote.len);
            } else if self.unescaped.is_empty() {
                self.fields.push(source.cut(start, at).into());
                return Some(after);
            } else {
                self.unescaped.push_str(&line[start..at]);
                self.fields.push(self.unescaped.as_str().into());
                self.unescaped.clear();
                return Some(after);
            }
        }
        self.unescaped.extend([&line[start..], "\n"]);
        None
    }
}
