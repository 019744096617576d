//! Wires an engine to the library and runs a program to its outcome.

mod options;

pub use hhy_core::memory::Metered;
pub use hhy_core::stack::with_stack;
pub use options::{Outcome, RunOptions};
