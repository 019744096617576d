//! Maps and records. A shaped one is a count and then its values, in the order of its [`Shape`].

use super::object::Counted;
use super::table::Table;
use super::{RecordKind, Shape, Text, Value, tag};
use crate::memory::pool;
use std::{ptr, slice};

const HEADER: usize = 8;

#[inline(always)]
fn block_size(fields: usize) -> usize {
    HEADER + fields * size_of::<Value>()
}

#[inline(always)]
fn shape_in(word: u64) -> &'static Shape {
    // SAFETY: callers have tested for a shaped tag, whose word holds the address of an immortal `Shape`.
    unsafe { &*((word >> 8) as *const Shape) }
}

/// # Safety
/// The words are a shaped Map or record that nothing refers to.
#[inline(always)]
pub(super) unsafe fn free_shaped(word: u64, data: u64, depth: u32) {
    let fields = shape_in(word).keys().len();
    // SAFETY: the shape gives the number of live values, and so the block's size.
    unsafe {
        super::release::drop_parts((data as usize + HEADER) as *const Value, fields, depth);
        pool::release(data as *mut u8, block_size(fields));
    }
}

impl Shape {
    /// The first word of every value that has this layout, so that one comparison tests for it.
    #[inline(always)]
    pub fn word(&'static self) -> u64 {
        let tag = if self.kind() == RecordKind::Map { tag::SHAPED } else { tag::RECORD };
        (ptr::from_ref(self) as u64) << 8 | u64::from(tag)
    }

    /// The layout whose [`Shape::word`] this value has.
    #[inline(always)]
    pub fn of_value(value: &Value) -> Option<&'static Shape> {
        matches!(value.tag(), tag::SHAPED | tag::RECORD).then(|| shape_in(value.word))
    }

    /// # Safety
    /// `word` was the first word of a value.
    pub unsafe fn of_word(word: u64) -> Option<&'static Shape> {
        matches!(word as u8, tag::SHAPED | tag::RECORD).then(|| shape_in(word))
    }

    /// A Map or record with one of `values` for each key, or null where they run out.
    #[inline(always)]
    pub fn build(&'static self, values: impl IntoIterator<Item = Value>) -> Value {
        let (fields, mut values) = (self.keys().len(), values.into_iter());
        let block = pool::allocate(block_size(fields));
        // SAFETY: the block has room for the count and each value, and all are written before it is used.
        unsafe {
            block.cast::<u64>().write(1);
            for field in 0..fields {
                block.add(HEADER).cast::<Value>().add(field).write(values.next().unwrap_or_default());
            }
        }
        Value::new(self.word(), block as u64)
    }
}

/// A Map or a record, for reading.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Fields(pub(super) Value);

enum Storage<'a> {
    Shaped(&'static Shape, &'a [Value]),
    Table(&'a Table),
}

impl Fields {
    /// Where native code finds the first value of a shaped Map or record.
    pub const VALUES_OFFSET: i32 = HEADER as i32;

    #[inline(always)]
    fn storage(&self) -> Storage<'_> {
        // SAFETY: the layout invariant, for the three tags that `Fields` stands for.
        unsafe {
            if self.0.tag() == tag::TABLE {
                return Storage::Table(Counted::get(self.0.data));
            }
            let shape = shape_in(self.0.word);
            Storage::Shaped(
                shape,
                slice::from_raw_parts((self.0.data as usize + HEADER) as _, shape.keys().len()),
            )
        }
    }

    pub fn kind(&self) -> RecordKind {
        Shape::of_value(&self.0).map_or(RecordKind::Map, Shape::kind)
    }

    /// The shared layout and the values in its order, unless this Map has keys of its own.
    #[inline(always)]
    pub fn shaped(&self) -> Option<(&'static Shape, &[Value])> {
        match self.storage() {
            Storage::Shaped(shape, values) => Some((shape, values)),
            Storage::Table(_) => None,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self.storage() {
            Storage::Shaped(_, values) => values.len(),
            Storage::Table(table) => table.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn position(&self, key: &Text) -> Option<usize> {
        match self.storage() {
            Storage::Shaped(shape, _) => shape.position(key),
            Storage::Table(table) => table.position_again(key),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &Text) -> Option<&Value> {
        match self.storage() {
            Storage::Shaped(shape, values) => shape.position(key).map(|position| &values[position]),
            Storage::Table(table) => table.position(key).map(|position| table.value(position)),
        }
    }

    /// The value under `key`, unless it is absent or null, as for an option.
    pub fn field(&self, key: &str) -> Option<&Value> {
        self.get(&Text::new(key)).filter(|value| !value.is_null())
    }

    /// The first entry at or after `*cursor`, which starts at 0 and moves past it.
    #[inline]
    pub fn next_entry(&self, cursor: &mut usize) -> Option<(&Text, &Value)> {
        match self.storage() {
            Storage::Shaped(shape, values) => {
                let entry = shape.keys().get(*cursor).zip(values.get(*cursor))?;
                *cursor += 1;
                Some(entry)
            }
            Storage::Table(table) => table.next_entry(cursor),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Value)> {
        let mut cursor = 0;
        std::iter::from_fn(move || self.next_entry(&mut cursor))
    }
}

/// A Map value. Changing one that is shared copies it first.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Map(pub(super) Fields);

impl Map {
    pub fn new() -> Map {
        Map::with_capacity(0)
    }

    pub fn with_capacity(capacity: usize) -> Map {
        Map::from_table(Table::with_capacity(capacity))
    }

    fn from_table(table: Table) -> Map {
        Map(Fields(Counted::make(tag::TABLE, table)))
    }

    #[inline(never)]
    pub fn unshare(&mut self) {
        self.0.0 = match self.storage() {
            Storage::Shaped(shape, values) => shape.build(values.iter().cloned()),
            Storage::Table(table) => Map::from_table(table.clone()).into(),
        };
    }

    #[inline(always)]
    fn value_mut(&mut self, position: usize) -> &mut Value {
        if !self.0.0.is_unique() {
            self.unshare();
        }
        let data = self.0.0.data;
        // SAFETY: the Map is unique, and `position` was found in it.
        unsafe {
            if self.0.0.tag() == tag::TABLE {
                Counted::<Table>::get_mut(data).value_mut(position)
            } else {
                &mut *((data as usize + HEADER) as *mut Value).add(position)
            }
        }
    }

    /// This Map as a table that no one else holds.
    fn table_mut(&mut self) -> &mut Table {
        if let Storage::Shaped(shape, values) = self.storage() {
            let mut table = Table::with_capacity(values.len() + 1);
            shape.keys().iter().zip(values).for_each(|(key, value)| table.push(key.clone(), value.clone()));
            *self = Map::from_table(table);
        } else if !self.0.0.is_unique() {
            self.unshare();
        }
        // SAFETY: it is now a unique table.
        unsafe { Counted::get_mut(self.0.0.data) }
    }

    /// The value under `key`, to be changed in this Map alone.
    #[inline(always)]
    pub fn get_mut(&mut self, key: &Text) -> Option<&mut Value> {
        self.position(key).map(|position| self.value_mut(position))
    }

    /// Sets `key`, which keeps its place or goes last. Returns whether it is new.
    #[inline(always)]
    pub fn put(&mut self, key: &Text, value: Value) -> bool {
        // Tables mark removed entries with this value, and only hand-made bytecode can offer it.
        let value = if value.is_undeclared() { Value::NULL } else { value };
        match self.get_mut(key) {
            Some(slot) => *slot = value,
            None => return self.add(key, value),
        }
        false
    }

    #[inline(never)]
    fn add(&mut self, key: &Text, value: Value) -> bool {
        match self.shaped().and_then(|(shape, values)| Some((shape.successor(key)?, values))) {
            Some((grown, values)) => self.0.0 = grown.build(values.iter().cloned().chain([value])),
            None => self.table_mut().push(key.clone(), value),
        }
        true
    }

    pub fn remove(&mut self, key: &Text) {
        if let Some(position) = self.position(key) {
            self.table_mut().remove(position);
        }
    }
}

impl Default for Map {
    fn default() -> Map {
        Map::new()
    }
}

impl std::ops::Deref for Map {
    type Target = Fields;

    #[inline(always)]
    fn deref(&self) -> &Fields {
        &self.0
    }
}

impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Map {
        let entries = entries.into_iter();
        let mut map = Map::with_capacity(entries.size_hint().0);
        for (key, value) in entries {
            map.put(&key, value);
        }
        map
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_survives_growth_and_removal() {
        let mut map = crate::shape!(Map: "k0").build([Value::int(0)]).into_map().unwrap();
        let key = |n: i64| Text::new(&format!("k{n}"));
        (1..100).for_each(|n| assert!(map.put(&key(n), n.into())));
        let full = map.clone();
        (0..100).filter(|n| n % 10 != 0).for_each(|n| map.remove(&key(n)));
        assert!(!map.put(&key(50), 50.into()));
        let values: Vec<_> = map.iter().map(|(_, value)| value.as_int().unwrap()).collect();
        assert_eq!(values, [0, 10, 20, 30, 40, 50, 60, 70, 80, 90]);
        assert!(map.get(&key(51)).is_none() && full.get(&key(51)).is_some());
    }
}
