//! A standalone program: an executable, an artifact, the artifact's length, and a closing mark.

use crate::input::ArtifactFile;
use crate::read::read_range;
use hhy_format::limits::MAX_ARTIFACT_BYTES;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const CLOSING_MARK: [u8; 8] = *b"HHYCEXEC";
const TRAILER_BYTES: u64 = 16;

/// Whether a file that starts so is in the ELF or Mach-O format.
pub fn is_executable(head: &[u8]) -> bool {
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"].iter().any(|magic| head.starts_with(*magic))
}

pub fn join(mut runtime: Vec<u8>, artifact: &[u8]) -> Vec<u8> {
    runtime.extend_from_slice(artifact);
    runtime.extend((artifact.len() as u64).to_le_bytes());
    runtime.extend(CLOSING_MARK);
    runtime
}

/// The artifact in a file of `file_bytes`, if it ends as a standalone program does.
pub fn read_payload(file: &File, file_bytes: u64) -> io::Result<Option<ArtifactFile>> {
    let Some(end) = file_bytes.checked_sub(TRAILER_BYTES) else { return Ok(None) };
    let mut trailer = [[0; 8]; 2];
    file.read_exact_at(trailer.as_flattened_mut(), end)?;
    let len = u64::from_le_bytes(trailer[0]);
    let Some(start) = end.checked_sub(len).filter(|_| trailer[1] == CLOSING_MARK) else { return Ok(None) };
    Ok(Some(ArtifactFile {
        bytes: read_range(file, start, len, MAX_ARTIFACT_BYTES)?,
        runtime_bytes: Some(start),
    }))
}
