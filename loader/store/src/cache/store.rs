//! Adds an entry.

use super::evict::{self, STAGING};
use super::record::Record;
use super::{Cache, Entry, EntryName, Miss, is_trusted, is_trusted_owner};
use crate::write::{Durability, Permissions, replace};
use hhy_format::artifact::Stamp;
use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

/// Others may read a cache that was placed on purpose, such as one in a container image.
const SHARED_FOLDER_MODE: u32 = 0o755;
const PRIVATE_FOLDER_MODE: u32 = 0o700;
pub(super) const FILE_MODE: u32 = 0o644;

/// Makes a folder of ours, or puts right the mode of one that is there.
fn ensure_folder(path: &Path, mode: u32) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() && is_trusted(&found) => return Ok(()),
        Ok(found) if found.is_dir() && is_trusted_owner(found.uid()) => {}
        Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
        Ok(_) => fs::remove_file(path)?,
        Err(_) => {}
    }
    make_folder(path, mode)
}

fn make_folder(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(mode).create(path)?;
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

impl Cache {
    /// Stores an artifact that was built with `stamp`, as the latest entry for the file at `path`.
    pub fn store(&self, bytes: &[u8], stamp: &Stamp<'_>, path: &Path) -> Result<EntryName, Miss> {
        let name = Entry::parse(bytes, stamp)?.name();
        if self.read(&name).is_ok_and(|stored| *stored == *bytes) {
            Record::of(self, path).note(self, &name);
            return Ok(name);
        }
        let size = evict::entry_size(bytes.len() as u64);
        if size > self.max_size {
            return Err(Miss::Unavailable(format!(
                "its entry of {size} bytes is larger than HHY_CACHE_MAX_SIZE"
            )));
        }
        self.check_writable()?;
        let bucket = self.folder.join(&name.bucket);
        let write_entry = || {
            if !self.folder.exists() {
                make_folder(
                    &self.folder,
                    if self.is_default { PRIVATE_FOLDER_MODE } else { SHARED_FOLDER_MODE },
                )?;
            }
            self.reserve(size)?;
            ensure_folder(&bucket, SHARED_FOLDER_MODE)?;
            self.write(&bucket.join(&name.file), bytes)
        };
        write_entry().map_err(|error| self.unwritable(error))?;
        self.trim_bucket(&name);
        Record::of(self, path).note(self, &name);
        Ok(name)
    }

    /// Whether a store can work, as far as that can be told without writing.
    pub fn check_writable(&self) -> Result<(), Miss> {
        let folder = std::path::absolute(&self.folder).map_err(|error| self.unwritable(error))?;
        let nearest = folder.ancestors().find_map(|path| Some((path, path.metadata().ok()?)));
        let (nearest, found) = nearest.ok_or_else(|| self.unwritable(ErrorKind::NotFound.into()))?;
        if !found.is_dir() {
            return Err(Miss::Unavailable(format!("{} is not a folder", nearest.display())));
        }
        // Under `sudo`, root must not leave a private folder in someone's home.
        let is_foreign_home = self.is_default && !is_trusted_owner(found.uid());
        if is_foreign_home || nearest == folder && !is_trusted(&found) {
            return Err(Miss::Untrusted(nearest.into()));
        }
        rustix::fs::access(nearest, rustix::fs::Access::WRITE_OK)
            .map_err(|error| self.unwritable(error.into()))
    }

    fn unwritable(&self, error: io::Error) -> Miss {
        Miss::Unavailable(format!("cannot write in {}: {error}", self.folder.display()))
    }

    pub(super) fn write(&self, target: &Path, bytes: &[u8]) -> io::Result<()> {
        let staging = self.folder.join(STAGING);
        ensure_folder(&staging, SHARED_FOLDER_MODE)?;
        if target.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            fs::remove_dir_all(target)?;
        }
        replace(&staging, target, bytes, Permissions::Exactly(FILE_MODE), Durability::Unsynced)
    }
}
