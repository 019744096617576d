//! The commands that examine, tidy and try out sources.

pub mod check;
pub mod contracts;
pub mod fmt;
pub mod listing;
pub mod repl;

/// Of several files, the last to fail gives the exit status.
fn last_failure(statuses: impl Iterator<Item = u8>) -> u8 {
    statuses.fold(0, |earlier, status| if status == 0 { earlier } else { status })
}
