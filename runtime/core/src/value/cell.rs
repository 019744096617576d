//! A variable that functions share. Only through one of these can values form a cycle.

use super::object::Counted;
use super::{Value, cycles, tag};
use crate::memory::pool;
use std::cell::{RefCell, UnsafeCell};
use std::mem::{ManuallyDrop, offset_of};

#[repr(C)]
pub struct Cell {
    /// No reference to it outlives a method of this type.
    content: UnsafeCell<Value>,
    /// This cell's place in `WATCHED`, counted from 1; or 0.
    slot: std::cell::Cell<u32>,
    frozen: std::cell::Cell<bool>,
}

thread_local! {
    /// This thread's cells that have been assigned a counted value. Every cycle passes through one.
    static WATCHED: ManuallyDrop<RefCell<Vec<u64>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

const fn offset(field: usize) -> i32 {
    (Counted::<Cell>::CONTENT + field) as i32
}

impl Cell {
    /// For native code. The word that starts at the slot is 0 in a new cell.
    pub const SIZE: usize = size_of::<Counted<Cell>>();
    pub const CONTENT_OFFSET: i32 = offset(offset_of!(Cell, content));
    pub const SLOT_OFFSET: i32 = offset(offset_of!(Cell, slot));
    pub const FROZEN_OFFSET: i32 = offset(offset_of!(Cell, frozen));

    #[inline(always)]
    pub fn get(&self) -> Value {
        // SAFETY: no other reference to the content exists.
        unsafe { (*self.content.get()).clone() }
    }

    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        if value.is_heap() && self.slot.get() == 0 {
            self.watch();
        }
        // SAFETY: no other reference to the content exists.
        unsafe { self.content.get().replace(value) }
    }

    /// Makes this cell, which is not one yet, a starting point of the search for cycles.
    #[inline(never)]
    pub fn watch(&self) {
        cycles::collect_if_due(WATCHED.with(|watched| watched.borrow().len()));
        WATCHED.with(|watched| {
            let mut watched = watched.borrow_mut();
            watched.push((std::ptr::from_ref(self).expose_provenance() - Counted::<Cell>::CONTENT) as u64);
            self.slot.set(super::checked_len(watched.len()));
        });
    }

    /// Marks a `parallel` job's copy of a variable that existed before the job, which it may not assign.
    pub fn freeze(&self) {
        self.frozen.set(true);
    }

    #[inline(always)]
    pub fn is_frozen(&self) -> bool {
        self.frozen.get()
    }
}

/// # Safety
/// `data` is a cell that nothing refers to.
#[inline(always)]
pub(super) unsafe fn free(data: u64, depth: u32) {
    // SAFETY: the caller's promise. A cell has nothing to drop but its content.
    unsafe {
        let cell = Counted::<Cell>::get(data);
        if cell.slot.get() != 0 {
            unwatch(cell.slot.get());
        }
        super::release::drop_parts(cell.content.get(), 1, depth);
        pool::release(data as *mut u8, Cell::SIZE);
    }
}

#[inline(never)]
fn unwatch(slot: u32) {
    WATCHED.with(|watched| {
        let mut watched = watched.borrow_mut();
        watched.swap_remove(slot as usize - 1);
        if let Some(&moved) = watched.get(slot as usize - 1) {
            // SAFETY: a cell leaves `WATCHED` before it is freed.
            unsafe { Counted::<Cell>::get(moved) }.slot.set(slot);
        }
    });
}

/// A reference to every watched cell of this thread.
pub(super) fn watched() -> Vec<Value> {
    let borrowed = |&data: &u64| ManuallyDrop::new(Value::new(tag::CELL.into(), data));
    WATCHED.with(|watched| watched.borrow().iter().map(|data| Value::clone(&borrowed(data))).collect())
}

impl Value {
    /// `content` must never come to hold the new cell, except through another cell that is assigned.
    #[inline]
    pub fn cell(content: Value) -> Value {
        Counted::make(tag::CELL, Cell { content: content.into(), slot: 0.into(), frozen: false.into() })
    }

    #[inline(always)]
    pub fn as_cell(&self) -> Option<&Cell> {
        // SAFETY: the layout invariant.
        (self.tag() == tag::CELL).then(|| unsafe { Counted::get(self.data) })
    }
}
