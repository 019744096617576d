//! Spreads the compiler's work over the cores.

use hhy_format::limits::COMPILER_STACK_BYTES;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Scope, ScopedJoinHandle};

/// How many threads to use, for work that is `shares` times what makes one worth starting.
pub fn threads_for(shares: usize) -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    match shares {
        0 | 1 => 1,
        _ => shares.min(*CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))),
    }
}

/// Applies `work` to each item, and gives the results in order. Each thread has a `state` of its own.
pub fn map<'a, T: Sync, S, R: Send>(
    threads: usize,
    items: &'a [T],
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &'a T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let (mut state, indexes) = (state(), std::iter::repeat_with(|| next.fetch_add(1, Relaxed)));
        indexes.map_while(|index| Some((index, work(&mut state, items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let others: Vec<_> = (1..threads.min(items.len())).filter_map(|_| start(scope, take_turns)).collect();
        let mut results = take_turns();
        results.extend(others.into_iter().flat_map(finish));
        results
    });
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Does two jobs, side by side if there are the `threads` for it.
pub fn join<A, B: Send>(threads: usize, here: impl FnOnce() -> A, beside: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let other = (threads > 1).then(|| start(scope, &beside)).flatten();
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
