//! The `hhy` binary: arguments, wiring and presentation.

mod commands;
mod diagnostics;
mod failure;
mod launch;
mod report;
mod run;
mod tools;
mod usage;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: hhy_host::Metered = hhy_host::Metered;

fn main() -> ExitCode {
    failure::report(commands::dispatch(std::env::args_os().skip(1).collect())).into()
}

/// Runs `work` on the stack that parsing, checking and compiling need.
fn with_compiler_stack<T>(work: impl FnOnce() -> T) -> T {
    hhy_host::with_stack(hhy_format::limits::COMPILER_STACK_BYTES, work)
}
