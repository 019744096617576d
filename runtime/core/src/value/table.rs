//! The storage of a Map that has keys of its own: entries in insertion order, and a hash index over them.

use super::{Text, Value, checked_len};
use hashbrown::HashTable;

const MAX_SCANNED: usize = 8;

/// An entry's position, with enough of its hash to grow the index without reading the entries.
#[derive(Clone, Copy)]
struct Slot {
    position: u32,
    hash: u32,
}

#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[derive(Clone, Default)]
pub(super) struct Table {
    /// A removed entry stays, with an undeclared value, until such entries are half of all.
    entries: Vec<(Text, Value)>,
    removed: usize,
    /// Unused until there are more than `MAX_SCANNED` entries.
    index: HashTable<Slot>,
    /// Where the last key was found. A count is usually read and then written.
    recent: std::cell::Cell<usize>,
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Table {
        let indexed = if capacity > MAX_SCANNED { capacity } else { 0 };
        Table {
            entries: Vec::with_capacity(capacity),
            removed: 0,
            index: HashTable::with_capacity(indexed),
            recent: 0.into(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len() - self.removed
    }

    #[inline(always)]
    pub fn position(&self, key: &Text) -> Option<usize> {
        // A short key needs only its two words, which keeps calls out of the search.
        let words = key.as_value().words();
        if key.is_inline() {
            self.search(key, |other| other.as_value().words() == words)
        } else {
            self.position_of_long(key)
        }
    }

    #[inline(never)]
    fn position_of_long(&self, key: &Text) -> Option<usize> {
        self.search(key, |other| other == key)
    }

    #[inline(always)]
    fn search(&self, key: &Text, is_key: impl Fn(&Text) -> bool) -> Option<usize> {
        if self.entries.len() <= MAX_SCANNED {
            return self.entries.iter().position(|(other, _)| is_key(other));
        }
        let hash = key.hash_code() as u32;
        self.index
            .find(spread(hash), |slot| slot.hash == hash && is_key(&self.entries[slot.position as usize].0))
            .map(|slot| slot.position as usize)
            .inspect(|&found| self.recent.set(found))
    }

    /// As `position`, for a key that was probably just looked up.
    #[inline(always)]
    pub fn position_again(&self, key: &Text) -> Option<usize> {
        let is_key = |(other, value): &(Text, Value)| {
            other.as_value().words() == key.as_value().words() && !value.is_undeclared()
        };
        if self.entries.get(self.recent.get()).is_some_and(is_key) {
            Some(self.recent.get())
        } else {
            self.position(key)
        }
    }

    #[inline(always)]
    pub fn value(&self, position: usize) -> &Value {
        &self.entries[position].1
    }

    #[inline(always)]
    pub fn value_mut(&mut self, position: usize) -> &mut Value {
        &mut self.entries[position].1
    }

    /// The first entry at or after `*cursor`, which moves past it.
    #[inline]
    pub fn next_entry(&self, cursor: &mut usize) -> Option<(&Text, &Value)> {
        loop {
            let (key, value) = self.entries.get(*cursor)?;
            *cursor += 1;
            if !value.is_undeclared() {
                return Some((key, value));
            }
        }
    }

    /// Adds a key that the table lacks.
    pub fn push(&mut self, key: Text, value: Value) {
        self.entries.push((key, value));
        match self.entries.len() {
            len if len == MAX_SCANNED + 1 => (0..len).for_each(|position| self.index_entry(position)),
            len if len > MAX_SCANNED => self.index_entry(len - 1),
            _ => {}
        }
    }

    #[inline]
    fn index_entry(&mut self, position: usize) {
        let slot =
            Slot { position: checked_len(position), hash: self.entries[position].0.hash_code() as u32 };
        self.index.insert_unique(spread(slot.hash), slot, |slot| spread(slot.hash));
    }

    pub fn remove(&mut self, position: usize) {
        if self.entries.len() <= MAX_SCANNED {
            self.entries.remove(position);
            return;
        }
        let (key, _) = std::mem::replace(&mut self.entries[position], (Text::new(""), Value::UNDECLARED));
        let hash = spread(key.hash_code() as u32);
        if let Ok(slot) = self.index.find_entry(hash, |slot| slot.position as usize == position) {
            slot.remove();
        }
        self.removed += 1;
        if self.removed * 2 > self.entries.len() {
            let old = std::mem::replace(self, Table::with_capacity(self.len()));
            for (key, value) in old.entries.into_iter().filter(|(_, value)| !value.is_undeclared()) {
                self.push(key, value);
            }
        }
    }
}
