//! `debounce`.

use crate::arguments;
use hashbrown::HashTable;
use hhy_core::equality::equal;
use hhy_core::value::hash_str;
use hhy_core::{Context, Flow, List, Native, RecordKind, Result, Source, Stream, Value, View, fail};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

const MAX_KEYS: usize = 65_536;
/// Levels of a collection that its hash covers. Equality decides the rest.
const HASHED_DEPTH: u32 = 4;

struct Key {
    /// The item itself, or the `path` and `kind` of an event.
    value: Value,
    is_event: bool,
    hash: u64,
    last_seen: Instant,
    id: u64,
}

struct Recent {
    window: Duration,
    keys: HashTable<Key>,
    /// For each key: a time no later than when it was last seen, its hash and its id.
    expiries: BinaryHeap<Reverse<(Instant, u64, u64)>>,
    next_id: u64,
}

impl Recent {
    fn new(window: Duration) -> Recent {
        Recent { window, keys: HashTable::new(), expiries: BinaryHeap::new(), next_id: 0 }
    }

    /// Notes `item`, and says whether it passes.
    fn admit(&mut self, item: &Value, now: Instant) -> Result<bool> {
        self.forget_expired(now);
        let event = event_key(item);
        let (is_event, value) = (event.is_some(), event.unwrap_or_else(|| item.clone()));
        let hash = hash(&value, HASHED_DEPTH);
        if let Some(key) =
            self.keys.find_mut(hash, |key| key.is_event == is_event && equal(&key.value, &value))
        {
            key.last_seen = now;
            return Ok(false);
        }
        // A value that is not equal to itself, such as NaN, can never repeat.
        if equal(&value, &value) {
            if self.keys.len() == MAX_KEYS {
                fail!(DebounceKeyLimit, "debounce met more than {MAX_KEYS} different items in one window");
            }
            self.next_id += 1;
            self.keys.insert_unique(
                hash,
                Key { value, is_event, hash, last_seen: now, id: self.next_id },
                |key| key.hash,
            );
            self.expiries.push(Reverse((now, hash, self.next_id)));
        }
        Ok(true)
    }

    fn forget_expired(&mut self, now: Instant) {
        while let Some(&Reverse((since, hash, id))) =
            self.expiries.peek().filter(|it| now - it.0.0 >= self.window)
        {
            self.expiries.pop();
            match self.keys.find_entry(hash, |key| key.id == id) {
                Ok(key) if key.get().last_seen > since => {
                    self.expiries.push(Reverse((key.get().last_seen, hash, id)))
                }
                Ok(key) => drop(key.remove()),
                Err(_) => {}
            }
        }
    }
}

fn event_key(item: &Value) -> Option<Value> {
    let fields =
        item.as_fields().filter(|it| matches!(it.kind(), RecordKind::Map | RecordKind::FileEvent))?;
    Some(List::take_from(&mut [fields.field("path")?.clone(), fields.field("kind").cloned().into()]).into())
}

fn mix(left: u64, right: u64) -> u64 {
    let product = u128::from(left.rotate_left(23) ^ right ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Values that are `==` have one hash.
fn hash(value: &Value, depth: u32) -> u64 {
    if let Some(fields) = value.as_fields().filter(|_| depth > 0) {
        let entries = fields.iter().map(|(key, value)| mix(key.hash_code(), hash(value, depth - 1)));
        return entries.fold(0, u64::wrapping_add);
    }
    match value.view() {
        View::Str(text) | View::Path(text) => hash_str(text),
        View::Bool(value) => value.into(),
        View::Int(int) => mix(0, (int as f64).to_bits()),
        View::Float(amount) | View::Unit(_, amount) => mix(0, (amount + 0.0).to_bits()),
        View::DateTime(time) => mix(0, time.nanos as u64),
        View::Range(start, end) => mix(start as u64, end as u64),
        View::Buffer(bytes) => bytes.iter().fold(0, |sum, &byte| mix(sum, byte.into())),
        View::List(list) if depth > 0 => list.iter().fold(0, |sum, item| mix(sum, hash(&item, depth - 1))),
        _ => 0,
    }
}

struct Debounce {
    input: Flow,
    recent: Recent,
}

impl Source for Debounce {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        while let Some(item) = self.input.next(cx)? {
            if self.recent.admit(&item, Instant::now())? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.input.trace(visit);
    }
}

pub fn debounce(stream: &Value, window: &Value) -> Result<Value> {
    let stream = Stream::expect("debounce", stream)?;
    let Some(window) = arguments::positive_duration(window) else {
        fail!(Type, "debounce expects a Duration above zero, such as 200ms");
    };
    Ok(Stream::of(Debounce { input: stream.claim()?, recent: Recent::new(window) }, stream.is_unbounded()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use hhy_core::shape;

    const WINDOW: Duration = Duration::from_millis(100);

    #[test]
    fn a_dropped_item_renews_its_key() {
        let (mut recent, start) = (Recent::new(WINDOW), Instant::now());
        let passes = [0, 60, 120, 219, 319]
            .map(|ms| recent.admit(&1.into(), start + Duration::from_millis(ms)).unwrap());
        assert_eq!(passes, [true, false, false, false, true]);
    }

    #[test]
    fn equal_items_share_a_key_whatever_their_form() {
        let (mut recent, now) = (Recent::new(WINDOW), Instant::now());
        assert!(recent.admit(&shape!(Map: "a", "b").build([1.into(), 0.into()]), now).unwrap());
        assert!(!recent.admit(&shape!(Map: "b", "a").build([(-0.0).into(), 1.0.into()]), now).unwrap());
    }

    #[test]
    fn only_keys_inside_the_window_count_toward_the_limit() {
        let (mut recent, start) = (Recent::new(WINDOW), Instant::now());
        (0..MAX_KEYS as i64).for_each(|key| assert!(recent.admit(&key.into(), start).unwrap()));
        assert!(recent.admit(&(-1).into(), start).is_err());
        assert!(recent.admit(&(-1).into(), start + WINDOW).unwrap());
        assert_eq!(recent.keys.len(), 1);
    }
}
