//! Finds the entry for a run, with no lock and no parsing.

use super::record::Record;
use super::{Cache, Entry, EntryName, Miss, Subject, is_trusted, note_use, short_name};
use crate::load::load_code;
use crate::read::{Buffer, open_regular, read_range};
use hhy_format::artifact::Stamp;
use hhy_format::limits::MAX_ARTIFACT_BYTES;
use hhy_verify::Verified;
use rustix::fs::{CWD, Dir, Mode, OFlags};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::path::Path;

pub struct Hit {
    pub name: EntryName,
    pub program: Verified,
    file: File,
}

/// A bucket that only trusted users can have written, held open so that it cannot be swapped.
struct Bucket(File);

fn open_folder(base: impl AsFd, path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(base, path, flags, Mode::empty())?.into())
}

fn unreadable(error: io::Error) -> Miss {
    match error.kind() {
        ErrorKind::NotFound => Miss::Absent,
        _ => Miss::Damaged(error.to_string()),
    }
}

impl Cache {
    /// The verified entry for `subject`. `path` names its file, and only decides which candidate is tried first.
    pub fn find(&self, stamp: &Stamp<'_>, subject: &mut Subject<'_>, path: &Path) -> Result<Hit, Miss> {
        let key = short_name(&subject.key(stamp));
        let bucket = self.open_bucket(&key)?;
        let listing = Dir::read_from(&bucket.0).into_iter().flatten().map_while(Result::ok);
        let mut names: Vec<_> =
            listing.filter_map(|item| EntryName::new(&key, item.file_name().to_str().ok()?)).collect();
        if names.len() > 1 {
            let latest = Record::of(self, path).entries;
            names.sort_by_key(|name| latest.iter().position(|known| known == name).unwrap_or(usize::MAX));
        }
        let mut first_miss = None;
        for name in names {
            match self.try_entry(&bucket, name, stamp, subject) {
                Ok(hit) => return Ok(hit),
                Err(miss) => _ = first_miss.get_or_insert(miss),
            }
        }
        Err(first_miss.unwrap_or(Miss::Absent))
    }

    /// As [`Cache::find`], but a miss is compared with the entry that this file used last. Changes nothing.
    pub fn explain(&self, stamp: &Stamp<'_>, subject: &mut Subject<'_>, path: &Path) -> Result<Hit, Miss> {
        self.find(stamp, subject, path).or_else(|miss| {
            self.check_writable()?;
            let Some(last) = Record::of(self, path).entries.into_iter().next() else { return Err(miss) };
            let compared = self
                .open_bucket(&last.bucket)
                .and_then(|bucket| self.try_entry(&bucket, last, stamp, subject));
            Err(compared.err().filter(|why| *why != Miss::Absent).unwrap_or(miss))
        })
    }

    /// Keeps the entry from being evicted soon, and makes it the latest for the file at `path`.
    pub fn note_hit(&self, hit: &Hit, path: &Path) {
        note_use(&hit.file);
        Record::of(self, path).note(self, &hit.name);
    }

    /// The bytes of an entry, if a run would trust them.
    pub fn read(&self, name: &EntryName) -> Result<Buffer, Miss> {
        self.read_from(&self.open_bucket(&name.bucket)?, name).map(|(_, bytes)| bytes)
    }

    fn open_bucket(&self, key: &str) -> Result<Bucket, Miss> {
        let path = self.folder.join(key);
        let bucket = open_folder(CWD, &path).map_err(|_| Miss::Absent)?;
        let parent = open_folder(&bucket, "..".as_ref()).map_err(|_| Miss::Absent)?;
        for (folder, path) in [(&parent, &self.folder), (&bucket, &path)] {
            if !is_trusted(&folder.metadata().map_err(unreadable)?) {
                return Err(Miss::Untrusted(path.clone()));
            }
        }
        Ok(Bucket(bucket))
    }

    fn read_from(&self, bucket: &Bucket, name: &EntryName) -> Result<(File, Buffer), Miss> {
        let (file, metadata) = open_regular(&bucket.0, name.file.as_ref()).map_err(unreadable)?;
        if !is_trusted(&metadata) {
            return Err(Miss::Untrusted(self.folder.join(name.to_string())));
        }
        let bytes = read_range(&file, 0, metadata.len(), MAX_ARTIFACT_BYTES).map_err(unreadable)?;
        Ok((file, bytes))
    }

    fn try_entry(
        &self,
        bucket: &Bucket,
        name: EntryName,
        stamp: &Stamp<'_>,
        subject: &mut Subject<'_>,
    ) -> Result<Hit, Miss> {
        let (file, bytes) = self.read_from(bucket, &name)?;
        // A hit's code runs where it lies. A bucket has few candidates, so the others waste little.
        let entry = Entry::parse(bytes.leak(), stamp)?;
        entry.check_name(&name)?;
        entry.fits(stamp, subject)?;
        Ok(Hit { program: load_code(&entry.artifact)?, name, file })
    }
}
