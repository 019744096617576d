//! What an artifact says about how, and from what, it was built.

use super::lasting::{Cursor, Put};
use crate::limits::MAX_MANIFEST_BYTES;
use serde::{Deserialize, Serialize};

/// The release of HHY whose language this is.
pub const LANGUAGE_VERSION: &str = "1.3.10";
/// The target of an artifact that runs everywhere.
pub const ANY_TARGET: &str = "any";
const MAX_LABEL_BYTES: usize = 64;

/// A BLAKE3 hash.
pub type Digest = [u8; 32];

pub fn hex(digest: &Digest) -> String {
    blake3::Hash::from_bytes(*digest).to_hex().as_str().into()
}

/// Hashes a sequence so that no other sequence gives the same input.
pub(super) fn digest_of_parts(parts: &[Option<&[u8]>]) -> Digest {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.map_or(u64::MAX, |bytes| bytes.len() as u64).to_le_bytes());
        hasher.update(part.unwrap_or_default());
    }
    hasher.finalize().into()
}

/// The builder section, which every later `hhy` can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builder<'a> {
    pub version: &'a str,
    pub language: &'a str,
    pub bytecode: &'a str,
    pub kernel: &'a str,
    pub target: &'a str,
}

impl<'a> Builder<'a> {
    /// Whether code from one can be verified and run by the other.
    pub fn shares_bytecode(&self, other: &Builder<'_>) -> bool {
        (self.language, self.bytecode, self.kernel) == (other.language, other.bytecode, other.kernel)
    }

    /// Whether `text` can be one of the fields. They are shown in messages as they are.
    pub fn is_label(text: &str) -> bool {
        text.len() <= MAX_LABEL_BYTES && text.bytes().all(|byte| byte.is_ascii_graphic())
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(128);
        for field in [self.version, self.language, self.bytecode, self.kernel, self.target] {
            out.put_blob(field.as_bytes());
        }
        out
    }

    pub(super) fn decode(bytes: &'a [u8]) -> Option<Builder<'a>> {
        Cursor::whole(bytes, |cursor| {
            let mut field = || cursor.text().filter(|text| Self::is_label(text));
            Some(Builder {
                version: field()?,
                language: field()?,
                bytecode: field()?,
                kernel: field()?,
                target: field()?,
            })
        })
    }
}

/// The parts of an identity that are not the program's own files.
#[derive(Clone, Copy, Debug)]
pub struct Stamp<'a> {
    pub builder: Builder<'a>,
    pub compiler: &'a str,
    pub policy: Option<&'a str>,
    /// For a cache entry that stands in for an artifact of another bytecode version: that file's digest.
    pub recompiled_from: Option<Digest>,
}

impl Stamp<'_> {
    /// The cache's key: all of the identity that is known before any import is followed.
    pub fn key(&self, entry_script: Option<(&str, &Digest)>) -> Digest {
        digest_of_parts(&[
            Some(&self.builder.encode()),
            Some(self.compiler.as_bytes()),
            self.policy.map(str::as_bytes),
            self.recompiled_from.as_ref().map(|digest| &digest[..]),
            entry_script.map(|(name, _)| name.as_bytes()),
            entry_script.map(|(_, digest)| &digest[..]),
        ])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub compiler: String,
    /// Of each source file as it was on disk, in the order of the graph.
    pub modules: Vec<Digest>,
    pub assets: Vec<Digest>,
    /// Of the sources section.
    pub embedded_sources: Option<Digest>,
    pub recompiled_from: Option<Digest>,
}

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MAX_MANIFEST_BYTES>()
}

impl Manifest {
    pub fn encode(&self) -> Vec<u8> {
        bincode::serde::encode_to_vec(self, encoding()).expect("plain data can be written to memory")
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Manifest> {
        let (manifest, used): (Manifest, _) = bincode::serde::decode_from_slice(bytes, encoding()).ok()?;
        (used == bytes.len() && !manifest.modules.is_empty() && Builder::is_label(&manifest.compiler))
            .then_some(manifest)
    }
}
