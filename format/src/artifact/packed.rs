//! The sources section: each module's length, and its text as one LZ4 block.

use super::lasting::{Cursor, Put};
use super::{FormatError, Section};
use crate::limits::{MAX_PROGRAM_BYTES, MAX_SOURCE_BYTES};

/// No LZ4 block grows by more than this when it is unpacked.
const GREATEST_RATIO: usize = 255;
const MALFORMED: FormatError = FormatError::Section(Section::Sources);

/// One module's part of the section.
pub fn pack_source(text: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    packed.put(text.len());
    packed.put_blob(&lz4_flex::block::compress(text));
    packed
}

pub(super) fn join(modules: &[Vec<u8>]) -> Vec<u8> {
    let mut section = Vec::with_capacity(4 + modules.iter().map(Vec::len).sum::<usize>());
    section.put_list(modules, |out, module| out.extend_from_slice(module));
    section
}

/// Each module's length and block. All the lengths are checked before anything is unpacked.
fn blocks(section: &[u8]) -> Result<Vec<(usize, &[u8])>, FormatError> {
    let blocks = Cursor::whole(section, |cursor| {
        cursor.files(|module| Some((module.number()? as usize, module.blob()?)))
    });
    let blocks = blocks.ok_or(MALFORMED)?;
    if blocks.iter().any(|&(len, block)| len / GREATEST_RATIO > block.len()) {
        Err(MALFORMED)
    } else if blocks.iter().any(|block| block.0 > MAX_SOURCE_BYTES) {
        Err(FormatError::TooLarge("largest source", MAX_SOURCE_BYTES))
    } else if blocks.iter().map(|block| block.0 as u64).sum::<u64>() > MAX_PROGRAM_BYTES as u64 {
        Err(FormatError::TooLarge("sources", MAX_PROGRAM_BYTES))
    } else {
        Ok(blocks)
    }
}

fn unpack(&(len, block): &(usize, &[u8])) -> Option<Vec<u8>> {
    // `decompress` may panic on a block that is longer than it claims.
    let mut text = vec![0; len];
    (lz4_flex::block::decompress_into(block, &mut text).ok()? == len).then_some(text)
}

pub(super) fn unpack_all(section: &[u8]) -> Result<Vec<Vec<u8>>, FormatError> {
    blocks(section)?.iter().map(|block| unpack(block).ok_or(MALFORMED)).collect()
}

pub(super) fn unpack_one(section: &[u8], module: usize) -> Option<Vec<u8>> {
    unpack(blocks(section).ok()?.get(module)?)
}
