//! The extent and value of number, string and regex literals.

use crate::ast::Node;
use crate::token::Kind;
use hhy_format::{Unit, regex_flag};

/// Each suffix with its type and multiplier. None is a prefix of a later one.
const SUFFIXES: [(&str, Unit, f64); 17] = [
    ("b", Unit::Bytes, 1.0),
    ("kb", Unit::Bytes, 1e3),
    ("mb", Unit::Bytes, 1e6),
    ("gb", Unit::Bytes, 1e9),
    ("tb", Unit::Bytes, 1e12),
    ("kib", Unit::Bytes, (1u64 << 10) as f64),
    ("mib", Unit::Bytes, (1u64 << 20) as f64),
    ("gib", Unit::Bytes, (1u64 << 30) as f64),
    ("tib", Unit::Bytes, (1u64 << 40) as f64),
    ("ns", Unit::Duration, 1.0),
    ("us", Unit::Duration, 1e3),
    ("ms", Unit::Duration, 1e6),
    ("s", Unit::Duration, 1e9),
    ("min", Unit::Duration, 6e10),
    ("h", Unit::Duration, 3.6e12),
    ("d", Unit::Duration, 8.64e13),
    ("%", Unit::Percent, 1.0),
];

fn suffix(rest: &[u8]) -> Option<&'static (&'static str, Unit, f64)> {
    SUFFIXES.iter().find(|(spelling, ..)| rest.starts_with(spelling.as_bytes()))
}

#[inline(always)]
fn skip_digits(source: &[u8], mut at: usize, is_digit: impl Fn(&u8) -> bool) -> usize {
    while source.get(at).is_some_and(|byte| is_digit(byte) || *byte == b'_') {
        at += 1;
    }
    at
}

/// The end of a decimal's digits, fraction and exponent, and whether it has either of the last two.
#[inline(always)]
fn scan_decimal(source: &[u8], start: usize) -> (usize, bool) {
    let whole_end = skip_digits(source, start, u8::is_ascii_digit);
    let mut end = whole_end;
    if let [b'.', b'0'..=b'9', ..] = source[end..] {
        end = skip_digits(source, end + 1, u8::is_ascii_digit);
    }
    if let [b'e' | b'E', rest @ ..] = &source[end..] {
        let signed = matches!(rest.first(), Some(b'+' | b'-'));
        end = skip_digits(source, end + 1 + usize::from(signed), u8::is_ascii_digit);
    }
    (end, end != whole_end)
}

#[inline(always)]
pub(crate) fn scan_number(source: &[u8], start: usize) -> (Kind, usize) {
    match source[start..] {
        [b'0', b'x' | b'X', ..] => return (Kind::Int, skip_digits(source, start + 2, u8::is_ascii_hexdigit)),
        [b'0', b'b' | b'B', b'0' | b'1' | b'_', ..] => {
            return (Kind::Int, skip_digits(source, start + 2, |byte| matches!(byte, b'0' | b'1')));
        }
        _ => {}
    }
    let (end, is_float) = scan_decimal(source, start);
    if matches!(source.get(end), Some(b'a'..=b'z' | b'%'))
        && let Some((spelling, unit, _)) = suffix(&source[end..])
    {
        let kind = match unit {
            Unit::Bytes => Kind::Bytes,
            Unit::Duration => Kind::Duration,
            Unit::Percent => Kind::Percent,
        };
        return (kind, end + spelling.len());
    }
    (if is_float { Kind::Float } else { Kind::Int }, end)
}

/// The value of an `Int` token, if it has digits and fits.
#[inline]
pub(crate) fn magnitude(token: &[u8]) -> Option<u64> {
    let (radix, digits) = match token {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        _ => (10, token),
    };
    let mut value = None;
    for &byte in digits.iter().filter(|&&byte| byte != b'_') {
        let digit = if byte <= b'9' { byte - b'0' } else { (byte | 0x20) - b'a' + 10 };
        value = Some(value.unwrap_or(0u64).checked_mul(radix)?.checked_add(u64::from(digit))?);
    }
    value
}

#[inline]
pub(crate) fn int(token: &[u8]) -> Node {
    magnitude(token).and_then(|value| i64::try_from(value).ok()).map_or(Node::BadInt, Node::Int)
}

/// The node for a Float or unit token.
pub(crate) fn real(token: &str) -> Node {
    let (digits, rest) = token.split_at(scan_decimal(token.as_bytes(), 0).0);
    let parsed: Result<f64, _> = digits.parse().or_else(|_| digits.replace('_', "").parse());
    let Ok(number) = parsed else { return Node::BadFloat };
    let mut mantissa = digits.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    let underflows = number == 0.0 && mantissa.any(|byte| matches!(byte, b'1'..=b'9'));
    let suffix = if rest.is_empty() { None } else { suffix(rest.as_bytes()) };
    let value = number * suffix.map_or(1.0, |(_, _, multiplier)| *multiplier);
    match suffix {
        _ if underflows || value.is_infinite() => Node::BadFloat,
        Some(&(_, unit, _)) => Node::Unit(unit, value),
        None => Node::Float(value),
    }
}

/// What a backslash and `byte` stand for in a string.
pub(crate) fn escaped(byte: u8) -> Option<char> {
    Some(match byte {
        b'\\' | b'"' => char::from(byte),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'0' => '\0',
        _ => return None,
    })
}

/// Appends the value of a string's body, whose escapes the lexer has accepted.
pub(crate) fn unescape(mut body: &str, value: &mut String) {
    while let Some((plain, rest)) = body.split_once('\\') {
        value.push_str(plain);
        value.extend(escaped(rest.as_bytes()[0]));
        body = &rest[1..];
    }
    value.push_str(body);
}

pub(crate) fn regex_flag(byte: u8) -> Option<u8> {
    match byte {
        b'i' => Some(regex_flag::IGNORE_CASE),
        b'm' => Some(regex_flag::MULTILINE),
        b's' => Some(regex_flag::DOT_ALL),
        b'u' => Some(regex_flag::UNICODE),
        _ => None,
    }
}

/// A string literal with this value.
pub(crate) fn quote(value: &str) -> String {
    let mut literal = String::from('"');
    for character in value.chars() {
        match b"\\\"nrtbf0".iter().find(|&&letter| escaped(letter) == Some(character)) {
            Some(&letter) => literal.extend(['\\', char::from(letter)]),
            None => literal.push(character),
        }
    }
    literal + "\""
}
