//! The `.hhyc` file, which `docs/format.md` specifies.

mod graph;

pub use graph::{Graph, GraphModule, Target};

/// A BLAKE3 hash.
pub type Digest = [u8; 32];
