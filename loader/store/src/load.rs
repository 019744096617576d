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

/// As [`hhy_verify::examine`], with the errors of loading.
pub fn examine_code(code: &[u8]) -> Result<Capabilities, LoadError> {
    hhy_verify::examine(code).map_err(LoadError::Verify)
}
