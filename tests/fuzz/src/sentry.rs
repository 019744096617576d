//! An allocator that notices misuse of memory by native code too, which a sanitizer does not instrument.
//!
//! Each block has a fence after it. On the thread that runs a script, a freed block is also poisoned and held
//! back: a value that is read from it points nowhere, and a write to it, as of a count, is found later.
#![allow(unsafe_code)]

use hhy_host::Metered;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

const FENCE: [u8; 16] = [0xfb; 16];
/// As a tag, it marks a counted value.
const POISON: u8 = 0xdd;
const HELD_BLOCKS: usize = 512;
const LARGEST_HELD: usize = 1024;
static POISONED: [u8; LARGEST_HELD] = [POISON; LARGEST_HELD];

type Block = (*mut u8, Layout);
const NO_BLOCK: Block = (null_mut(), Layout::new::<u8>());

thread_local! {
    /// Where in `HELD` the next freed block goes, while blocks are held back.
    static NEXT: Cell<Option<usize>> = const { Cell::new(None) };
    static HELD: [Cell<Block>; HELD_BLOCKS] = const { [const { Cell::new(NO_BLOCK) }; HELD_BLOCKS] };
}

pub struct Sentry;

/// Runs `work` with this thread's freed blocks held back, and checks them all.
pub fn watching<T>(work: impl FnOnce() -> T) -> T {
    NEXT.set(Some(0));
    let result = work();
    NEXT.set(None);
    HELD.with(|held| held.iter().for_each(|slot| let_go(slot.replace(NO_BLOCK))));
    result
}

fn fenced(layout: Layout) -> Layout {
    Layout::from_size_align(layout.size() + FENCE.len(), layout.align())
        .unwrap_or_else(|_| hhy_core::memory::exhausted())
}

/// An allocator may not unwind.
fn demand(holds: bool, otherwise: &str) {
    if !holds {
        crate::confine::report(otherwise);
        std::process::abort();
    }
}

fn let_go((block, layout): Block) {
    if !block.is_null() {
        // SAFETY: `dealloc` filled this block of `Metered`, and has not freed it.
        unsafe {
            let bytes = std::slice::from_raw_parts(block, layout.size());
            demand(POISONED.starts_with(bytes), "a block was written after it was freed");
            Metered.dealloc(block, layout);
        }
    }
}

// SAFETY: each block is one of `Metered` with room for the fence, and is given back with that same layout.
unsafe impl GlobalAlloc for Sentry {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `Metered` never gives null, and the block has room for the fence.
        unsafe {
            let block = Metered.alloc(fenced(layout));
            block.add(layout.size()).cast::<[u8; FENCE.len()]>().write(FENCE);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up a block from `alloc`.
        unsafe {
            let fence = block.add(layout.size()).cast::<[u8; FENCE.len()]>().read();
            demand(fence == FENCE, "a block was overrun, freed twice, or freed with the wrong size");
            let layout = fenced(layout);
            let Some(next) = NEXT.get().filter(|_| layout.size() <= LARGEST_HELD) else {
                return Metered.dealloc(block, layout);
            };
            block.write_bytes(POISON, layout.size());
            NEXT.set(Some((next + 1) % HELD_BLOCKS));
            let_go(HELD.with(|held| held[next].replace((block, layout))));
        }
    }
}
