//! Lexer, parser, checker, formatter, and the parsed form of a program.

mod advice;
pub mod ast;
mod checker;
mod diagnostic;
mod formatter;
mod intern;
pub mod lexer;
mod literal;
pub mod outline;
mod parser;
mod project;
mod spelling;
mod strip;
pub mod token;

pub use advice::nearest;
pub use checker::{check, explain};
pub use diagnostic::{Diagnostic, Level};
pub use formatter::format;
pub use parser::parse;
pub use project::{ImportTarget, Module, Project};
pub use strip::strip_comments;
