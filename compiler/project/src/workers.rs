//! Spreads the compiler's work over the cores.

use hhy_format::limits::COMPILER_STACK_BYTES;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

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
        let start =
            |_| thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, take_turns).ok();
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
