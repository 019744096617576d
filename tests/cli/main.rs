//! Tests of the real binary.

mod run;
mod support;
