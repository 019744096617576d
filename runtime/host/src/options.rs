//! What a run is given, and how it ends.

use hhy_format::{ModuleId, Pos, RunLimits};
use hhy_policy::Policy;
use std::ffi::OsString;

pub struct RunOptions {
    pub args: Vec<OsString>,
    pub limits: RunLimits,
    pub dry_run: bool,
    pub jit: bool,
    pub policy: Policy,
    /// Put before each module's relative path in errors: the entry's folder as typed, with its final `/`.
    pub path_prefix: String,
    /// The content of each asset, by its index.
    pub assets: Vec<&'static [u8]>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The script ended, or called `exit`.
    Exit(u8),
    /// A raised value that nothing caught. `payload` is its printed form.
    Uncaught {
        status: u8,
        module: ModuleId,
        pos: Pos,
        payload: String,
        help: Option<String>,
        stack: Vec<String>,
    },
    /// An `import` reached a module that has these syntax errors. The status is 2.
    ModuleSyntax { module: ModuleId, errors: Vec<(Pos, String)> },
}
