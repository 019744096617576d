//! Small blocks for values, from per-thread free lists. Values never cross threads, so nothing here is atomic.
#![allow(unsafe_code)]

use crate::profile;
use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr;

pub const GRAIN: usize = 8;
/// Larger blocks come from the global allocator. The feature sends all of them there, for memory checkers.
pub const MAX_SMALL: usize = if cfg!(feature = "no-pool") { 0 } else { 512 };
const FIRST_CHUNK: usize = 32 << 10;
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// One thread's pool. Native code pops and pushes `free` itself.
#[repr(C)]
pub struct Pool {
    /// For each size in grains, a list linked through each block's first word.
    pub free: [Cell<*mut u8>; MAX_SMALL / GRAIN + 1],
    next: Cell<usize>,
    end: Cell<usize>,
    /// A first free block at or below this address takes the slow way: none, or in a profile, any.
    slow_up_to: Cell<usize>,
    /// The address and size of each chunk. They last as long as the process, as its threads do.
    chunks: ManuallyDrop<RefCell<Vec<(usize, usize)>>>,
}

thread_local! {
    pub static POOL: Pool = const {
        Pool {
            free: [const { Cell::new(ptr::null_mut()) }; MAX_SMALL / GRAIN + 1],
            next: Cell::new(0),
            end: Cell::new(0),
            slow_up_to: Cell::new(0),
            chunks: ManuallyDrop::new(RefCell::new(Vec::new())),
        }
    };
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, GRAIN).unwrap_or_else(|_| super::exhausted())
}

fn chunk_layout(size: usize) -> Layout {
    layout(size).align_to(if size == HUGE_PAGE { size } else { GRAIN }).expect("a power of two")
}

/// Asks for huge pages under a large block: faulting it in page by page costs more than filling it.
#[inline]
pub(super) fn advise(block: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    if size >= HUGE_PAGE {
        let start = block as usize & !(PAGE - 1);
        // SAFETY: advice changes no content, and the range lies in pages that the block occupies.
        unsafe { libc::madvise(start as *mut _, block as usize + size - start, libc::MADV_HUGEPAGE) };
    }
}

impl Pool {
    /// # Safety
    /// `block` is `size` bytes of this pool that nothing uses.
    #[inline]
    unsafe fn give(&self, block: *mut u8, size: usize) {
        // SAFETY: the caller gives the block up, and it is aligned to a word.
        unsafe { block.cast::<*mut u8>().write(self.free[size / GRAIN].replace(block)) }
    }

    /// # Safety
    /// There is a free block of this size.
    #[inline(always)]
    unsafe fn pop(&self, size: usize) -> *mut u8 {
        let list = &self.free[size / GRAIN];
        // SAFETY: a free block holds the next one's address.
        list.replace(unsafe { list.get().cast::<*mut u8>().read() })
    }

    #[inline(never)]
    fn allocate_slowly(&self, size: usize) -> *mut u8 {
        if self.slow_up_to.get() != 0 {
            profile::track().into_iter().for_each(|track| track.charge(size));
            if !self.free[size / GRAIN].get().is_null() {
                // SAFETY: just seen.
                return unsafe { self.pop(size) };
            }
        }
        self.carve(size)
    }

    #[inline]
    fn carve(&self, size: usize) -> *mut u8 {
        if self.end.get() - self.next.get() < size {
            profile::unseen(|| self.add_chunk());
        }
        self.next.replace(self.next.get() + size) as *mut u8
    }

    fn retire_chunk(&self) {
        while self.next.get() < self.end.get() {
            let size = (self.end.get() - self.next.get()).min(MAX_SMALL);
            // SAFETY: this part of the chunk was never handed out.
            unsafe { self.give(self.carve(size), size) }
        }
    }

    #[cold]
    fn add_chunk(&self) {
        self.retire_chunk();
        let count = self.chunks.borrow().len();
        let size = if count < 12 { FIRST_CHUNK << (count / 4) } else { HUGE_PAGE };
        // SAFETY: the size is not zero.
        let chunk = unsafe { alloc::alloc(chunk_layout(size)) };
        if chunk.is_null() {
            super::exhausted();
        }
        advise(chunk, size);
        self.chunks.borrow_mut().push((chunk as usize, size));
        self.next.set(chunk as usize);
        self.end.set(chunk as usize + size);
    }

    /// Calls `keep` with each free block and its size, and unlinks those that it refuses.
    fn sift(&self, mut keep: impl FnMut(usize, usize) -> bool) {
        for (grains, list) in self.free.iter().enumerate() {
            let mut block = list.replace(ptr::null_mut());
            while !block.is_null() {
                // SAFETY: a free block holds the next one's address, and was just unlinked.
                unsafe {
                    let next = block.cast::<*mut u8>().read();
                    if keep(block as usize, grains * GRAIN) {
                        self.give(block, grains * GRAIN);
                    }
                    block = next;
                }
            }
        }
    }
}

/// A block of `size` bytes, which is a positive multiple of [`GRAIN`].
#[inline]
pub fn allocate(size: usize) -> *mut u8 {
    debug_assert!(size > 0 && size.is_multiple_of(GRAIN));
    POOL.with(|pool| {
        if size > MAX_SMALL {
            return allocate_large(size);
        }
        if pool.free[size / GRAIN].get() as usize <= pool.slow_up_to.get() {
            return pool.allocate_slowly(size);
        }
        // SAFETY: the list's first block is not null.
        unsafe { pool.pop(size) }
    })
}

/// Puts a page's worth of new blocks of a small `size` on their free list, the lowest first.
pub extern "C" fn refill(size: usize) {
    let count = PAGE / size;
    POOL.with(|pool| {
        let run = pool.carve(count * size);
        // SAFETY: the run was never handed out.
        (0..count).rev().for_each(|index| unsafe { pool.give(run.add(index * size), size) });
    });
}

/// Has each of this thread's blocks charged to its profile.
pub(super) fn charge_this_thread() {
    POOL.with(|pool| pool.slow_up_to.set(usize::MAX));
}

#[inline(never)]
fn allocate_large(size: usize) -> *mut u8 {
    // SAFETY: the size is not zero.
    checked_large(unsafe { alloc::alloc(layout(size)) }, size)
}

fn checked_large(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        super::exhausted();
    }
    advise(block, size);
    block
}

/// # Safety
/// `block` came from this thread's [`allocate`] or [`resize`] with this `size`, and is not used again.
#[inline]
pub unsafe fn release(block: *mut u8, size: usize) {
    // SAFETY: the size says which allocator the block came from.
    unsafe {
        if size > MAX_SMALL { release_large(block, size) } else { POOL.with(|pool| pool.give(block, size)) }
    }
}

#[inline(never)]
unsafe fn release_large(block: *mut u8, size: usize) {
    if size >= HUGE_PAGE {
        super::keep_freed_memory(size);
    }
    // SAFETY: as for `release`.
    unsafe { alloc::dealloc(block, layout(size)) }
}

/// Grows a block, keeping its content.
///
/// # Safety
/// As for [`release`], and `new_size` is a larger multiple of [`GRAIN`].
pub unsafe fn resize(block: *mut u8, size: usize, new_size: usize) -> *mut u8 {
    // SAFETY: the caller owns `size` bytes at `block`, and the new block is larger.
    unsafe {
        if size > MAX_SMALL {
            return checked_large(alloc::realloc(block, layout(size), layout(new_size).size()), new_size);
        }
        let moved = allocate(new_size);
        ptr::copy_nonoverlapping(block, moved, size);
        release(block, size);
        moved
    }
}

/// What this thread's chunks have room for.
pub(super) fn free_bytes() -> usize {
    POOL.with(|pool| {
        let mut free = pool.end.get() - pool.next.get();
        pool.sift(|_, size| {
            free += size;
            true
        });
        free
    })
}

/// Returns wholly free chunks to the system, and counts the free bytes that remain.
pub(super) fn trim() -> usize {
    POOL.with(|pool| {
        pool.retire_chunk();
        let mut chunks = pool.chunks.take();
        chunks.sort_unstable();
        let owner = |block: usize| chunks.partition_point(|&(start, _)| start <= block) - 1;
        let mut free = vec![0; chunks.len()];
        pool.sift(|block, size| {
            free[owner(block)] += size;
            true
        });
        pool.sift(|block, _| free[owner(block)] < chunks[owner(block)].1);
        let mut reusable = 0;
        for (&(start, size), free) in chunks.iter().zip(free) {
            if free == size {
                // SAFETY: every block of the chunk was free, and is now on no list.
                unsafe { alloc::dealloc(start as *mut u8, chunk_layout(size)) }
            } else {
                reusable += free;
                pool.chunks.borrow_mut().push((start, size));
            }
        }
        reusable
    })
}
