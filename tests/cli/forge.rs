//! Makes artifacts that `hhy build` would not, each under a correct checksum.

use hhy_format::artifact::{Artifact, Builder, Envelope, Section};
use hhy_format::code::{Image, ImageParts};

pub fn section(artifact: &[u8], section: Section) -> Vec<u8> {
    Envelope::parse(artifact).unwrap().section(section).unwrap().into()
}

pub fn with_section(artifact: &[u8], section: Section, bytes: &[u8]) -> Vec<u8> {
    Envelope::parse(artifact).unwrap().with_section(section, bytes).unwrap()
}

pub fn with_image(artifact: &[u8], change: impl FnOnce(&mut ImageParts)) -> Vec<u8> {
    let mut parts = Image::parse(&section(artifact, Section::Code)).unwrap().to_parts();
    change(&mut parts);
    with_section(artifact, Section::Code, &parts.encode())
}

/// As if another release had built it, with code and a manifest that mean nothing to this one.
pub fn from_release(artifact: &[u8], version: &str) -> Vec<u8> {
    let builder = Builder { version, bytecode: "0123456789ab", ..Artifact::parse(artifact).unwrap().builder };
    let mut forged = with_section(artifact, Section::Builder, &builder.encode());
    for versioned in [Section::Code, Section::Manifest] {
        forged = with_section(&forged, versioned, b"of another version");
    }
    forged
}

pub fn with_checksum_repaired(mut artifact: Vec<u8>) -> Vec<u8> {
    artifact.truncate(artifact.len() - 4);
    artifact.extend(crc32fast::hash(&artifact).to_le_bytes());
    artifact
}
