//! Frees an object whose last reference has gone, in bounded stack however deep it nests.

use super::object::{self, Counted};
use super::table::Table;
use super::{Cell, Native, Value, list, map, tag, text};
use crate::stream::Stream;
use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

const MAX_DEPTH: u32 = 64;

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
    let tag = word as u8;
    // SAFETY: the layout invariant says which kind of object each tag stands for.
    let release = |()| unsafe {
        match tag {
            tag::SHAPED | tag::RECORD => map::free_shaped(word, data),
            tag::LIST => list::free(tag, data),
            _ => free_rare(tag, data),
        }
    };
    // SAFETY: as above. These hold no values, so they cannot nest.
    unsafe {
        match tag {
            tag::HEAP_STRING | tag::PATH | tag::BUFFER => text::free(data),
            tag::BOOL_LIST..=tag::FLOAT_LIST => list::free(tag, data),
            _ => bounded((), release, |()| Box::new(Value::new(word, data))),
        }
    }
}

#[inline(never)]
unsafe fn free_rare(tag: u8, data: u64) {
    // SAFETY: as in `free`.
    unsafe {
        match tag {
            tag::TABLE => Counted::<Table>::free(data),
            tag::RANGE => Counted::<(i64, i64)>::free(data),
            tag::CLOSURE => object::free_closure(data),
            tag::CELL => Counted::<Cell>::free(data),
            tag::STREAM => Counted::<Stream>::free(data),
            _ => Counted::<Box<dyn Native>>::free(data),
        }
    }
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
