//! Spreads the compiler's work over the cores.

use hhy_format::limits::COMPILER_STACK_BYTES;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Scope, ScopedJoinHandle};

/// The source that makes one more thread worth starting.
const BYTES_PER_THREAD: usize = 48 << 10;

fn threads_for(source_bytes: usize) -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    match source_bytes / BYTES_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(*CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))),
    }
}

/// Applies `work` to each item, and gives the results in order. `source_bytes` says how much work that is.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    source_bytes: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let threads = threads_for(source_bytes).min(items.len());
    if threads <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indexes.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let others: Vec<_> = (1..threads).filter_map(|_| start(scope, take_turns)).collect();
        let mut results = take_turns();
        results.extend(others.into_iter().flat_map(finish));
        results
    });
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Does two jobs, side by side if `source_bytes` makes that worthwhile.
pub(crate) fn join<A, B: Send>(
    source_bytes: usize,
    here: impl FnOnce() -> A,
    beside: impl Fn() -> B + Sync,
) -> (A, B) {
    thread::scope(|scope| {
        let other = (threads_for(source_bytes) > 1).then(|| start(scope, &beside)).flatten();
        (here(), other.map_or_else(&beside, finish))
    })
}

fn start<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, R>> {
    thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work).ok()
}

fn finish<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
