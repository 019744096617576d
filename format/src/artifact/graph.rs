//! The resolved imports: a program's files, and where each of their path literals led.

use crate::ModuleId;

/// Where an import's path literal led.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Module(ModuleId),
    NotFound,
    Unreadable,
    /// The literal holds U+0000.
    InvalidPath,
    /// The policy keeps the file from being read.
    Denied,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GraphModule {
    /// Relative to the entry script's folder, unless an absolute literal led outside it.
    pub path: String,
    /// Each distinct literal of an `import`, in source order.
    pub imports: Vec<(String, Target)>,
    /// Each distinct literal of `asset` or `asset_bytes`, with its index in [`Graph::assets`] if it was found.
    pub assets: Vec<(String, Option<u32>)>,
}

/// Files are numbered in the order in which a breadth-first walk from the entry script meets them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    pub modules: Vec<GraphModule>,
    /// The path of each asset.
    pub assets: Vec<String>,
}
