//! The callables on numbers.

use super::int;
use hhy_core::ops::int_overflow;
use hhy_core::{Fault, Result, Value, View, fail};

#[inline]
fn number(who: &str, value: &Value) -> Result<f64> {
    value.as_number().ok_or_else(|| Fault::expected(who, "a number", value))
}

pub fn abs(value: &Value) -> Result<Value> {
    match value.as_int() {
        Some(int) => int.checked_abs().map(Value::int).ok_or_else(int_overflow),
        None => Ok(number("abs", value)?.abs().into()),
    }
}

#[inline]
pub fn sqrt(value: &Value) -> Result<Value> {
    match number("sqrt", value)? {
        negative if negative < 0.0 => fail!(Value, "sqrt of a negative number"),
        number => Ok(number.sqrt().into()),
    }
}

pub fn pow(base: &Value, exponent: &Value) -> Result<Value> {
    if let (Some(base), Some(exponent @ 0..)) = (base.as_int(), exponent.as_int()) {
        // Past 64, only the parity of the exponent matters: any base but -1, 0 and 1 overflows.
        let exponent = exponent.min(64 + exponent % 2) as u32;
        return base.checked_pow(exponent).map(Value::int).ok_or_else(int_overflow);
    }
    let (base, exponent) = (number("pow", base)?, number("pow", exponent)?);
    let power = base.powf(exponent);
    if power.is_nan() && !base.is_nan() && !exponent.is_nan() || base == 0.0 && exponent < 0.0 {
        fail!(Value, "pow has no real result for these arguments");
    }
    Ok(power.into())
}

#[inline]
pub fn whole(who: &str, value: &Value, round: fn(f64) -> f64) -> Result<Value> {
    const BOUND: f64 = -(i64::MIN as f64);
    if value.as_int().is_some() {
        return Ok(value.clone());
    }
    match round(number(who, value)?) {
        rounded if (-BOUND..BOUND).contains(&rounded) => Ok((rounded as i64).into()),
        rounded if rounded.is_finite() => Err(int_overflow()),
        _ => fail!(Value, "{who} needs a finite number"),
    }
}

#[inline]
pub fn div(dividend: &Value, divisor: &Value) -> Result<Value> {
    match (int("div", dividend)?, int("div", divisor)?) {
        (_, 0) => fail!(Value, "division by zero"),
        (dividend, divisor) => dividend.checked_div(divisor).map(Value::int).ok_or_else(int_overflow),
    }
}

pub fn amount(value: &Value) -> Result<Value> {
    match value.view() {
        View::Unit(_, amount) => Ok(amount.into()),
        _ => Err(Fault::expected("amount", "a Bytes, Duration or Percent value", value)),
    }
}
