//! Wires an engine to the library and runs a program to its outcome.

mod options;

pub use options::{Outcome, RunOptions};
