//! The state of `sort_by`. Each key becomes a 64-bit rank, so that sorting compares no values.

use super::Collector;
use crate::basics::map;
use hhy_core::value::tag;
use hhy_core::{Context, Fault, Items, List, Native, Result, Value, View, fail, ops};
use std::cmp::Ordering;

/// Longer runs are split by their leading bits first, which also gives check points.
const MAX_COMPARED: usize = 48;
const SIGN: u64 = 1 << 63;

pub struct Sorter {
    descending: bool,
    keys: List,
    items: List,
    /// A bit for each family of keys that was met.
    families: u16,
}

/// A key's rank, and its position in the input.
type Ranked = (u64, u32);

impl Native for Sorter {}

impl Sorter {
    pub fn new(options: &Value) -> Result<Sorter> {
        let descending = match map("sort_by", options)?.field("order").map(Value::as_str) {
            None | Some(Some("asc")) => false,
            Some(Some("desc")) => true,
            Some(_) => fail!(Value, "the `order` of sort_by must be \"asc\" or \"desc\""),
        };
        Ok(Sorter { descending, keys: List::new(), items: List::new(), families: 0 })
    }

    /// The input's positions in sorted order.
    fn order(&self, cx: &mut Context) -> Result<Vec<Ranked>> {
        let flip = if self.descending { u64::MAX } else { 0 };
        let number = |ranks: &mut dyn Iterator<Item = u64>| ranks.map(|rank| rank ^ flip).zip(0..).collect();
        let (mut ranked, keys): (Vec<Ranked>, _) = match self.keys.items() {
            Items::Ints(keys) => (number(&mut keys.iter().map(|&key| key as u64 ^ SIGN)), &[][..]),
            Items::Floats(keys) => (number(&mut keys.iter().map(|&key| float_rank(key))), &[][..]),
            Items::Values(keys) => (number(&mut keys.iter().map(|key| rank(key, 0))), keys),
            Items::Bools(_) => (Vec::new(), &[][..]),
        };
        let mut spare = vec![(0, 0); ranked.len()];
        sort(cx, &mut ranked, &mut spare)?;
        if keys.first().is_some_and(|key| text(key).is_some()) {
            refine_texts(cx, &mut ranked, &mut spare, keys, flip)?;
        } else if keys.first().is_some_and(|key| key.as_number().is_some()) {
            // Ints that round to one Float are still ordered, unless that Float is a key too and ties with them all.
            for run in ranked.chunk_by_mut(|left, right| left.0 == right.0) {
                let int = |entry: &Ranked| keys[entry.1 as usize].as_int();
                if run.iter().all(|entry| int(entry).is_some()) {
                    run.sort_by_key(|entry| int(entry).map(|int| int as u64 ^ SIGN ^ flip));
                }
            }
        }
        Ok(ranked)
    }
}

fn text(key: &Value) -> Option<&str> {
    key.as_str().or_else(|| key.as_path())
}

fn float_rank(float: f64) -> u64 {
    let bits = (float + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

/// For text, seven bytes from `offset`, and how many there were; 8 if more follow.
#[inline]
fn rank(key: &Value, offset: usize) -> u64 {
    if let Some(text) = text(key) {
        let rest = &text.as_bytes()[offset..];
        let head = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        return u64::from_be_bytes(head) & !0xff | rest.len().min(8) as u64;
    }
    match key.view() {
        View::DateTime(time) => time.nanos as u64 ^ SIGN,
        View::Unit(_, amount) => float_rank(amount),
        _ => float_rank(key.as_number().unwrap_or_default()),
    }
}

/// Orders each run of texts that tie so far by their next seven bytes.
fn refine_texts(
    cx: &mut Context,
    ranked: &mut [Ranked],
    spare: &mut [Ranked],
    keys: &[Value],
    flip: u64,
) -> Result<()> {
    let mut pending = vec![(ranked, 7)];
    while let Some((sorted, offset)) = pending.pop() {
        for run in sorted.chunk_by_mut(|left, right| left.0 == right.0) {
            if run.len() > 1 && (run[0].0 ^ flip) & 0xff == 8 {
                run.iter_mut().for_each(|entry| entry.0 = rank(&keys[entry.1 as usize], offset) ^ flip);
                sort(cx, run, &mut spare[..run.len()])?;
                pending.push((run, offset + 7));
            }
        }
    }
    Ok(())
}

/// A stable radix sort from the highest bits that differ. Each level takes at least four, which bounds its depth.
fn sort(cx: &mut Context, entries: &mut [Ranked], spare: &mut [Ranked]) -> Result<()> {
    if entries.len() <= MAX_COMPARED {
        insertion_sort(entries);
        return Ok(());
    }
    cx.check()?;
    let (low, high) =
        entries.iter().fold((u64::MAX, 0), |(low, high), entry| (low.min(entry.0), high.max(entry.0)));
    if low == high {
        return Ok(());
    }
    let bits = entries.len().ilog2().min(11);
    let shift = ((high - low).ilog2() + 1).saturating_sub(bits);
    let bucket = |entry: &Ranked| ((entry.0 - low) >> shift) as usize;
    let mut ends = vec![0u32; 1 << bits];
    entries.iter().for_each(|entry| ends[bucket(entry)] += 1);
    ends.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
    for entry in &*entries {
        let end = &mut ends[bucket(entry)];
        spare[*end as usize] = *entry;
        *end += 1;
    }
    entries.copy_from_slice(spare);
    if shift > 0 {
        let mut start = 0;
        for end in ends.into_iter().map(|end| end as usize) {
            if end - start > 1 {
                sort(cx, &mut entries[start..end], &mut spare[start..end])?;
            }
            start = end;
        }
    }
    Ok(())
}

#[inline]
fn insertion_sort(entries: &mut [Ranked]) {
    for next in 1..entries.len() {
        let (entry, mut hole) = (entries[next], next);
        while hole > 0 && entries[hole - 1].0.cmp(&entry.0) == Ordering::Greater {
            entries[hole] = entries[hole - 1];
            hole -= 1;
        }
        entries[hole] = entry;
    }
}

impl Collector for Sorter {
    #[inline]
    fn add(&mut self, key: &Value, item: Value) -> Result<()> {
        let family = match key.tag() {
            tag::FLOAT if !ops::less(key, key, true)? => {
                fail!(Value, "sort_by cannot order a key that is NaN")
            }
            tag::INT | tag::FLOAT => tag::INT,
            family @ tag::BYTES..=tag::DATETIME => family,
            tag::PATH => 0,
            _ if key.as_text().is_some() => 1,
            _ => {
                return Err(Fault::expected(
                    "sort_by",
                    "keys that are numbers, Strings, Paths, unit values or DateTimes",
                    key,
                ));
            }
        };
        self.families |= 1 << family;
        self.keys.push(key.clone());
        self.items.push(item);
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) -> Result<Value> {
        if self.families.count_ones() > 1 {
            fail!(Type, "sort_by cannot order keys of different types");
        }
        let order = self.order(cx)?;
        self.keys = List::new();
        let mut items = std::mem::take(&mut self.items);
        let positions = order.iter().map(|entry| entry.1 as usize);
        let sorted: List = match items.unique_values() {
            Some(values) => positions.map(|position| values[position].take()).collect(),
            None => positions.map(|position| items.get(position).unwrap_or_default()).collect(),
        };
        Ok(sorted.into())
    }
}
