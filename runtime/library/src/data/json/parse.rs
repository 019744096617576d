//! A strict RFC 8259 parser. Each step takes a position, leaves its value on a stack, and gives the next position.

use super::layouts::{KeyId, Layouts, ROOT, Unknown};
use crate::basics::text;
use crate::data::number::{EXACT_DIGITS, POWERS_OF_TEN, exact_decimal};
use crate::data::{MAX_KEPT_SCRATCH, excerpt};
use hhy_core::scan::{self, Block};
use hhy_core::value::Cutter;
use hhy_core::{Code, Context, Fault, List, Map, Result, Text, Value};
use hhy_format::limits::MAX_JSON_DEPTH;
use std::cell::RefCell;

/// A longer array moves from the stack to its List in batches of this size.
const BATCH: usize = 1024;
/// This many digits always fit an Int.
const SAFE_INT_DIGITS: usize = 18;

thread_local! {
    static KEPT: RefCell<(Layouts, Vec<Value>)> = RefCell::new((Layouts::new(), Vec::new()));
}

pub fn parse(cx: &mut Context, value: &Value) -> Result<Value> {
    let cutter = text("parse_json", value)?.cutter();
    KEPT.with_borrow_mut(|(layouts, stack)| {
        layouts.make_room();
        let parsed = Parser { cx, cutter, bytes: cutter.whole().as_bytes(), layouts, stack }.document();
        stack.clear();
        parsed
    })
}

struct Parser<'a> {
    cx: &'a mut Context,
    cutter: Cutter<'a>,
    bytes: &'a [u8],
    layouts: &'a mut Layouts,
    /// The values of the containers that are open.
    stack: &'a mut Vec<Value>,
}

impl Parser<'_> {
    #[inline(always)]
    fn document(&mut self) -> Result<Value> {
        let start = if self.bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let end = self.value(start, ROOT, 0)?;
        match self.token(end) {
            (end, _) if end == self.bytes.len() => Ok(self.stack.pop().unwrap_or_default()),
            (at, _) => Err(self.expected(at, "the end of the text (parse JSON Lines one line at a time)")),
        }
    }

    /// The byte at `at`, or zero at the end. No token begins with zero.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The position and first byte of the next token.
    #[inline(always)]
    fn token(&self, at: usize) -> (usize, u8) {
        match self.byte(at) {
            byte @ b'!'.. => (at, byte),
            b' ' if self.byte(at + 1) > b' ' => (at + 1, self.byte(at + 1)),
            _ => {
                let at = self.skip_spaces(at);
                (at, self.byte(at))
            }
        }
    }

    #[inline(never)]
    fn skip_spaces(&self, at: usize) -> usize {
        let is_token = |block: Block| {
            !(block.equal(b' ') | block.equal(b'\n') | block.equal(b'\t') | block.equal(b'\r')) & 0xffff
        };
        scan::find(self.bytes, at, is_token).unwrap_or(self.bytes.len())
    }

    /// Reads a value that lies in `depth` containers, the nearest object having it under the key `owner`.
    #[inline(always)]
    fn value(&mut self, at: usize, owner: KeyId, depth: usize) -> Result<usize> {
        let (at, byte) = self.token(at);
        let is_word = |word: &[u8]| self.bytes[at..].starts_with(word);
        let (value, end) = match byte {
            b'"' => self.string(at).map(|(text, end)| (text.into(), end))?,
            b'0'..=b'9' | b'-' => self.number(at)?,
            b'{' => return self.object(at, owner, depth + 1),
            b'[' => return self.array(at, owner, depth + 1),
            b't' if is_word(b"true") => (true.into(), at + 4),
            b'f' if is_word(b"false") => (false.into(), at + 5),
            b'n' if is_word(b"null") => (Value::NULL, at + 4),
            _ => return Err(self.expected(at, "a value")),
        };
        self.stack.push(value);
        Ok(end)
    }

    /// Steps into the container at `at`: the next position, and whether the container goes on.
    #[inline(always)]
    fn open(&mut self, at: usize, closer: u8, depth: usize) -> Result<(usize, bool)> {
        self.cx.check()?;
        match self.token(at + 1) {
            (at, byte) if byte == closer => Ok((at + 1, false)),
            (at, _) if depth > MAX_JSON_DEPTH => {
                Err(self.fault(at, &format!("a value lies in more than {MAX_JSON_DEPTH} containers")))
            }
            (at, _) => Ok((at, true)),
        }
    }

    /// Steps over what follows an item: the next position, and whether the container goes on.
    #[inline(always)]
    fn separator(&self, at: usize, closer: u8) -> Result<(usize, bool)> {
        match self.token(at) {
            (at, b',') => Ok((at + 1, true)),
            (at, byte) if byte == closer => Ok((at + 1, false)),
            (at, _) => Err(self.expected(at, if closer == b']' { "`,` or `]`" } else { "`,` or `}`" })),
        }
    }

    fn array(&mut self, at: usize, owner: KeyId, depth: usize) -> Result<usize> {
        let (base, mut earlier) = (self.stack.len(), None);
        let (mut at, mut more) = self.open(at, b']', depth)?;
        while more {
            at = self.value(at, owner, depth)?;
            (at, more) = self.separator(at, b']')?;
            if self.stack.len() - base == BATCH {
                self.move_batch(base, earlier.get_or_insert_default())?;
            }
        }
        let list = match earlier {
            Some(mut list) => self.move_batch(base, &mut list).map(|()| list)?,
            None => List::take_from(&mut self.stack[base..]),
        };
        self.stack.truncate(base);
        self.stack.push(list.into());
        Ok(at)
    }

    #[inline(never)]
    fn move_batch(&mut self, base: usize, list: &mut List) -> Result<()> {
        self.stack.drain(base..).for_each(|item| list.push(item));
        self.cx.check()
    }

    fn object(&mut self, at: usize, owner: KeyId, depth: usize) -> Result<usize> {
        let (base, mut last) = (self.stack.len(), ROOT);
        let (mut at, mut more) = self.open(at, b'}', depth)?;
        while more {
            at = self.token(at).0;
            if let Some((key, len)) = self.layouts.predict(owner, last, &self.bytes[at..]) {
                (last, at) = (key, at + len);
            } else {
                let (name, end) = self.key(at)?;
                (last, at) = match self.layouts.follow(owner, last, &name) {
                    Ok(key) => (key, end),
                    Err(Unknown::Duplicate) => return Err(self.duplicate(at, &name)),
                    Err(Unknown::NoRoom) => {
                        let map = self.layouts.table(last, self.stack.drain(base..));
                        return self.rest_of_table(map, at, last, depth);
                    }
                };
            }
            at = self.value(at, last, depth)?;
            (at, more) = self.separator(at, b'}')?;
        }
        let map = match self.layouts.shape(last) {
            Some(shape) => shape.build(self.stack.drain(base..)),
            None => self.layouts.table(last, self.stack.drain(base..)).into(),
        };
        self.stack.push(map);
        Ok(at)
    }

    /// Reads the entries from `at` on into a Map that has keys of its own.
    #[inline(never)]
    fn rest_of_table(&mut self, mut map: Map, mut at: usize, owner: KeyId, depth: usize) -> Result<usize> {
        let mut more = true;
        while more {
            self.cx.check()?;
            let start = self.token(at).0;
            let (name, end) = self.key(start)?;
            at = self.value(end, owner, depth)?;
            if !map.put(&name, self.stack.pop().unwrap_or_default()) {
                return Err(self.duplicate(start, &name));
            }
            (at, more) = self.separator(at, b'}')?;
        }
        self.stack.push(map.into());
        Ok(at)
    }

    /// Reads a key and its colon.
    #[inline(never)]
    fn key(&mut self, at: usize) -> Result<(Text, usize)> {
        if self.byte(at) != b'"' {
            return Err(self.expected(at, "a key in double quotes"));
        }
        let (name, end) = self.string(at)?;
        match self.token(end) {
            (colon, b':') => Ok((name, colon + 1)),
            (at, _) => Err(self.expected(at, "`:`")),
        }
    }

    #[inline(always)]
    fn string(&mut self, quote: usize) -> Result<(Text, usize)> {
        match scan::find(self.bytes, quote + 1, Block::escaped) {
            Some(end) if self.byte(end) == b'"' => Ok((self.cutter.cut(quote + 1, end), end + 1)),
            _ => self.string_with_escapes(quote),
        }
    }

    #[inline(never)]
    fn string_with_escapes(&mut self, quote: usize) -> Result<(Text, usize)> {
        let mut at = quote + 1;
        self.cx.scratch.clear();
        while let Some(end) = scan::find(self.bytes, at, Block::escaped) {
            self.cx.scratch.push_str(&self.cutter.whole()[at..end]);
            let (character, len) = match (self.byte(end), self.byte(end + 1)) {
                (b'"', _) => {
                    let text = Text::new(&self.cx.scratch);
                    if self.cx.scratch.capacity() > MAX_KEPT_SCRATCH {
                        self.cx.scratch = String::new();
                    }
                    return Ok((text, end + 1));
                }
                (..b' ', _) => return Err(self.fault(end, "a control character in a string must be escaped")),
                (_, byte @ (b'"' | b'\\' | b'/')) => (byte.into(), 2),
                (_, b'b') => ('\u{8}', 2),
                (_, b'f') => ('\u{c}', 2),
                (_, b'n') => ('\n', 2),
                (_, b'r') => ('\r', 2),
                (_, b't') => ('\t', 2),
                (_, b'u') => self.code_point(end)?,
                _ => return Err(self.fault(end, "unknown escape; write a backslash as `\\\\`")),
            };
            self.cx.scratch.push(character);
            at = end + len;
        }
        Err(self.fault(quote, "this string is never closed"))
    }

    /// The character of the `\u` escape at `at`, or of the pair that begins there, and the length.
    fn code_point(&self, at: usize) -> Result<(char, usize)> {
        let unit = |at: usize| {
            let digits = self.bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
            digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
        };
        let first = unit(at).ok_or_else(|| self.fault(at, "`\\u` needs four hexadecimal digits"))?;
        let second = std::iter::once_with(|| unit(at + 6)).flatten();
        match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(character)) => Ok((character, 6 * character.len_utf16())),
            _ => Err(self.fault(at, "this surrogate is not part of a pair")),
        }
    }

    /// Appends one or more digits to `number`, which wraps. Gives it and the next position.
    #[inline(always)]
    fn digits(&self, start: usize, mut number: i64) -> Result<(i64, usize)> {
        let mut at = start;
        while let Some(bytes) = self.bytes.get(at..).and_then(<[u8]>::first_chunk) {
            let (len, digits) = scan::leading_digits(u64::from_le_bytes(*bytes));
            number = number.wrapping_mul(POWERS_OF_TEN[len]).wrapping_add(digits);
            at += len;
            if len < bytes.len() {
                break;
            }
        }
        // Only the last few bytes of the text are left to this loop.
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        if at == start { Err(self.expected(at, "a digit")) } else { Ok((number, at)) }
    }

    #[inline(always)]
    fn number(&self, start: usize) -> Result<(Value, usize)> {
        let is_negative = self.byte(start) == b'-';
        let first = start + usize::from(is_negative);
        let (whole, point) = self.digits(first, 0)?;
        if self.byte(first) == b'0' && point > first + 1 {
            return Err(self.fault(first, "a number cannot have a leading zero"));
        }
        let (all, end) =
            if self.byte(point) == b'.' { self.digits(point + 1, whole)? } else { (whole, point) };
        let has_exponent = self.byte(end) | 0x20 == b'e';
        if !has_exponent && end == point && end - first <= SAFE_INT_DIGITS {
            Ok((Value::int(if is_negative { -whole } else { whole }), end))
        } else if !has_exponent && end != point && end - first <= EXACT_DIGITS + 1 {
            let float = exact_decimal(all, end - point - 1);
            Ok((Value::float(if is_negative { -float } else { float }), end))
        } else {
            self.long_number(start, point, end)
        }
    }

    /// A number whose whole part ends at `point`, and whose exponent, if any, is at `end`.
    #[inline(never)]
    fn long_number(&self, start: usize, point: usize, mut end: usize) -> Result<(Value, usize)> {
        if self.byte(end) | 0x20 == b'e' {
            end = self.digits(end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-')), 0)?.1;
        }
        let text = &self.cutter.whole()[start..end];
        let (number, problem) = if end == point {
            (text.parse().ok().map(Value::int), "this integer does not fit 64 bits; write it as a string")
        } else {
            let float = fast_float2::parse(text).ok().filter(|float: &f64| float.is_finite());
            (float.map(Value::float), "this number is too large for a Float")
        };
        Ok((number.ok_or_else(|| self.fault(start, problem))?, end))
    }

    #[cold]
    fn duplicate(&self, at: usize, name: &str) -> Fault {
        self.fault(at, &format!("the key {} is repeated", excerpt(name)))
    }

    #[cold]
    fn expected(&self, at: usize, wanted: &str) -> Fault {
        let found = match self.cutter.whole()[at..].chars().next() {
            None if self.bytes.trim_ascii().is_empty() => {
                "a blank text (in JSON Lines, skip those with `where`)".into()
            }
            None => "the end of the text".into(),
            Some('/' | '#') => "a comment, which JSON does not allow".into(),
            Some('}' | ']') if self.bytes[..at].trim_ascii_end().ends_with(b",") => "a trailing comma".into(),
            Some(character) if character.is_ascii_graphic() => format!("`{character}`"),
            Some(character) => format!("{character:?} (U+{:04X})", u32::from(character)),
        };
        self.fault(at, &format!("expected {wanted}, found {found}"))
    }

    #[cold]
    fn fault(&self, at: usize, problem: &str) -> Fault {
        let before = &self.bytes[..at];
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let column = memchr::memrchr(b'\n', before).map_or(at + 1, |newline| at - newline);
        Fault::new(Code::JsonParse, format!("invalid JSON at line {line}, column {column}: {problem}"))
    }
}
