//! The vocabulary that compiler, loader and runtime share.

pub mod artifact;
mod callables;
pub mod code;
pub mod contract;
mod error_code;
pub mod kernel;
mod language;
pub mod limits;
mod mistake;
pub mod phase;
mod run_limits;

pub use callables::Builtin;
pub use contract::{Capabilities, CoreName};
pub use error_code::ErrorCode;
pub use language::{Construct, ModuleId, Pos, Unit, regex_flag};
pub use mistake::Mistake;
pub use run_limits::{ChosenLimits, Limit, RunLimits, parse_size};
