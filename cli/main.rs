//! The `hhy` binary: arguments, wiring and presentation.
#![cfg_attr(not(test), no_main)]

mod artifact;
mod build;
mod bytecode;
mod cache;
mod commands;
mod diagnostics;
mod entry;
mod failure;
mod findings;
mod manual;
mod profile;
mod report;
mod run;
mod settings;
mod standalone;
mod tools;
mod usage;
mod versions;

use std::ffi::OsString;

#[global_allocator]
static ALLOCATOR: hhy_host::Metered = hhy_host::Metered;

fn start(program: OsString, words: Vec<OsString>) -> u8 {
    hhy_host::keep_freed_memory(2 << 20);
    failure::report(match standalone::is_standalone() {
        true => standalone::run(program.into(), words),
        false => commands::dispatch(words),
    })
}

/// Runs `work` on the stack that parsing, checking and compiling need.
fn with_compiler_stack<T>(work: impl FnOnce() -> T) -> T {
    hhy_host::with_stack(hhy_format::limits::COMPILER_STACK_BYTES, work)
}
