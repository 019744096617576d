//! The `hhy` binary: arguments, wiring and presentation.

mod artifact;
mod build;
mod cache;
mod commands;
mod diagnostics;
mod failure;
mod findings;
mod manual;
mod report;
mod run;
mod settings;
mod standalone;
mod tools;
mod usage;
mod versions;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: hhy_host::Metered = hhy_host::Metered;

fn main() -> ExitCode {
    let words = std::env::args_os().skip(1).collect();
    failure::report(if standalone::is_standalone() {
        standalone::run(words)
    } else {
        commands::dispatch(words)
    })
    .into()
}

/// Runs `work` on the stack that parsing, checking and compiling need.
fn with_compiler_stack<T>(work: impl FnOnce() -> T) -> T {
    hhy_host::with_stack(hhy_format::limits::COMPILER_STACK_BYTES, work)
}
