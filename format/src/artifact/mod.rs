//! The `.hhyc` file, which `docs/format.md` specifies.

mod envelope;
mod graph;
mod identity;
mod lasting;
mod packed;

pub use envelope::{ENVELOPE_VERSION, Envelope, HEADER_BYTES, MAGIC, SIGNATURE_BYTES, Section, is_artifact};
pub use graph::{Graph, GraphModule, Target};
pub use identity::{ANY_TARGET, Builder, Digest, LANGUAGE_VERSION, Manifest, Stamp, hex};
pub use packed::pack_source;

use lasting::{Cursor, Put};
use std::fmt;

/// Why some bytes are no sound artifact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    Foreign,
    /// `builder` is the version of the `hhy` that wrote it, if that can be made out.
    UnknownEnvelope {
        version: u16,
        builder: Option<String>,
    },
    Length {
        declared: Option<u64>,
        found: u64,
    },
    Checksum,
    SectionTable,
    Section(Section),
    /// What is too large, and its limit in bytes.
    TooLarge(&'static str, usize),
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Foreign => write!(out, "it does not start with an artifact's 8 bytes"),
            Self::UnknownEnvelope { version, .. } => write!(out, "it has envelope version {version}"),
            Self::Length { declared: None, found } => write!(out, "it is cut short at byte {found}"),
            Self::Length { declared: Some(declared), found } if found < declared => {
                write!(out, "it is cut short at byte {found} of {declared}")
            }
            Self::Length { declared: Some(declared), found } => {
                write!(out, "it should end at byte {declared}, but has {found}")
            }
            Self::Checksum => write!(out, "its checksum does not match its content"),
            Self::SectionTable => write!(out, "its section table, from byte {HEADER_BYTES}, is malformed"),
            Self::Section(section) => write!(out, "its {} section is malformed", section.name()),
            Self::TooLarge(what, limit) => {
                write!(out, "its {what} would pass the limit of {} MiB", limit >> 20)
            }
        }
    }
}

impl std::error::Error for FormatError {}

/// An artifact whose checksum holds. Its code is not verified yet.
#[derive(Clone, Debug)]
pub struct Artifact<'a> {
    pub envelope: Envelope<'a>,
    pub builder: Builder<'a>,
    pub policy: Option<&'a str>,
}

impl<'a> Artifact<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Artifact<'a>, FormatError> {
        let envelope = Envelope::parse(bytes)?;
        let policy = envelope.section(Section::Policy).map(str::from_utf8).transpose();
        Ok(Artifact {
            builder: envelope.decode(Section::Builder, Builder::decode)?,
            policy: policy.map_err(|_| FormatError::Section(Section::Policy))?,
            envelope,
        })
    }

    /// Only for an artifact of this bytecode version.
    pub fn code(&self) -> Result<&'a [u8], FormatError> {
        self.envelope.decode(Section::Code, Some)
    }

    /// Only for an artifact of this bytecode version.
    pub fn manifest(&self) -> Result<Manifest, FormatError> {
        self.envelope.decode(Section::Manifest, Manifest::decode)
    }

    pub fn graph(&self) -> Result<Graph, FormatError> {
        self.envelope.decode(Section::Imports, Graph::decode)
    }

    pub fn assets(&self) -> Result<Vec<&'a [u8]>, FormatError> {
        let Some(section) = self.envelope.section(Section::Assets) else { return Ok(Vec::new()) };
        Cursor::whole(section, |cursor| cursor.files(Cursor::blob))
            .ok_or(FormatError::Section(Section::Assets))
    }

    pub fn has_sources(&self) -> bool {
        self.envelope.section(Section::Sources).is_some()
    }

    /// The text of each module, with its comments blanked.
    pub fn sources(&self) -> Result<Vec<Vec<u8>>, FormatError> {
        packed::unpack_all(self.envelope.decode(Section::Sources, Some)?)
    }

    /// The text of one module.
    pub fn source(&self, module: usize) -> Option<Vec<u8>> {
        packed::unpack_one(self.envelope.section(Section::Sources)?, module)
    }

    /// The digest of everything that decides what the artifact holds.
    pub fn identity(&self) -> Digest {
        let parts = [Section::Manifest, Section::Builder, Section::Imports, Section::Policy];
        identity::digest_of_parts(&parts.map(|section| self.envelope.section(section)))
    }
}

/// What an artifact is put together from.
pub struct Parts<'a> {
    pub stamp: Stamp<'a>,
    pub code: &'a [u8],
    pub graph: &'a Graph,
    pub module_digests: Vec<Digest>,
    /// Each asset with its digest.
    pub assets: Vec<(&'a [u8], Digest)>,
    /// What [`pack_source`] made of each module, unless the artifact is stripped.
    pub sources: Option<&'a [Vec<u8>]>,
}

impl Parts<'_> {
    pub fn encode(self) -> Result<Vec<u8>, FormatError> {
        let Parts { stamp, code, graph, module_digests, assets, sources } = self;
        let sources = sources.map(packed::join);
        let manifest = Manifest {
            compiler: stamp.compiler.into(),
            modules: module_digests,
            assets: assets.iter().map(|asset| asset.1).collect(),
            embedded_sources: sources.as_ref().map(|section| blake3::hash(section).into()),
            recompiled_from: stamp.recompiled_from,
        };
        let mut asset_section = Vec::new();
        asset_section.put_list(&assets, |out, asset| out.put_blob(asset.0));
        let (manifest, builder, graph) = (manifest.encode(), stamp.builder.encode(), graph.encode());
        let sections = [
            (Section::Code, Some(code)),
            (Section::Manifest, Some(&manifest)),
            (Section::Builder, Some(&builder)),
            (Section::Imports, Some(&graph)),
            (Section::Sources, sources.as_deref()),
            (Section::Assets, (!assets.is_empty()).then_some(&asset_section)),
            (Section::Policy, stamp.policy.map(str::as_bytes)),
        ];
        let present = sections.into_iter().filter_map(|(section, bytes)| Some((section as u32, bytes?)));
        Envelope::encode(&present.collect::<Vec<_>>())
    }
}
