//! The counts behind `max_open_files` and `max_processes`. Each job counts for itself, from its caller's counts.

use hhy_core::{Code, Context, Fault, Result};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Counts {
    files: u64,
    jobs: u64,
}

thread_local! {
    static HELD: Cell<Counts> = const { Cell::new(Counts { files: 0, jobs: 0 }) };
}

pub fn held() -> Counts {
    HELD.get()
}

/// Runs `job` with counts of its own.
pub fn counting_from<T>(counts: Counts, job: impl FnOnce() -> T) -> T {
    let outer = HELD.replace(counts);
    let result = job();
    HELD.set(outer);
    result
}

/// Slots that are given back when this is dropped.
#[must_use]
pub struct Slots(Counts);

impl Slots {
    pub fn files(cx: &Context, files: u64) -> Result<Slots> {
        Slots::take(cx, Counts { files, jobs: 0 })
    }

    pub fn job(cx: &Context) -> Result<Slots> {
        Slots::take(cx, Counts { files: 1, jobs: 1 })
    }

    fn take(cx: &Context, wanted: Counts) -> Result<Slots> {
        let (held, limits) = (held(), &cx.settings.limits);
        let total = Counts { files: held.files + wanted.files, jobs: held.jobs + wanted.jobs };
        if total.jobs > limits.max_processes {
            return Err(exceeded(Code::ProcessLimit, "running jobs", "max_processes", limits.max_processes));
        }
        if total.files > limits.max_open_files {
            return Err(exceeded(Code::OpenFileLimit, "open files", "max_open_files", limits.max_open_files));
        }
        HELD.set(total);
        Ok(Slots(wanted))
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        // A Stream in a cycle is freed late, perhaps during another job.
        let Counts { files, jobs } = held();
        HELD.set(Counts {
            files: files.saturating_sub(self.0.files),
            jobs: jobs.saturating_sub(self.0.jobs),
        });
    }
}

#[cold]
pub fn exceeded(code: Code, what: &str, name: &str, limit: u64) -> Fault {
    Fault::new(code, format!("more than {limit} {what} ({name})"))
        .with_help(format!("raise it with `--limit {name}=N`"))
}
