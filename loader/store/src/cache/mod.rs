//! The compile cache.
//!
//! ```text
//! FOLDER/KEY/IDENTITY.hhyc   an entry, which is a stripped artifact, in the bucket of its key
//! FOLDER/HASH.last           a script's path and its latest entries; no hit depends on it
//! FOLDER/.hhy-usage          as many bytes as the cache has blocks, so that a store need not count them
//! FOLDER/.hhy-staging/       files that are still being written
//! ```

mod admission;
mod entry;
mod evict;
mod lookup;
mod miss;
mod record;
mod store;

pub use admission::{MIN_SAVING, MIN_SHARE, is_worth_storing};
pub use entry::{Entry, EntryName, Subject};
pub use evict::Usage;
pub use lookup::Hit;
pub use miss::Miss;

use std::env::var_os;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub const DEFAULT_MAX_SIZE: u64 = 512 << 20;
/// The hex digits in the name of a bucket, an entry or a record.
const NAME_DIGITS: usize = 32;

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    is_default: bool,
    max_size: u64,
}

impl Cache {
    pub fn at(folder: PathBuf, max_size: u64) -> Cache {
        Cache { folder, is_default: false, max_size }
    }

    /// The cache in the platform's folder for this user, if there is one.
    pub fn per_user(max_size: u64) -> Option<Cache> {
        let absolute = |name| var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let below_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let base = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(below_home)))?;
        Some(Cache { folder: base.join("hhy"), is_default: true, max_size })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn max_size(&self) -> u64 {
        self.max_size
    }
}

fn short_name(digest: &hhy_format::artifact::Digest) -> String {
    let mut name = hhy_format::artifact::hex(digest);
    name.truncate(NAME_DIGITS);
    name
}

/// Whether the cache gave a file this name. It touches no other, whatever folder it is pointed at.
fn is_own_name(name: &str, suffix: &str) -> bool {
    name.strip_suffix(suffix)
        .is_some_and(|stem| stem.len() == NAME_DIGITS && stem.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn is_trusted_owner(owner: u32) -> bool {
    owner == 0 || owner == rustix::process::geteuid().as_raw()
}

/// Whether only this user and root can have written the file or folder.
fn is_trusted(metadata: &std::fs::Metadata) -> bool {
    is_trusted_owner(metadata.uid()) && metadata.mode() & 0o022 == 0
}

/// Notes a use in the access time. The modification time stays that of the write.
fn note_use(file: &std::fs::File) {
    _ = file.set_times(std::fs::FileTimes::new().set_accessed(std::time::SystemTime::now()));
}
