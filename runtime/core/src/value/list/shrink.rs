//! Taking items out of a List, in amortized constant time at either end.
//!
//! To drop the front of a long List, its header moves up in its block. Such a List states a capacity of 0, which sends
//! every `append` the slow way, and the word before its header says where it lies.

use super::{Header, List, item_size};
use crate::Value;
use crate::memory::pool;
use crate::value::tag;
use std::ops::Range;
use std::ptr;

/// In a block of up to this many items, moving the items is as quick.
const MAX_MOVED: usize = 64;

/// Where a List lies in its block, in items.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Extent {
    pub skipped: u32,
    pub capacity: u32,
}

impl Extent {
    /// # Safety
    /// `header` is that of a List which has not been freed.
    #[inline(always)]
    pub unsafe fn of(header: *const Header) -> Extent {
        // SAFETY: only `advance` gives a List more items than its stated capacity, and it writes the extent.
        unsafe {
            if (*header).len > (*header).capacity {
                std::hint::cold_path();
                return header.cast::<Extent>().sub(1).read();
            }
            Extent { skipped: 0, capacity: (*header).capacity }
        }
    }
}

impl List {
    /// Keeps the items in `range`, which must lie within the List.
    pub fn keep(&mut self, range: Range<usize>) {
        assert!(range.start <= range.end && range.end <= self.len());
        let (capacity, size) = (self.extent().capacity as usize, item_size(self.0.tag()));
        let is_long = capacity > MAX_MOVED;
        // A small part is copied, so that it does not hold on to a large block.
        if !self.0.is_unique() || is_long && range.len() < capacity / 4 {
            let whole = std::mem::take(self);
            return self.extend_from(&whole, range);
        }
        if let Some(values) = self.unique_values() {
            values[range.end..].fill(Value::NULL);
            values[..range.start].fill(Value::NULL);
        }
        // SAFETY: the List is unique, the slots outside the range hold nothing to drop, and a long one keeps an item.
        unsafe {
            if range.start > 0 && is_long && (range.start * size).is_multiple_of(pool::GRAIN) {
                self.advance(range.start);
            } else if range.start > 0 {
                self.move_items(range.clone(), 0);
            }
            (*self.header()).len = range.len() as u32;
        }
    }

    /// Removes the item at `index`, which must exist.
    pub fn remove(&mut self, index: usize) {
        let len = self.len();
        assert!(index < len);
        // A header cannot move by one byte, so a long queue of Bools is boxed.
        let is_bool_queue = index == 0 && len > MAX_MOVED && self.0.tag() == tag::BOOL_LIST;
        self.make_room(if is_bool_queue { tag::LIST } else { self.0.tag() }, 0);
        let (moved, to, kept) =
            if index < len / 2 { (0..index, 1, 1..len) } else { (index + 1..len, index, 0..len - 1) };
        match self.unique_values() {
            Some(values) if kept.start == 1 => values[..=index].rotate_right(1),
            Some(values) => values[index..].rotate_left(1),
            // SAFETY: the List is unique and unboxed, and both ranges lie within it.
            None => unsafe { self.move_items(moved, to) },
        }
        self.keep(kept);
    }

    /// # Safety
    /// The List is unique, and both ranges lie within it. What is overwritten needs no drop, and no boxed item is
    /// then counted twice.
    unsafe fn move_items(&mut self, from: Range<usize>, to: usize) {
        let (start, size) = (self.start::<u8>(), item_size(self.0.tag()));
        // SAFETY: the caller's promise.
        unsafe { ptr::copy(start.add(from.start * size), start.add(to * size), from.len() * size) }
    }

    /// Moves the header over the first `count` items.
    ///
    /// # Safety
    /// The List is unique and has more items than that. They need no drop, and fill one or more whole words.
    unsafe fn advance(&mut self, count: usize) {
        let (extent, len) = (self.extent(), (self.len() - count) as u32);
        self.0.data += (count * item_size(self.0.tag())) as u64;
        // SAFETY: the old header and those items make room for an extent and a header.
        unsafe {
            self.header().write(Header { count: 1, len, capacity: 0 });
            let extent = Extent { skipped: extent.skipped + count as u32, ..extent };
            self.header().cast::<Extent>().sub(1).write(extent);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::equality::equal;

    #[test]
    fn a_list_that_changes_at_both_ends_agrees_with_a_vec() {
        let items: [fn(i64) -> Value; 3] = [Value::int, |n| Value::bool(n % 3 == 0), |n| Value::range(0, n)];
        let mut random = fastrand::Rng::with_seed(1);
        for item in items {
            let (mut list, mut model) = (List::new(), Vec::new());
            for turn in 0..20_000 {
                let (len, is_growing) = (model.len(), turn / 1000 % 2 == 0);
                let before = (turn % 97 == 0).then(|| (list.clone(), model.clone()));
                match random.u8(..10) {
                    choice if len < 9 || choice < if is_growing { 8 } else { 2 } => {
                        list.push(item(turn));
                        model.push(item(turn));
                    }
                    9 if turn % 16 == 0 => {
                        list.keep(8..len);
                        model.drain(..8);
                    }
                    _ => {
                        let index = [0, 0, 1, len - 1, random.usize(..len)][random.usize(..5)];
                        list.remove(index);
                        model.remove(index);
                    }
                }
                for (list, model) in before.iter().map(|it| (&it.0, &it.1)).chain([(&list, &model)]) {
                    assert_eq!(list.len(), model.len());
                    assert!(
                        turn % 7 != 0 || list.iter().zip(model).all(|(ours, theirs)| equal(&ours, theirs))
                    );
                }
            }
        }
    }

    #[test]
    fn taking_the_front_of_a_long_list_moves_no_item() {
        for item in [Value::int(1), Value::bool(true), Value::range(0, 1)] {
            let mut list: List = std::iter::repeat_n(item, 1000).collect();
            list.remove(0);
            let second = list.start::<u8>().wrapping_add(item_size(list.0.tag()));
            list.remove(0);
            assert_eq!(list.start(), second);
        }
    }
}
