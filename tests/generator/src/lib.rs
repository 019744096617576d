//! Seeded random HHY programs, and a comparison of the AST evaluator with the optimized artifact.
//!
//! A program is made by expanding the templates of `grammar`. It always ends: loop counts are literals,
//! functions call only earlier ones (or count down), and a value that can grow is cut back when stored.

mod compare;
mod expand;
mod grammar;
mod items;
mod pipeline;
mod program;
mod shrink;
mod state;

pub use compare::{Engines, Environment, Outcome, Verdict};
pub use program::{Program, Size};
pub use shrink::shrink;
