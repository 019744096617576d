//! Numbers the keys of `distinct` and `group_by` in order of first appearance. Two keys are one when they are `==`.

use hashbrown::{HashMap, HashTable};
use hhy_core::value::hash_str;
use hhy_core::{Fault, Result, Value, View, equality::equal};

/// From here on, an Int may round when it is compared with a Float.
const EXACT_BOUND: u64 = 1 << 53;

/// The Int that stands for a key, if it is a whole number that Int and Float both hold exactly.
#[inline(always)]
pub fn small_whole(key: &Value) -> Option<i64> {
    let whole = key
        .as_int()
        .or_else(|| key.as_float().filter(|float| *float as i64 as f64 == *float).map(|it| it as i64));
    whole.filter(|whole| whole.unsigned_abs() < EXACT_BOUND)
}

/// The keys that are not [`small_whole`], each with its number.
#[derive(Default)]
pub struct OtherKeys {
    table: HashTable<(Value, u32)>,
    /// For large numbers by their binary64: the first number of any such key, and whether that was a Float.
    rounded: HashMap<u64, (u32, bool)>,
    large_ints: HashMap<i64, u32>,
}

#[inline(always)]
fn hash(key: &Value) -> Option<u64> {
    if let Some(text) = key.as_text() {
        return Some(text.hash_code());
    }
    let bits = match key.view() {
        View::Path(text) => return Some(hash_str(text)),
        View::Null => 2,
        View::Bool(value) => u64::from(value),
        View::Float(amount) | View::Unit(_, amount) => (amount + 0.0).to_bits(),
        _ => return None,
    };
    let product = u128::from(bits ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    Some(product as u64 ^ (product >> 64) as u64)
}

impl OtherKeys {
    /// The key's number, which is `next` if the key is new.
    #[inline]
    pub fn number(&mut self, who: &str, key: &Value, next: u32) -> Result<u32> {
        match key.as_number() {
            Some(number) if number.is_nan() => return Ok(next),
            Some(number) if number.abs() >= EXACT_BOUND as f64 => {
                return Ok(self.large(key.as_int(), number, next));
            }
            _ => {}
        }
        let code = hash(key).ok_or_else(|| unhashable(who, key))?;
        let entry =
            self.table.entry(code, |(other, _)| equal(other, key), |(other, _)| hash(other).unwrap_or(0));
        Ok(entry.or_insert_with(|| (key.clone(), next)).get().1)
    }

    /// Several Ints round to one Float, so a Float joins the first of them, and each Int joins an earlier Float.
    fn large(&mut self, int: Option<i64>, number: f64, next: u32) -> u32 {
        let (first, is_float) = *self.rounded.entry(number.to_bits()).or_insert((next, int.is_none()));
        match int {
            Some(int) if !is_float => *self.large_ints.entry(int).or_insert(next),
            _ => first,
        }
    }
}

#[cold]
fn unhashable(who: &str, key: &Value) -> Fault {
    Fault::expected(who, "keys that are null, Bools, numbers, Strings, Paths or unit values", key)
}
