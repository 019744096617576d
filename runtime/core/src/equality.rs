//! `==`, at any depth.

use crate::{Items, RecordKind, Value, View};
use hashbrown::HashSet;

/// After this many containers, pairs are remembered: values that share parts can be exponentially large.
const MAX_FORGOTTEN: usize = 1 << 16;

#[inline(always)]
pub fn equal(left: &Value, right: &Value) -> bool {
    if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
        return left == right;
    }
    if let (Some(left), Some(right)) = (left.as_text(), right.as_text()) {
        return left == right;
    }
    if left.is_null() || right.is_null() { left.tag() == right.tag() } else { equal_deep(left, right) }
}

#[inline(never)]
fn equal_deep<'a>(mut left: &'a Value, mut right: &'a Value) -> bool {
    let mut pending = Vec::new();
    let mut seen = None;
    for step in 0.. {
        let is_new = step < MAX_FORGOTTEN
            || seen.get_or_insert_with(HashSet::new).insert((left.words(), right.words()));
        if is_new && !equal_but_for(left, right, &mut pending) {
            return false;
        }
        let Some(next) = pending.pop() else { break };
        (left, right) = next;
    }
    true
}

/// Compares all but the containers inside, which it adds to `pending`.
fn equal_but_for<'a>(left: &'a Value, right: &'a Value, pending: &mut Vec<(&'a Value, &'a Value)>) -> bool {
    let mut child = |left: &'a Value, right: &'a Value| {
        if left.as_list().is_none() && left.as_fields().is_none() {
            return equal(left, right);
        }
        pending.push((left, right));
        true
    };
    match (left.view(), right.view()) {
        (View::Null, View::Null) => true,
        (View::Bool(left), View::Bool(right)) => left == right,
        (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => {
            left.as_number() == right.as_number()
        }
        (View::Unit(unit, left), View::Unit(other, right)) => unit == other && left == right,
        (View::DateTime(left), View::DateTime(right)) => left.nanos == right.nanos,
        (View::Path(left), View::Path(right)) => left == right,
        (View::Buffer(left), View::Buffer(right)) => left == right,
        (View::Range(..), View::Range(..)) => left.as_range() == right.as_range(),
        (View::List(left), View::List(right)) => {
            left.len() == right.len()
                && match (left.items(), right.items()) {
                    (Items::Values(left), Items::Values(right)) => {
                        left.iter().zip(right).all(|(l, r)| child(l, r))
                    }
                    (Items::Ints(left), Items::Ints(right)) => left == right,
                    _ => left.iter().zip(right.iter()).all(|(left, right)| equal(&left, &right)),
                }
        }
        _ => left.as_fields().zip(right.as_fields()).is_some_and(|(left, right)| {
            left.kind() == right.kind()
                && !matches!(
                    left.kind(),
                    RecordKind::Error | RecordKind::HttpRequest | RecordKind::HttpResponse
                )
                && left.len() == right.len()
                && left.iter().all(|(key, value)| right.get(key).is_some_and(|other| child(value, other)))
        }),
    }
}
