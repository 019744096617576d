//! Lexer, parser, checker, formatter and module graph.

pub mod ast;
mod diagnostic;
mod project;

pub use diagnostic::{Diagnostic, Level};
pub use project::{ImportTarget, Module, Project};
