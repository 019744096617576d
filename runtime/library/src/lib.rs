//! The callables that need nothing of the operating system.

pub mod basics;
mod data;
pub mod flow;

use hhy_core::Callable;
use hhy_format::Builtin;

pub fn callable(builtin: Builtin) -> Option<Callable> {
    basics::callable(builtin).or_else(|| flow::callable(builtin)).or_else(|| data::callable(builtin))
}
