//! Arithmetic and ordering.

use crate::{Code, DateTime, Fault, Result, Value, View, fail};
use hhy_format::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[cold]
pub fn int_overflow() -> Fault {
    Fault::new(Code::IntOverflow, "the Int result does not fit in 64 bits")
}

impl Arithmetic {
    /// The result for two numbers, unless they are not or it is an error.
    #[inline(always)]
    pub fn on_numbers(self, left: &Value, right: &Value) -> Option<Value> {
        match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) if self != Self::Divide => self.on_ints(left, right).map(Value::int),
            _ => self.on_floats(left.as_number()?, right.as_number()?).map(Value::float),
        }
    }

    /// `None` for an error, and for `/`, whose result is a Float.
    #[inline(always)]
    pub fn on_ints(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Remainder => (right != 0).then(|| left.wrapping_rem(right)),
            Self::Divide => None,
        }
    }

    #[inline(always)]
    pub fn on_floats(self, left: f64, right: f64) -> Option<f64> {
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => Some(left * right),
            Self::Divide => (right != 0.0).then(|| left / right),
            Self::Remainder => (right != 0.0).then(|| left % right),
        }
    }

    #[inline]
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value> {
        if let (Self::Add, Some(head), Some(tail)) = (self, left.as_text(), right.as_text()) {
            return Ok(head.concat(tail).into());
        }
        self.on_numbers(left, right).map_or_else(|| self.apply_rare(left, right), Ok)
    }

    #[cold]
    fn apply_rare(self, left: &Value, right: &Value) -> Result<Value> {
        let additive = matches!(self, Self::Add | Self::Subtract);
        let divides = matches!(self, Self::Divide | Self::Remainder);
        let sign = if self == Self::Subtract { -1.0 } else { 1.0 };
        match (left.view(), right.view()) {
            (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) if !divides => Err(int_overflow()),
            (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => {
                fail!(Value, "division by zero")
            }
            (View::Unit(unit, _), View::Unit(other, 0.0)) if unit == other && divides => {
                fail!(Value, "division by zero")
            }
            (View::Unit(unit, left), View::Unit(other, right)) if unit == other && additive => {
                match left + sign * right {
                    amount if amount.is_finite() => Ok(Value::unit(unit, amount)),
                    _ => fail!(Value, "the amount is too large"),
                }
            }
            (View::DateTime(time), View::Unit(Unit::Duration, nanos)) if additive => {
                match i64::try_from(i128::from(time.nanos).saturating_add((sign * nanos) as i128)) {
                    Ok(nanos) => Ok(DateTime { nanos, ..time }.into()),
                    Err(_) => fail!(Value, "the DateTime is outside the years 1677 to 2262"),
                }
            }
            (View::DateTime(later), View::DateTime(earlier)) if self == Self::Subtract => {
                Ok(Value::unit(Unit::Duration, (i128::from(later.nanos) - i128::from(earlier.nanos)) as f64))
            }
            _ => Err(self.mismatch(left, right)),
        }
    }

    /// `+` and `*` name their operands' types in a fixed order, so the compiler may swap numeric operands.
    #[cold]
    fn mismatch(self, left: &Value, right: &Value) -> Fault {
        let mut types = [left.type_name(), right.type_name()];
        if matches!(self, Self::Add | Self::Multiply) {
            types.sort_unstable();
        }
        let symbol = ["+", "-", "*", "/", "%"][self as usize];
        let fault =
            Fault::new(Code::Type, format!("`{symbol}` cannot combine {} and {}", types[0], types[1]));
        match (self, types) {
            (Self::Add, ["Path", "String"]) => fault.with_help("use `path_join(folder, name)`"),
            (Self::Add, ["String", _] | [_, "String"]) => {
                fault.with_help("convert it first: `to_string(value)`")
            }
            (Self::Add, ["List", "List"]) => fault.with_help("use `concat(a, b)`"),
            _ => fault,
        }
    }
}

/// `left < right`, or `left <= right`. For `>` and `>=`, swap the operands: the error is the same.
#[inline(always)]
pub fn less(left: &Value, right: &Value, or_equal: bool) -> Result<bool> {
    if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
        return Ok(if or_equal { left <= right } else { left < right });
    }
    if let (Some(left), Some(right)) = (left.as_float(), right.as_float()) {
        return Ok(if or_equal { left <= right } else { left < right });
    }
    std::hint::cold_path();
    match (left.as_number(), right.as_number()) {
        (Some(left), Some(right)) => Ok(if or_equal { left <= right } else { left < right }),
        _ => less_rare(left, right, or_equal),
    }
}

#[inline(never)]
fn less_rare(left: &Value, right: &Value, or_equal: bool) -> Result<bool> {
    let order = match (left.view(), right.view()) {
        (View::Unit(unit, left), View::Unit(other, right)) if unit == other => left.partial_cmp(&right),
        (View::DateTime(left), View::DateTime(right)) => Some(left.nanos.cmp(&right.nanos)),
        _ => {
            let (left, right) = (left.type_name(), right.type_name());
            let fault =
                Fault::new(Code::Type, format!("cannot order {} and {}", left.min(right), left.max(right)));
            let advice = "Strings have no `<` or `>`; order them with `sort_by`, or convert with `to_int` or `to_float`";
            return Err(if [left, right].contains(&"String") { fault.with_help(advice) } else { fault });
        }
    };
    Ok(order.is_some_and(|order| order.is_lt() || or_equal && order.is_eq()))
}

pub fn negate(operand: &Value) -> Result<Value> {
    match operand.view() {
        View::Int(int) => int.checked_neg().map(Value::int).ok_or_else(int_overflow),
        View::Float(float) => Ok(Value::float(-float)),
        View::Unit(unit, amount) => Ok(Value::unit(unit, -amount)),
        _ => plus(operand),
    }
}

/// Unary `+`.
pub fn plus(operand: &Value) -> Result<Value> {
    match operand.view() {
        View::Int(_) | View::Float(_) | View::Unit(..) => Ok(operand.clone()),
        _ => Err(Fault::expected("a sign", "a number or a unit value", operand)),
    }
}
