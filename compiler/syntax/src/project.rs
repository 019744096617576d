//! A whole program as the checker and the engines see it: parsed modules, and where each import led.

use crate::ast::{Ast, Symbol};
use crate::diagnostic::Diagnostic;
use hashbrown::HashMap;
pub use hhy_format::artifact::Target as ImportTarget;

#[derive(Debug)]
pub struct Module {
    /// Relative to the entry script's folder; for the entry script, its bare file name.
    pub path: String,
    /// The tree, or the file's lexical and syntax errors.
    pub syntax: Result<Ast, Vec<Diagnostic>>,
    /// One entry for each distinct path literal of an `import`.
    pub imports: HashMap<Symbol, ImportTarget>,
    /// For each literal given to `asset` or `asset_bytes`, its index among the program's assets, if it was found.
    pub assets: HashMap<Symbol, u32>,
}

#[derive(Debug)]
pub struct Project {
    /// Indexed by [`hhy_format::ModuleId`], in an order that depends on the sources alone.
    pub modules: Vec<Module>,
}
