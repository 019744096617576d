//! Lexer, parser, checker, formatter and module graph.

mod advice;
pub mod ast;
mod diagnostic;
mod intern;
pub mod lexer;
mod literal;
mod parser;
mod project;
mod strip;
pub mod token;

pub use diagnostic::{Diagnostic, Level};
pub use parser::parse;
pub use project::{ImportTarget, Module, Project};
pub use strip::strip_comments;
