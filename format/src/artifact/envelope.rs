//! The frame of an artifact, fixed for good: header, section table, sections, checksum.

use super::lasting::{Cursor, Put};
use super::{Builder, Digest, FormatError};
use crate::limits::MAX_ARTIFACT_BYTES;

pub const MAGIC: [u8; 8] = *b"\x89HHYC\r\n\x1a";
pub const ENVELOPE_VERSION: u16 = 1;
/// The magic, the envelope version, the count of sections and the file's length.
pub const HEADER_BYTES: usize = 16;
/// An Ed25519 public key, then a signature.
pub const SIGNATURE_BYTES: usize = 32 + 64;
const ROW_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 4;

/// The kinds below [`Section::Builder`] belong to one bytecode version. The others are lasting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Section {
    Code = 1,
    Manifest = 2,
    Builder = 16,
    Imports = 17,
    Sources = 18,
    Assets = 19,
    Policy = 20,
    Signature = 21,
}

impl Section {
    pub const ALL: [Section; 8] = {
        use Section::*;
        [Code, Manifest, Builder, Imports, Sources, Assets, Policy, Signature]
    };

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Whether a file that starts so was meant as an artifact, even if a byte of its magic has been damaged.
pub fn is_artifact(head: &[u8]) -> bool {
    head.starts_with(&MAGIC[..2]) || head.iter().zip(MAGIC).filter(|&(&byte, own)| byte == own).count() >= 7
}

#[derive(Clone, Debug)]
pub struct Envelope<'a> {
    bytes: &'a [u8],
    /// By rising kind.
    sections: Vec<(u32, &'a [u8])>,
}

impl<'a> Envelope<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Envelope<'a>, FormatError> {
        Self::check_header(bytes, bytes.len() as u64)?;
        let (body, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
        if crc32fast::hash(body).to_le_bytes() != checksum {
            return Err(FormatError::Checksum);
        }
        Self::split(bytes).ok_or(FormatError::SectionTable)
    }

    /// What the start of a file says against it, before the rest is read.
    pub fn check_header(head: &[u8], file_bytes: u64) -> Result<(), FormatError> {
        if !head.starts_with(&MAGIC[..head.len().min(MAGIC.len())]) {
            return Err(FormatError::Foreign);
        }
        let version = head.get(8..10).map_or(ENVELOPE_VERSION, |pair| u16::from_le_bytes([pair[0], pair[1]]));
        if version != ENVELOPE_VERSION {
            let builder =
                Envelope::split(head).and_then(|own| Builder::decode(own.section(Section::Builder)?));
            return Err(FormatError::UnknownEnvelope {
                version,
                builder: builder.map(|it| it.version.into()),
            });
        }
        let declared = head.get(12..).and_then(|rest| Cursor(rest).number()).map(u64::from);
        if declared != Some(file_bytes) || file_bytes < (HEADER_BYTES + CHECKSUM_BYTES) as u64 {
            return Err(FormatError::Length {
                declared: declared.filter(|&n| n != file_bytes),
                found: file_bytes,
            });
        }
        Ok(())
    }

    fn split(bytes: &'a [u8]) -> Option<Envelope<'a>> {
        let mut rest = Cursor(bytes.get(..bytes.len().checked_sub(CHECKSUM_BYTES)?)?);
        let header = rest.bytes(HEADER_BYTES)?;
        let mut table =
            Cursor(rest.bytes(usize::from(u16::from_le_bytes([header[10], header[11]])) * ROW_BYTES)?);
        let mut sections: Vec<(u32, &[u8])> = Vec::new();
        while let Some((kind, len)) = table.number().zip(table.number()) {
            let in_order =
                sections.last().map_or(0, |last| last.0) < kind && kind <= Section::Signature as u32;
            if !in_order || kind == Section::Signature as u32 && len as usize != SIGNATURE_BYTES {
                return None;
            }
            sections.push((kind, rest.bytes(len as usize)?));
        }
        rest.0.is_empty().then_some(Envelope { bytes, sections })
    }

    /// The whole file.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn sections(&self) -> &[(u32, &'a [u8])] {
        &self.sections
    }

    pub fn section(&self, section: Section) -> Option<&'a [u8]> {
        self.sections.iter().find(|row| row.0 == section as u32).map(|row| row.1)
    }

    pub(super) fn decode<T>(
        &self,
        section: Section,
        read: fn(&'a [u8]) -> Option<T>,
    ) -> Result<T, FormatError> {
        self.section(section).and_then(read).ok_or(FormatError::Section(section))
    }

    /// `sections` are by rising kind.
    pub fn encode(sections: &[(u32, &[u8])]) -> Result<Vec<u8>, FormatError> {
        let content: usize = sections.iter().map(|section| ROW_BYTES + section.1.len()).sum();
        let len = HEADER_BYTES + content + CHECKSUM_BYTES;
        if len > MAX_ARTIFACT_BYTES {
            return Err(FormatError::TooLarge("size", MAX_ARTIFACT_BYTES));
        }
        let mut out = Vec::with_capacity(len);
        out.extend(MAGIC);
        out.extend(ENVELOPE_VERSION.to_le_bytes());
        out.extend((sections.len() as u16).to_le_bytes());
        out.put(len);
        for (kind, bytes) in sections {
            out.put(*kind as usize);
            out.put(bytes.len());
        }
        sections.iter().for_each(|section| out.extend_from_slice(section.1));
        out.extend(crc32fast::hash(&out).to_le_bytes());
        Ok(out)
    }

    /// The same artifact with this section added or replaced.
    pub fn with_section(&self, section: Section, bytes: &[u8]) -> Result<Vec<u8>, FormatError> {
        let mut sections: Vec<_> =
            self.sections.iter().copied().filter(|row| row.0 != section as u32).collect();
        sections.push((section as u32, bytes));
        sections.sort_by_key(|row| row.0);
        Self::encode(&sections)
    }

    /// The signature section, with the digest of every byte before it.
    pub fn signature(&self) -> Option<(&'a [u8; SIGNATURE_BYTES], Digest)> {
        let signature = self.section(Section::Signature)?.try_into().ok()?;
        let signed = &self.bytes[..self.bytes.len() - CHECKSUM_BYTES - SIGNATURE_BYTES];
        Some((signature, blake3::hash(signed).into()))
    }

    /// What a signature of this artifact has to sign. It covers the table row that announces the signature.
    pub fn digest_to_sign(&self) -> Result<Digest, FormatError> {
        let blank = self.with_section(Section::Signature, &[0; SIGNATURE_BYTES])?;
        Envelope::split(&blank).and_then(|blank| Some(blank.signature()?.1)).ok_or(FormatError::SectionTable)
    }
}
