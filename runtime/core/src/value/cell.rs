//! A variable that functions share. Only through one of these can values form a cycle.

use super::object::Counted;
use super::{Value, cycles, tag};
use std::cell::{RefCell, UnsafeCell};
use std::mem::{ManuallyDrop, offset_of};

#[repr(C)]
pub struct Cell {
    /// No reference to it outlives a method of this type.
    content: UnsafeCell<Value>,
    frozen: std::cell::Cell<bool>,
    /// This cell's place in `LIVE`.
    slot: std::cell::Cell<usize>,
}

thread_local! {
    /// The address of every cell of this thread.
    static LIVE: ManuallyDrop<RefCell<Vec<u64>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

impl Cell {
    /// Where native code finds the content, and the byte that says whether the cell is frozen.
    pub const CONTENT_OFFSET: i32 = (Counted::<Cell>::CONTENT + offset_of!(Cell, content)) as i32;
    pub const FROZEN_OFFSET: i32 = (Counted::<Cell>::CONTENT + offset_of!(Cell, frozen)) as i32;

    #[inline(always)]
    pub fn get(&self) -> Value {
        // SAFETY: no other reference to the content exists.
        unsafe { (*self.content.get()).clone() }
    }

    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        // SAFETY: no other reference to the content exists.
        unsafe { self.content.get().replace(value) }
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

impl Drop for Cell {
    fn drop(&mut self) {
        LIVE.with(|live| {
            let (mut live, slot) = (live.borrow_mut(), self.slot.get());
            live.swap_remove(slot);
            if let Some(&moved) = live.get(slot) {
                // SAFETY: a cell is in `LIVE` exactly until it is dropped.
                unsafe { Counted::<Cell>::get(moved) }.slot.set(slot);
            }
        });
    }
}

/// A reference to every cell of this thread.
pub(super) fn all() -> Vec<Value> {
    let borrowed = |&data: &u64| ManuallyDrop::new(Value::new(tag::CELL.into(), data));
    LIVE.with(|live| live.borrow().iter().map(|data| Value::clone(&borrowed(data))).collect())
}

impl Value {
    pub fn cell(content: Value) -> Value {
        cycles::collect_if_due(LIVE.with(|live| live.borrow().len()));
        LIVE.with(|live| {
            let mut live = live.borrow_mut();
            let cell = Cell { content: content.into(), frozen: false.into(), slot: live.len().into() };
            let value = Counted::make(tag::CELL, cell);
            live.push(value.data);
            value
        })
    }

    #[inline(always)]
    pub fn as_cell(&self) -> Option<&Cell> {
        // SAFETY: the layout invariant.
        (self.tag() == tag::CELL).then(|| unsafe { Counted::get(self.data) })
    }
}
