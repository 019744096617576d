//! Artifacts on other machines.

mod loading;
mod policy;
mod releases;
mod reports;
mod signatures;
mod standalone;

use crate::support::{Ran, Sandbox};

impl Sandbox {
    /// Runs these bytes as an artifact.
    fn run_bytes(&self, bytes: &[u8]) -> Ran {
        self.write("given.hhyc", bytes);
        self.hhy(&["run", "given.hhyc"])
    }
}

impl Ran {
    /// It ran nothing, and exited 2.
    #[track_caller]
    pub fn refused(self) -> Ran {
        assert_eq!(self.stdout, "", "{self:#?}");
        self.exits(2)
    }
}
