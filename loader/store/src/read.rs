//! Reads a file of bounded size into private memory: a mapped file could change after it was verified.

use hhy_format::artifact::Digest;
use hhy_format::phase::Phase;
use memmap2::{MmapMut, MmapOptions};
use rustix::fs::{Mode, OFlags};
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// From this size, asking for all the pages at once is quicker than a fault for each.
const PREFAULT_BYTES: usize = 64 << 10;
#[cfg(target_os = "linux")]
const HUGE_PAGE_BYTES: usize = 2 << 20;

#[derive(Debug)]
pub enum Buffer {
    Heap(Vec<u8>),
    /// With the length that is in use.
    Pages(MmapMut, usize),
}

impl std::ops::Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Buffer::Heap(bytes) => bytes,
            Buffer::Pages(pages, len) => &pages[..*len],
        }
    }
}

impl Buffer {
    pub fn leak(self) -> &'static [u8] {
        Box::leak(Box::new(self))
    }
}

fn too_large(limit: usize) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit >> 20))
}

/// At least `len` bytes. Getting small pages from the kernel takes longer than reading and verifying them does.
fn ready_pages(len: usize) -> io::Result<MmapMut> {
    #[cfg(target_os = "linux")]
    if len >= HUGE_PAGE_BYTES / 2 {
        let pages = MmapOptions::new().len(len.next_multiple_of(HUGE_PAGE_BYTES)).map_anon()?;
        _ = pages.advise(memmap2::Advice::HugePage);
        _ = pages.advise_range(memmap2::Advice::PopulateWrite, 0, len);
        return Ok(pages);
    }
    MmapOptions::new().len(len).populate().map_anon()
}

/// Reads `len` bytes from `offset`.
pub(crate) fn read_range(file: &File, offset: u64, len: u64, limit: usize) -> io::Result<Buffer> {
    let len = usize::try_from(len).ok().filter(|&len| len <= limit).ok_or_else(|| too_large(limit))?;
    Phase::Read.run(|| {
        if len < PREFAULT_BYTES {
            let mut bytes = vec![0; len];
            file.read_exact_at(&mut bytes, offset).map(|()| Buffer::Heap(bytes))
        } else {
            let mut pages = ready_pages(len)?;
            file.read_exact_at(&mut pages[..len], offset).map(|()| Buffer::Pages(pages, len))
        }
    })
}

/// Reads something whose size is not known beforehand, such as a pipe.
pub(crate) fn read_stream(stream: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

/// Reads a policy, a key or the like.
pub fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    read_stream(fs_err::File::open(path)?, hhy_format::limits::MAX_SETTINGS_BYTES)
}

/// Opens a regular file without following a link at the end of `path`, and without waiting on a pipe.
pub(crate) fn open_regular(folder: impl AsFd, path: &Path) -> io::Result<(File, Metadata)> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::openat(folder, path, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Reads what [`open_regular`] opens.
pub(crate) fn read_regular(path: &Path, limit: usize) -> io::Result<Buffer> {
    let (file, metadata) = open_regular(rustix::fs::CWD, path)?;
    read_range(&file, 0, metadata.len(), limit)
}

/// The digest of the regular file that `path` leads to.
pub fn digest_of_file(path: &Path) -> io::Result<Digest> {
    let (file, _) = open_regular(rustix::fs::CWD, &path.canonicalize()?)?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize().into())
}
