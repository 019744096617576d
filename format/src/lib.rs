//! The vocabulary that compiler, loader and runtime share.

mod callables;
pub mod contract;
mod language;
pub mod limits;
mod run_limits;

pub use callables::Builtin;
pub use contract::{Capabilities, CoreName};
pub use language::{Construct, ModuleId, Pos, Unit, regex_flag};
pub use run_limits::RunLimits;
