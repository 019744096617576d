//! One thread's counters. Only it and its signal handler write them; they are atomic so that the report may read.
#![allow(unsafe_code)]

use super::{Nested, SESSION, extra_points, unseen};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// A flame graph leaves out the callers past these.
pub(super) const MAX_CALLERS: usize = 256;
/// The link of the first point that was used.
const FIRST: u32 = u32::MAX;

#[repr(C)]
pub struct Counter {
    /// Native code adds to it, at the counter's own address.
    pub runs: AtomicU64,
    pub(super) allocations: AtomicU64,
    pub(super) bytes: AtomicU64,
    pub(super) samples: AtomicU32,
    /// 0 until it is used; then one more than the point that came into use before it.
    link: AtomicU32,
    /// The last work that was nested here, above its point.
    last_nested: AtomicU64,
}

pub struct Track {
    /// The point that is running. It has been [`Track::touch`]ed.
    pub point: AtomicU32,
    /// The engine's name for the call that is running.
    pub frame: AtomicUsize,
    pub(super) counters: &'static [Counter],
    last_link: AtomicU32,
    is_muted: AtomicBool,
    depth: AtomicUsize,
    callers: [AtomicU32; MAX_CALLERS],
}

#[inline(always)]
fn add(total: &AtomicU64, amount: u64) {
    total.store(total.load(Relaxed).wrapping_add(amount), Relaxed);
}

impl Track {
    /// It starts at the runtime's point, which follows the engine's `points`.
    pub(super) fn new(points: u32) -> &'static Track {
        let len = points as usize + extra_points(points) as usize;
        let pages = Box::leak(Box::new(crate::memory::reserve(len * size_of::<Counter>())));
        let track = Box::leak(Box::new(Track {
            point: points.into(),
            frame: 0.into(),
            // SAFETY: the pages are aligned, large enough and never unmapped, and zeroes are a valid counter.
            counters: unsafe { std::slice::from_raw_parts(pages.as_mut_ptr().cast(), len) },
            last_link: FIRST.into(),
            is_muted: false.into(),
            depth: 0.into(),
            callers: [const { AtomicU32::new(0) }; _],
        }));
        track.touch(points);
        track
    }

    /// A point's counter, which the report will then read.
    #[inline(always)]
    pub fn touch(&self, point: u32) -> &'static Counter {
        let counter = &self.counters[point as usize];
        if counter.link.load(Relaxed) == 0 {
            std::hint::cold_path();
            counter.link.store(self.last_link.load(Relaxed), Relaxed);
            self.last_link.store(point + 1, Relaxed);
        }
        counter
    }

    /// The points that were touched, in order.
    pub(super) fn used(&self) -> impl Iterator<Item = u32> {
        let point = |link: &AtomicU32| link.load(Relaxed).checked_sub(1).filter(|&point| point != FIRST - 1);
        let latest_first =
            std::iter::successors(point(&self.last_link), |&last| point(&self.counters[last as usize].link));
        latest_first.collect::<Vec<_>>().into_iter().rev()
    }

    #[inline(always)]
    pub fn count(&self, point: u32, runs: u64) {
        add(&self.touch(point).runs, runs);
    }

    /// Publishes a point, and counts `runs` of it.
    #[inline(always)]
    pub fn arrive(&self, point: u32, runs: u64) {
        self.count(point, runs);
        self.point.store(point, Relaxed);
    }

    pub(super) fn current(&self) -> &Counter {
        &self.counters[self.point.load(Relaxed) as usize]
    }

    pub(super) fn mute(&self, is_muted: bool) -> bool {
        let was_muted = self.is_muted.load(Relaxed);
        self.is_muted.store(is_muted, Relaxed);
        was_muted
    }

    pub(crate) fn charge(&self, bytes: usize) {
        if !self.is_muted.load(Relaxed) {
            add(&self.current().allocations, 1);
            add(&self.current().bytes, bytes as u64);
        }
    }

    /// Runs `work`, and then publishes again what is published now.
    #[inline]
    pub fn returning<T>(&self, work: impl FnOnce() -> T) -> T {
        let (point, frame) = (self.point.load(Relaxed), self.frame.load(Relaxed));
        let result = work();
        self.point.store(point, Relaxed);
        self.frame.store(frame, Relaxed);
        result
    }

    /// Runs `work` as a call that the current point makes.
    pub fn calling<T>(&self, work: impl FnOnce() -> T) -> T {
        let depth = self.depth.load(Relaxed);
        self.callers.get(depth).into_iter().for_each(|slot| slot.store(self.point.load(Relaxed), Relaxed));
        self.depth.store(depth + 1, Relaxed);
        let result = self.returning(work);
        self.depth.store(depth, Relaxed);
        result
    }

    pub(super) fn callers(&self) -> impl Iterator<Item = u32> {
        self.callers.iter().take(self.depth.load(Relaxed)).map(|point| point.load(Relaxed))
    }

    /// Runs `work` at a point of its own inside the current one. It gives a result, and the calls that it stood for.
    #[cold]
    #[inline(never)]
    pub fn nested<T>(&self, kind: Nested, work: impl FnOnce() -> (T, u64)) -> T {
        let Some(point) = self.nested_point(kind) else { return work().0 };
        self.returning(|| {
            self.arrive(point, 0);
            let (result, calls) = work();
            self.count(point, calls);
            result
        })
    }

    fn nested_point(&self, kind: Nested) -> Option<u32> {
        let key = if let Nested::Builtin(builtin) = kind { builtin as u64 + 2 } else { 1 };
        let remembered = &self.current().last_nested;
        if remembered.load(Relaxed) >> 32 != key {
            let point = unseen(|| SESSION.get()?.nested_point(self.point.load(Relaxed), kind))?;
            remembered.store(key << 32 | u64::from(point), Relaxed);
        }
        Some(remembered.load(Relaxed) as u32)
    }
}
