//! The module graph, and the way from it to an artifact.
//!
//! Whatever parses or compiles needs a stack of [`hhy_format::limits::COMPILER_STACK_BYTES`].

mod program;
mod workers;

pub use program::Program;
