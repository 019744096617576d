//! `parse_csv` and `encode_csv`.

mod encode;
mod parse;
mod record;

pub use encode::encode;
pub use parse::parse;

use super::Options;
use hhy_core::{Result, Stream, Value, fail};

/// A delimiter or a quote. Searches look for its first byte.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Mark {
    character: char,
    first_byte: u8,
    len: usize,
}

impl Mark {
    fn from_option(options: Options<'_>, key: &str, default: &str) -> Result<Mark> {
        let text = options.get(key).map_or(Some(default), Value::as_str).unwrap_or_default();
        match text.parse() {
            Ok('\0' | '\r' | '\n') | Err(_) => {
                fail!(Value, "the `{key}` of {} must be one character, not a line end or U+0000", options.who)
            }
            Ok(character) => Ok(Mark { character, first_byte: text.as_bytes()[0], len: text.len() }),
        }
    }

    #[inline(always)]
    fn is_at(self, line: &str, at: usize) -> bool {
        line.as_bytes().get(at) == Some(&self.first_byte) && self.goes_on_at(line, at)
    }

    /// Whether the first byte at `at` is followed by the others.
    #[inline(always)]
    fn goes_on_at(self, line: &str, at: usize) -> bool {
        self.len == 1 || line[at..].starts_with(self.character)
    }
}

#[derive(Clone, Copy)]
struct Dialect {
    has_header: bool,
    delimiter: Mark,
    /// Whether the script named the delimiter.
    is_delimiter_given: bool,
    quote: Mark,
}

impl Dialect {
    fn new(options: Options<'_>) -> Result<Dialect> {
        let dialect = Dialect {
            has_header: options.flag("header", true)?,
            delimiter: Mark::from_option(options, "delimiter", ",")?,
            is_delimiter_given: options.get("delimiter").is_some(),
            quote: Mark::from_option(options, "quote", "\"")?,
        };
        if dialect.delimiter == dialect.quote {
            fail!(Value, "the `delimiter` and `quote` of {} must differ", options.who);
        }
        Ok(dialect)
    }
}

/// The input Stream, not yet claimed. Here, unlike elsewhere, another type is a `ValueError`.
fn fresh_stream<'a>(who: &str, wanted: &str, input: &'a Value) -> Result<&'a Stream> {
    let Some(stream) = input.as_stream() else {
        let advice = if input.as_list().is_some() { "; put `|> stream` before it" } else { "" };
        fail!(Value, "{who} expects {wanted}, got {}{advice}", input.type_name());
    };
    stream.require_fresh().map(|()| stream)
}
