//! Tests of the real binary.

mod check;
mod diagnostics;
mod fmt;
mod listing;
mod manual;
mod repl;
mod run;
mod support;
mod system;
mod terminal;
