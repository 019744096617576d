//! Lists: one block of count, length, capacity and items. Bools, Ints and Floats are unboxed while a List
//! holds nothing else; its tag says which.

mod shrink;

use super::{Value, checked_len, tag};
use crate::memory::pool;
use shrink::Extent;
use std::mem::offset_of;
use std::{ptr, slice};

#[repr(C)]
struct Header {
    count: u64,
    len: u32,
    capacity: u32,
}
const HEADER: usize = size_of::<Header>();

/// A List's items as they are stored.
#[derive(Clone, Copy)]
pub enum Items<'a> {
    Values(&'a [Value]),
    Bools(&'a [bool]),
    Ints(&'a [i64]),
    Floats(&'a [f64]),
}

/// A List value. Changing one that is shared copies it first.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct List(pub(super) Value);

#[inline(always)]
fn item_size(kind: u8) -> usize {
    [16, 1, 8, 8][usize::from(kind & 3)]
}

#[inline(always)]
fn block_size(kind: u8, capacity: usize) -> usize {
    HEADER + (capacity * item_size(kind)).next_multiple_of(pool::GRAIN)
}

/// The most compact kind of List that can hold `item`.
#[inline(always)]
fn kind_for(item: &Value) -> u8 {
    if item.tag() <= tag::FLOAT { tag::LIST | item.tag() } else { tag::LIST }
}

/// # Safety
/// `data` is a List of this `kind` that nothing refers to.
#[inline(always)]
pub(super) unsafe fn free(kind: u8, data: u64, depth: u32) {
    // SAFETY: the header describes the block, and its first `len` items are live.
    unsafe {
        let header = data as *const Header;
        let (len, Extent { skipped, capacity }) = ((*header).len, Extent::of(header));
        if kind == tag::LIST {
            super::release::drop_parts((data as usize + HEADER) as *const Value, len as usize, depth);
        }
        let block = (data as *mut u8).sub(skipped as usize * item_size(kind));
        pool::release(block, block_size(kind, capacity as usize));
    }
}

impl List {
    /// Where native code finds the length, the capacity and the items.
    pub const LEN_OFFSET: i32 = offset_of!(Header, len) as i32;
    pub const CAPACITY_OFFSET: i32 = offset_of!(Header, capacity) as i32;
    pub const ITEMS_OFFSET: i32 = HEADER as i32;

    #[inline]
    pub fn new() -> List {
        List::with_capacity(0)
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> List {
        List::empty(tag::LIST, capacity)
    }

    #[inline(always)]
    fn empty(kind: u8, capacity: usize) -> List {
        let header = Header { count: 1, len: 0, capacity: checked_len(capacity) };
        let block = pool::allocate(block_size(kind, capacity));
        // SAFETY: the block has room for its header.
        unsafe { block.cast::<Header>().write(header) };
        List(Value::new(kind.into(), block as u64))
    }

    /// A List of values that are known not to be all Bools, all Ints or all Floats.
    #[inline(always)]
    pub fn boxed(mut items: impl ExactSizeIterator<Item = Value>) -> List {
        let len = items.len();
        let list = List::with_capacity(len);
        // SAFETY: the List is new and boxed, and each of its `len` slots is written before it is counted.
        unsafe {
            for index in 0..len {
                list.start::<Value>().add(index).write(items.next().unwrap_or_default());
            }
            (*list.header()).len = len as u32;
        }
        list
    }

    /// Moves the values into a new List, leaving nulls.
    #[inline]
    pub fn take_from(values: &mut [Value]) -> List {
        let first = values.first().map_or(tag::LIST, kind_for);
        let kind = if values.iter().all(|value| kind_for(value) == first) { first } else { tag::LIST };
        let mut list = List::empty(kind, values.len());
        for value in values {
            // SAFETY: the List is new, has the capacity, and its kind fits every value.
            unsafe { list.push_unchecked(value.take()) };
        }
        list
    }

    #[inline(always)]
    fn header(&self) -> *mut Header {
        self.0.data as *mut Header
    }

    #[inline(always)]
    fn start<T>(&self) -> *mut T {
        (self.0.data as usize + HEADER) as *mut T
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        // SAFETY: the layout invariant.
        unsafe { (*self.header()).len as usize }
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        // SAFETY: the layout invariant.
        unsafe { (*self.header()).capacity as usize }
    }

    #[inline(always)]
    fn extent(&self) -> Extent {
        // SAFETY: the layout invariant.
        unsafe { Extent::of(self.header()) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn items(&self) -> Items<'_> {
        // SAFETY: the tag says how the `len` items are stored.
        unsafe {
            match self.0.tag() {
                tag::LIST => Items::Values(slice::from_raw_parts(self.start(), self.len())),
                tag::INT_LIST => Items::Ints(slice::from_raw_parts(self.start(), self.len())),
                tag::FLOAT_LIST => Items::Floats(slice::from_raw_parts(self.start(), self.len())),
                _ => Items::Bools(slice::from_raw_parts(self.start(), self.len())),
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        match self.items() {
            Items::Values(items) => items.get(index).cloned(),
            Items::Ints(items) => items.get(index).copied().map(Value::int),
            Items::Floats(items) => items.get(index).copied().map(Value::float),
            Items::Bools(items) => items.get(index).copied().map(Value::bool),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index).unwrap_or_default())
    }

    /// The boxed items, if no one else holds this List.
    #[inline(always)]
    pub fn unique_values(&mut self) -> Option<&mut [Value]> {
        let unique = self.0.tag() == tag::LIST && self.0.count().get() == 1;
        // SAFETY: the items are `Value`s, and this is the only reference to them.
        unique.then(|| unsafe { slice::from_raw_parts_mut(self.start(), self.len()) })
    }

    /// Whether `item` can be written with no copy and no change of kind.
    #[inline(always)]
    fn admits(&self, item: &Value) -> bool {
        self.0.count().get() == 1 && (self.0.tag() == tag::LIST || self.0.tag() == kind_for(item))
    }

    /// # Safety
    /// The List admits `item`, and slot `index` is within its capacity and holds nothing to drop.
    #[inline(always)]
    unsafe fn write(&mut self, index: usize, item: Value) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.0.tag() {
                tag::LIST => self.start::<Value>().add(index).write(item),
                tag::BOOL_LIST => self.start::<bool>().add(index).write(item.into_words().1 != 0),
                _ => self.start::<u64>().add(index).write(item.into_words().1),
            }
        }
    }

    /// # Safety
    /// The List admits `item`, and has spare capacity.
    #[inline(always)]
    unsafe fn push_unchecked(&mut self, item: Value) {
        // SAFETY: the caller's promise.
        unsafe {
            self.write(self.len(), item);
            (*self.header()).len += 1;
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: Value) {
        if !(self.admits(&item) && self.len() < self.capacity()) {
            self.make_room(kind_for(&item), 1);
        }
        // SAFETY: tested or established just above.
        unsafe { self.push_unchecked(item) }
    }

    /// Makes the List unique, able to hold items of `kind`, and roomy enough for `extra` more.
    #[inline(never)]
    fn make_room(&mut self, kind: u8, extra: usize) {
        let (len, old_kind) = (self.len(), self.0.tag());
        let kind = if len == 0 || kind == old_kind { kind } else { tag::LIST };
        let (needed, Extent { skipped, capacity }) = (len + extra, self.extent());
        let is_full = needed > (capacity - skipped) as usize;
        let grown = || needed.max(if len < 1 << 20 { len * 2 } else { len + len / 2 }).max(4);
        if kind != old_kind || self.0.count().get() > 1 {
            self.copy_to(kind, if len == 0 { needed.max(4) } else { needed });
        } else if is_full && skipped > 0 {
            self.copy_to(kind, grown());
        } else if is_full {
            let capacity = checked_len(grown());
            let sizes = (block_size(kind, self.capacity()), block_size(kind, capacity as usize));
            // SAFETY: the List is unique, so this value is the only pointer to update.
            unsafe {
                if sizes.1 > sizes.0 {
                    self.0.data = pool::resize(self.header().cast(), sizes.0, sizes.1) as u64;
                }
                (*self.header()).capacity = capacity;
            }
        }
    }

    /// `kind` is this List's own or boxed, unless it is empty.
    #[inline(always)]
    fn copy_to(&mut self, kind: u8, capacity: usize) {
        let mut copy = List::empty(kind, capacity);
        // SAFETY: the copy is new, and `make_room` has chosen its kind and size.
        unsafe { copy.append_unchecked(self, 0..self.len()) };
        *self = copy;
    }

    /// # Safety
    /// This List is unique, has the capacity, and is boxed or of `other`'s kind. `range` lies in `other`.
    unsafe fn append_unchecked(&mut self, other: &List, range: std::ops::Range<usize>) {
        let (kind, count) = (self.0.tag(), range.len());
        // SAFETY: the caller's promise.
        unsafe {
            if kind != tag::LIST {
                let size = item_size(kind);
                let from = other.start::<u8>().add(range.start * size);
                ptr::copy_nonoverlapping(from, self.start::<u8>().add(self.len() * size), count * size);
            } else {
                let end = self.start::<Value>().add(self.len());
                for (slot, index) in range.enumerate() {
                    end.add(slot).write(other.get(index).unwrap_or_default());
                }
            }
            (*self.header()).len += count as u32;
        }
    }

    /// Appends the items of `other` in `range`, which must lie within it.
    pub fn extend_from(&mut self, other: &List, range: std::ops::Range<usize>) {
        assert!(range.end <= other.len());
        if !range.is_empty() {
            self.make_room(other.0.tag(), range.len());
            // SAFETY: `make_room` and the assertion establish all of it.
            unsafe { self.append_unchecked(other, range) }
        }
    }

    /// Appends unboxed items in bulk.
    pub fn extend_from_items(&mut self, items: Items<'_>) {
        let (kind, start, count): (_, *const u8, _) = match items {
            Items::Values(values) => return values.iter().for_each(|value| self.push(value.clone())),
            Items::Bools(items) => (tag::BOOL_LIST, items.as_ptr().cast(), items.len()),
            Items::Ints(items) => (tag::INT_LIST, items.as_ptr().cast(), items.len()),
            Items::Floats(items) => (tag::FLOAT_LIST, items.as_ptr().cast(), items.len()),
        };
        if count == 0 {
            return;
        }
        self.make_room(kind, count);
        if self.0.tag() == kind {
            let size = item_size(kind);
            // SAFETY: the List is unique and roomy, and stores items as the slice does.
            unsafe {
                ptr::copy_nonoverlapping(start, self.start::<u8>().add(self.len() * size), count * size);
                (*self.header()).len += count as u32;
            }
        } else {
            let mut unboxed = List::new();
            unboxed.extend_from_items(items);
            self.extend_from(&unboxed, 0..count);
        }
    }

    /// Replaces the item at `index`, which must exist.
    #[inline(always)]
    pub fn set(&mut self, index: usize, item: Value) {
        assert!(index < self.len());
        if !self.admits(&item) {
            self.make_room(kind_for(&item), 0);
        }
        match self.unique_values() {
            Some(values) => values[index] = item,
            // SAFETY: the List admits the item, and its unboxed items need no drop.
            None => unsafe { self.write(index, item) },
        }
    }
}

impl Default for List {
    fn default() -> List {
        List::new()
    }
}

impl FromIterator<Value> for List {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> List {
        let mut items = items.into_iter();
        let Some(first) = items.next() else { return List::new() };
        let mut list = List::empty(kind_for(&first), items.size_hint().0.saturating_add(1));
        list.push(first);
        items.for_each(|item| list.push(item));
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_of_kind_keep_the_items_and_spare_other_holders() {
        let mut list: List = (0..3).map(Value::int).collect();
        let before = list.clone();
        list.push("text".into());
        list.set(0, 0.5.into());
        list.remove(1);
        list.extend_from(&before, 1..3);
        list.extend_from_items(Items::Bools(&[true]));
        assert_eq!(format!("{:?} {:?}", list.0, before.0), r#"[0.5, 2, "text", 1, 2, true] [0, 1, 2]"#);
    }
}
