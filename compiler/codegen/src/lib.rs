//! Resolves, optimizes and emits a program as a code image.

use hhy_format::{ModuleId, Pos};
use hhy_syntax::{Diagnostic, Project};

pub fn compile(_project: &Project) -> Result<Vec<u8>, (ModuleId, Diagnostic)> {
    Err((0, Diagnostic::syntax(Pos::default(), "the compiler is not built yet; use --engine ast")))
}
