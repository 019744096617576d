//! Everything that a program is compiled from.

use crate::read::Buffer;
use hhy_format::artifact::{Artifact, Digest, FormatError, Graph, Parts, Section, Stamp};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// The bytes of a module or an asset, read once.
#[derive(Debug)]
pub struct Content {
    bytes: Buffer,
    location: Option<PathBuf>,
    digest: OnceLock<(Digest, Duration)>,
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
        self.hashed().0
    }

    /// What computing the digest took.
    pub fn time_hashing(&self) -> Duration {
        self.hashed().1
    }

    fn hashed(&self) -> &(Digest, Duration) {
        self.digest.get_or_init(|| {
            let started = Instant::now();
            (blake3::hash(&self.bytes).into(), started.elapsed())
        })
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

impl Sources {
    /// The sources that an artifact carries.
    pub fn carried_by(artifact: &Artifact<'_>) -> Result<Sources, FormatError> {
        let (graph, assets, modules) = (artifact.graph()?, artifact.assets()?, artifact.sources()?);
        if (modules.len(), assets.len()) != (graph.modules.len(), graph.assets.len()) {
            return Err(FormatError::Section(Section::Imports));
        }
        let content = |bytes| Content::new(Buffer::Heap(bytes), None);
        Ok(Sources {
            graph,
            modules: modules.into_iter().map(content).collect(),
            assets: assets.into_iter().map(Vec::from).map(content).collect(),
        })
    }

    /// The modules, then the assets, each with its path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Content)> {
        let paths = self.graph.modules.iter().map(|module| &module.path).chain(&self.graph.assets);
        paths.map(String::as_str).zip(self.modules.iter().chain(&self.assets).map(Arc::as_ref))
    }

    /// The artifact that holds `code`, which these sources compiled to. Without `packed` it is stripped.
    pub fn to_artifact(
        &self,
        stamp: Stamp<'_>,
        code: &[u8],
        packed: Option<&[Vec<u8>]>,
    ) -> Result<Vec<u8>, FormatError> {
        let module_digests = self.modules.iter().map(|module| module.digest()).collect();
        let assets = self.assets.iter().map(|asset| (asset.bytes(), asset.digest())).collect();
        Parts { stamp, code, graph: &self.graph, module_digests, assets, sources: packed }.encode()
    }
}

/// A file's path as messages show it. `prefix` is the entry script's folder as typed.
pub fn shown_path(prefix: &str, path: &str) -> String {
    if path.starts_with('/') { path.into() } else { format!("{prefix}{path}") }
}
