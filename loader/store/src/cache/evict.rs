//! Keeps the cache within its size, at a constant cost for each store on average.

use super::record::RECORD_SUFFIX;
use super::store::FILE_MODE;
use super::{Cache, EntryName, is_own_name};
use crate::write::{check_size_limit, clear_abandoned};
use std::cmp::Reverse;
use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Sizes are counted in whole blocks, so the bound holds for the disk and for the number of files.
pub(super) const BLOCK_BYTES: u64 = 4096;
/// The cache replaces whatever has these two names, so they are ones that no other file has.
pub(super) const STAGING: &str = ".hhy-staging";
const TALLY: &str = ".hhy-usage";
/// Entries that differ only in their dependencies.
const MAX_CANDIDATES: usize = 8;
const CLOCK_SLACK: Duration = Duration::from_secs(60);

pub(super) enum Kind {
    Entry(EntryName),
    Record,
    /// A bucket with no entry in it.
    Leftover,
}

pub(super) struct Item {
    pub kind: Kind,
    pub path: PathBuf,
    size: u64,
    last_use: SystemTime,
    /// Whether it has been used since it was written.
    proven: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

impl Usage {
    fn of(items: &[Item]) -> Usage {
        let entries = items.iter().filter(|item| matches!(item.kind, Kind::Entry(_))).count();
        Usage { entries, bytes: items.iter().map(|item| item.size).sum() }
    }
}

/// An entry also pays for its bucket.
pub(super) fn entry_size(file_bytes: u64) -> u64 {
    file_bytes.next_multiple_of(BLOCK_BYTES) + BLOCK_BYTES
}

fn listing(folder: &Path) -> impl Iterator<Item = (String, DirEntry)> + use<> {
    let items = fs::read_dir(folder).into_iter().flatten().map_while(Result::ok);
    items.filter_map(|item| Some((item.file_name().into_string().ok()?, item)))
}

impl Item {
    fn new(kind: Kind, found: &DirEntry) -> Option<Item> {
        let metadata = found.metadata().ok()?;
        // A time in the future would keep a file for ever.
        let plausible = |time: io::Result<SystemTime>| {
            time.ok().filter(|&time| time < SystemTime::now() + CLOCK_SLACK).unwrap_or(SystemTime::UNIX_EPOCH)
        };
        let (used, written) = (plausible(metadata.accessed()), plausible(metadata.modified()));
        Some(Item {
            size: if matches!(kind, Kind::Entry(_)) { entry_size(metadata.len()) } else { BLOCK_BYTES },
            path: found.path(),
            last_use: used.max(written),
            proven: used > written && metadata.is_file(),
            kind,
        })
    }

    fn remove(&self) -> io::Result<()> {
        let removed = match self.kind {
            Kind::Leftover => return fs::remove_dir(&self.path).or(Ok(())),
            _ => fs::remove_file(&self.path),
        };
        if let (Kind::Entry(_), Some(bucket)) = (&self.kind, self.path.parent()) {
            _ = fs::remove_dir(bucket);
        }
        removed.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }
}

impl Cache {
    fn bucket_items(&self, bucket: &str) -> Vec<Item> {
        let item = |(file, found): (String, DirEntry)| {
            Item::new(Kind::Entry(EntryName::new(bucket, &file)?), &found)
        };
        listing(&self.folder.join(bucket)).filter_map(item).collect()
    }

    pub(super) fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (name, found) in listing(&self.folder) {
            if is_own_name(&name, RECORD_SUFFIX) {
                items.extend(Item::new(Kind::Record, &found));
            } else if is_own_name(&name, "") && found.file_type().is_ok_and(|kind| kind.is_dir()) {
                match self.bucket_items(&name) {
                    entries if entries.is_empty() => items.extend(Item::new(Kind::Leftover, &found)),
                    entries => items.extend(entries),
                }
            }
        }
        items
    }

    pub fn usage(&self) -> Usage {
        Usage::of(&self.items())
    }

    /// Removes all that the cache has put in its folder, and says how much that was.
    pub fn clean(&self) -> io::Result<Usage> {
        let items = self.items();
        items.iter().try_for_each(Item::remove)?;
        let staging = self.folder.join(STAGING);
        clear_abandoned(&staging, Duration::ZERO);
        _ = fs::remove_dir(staging);
        if fs::read(self.folder.join(TALLY)).is_ok_and(|tally| tally.iter().all(|&byte| byte == 0)) {
            fs::remove_file(self.folder.join(TALLY))?;
        }
        Ok(Usage::of(&items))
    }

    /// Makes room for `size` more bytes. Appending to the tally is atomic, so stores do not wait for each other.
    pub(super) fn reserve(&self, size: u64) -> io::Result<()> {
        let flags = (rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits() as i32;
        let mut tally = File::options()
            .append(true)
            .create(true)
            .mode(FILE_MODE)
            .custom_flags(flags)
            .open(self.folder.join(TALLY))?;
        let (counted, blocks) = (tally.metadata()?.len(), size / BLOCK_BYTES);
        check_size_limit(counted.max(self.max_size / BLOCK_BYTES) + blocks)?;
        // An empty tally may have been lost, so the files are counted then too.
        let must_count = counted == 0 || (counted + blocks).saturating_mul(BLOCK_BYTES) > self.max_size;
        if must_count && tally.try_lock().is_ok() {
            tally.set_len(self.evict((self.max_size / 5 * 4).saturating_sub(size)) / BLOCK_BYTES)?;
        }
        tally.write_all(&vec![0; blocks as usize])
    }

    /// Keeps the latest files that fit in `room`, and gives their size. Files that have been used again come
    /// first, for up to half of it, so that a flood of one-off scripts does not push them out.
    fn evict(&self, room: u64) -> u64 {
        let mut items = self.items();
        items.sort_by_key(|item| Reverse(item.last_use));
        let mut kept = 0;
        let mut keep = |item: &Item, room: u64| {
            let fits = kept + item.size <= room;
            kept += if fits { item.size } else { 0 };
            fits
        };
        items.retain(|item| !(item.proven && keep(item, room / 2)));
        items.retain(|item| !keep(item, room));
        items.iter().for_each(|item| _ = item.remove());
        kept
    }

    pub(super) fn trim_bucket(&self, stored: &EntryName) {
        let mut others = self.bucket_items(&stored.bucket);
        others.retain(|item| !item.path.ends_with(&stored.file));
        others.sort_by_key(|item| Reverse(item.last_use));
        others.iter().skip(MAX_CANDIDATES - 1).for_each(|item| _ = item.remove());
    }
}
