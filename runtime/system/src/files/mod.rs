//! Listing, reading and writing files.

pub mod atomic;
mod decode;
pub mod glob;
mod input;
pub mod lines;
pub mod list;
pub mod manage;
pub mod read;
pub mod walk;
pub mod write;

use hhy_core::{Code, Fault};
use std::fmt::Display;

/// The `IoError` "cannot `action` `path`: `cause`".
#[cold]
pub fn failure(action: &str, path: &str, cause: impl Display) -> Fault {
    let cause = cause.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default();
    Fault::new(Code::Io, format!("cannot {action} {path}: {cause}"))
}
