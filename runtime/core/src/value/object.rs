//! The heap objects of fixed layout: Ranges, Streams, closures and the engines' own state.

use super::{Value, tag};
use crate::memory::pool;
use crate::stream::Stream;
use std::any::Any;
use std::mem::offset_of;
use std::slice;

/// A count, followed by ordinary Rust data.
#[repr(C)]
pub(super) struct Counted<T> {
    count: u64,
    content: T,
}

impl<T> Counted<T> {
    pub const CONTENT: usize = offset_of!(Self, content);

    #[inline]
    pub fn make(tag: u8, content: T) -> Value {
        const { assert!(align_of::<Self>() == pool::GRAIN) };
        let block = pool::allocate(size_of::<Self>()).cast::<Self>();
        // SAFETY: the block has this type's size and alignment.
        unsafe { block.write(Counted { count: 1, content }) };
        Value::new(tag.into(), block as u64)
    }

    /// # Safety
    /// `data` was made by `Counted::<T>::make`, and lives for `'a`.
    #[inline(always)]
    pub unsafe fn get<'a>(data: u64) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &(*(data as *const Self)).content }
    }

    /// # Safety
    /// As for `get`, and the object is unique.
    #[inline(always)]
    pub unsafe fn get_mut<'a>(data: u64) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut (*(data as *mut Self)).content }
    }

    /// # Safety
    /// `data` was made by `Counted::<T>::make`, and nothing refers to it.
    pub unsafe fn free(data: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            (data as *mut Self).drop_in_place();
            pool::release(data as *mut u8, size_of::<Self>());
        }
    }
}

/// An engine's own object, carried as a value.
pub trait Native: Any {
    /// Shows the cycle collector each value that this holds, once for each count it has on it. Leaving one
    /// out is safe: it is then never collected as part of a cycle.
    fn trace(&self, _visit: &mut dyn FnMut(&Value)) {}

    /// For a copy on another thread: the values that it needs, and how to make it from their copies.
    fn take_apart(&self) -> Option<(Vec<Value>, crate::transfer::Rebuild)> {
        None
    }
}

/// A compiled function with what it captured.
#[derive(Clone, Copy)]
pub struct Closure<'a> {
    pub function: u32,
    pub captures: &'a [Value],
}

#[repr(C)]
struct ClosureHeader {
    count: u64,
    function: u32,
    captures: u32,
}

fn closure_size(captures: usize) -> usize {
    size_of::<ClosureHeader>() + captures * size_of::<Value>()
}

/// # Safety
/// `data` is a closure that nothing refers to.
#[inline(always)]
pub(super) unsafe fn free_closure(data: u64, depth: u32) {
    let header = data as *mut ClosureHeader;
    // SAFETY: the header gives the number of live values that follow it.
    unsafe {
        let captures = (*header).captures as usize;
        super::release::drop_parts(header.add(1).cast(), captures, depth);
        pool::release(header.cast(), closure_size(captures));
    }
}

impl Closure<'_> {
    /// Where native code finds the function's index, the number of captures, and the captures.
    pub const FUNCTION_OFFSET: i32 = offset_of!(ClosureHeader, function) as i32;
    pub const LEN_OFFSET: i32 = offset_of!(ClosureHeader, captures) as i32;
    pub const CAPTURES_OFFSET: i32 = size_of::<ClosureHeader>() as i32;
}

impl Value {
    pub fn range(start: i64, end: i64) -> Value {
        Counted::make(tag::RANGE, (start, end))
    }

    #[inline]
    pub fn as_range(&self) -> Option<(i64, i64)> {
        // SAFETY: the layout invariant.
        (self.tag() == tag::RANGE).then(|| unsafe { *Counted::get(self.data) })
    }

    pub fn stream(stream: Stream) -> Value {
        Counted::make(tag::STREAM, stream)
    }

    #[inline]
    pub fn as_stream(&self) -> Option<&Stream> {
        // SAFETY: the layout invariant.
        (self.tag() == tag::STREAM).then(|| unsafe { Counted::get(self.data) })
    }

    /// A closure that takes over `captures`, leaving nulls.
    pub fn closure(function: u32, captures: &mut [Value]) -> Value {
        let content = ClosureHeader { count: 1, function, captures: super::checked_len(captures.len()) };
        let header = pool::allocate(closure_size(captures.len())).cast::<ClosureHeader>();
        // SAFETY: the block has room for the header and each capture.
        unsafe {
            header.write(content);
            for (index, capture) in captures.iter_mut().enumerate() {
                header.add(1).cast::<Value>().add(index).write(capture.take());
            }
        }
        Value::new(tag::CLOSURE.into(), header as u64)
    }

    #[inline(always)]
    pub fn as_closure(&self) -> Option<Closure<'_>> {
        let header = self.data as *const ClosureHeader;
        // SAFETY: the layout invariant.
        (self.tag() == tag::CLOSURE).then(|| unsafe {
            let captures = slice::from_raw_parts(header.add(1).cast(), (*header).captures as usize);
            Closure { function: (*header).function, captures }
        })
    }

    pub fn native(object: impl Native) -> Value {
        Counted::<Box<dyn Native>>::make(tag::NATIVE, Box::new(object))
    }

    /// A native object that scripts see as a Function, and that the engine knows how to call.
    pub fn native_function(object: impl Native) -> Value {
        Counted::<Box<dyn Native>>::make(tag::NATIVE_FUNCTION, Box::new(object))
    }

    #[inline]
    pub(crate) fn as_any_native(&self) -> Option<&dyn Native> {
        let is_native = matches!(self.tag(), tag::NATIVE | tag::NATIVE_FUNCTION);
        // SAFETY: the layout invariant.
        is_native.then(|| unsafe { &**Counted::<Box<dyn Native>>::get(self.data) })
    }

    #[inline]
    pub fn as_native<T: Native>(&self) -> Option<&T> {
        (self.as_any_native()? as &dyn Any).downcast_ref()
    }

    /// The native object, if it is a `T` and no one else holds it.
    #[inline]
    pub fn as_native_mut<T: Native>(&mut self) -> Option<&mut T> {
        if self.tag() != tag::NATIVE || !self.is_unique() {
            return None;
        }
        // SAFETY: the layout invariant, and the object is unique.
        let object = unsafe { &mut **Counted::<Box<dyn Native>>::get_mut(self.data) };
        (object as &mut dyn Any).downcast_mut()
    }
}
