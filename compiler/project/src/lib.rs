//! The module graph, and the way from it to an artifact.
//!
//! Whatever parses or compiles needs a stack of [`hhy_format::limits::COMPILER_STACK_BYTES`].

mod build;
mod program;

pub use build::{BuildOptions, Built, Finding};
pub use program::Program;
