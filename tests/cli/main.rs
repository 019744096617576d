//! Tests of the real binary.

mod build;
mod bytecode;
mod cache;
mod check;
mod conformance;
mod diagnostics;
mod differential;
mod endpoints;
mod examples;
mod faults;
mod fmt;
mod forge;
mod hand_made;
mod large_functions;
mod limits;
mod listing;
mod manual;
mod profile;
mod repl;
mod run;
mod shipping;
mod support;
mod system;
mod terminal;
