//! The operators, written once for every engine. Fast paths elsewhere fall back to these.

mod access;
mod arithmetic;
mod code_points;
mod update;

pub use access::{index, member, outside, path_extension, path_name, path_parent};
pub use arithmetic::{Arithmetic, int_overflow, less, negate, plus};
pub use code_points::{byte_offset, length};
pub use update::{append, put, set_at};

use crate::{Fault, Result, Value, fail};

/// The condition of `if` or `while`, an operand of `not`, `and` or `or`, or a predicate's result.
#[inline(always)]
pub fn truth(value: &Value) -> Result<bool> {
    value.as_bool().ok_or_else(|| not_a_bool(value))
}

#[cold]
pub fn not_a_bool(value: &Value) -> Fault {
    Fault::expected("a condition", "a Bool", value)
}

/// The bounds of `start..end`.
#[inline]
pub fn range_bounds(start: &Value, end: &Value) -> Result<(i64, i64)> {
    match (start.as_int(), end.as_int()) {
        (Some(start), Some(end)) if start <= end => Ok((start, end)),
        (Some(start), Some(end)) => {
            fail!(Value, "the Range {start}..{end} ends before it starts; range(a, b) allows that")
        }
        _ => fail!(Type, "`..` expects two Ints, got {} and {}", start.type_name(), end.type_name()),
    }
}
