//! Frees an object whose last reference has gone, in bounded stack however deep it nests.

use super::object::{self, Counted};
use super::table::Table;
use super::{Native, Value, cell, list, map, tag, text};
use crate::stream::Stream;
use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// Drops nest at most the product of these deep.
const MAX_DEPTH: u32 = 32;
const MAX_PLAIN_DEPTH: u32 = 32;

thread_local! {
    static DEPTH: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
    static ANY_WAITING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    static WAITING: ManuallyDrop<RefCell<Vec<Box<dyn Any>>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Runs `release` on `owner`; or, if drops are nested too deeply, drops what `defer` makes of it once they unwind.
#[inline(always)]
fn bounded<T>(owner: T, release: impl FnOnce(T), defer: impl FnOnce(T) -> Box<dyn Any>) {
    let depth = DEPTH.get();
    if depth >= MAX_DEPTH {
        ANY_WAITING.set(true);
        return WAITING.with(|waiting| waiting.borrow_mut().push(defer(owner)));
    }
    DEPTH.set(depth + 1);
    release(owner);
    if depth == 0 && ANY_WAITING.get() {
        drop_waiting();
    }
    DEPTH.set(depth);
}

#[cold]
fn drop_waiting() {
    while let Some(next) = WAITING.with(|waiting| waiting.borrow_mut().pop()) {
        drop(next);
    }
    ANY_WAITING.set(false);
}

/// A box that is safe to nest to any depth.
pub struct Deferred<T: ?Sized + 'static>(ManuallyDrop<Box<T>>);

impl<T: ?Sized> Deferred<T> {
    pub fn new(content: Box<T>) -> Self {
        Deferred(ManuallyDrop::new(content))
    }
}

impl<T: ?Sized> std::ops::Deref for Deferred<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> std::ops::DerefMut for Deferred<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: ?Sized> Drop for Deferred<T> {
    fn drop(&mut self) {
        // SAFETY: the box is not used again.
        bounded(unsafe { ManuallyDrop::take(&mut self.0) }, drop, |content| Box::new(content));
    }
}

/// # Safety
/// The words are a heap value whose count is one, and the caller gives that reference up.
#[inline(never)]
pub unsafe extern "C" fn free(word: u64, data: u64) {
    // SAFETY: the caller's promise.
    unsafe { free_at(word, data, 0) }
}

/// As [`free`], `depth` Lists, Maps and closures down. Counting in an argument spares the commonest objects the thread's count.
#[inline(always)]
unsafe fn free_at(word: u64, data: u64, depth: u32) {
    // SAFETY: the layout invariant says which kind of object each tag stands for.
    unsafe {
        match word as u8 {
            tag::SHAPED | tag::RECORD if depth < MAX_PLAIN_DEPTH => map::free_shaped(word, data, depth + 1),
            tag::HEAP_STRING | tag::PATH | tag::BUFFER => text::free(data),
            kind @ tag::LIST..=tag::FLOAT_LIST if depth < MAX_PLAIN_DEPTH => {
                list::free(kind, data, depth + 1)
            }
            tag::CLOSURE if depth < MAX_PLAIN_DEPTH => object::free_closure(data, depth + 1),
            tag::CELL if depth < MAX_PLAIN_DEPTH => cell::free(data, depth + 1),
            _ => free_bounded(word, data),
        }
    }
}

#[inline(never)]
unsafe fn free_part(word: u64, data: u64, depth: u32) {
    // SAFETY: as in `free`.
    unsafe { free_at(word, data, depth) }
}

/// # Safety
/// `len` values lie at `start`, and are not used again.
#[inline(always)]
pub(super) unsafe fn drop_parts(start: *const Value, len: usize, depth: u32) {
    // SAFETY: the caller's promise, and a part is freed only by its last holder.
    unsafe {
        for part in std::slice::from_raw_parts(start, len).iter().filter(|part| part.is_heap()) {
            match part.count().get() {
                1 => free_part(part.word, part.data, depth),
                count => part.count().set(count - 1),
            }
        }
    }
}

#[inline(never)]
unsafe fn free_bounded(word: u64, data: u64) {
    // SAFETY: as in `free_at`.
    let release = |()| unsafe {
        match word as u8 {
            tag::TABLE => Counted::<Table>::free(data),
            tag::RANGE => Counted::<(i64, i64)>::free(data),

            tag::STREAM => Counted::<Stream>::free(data),
            tag::NATIVE | tag::NATIVE_FUNCTION => Counted::<Box<dyn Native>>::free(data),
            _ => free(word, data),
        }
    };
    bounded((), release, |()| Box::new(Value::new(word, data)));
}

#[cfg(test)]
mod tests {
    use crate::{List, Value};

    #[test]
    fn a_deep_value_is_freed_whole_without_recursion() {
        let leaf = Value::range(0, 1);
        let deep = (0..300_000).fold(leaf.clone(), |inner, _| List::take_from(&mut [inner]).into());
        drop(deep);
        assert!(leaf.is_unique());
    }
}
