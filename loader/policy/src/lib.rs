//! What a run may touch.

use std::path::Path;

/// One effect that a script is about to have.
#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    Read(&'a Path),
    Write(&'a Path),
    Run(&'a str),
    ListProcesses,
    Net { host: &'a str, port: u16 },
    SetEnv(&'a str),
}

/// The policy of a run that was given none.
#[derive(Clone, Debug, Default)]
pub struct Policy {}

impl Policy {
    pub fn permit(&self, _access: Access<'_>) -> Result<(), std::convert::Infallible> {
        Ok(())
    }
}
