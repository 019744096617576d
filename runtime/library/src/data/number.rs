//! Numbers from text, and as fixed-point text.

use super::{build_text, excerpt, is_c_space, repeat};
use crate::basics::int;
use hhy_core::display::{self, Digits};
use hhy_core::{Code, Context, Fault, Result, Text, Value, View, fail, scan};

/// This many digits, and ten to this power, are exact in a Float.
pub const EXACT_DIGITS: usize = 15;
pub const POWERS_OF_TEN: [i64; EXACT_DIGITS + 1] = {
    let (mut powers, mut power) = ([1; EXACT_DIGITS + 1], 1);
    while power <= EXACT_DIGITS {
        powers[power] = powers[power - 1] * 10;
        power += 1;
    }
    powers
};
/// Every decimal place of every Float is zero after this many.
const MAX_PLACES: usize = 1074;

#[inline]
pub fn to_int(value: &Value) -> Result<Value> {
    const LIMIT: f64 = -(i64::MIN as f64);
    if let Some((whole, None)) = value.as_text().and_then(short_decimal) {
        return Ok(whole.into());
    }
    let int = match (value.as_str(), value.as_float()) {
        (Some(text), _) => text.parse().or_else(|_| text.trim_start_matches(is_c_space).parse()).ok(),
        (_, Some(float)) => (-LIMIT..LIMIT).contains(&float).then_some(float as i64),
        _ => value.as_int(),
    };
    int.map(Value::int).ok_or_else(|| refusal("to_int", "a whole number that fits 64 bits", value))
}

#[inline]
pub fn to_float(value: &Value) -> Result<Value> {
    let float = match value.as_text().and_then(short_decimal) {
        Some((digits, places)) => Some(exact_decimal(digits, places.unwrap_or(0))),
        None => value.as_str().map_or_else(|| value.as_number(), read_float),
    };
    float.map(Value::float).ok_or_else(|| refusal("to_float", "a number within the range of a Float", value))
}

/// The digits of a text like `12` or `12.50`, and how many follow the point, if neither side has more than eight.
#[inline(always)]
fn short_decimal(text: &Text) -> Option<(i64, Option<usize>)> {
    let bytes = text.inline_bytes()?;
    let (before, whole) = scan::leading_digits(bytes as u64);
    if before == text.len() {
        return (before > 0).then_some((whole, None));
    }
    let rest = bytes >> (before * 8);
    let (places, fraction) = scan::leading_digits((rest >> 8) as u64);
    (rest as u8 == b'.' && places > 0 && before + 1 + places == text.len())
        .then(|| (whole * POWERS_OF_TEN[places] + fraction, Some(places)))
}

/// The nearest Float to at most [`EXACT_DIGITS`] digits, `places` of them after the point.
#[inline(always)]
pub fn exact_decimal(digits: i64, places: usize) -> f64 {
    digits as f64 / POWERS_OF_TEN[places] as f64
}

#[cold]
fn refusal(who: &str, wanted: &str, value: &Value) -> Fault {
    let got = match value.view() {
        View::Str(text) => excerpt(text),
        View::Float(_) => display::to_string(value),
        _ => value.type_name().into(),
    };
    let advice = match value.as_str() {
        Some(text) if text.ends_with(char::is_whitespace) => "; `trim` it first",
        Some(text) if text.contains(',') => "; `replace` its digit separators or decimal comma first",
        _ => "",
    };
    Fault::new(Code::Value, format!("{who} expects {wanted}, got {got}{advice}"))
}

/// A whole `strtod` number that is finite and did not underflow.
#[inline]
fn read_float(text: &str) -> Option<f64> {
    match fast_float2::parse::<f64, _>(text) {
        Ok(float) if float.is_normal() => Some(float),
        _ => read_unusual_float(text.trim_start_matches(is_c_space)),
    }
}

fn read_unusual_float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (float, digits) = match unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        Some(hex) => {
            let (digits, exponent) = hex.split_once(['p', 'P']).unwrap_or((hex, "0"));
            (read_hex(digits, exponent)? * if text.starts_with('-') { -1.0 } else { 1.0 }, digits)
        }
        None => (fast_float2::parse(text).ok()?, unsigned.split(['e', 'E']).next()?),
    };
    (float.is_normal() || digits.bytes().all(|digit| matches!(digit, b'0' | b'.'))).then_some(float)
}

/// The two halves of a hexadecimal Float, such as `1.8` and `-3`.
fn read_hex(digits: &str, exponent: &str) -> Option<f64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut power = match exponent.parse::<i64>() {
        Ok(power) => power,
        // Out of range either way, unless the digits are zero.
        Err(error) if matches!(error.kind(), NegOverflow | PosOverflow) => {
            exponent[1..].bytes().all(|digit| digit.is_ascii_digit()).then_some(i64::MAX)?
        }
        Err(_) => return None,
    };
    let mut bits = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if bits >> 60 == 0 {
            bits = bits << 4 | digit;
        } else {
            // Digits that do not fit matter only in breaking a tie.
            bits |= u64::from(digit != 0);
            power = power.saturating_add(4);
        }
    }
    let power = power.saturating_sub(4 * fraction.len() as i64).clamp(-2000, 2000) as i32;
    let two_to = |power: i32| f64::from_bits(((power + 1023) as u64) << 52);
    (whole.len() + fraction.len() > 0).then(|| bits as f64 * two_to(power / 2) * two_to(power - power / 2))
}

pub fn format_number(cx: &mut Context, number: &Value, decimals: &Value) -> Result<Value> {
    let float = number.as_number().ok_or_else(|| Fault::expected("format_number", "a number", number))?;
    let Ok(decimals) = usize::try_from(int("format_number", decimals)?) else {
        fail!(Value, "format_number needs zero or more decimals");
    };
    build_text(cx, |cx, out| {
        let written = if let Some(int) = number.as_int() {
            display::write_int(out, int);
            out.push_str(if decimals > 0 { "." } else { "" });
            0
        } else if float.is_finite() {
            display::write_fixed(out, float, decimals.min(MAX_PLACES));
            decimals.min(MAX_PLACES)
        } else {
            display::write_float(out, float, Digits::Fifteen);
            decimals
        };
        repeat(cx, out, "0", (decimals - written) as u64)
    })
}
