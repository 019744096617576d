//! From an artifact of this bytecode version to a verified program.

use hhy_format::Capabilities;
use hhy_format::artifact::{Artifact, FormatError};
use hhy_verify::{Verified, VerifyError};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    Format(FormatError),
    Verify(VerifyError),
}

impl fmt::Display for LoadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LoadError::Format(error) => error.fmt(out),
            LoadError::Verify(error) => write!(out, "its code fails verification: {error}"),
        }
    }
}

impl From<FormatError> for LoadError {
    fn from(error: FormatError) -> LoadError {
        LoadError::Format(error)
    }
}

pub fn load_code(artifact: &Artifact<'static>) -> Result<Verified, LoadError> {
    hhy_verify::verify(artifact.code()?).map_err(LoadError::Verify)
}

/// Verifies code that will not be run, and so need not stay in memory. Gives what it can reach.
#[allow(unsafe_code)]
pub fn examine_code(code: &[u8]) -> Result<Capabilities, LoadError> {
    // SAFETY: the verifier keeps the reference only in its result, which is dropped before this returns.
    let code: &'static [u8] = unsafe { &*std::ptr::from_ref(code) };
    hhy_verify::verify(code).map(|program| program.capabilities()).map_err(LoadError::Verify)
}
