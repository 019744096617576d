//! Everything that a program is compiled from.

use crate::read::Buffer;
use hhy_format::artifact::{Digest, Graph};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The bytes of a module or an asset, read once.
#[derive(Debug)]
pub struct Content {
    bytes: Buffer,
    location: Option<PathBuf>,
    digest: OnceLock<Digest>,
}

impl Content {
    pub fn new(bytes: Buffer, location: Option<PathBuf>) -> Arc<Content> {
        Arc::new(Content { bytes, location, digest: OnceLock::new() })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The canonical path, if the bytes came from a regular file.
    pub fn location(&self) -> Option<&Path> {
        self.location.as_deref()
    }

    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| blake3::hash(&self.bytes).into())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub graph: Graph,
    /// In the order of the graph's modules.
    pub modules: Vec<Arc<Content>>,
    /// In the order of the graph's assets.
    pub assets: Vec<Arc<Content>>,
}
