//! Errors that follow from a program's text. The evaluator raises them, and the compiler emits them ready-made.

use crate::ErrorCode;

#[derive(Clone, Copy, Debug)]
pub enum Mistake<'a> {
    UndefinedName(&'a str),
    DuplicateBinding(&'a str),
    /// Raised by the function's first step, and so placed at the call, under the function's own stack entry.
    DuplicateParameter(&'a str),
    AssignToNonVariable,
    /// Also for a core or built-in name.
    AssignToUndefined(&'a str),
    AssignToImmutable(&'a str),
    AssignInJob,
    LoopControlOutsideLoop,
    DuplicateKey(&'a str),
    IntLiteral,
    FloatLiteral,
    ModuleNotFound(&'a str),
    ModuleUnreadable(&'a str),
    ModuleDenied(&'a str),
    ModulePathInvalid,
    StandardModuleNotFound(&'a str),
    CircularImport,
    NotExported(&'a str),
    AssetNotFound(&'a str),
    /// Any use of this callable but a direct call with a literal.
    IndirectAsset(&'a str),
}

impl Mistake<'_> {
    pub fn describe(self) -> (ErrorCode, String) {
        use {ErrorCode::*, Mistake::*};
        match self {
            UndefinedName(name) => (Check, format!("use of undefined name `{name}`")),
            DuplicateBinding(name) => (Check, format!("duplicate binding in the same scope `{name}`")),
            DuplicateParameter(name) => (Check, format!("duplicate parameter `{name}`")),
            AssignToNonVariable => (Check, "assignment target must be a variable".into()),
            AssignToUndefined(name) => (Check, format!("assignment to undefined name `{name}`")),
            AssignToImmutable(name) => (Check, format!("assignment to immutable binding `{name}`")),
            AssignInJob => (Check, "a parallel job cannot assign to a variable made outside it".into()),
            LoopControlOutsideLoop => (Check, "loop control outside loop".into()),
            DuplicateKey(key) => (Value, format!("duplicate Map key `{key}`")),
            Mistake::IntLiteral => {
                (ErrorCode::IntLiteral, "Int literal has no digits or exceeds 64 bits".into())
            }
            FloatLiteral => (Value, "number literal is malformed or out of range".into()),
            Mistake::ModuleNotFound(path) => {
                (ErrorCode::ModuleNotFound, format!("module file was not found: {path}"))
            }
            ModuleUnreadable(path) => (Io, format!("cannot open module {path}")),
            ModuleDenied(path) => (
                Permission,
                format!(
                    "the policy denies importing {path}; to allow it, add its folder to `read` under [allow]"
                ),
            ),
            ModulePathInvalid => (Value, "module path cannot contain U+0000".into()),
            StandardModuleNotFound(name) => {
                (ErrorCode::ModuleNotFound, format!("standard module `{name}` is not installed"))
            }
            CircularImport => (Check, "circular module import".into()),
            NotExported(name) => (ModuleExport, format!("module does not export `{name}`")),
            IndirectAsset(name) => {
                (Check, format!("an asset must be named by a string literal in a direct call of `{name}`"))
            }
            AssetNotFound(path) => {
                (Check, format!("asset could not be read when the program was compiled: {path}"))
            }
        }
    }
}
