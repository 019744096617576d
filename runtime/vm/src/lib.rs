//! The register VM.
//!
//! **The frame invariant**, on which the `unsafe` code here rests together with the verifier's rules: an
//! [`execute::Activation`] has `state.registers` valid values at `registers`, a [`machine::Frame`] followed by room for
//! `state.inline_depth + 1` more, and a `pc` inside its verified function.

mod execute;
mod function;
mod interpret;
mod jit;
mod kernel;
mod machine;
mod modules;
mod profile;
mod snapshot;
mod trace;

pub use profile::arm as arm_profile;

use hhy_core::{Context, Result, Settings, memory};
use hhy_verify::Verified;
use machine::Machine;
use std::sync::Arc;

/// Runs a program's entry script. The caller provides the native stack, with `hhy_core::stack::with_stack`.
pub fn run(program: &'static Verified, settings: Arc<Settings>, jit: bool) -> Result<()> {
    let machine = Machine::new(program, &settings, jit::Mode::choose(jit));
    let mut cx = Context::new(settings, machine.clone());
    let outcome = machine.run_entry(&mut cx);
    if memory::IS_CHECKED {
        drop((cx, machine));
        hhy_core::value::collect_cycles();
    } else {
        // The process is about to end, which frees the globals faster.
        std::mem::forget((cx, machine));
    }
    outcome
}
