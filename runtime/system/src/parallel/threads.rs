//! The pool of threads. One is made only when none is idle, and lasts as long as the process, as its heap does.

use hhy_core::stack::with_stack;
use std::io;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nested `parallel` stages multiply their jobs, and must not exhaust the machine's threads.
const MAX_THREADS: usize = 4096;

type Task = Box<dyn FnOnce() + Send>;

struct Pool {
    idle: Vec<Sender<Task>>,
    threads: usize,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), threads: 0 });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Begins `task` at once, on a thread whose stack has `stack_bytes`.
pub fn run(stack_bytes: usize, task: Task) -> io::Result<()> {
    let mut shared = pool();
    let thread = match shared.idle.pop() {
        Some(thread) => thread,
        None if shared.threads == MAX_THREADS => {
            return Err(io::Error::other(format!("{MAX_THREADS} are running already")));
        }
        None => {
            let (sender, tasks) = channel::<Task>();
            let own_address = sender.clone();
            let serve = move || {
                for task in tasks {
                    task();
                    pool().idle.push(own_address.clone());
                }
            };
            std::thread::Builder::new()
                .stack_size(128 << 10)
                .spawn(move || with_stack(stack_bytes, serve))?;
            shared.threads += 1;
            sender
        }
    };
    thread.send(task).map_err(|_| io::Error::other("its thread has ended"))
}
