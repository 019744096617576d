//! Writes a file so that a reader, or a crash, finds the old one or the new one, and always whole.

use rustix::process::{Resource, getrlimit};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::Duration;

const TEMPORARY_PREFIX: &str = ".hhy-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// A temporary file of this age belongs to a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permissions {
    /// What the umask leaves of these bits.
    Masked(u32),
    Exactly(u32),
    /// Those of the file that is replaced, with its owner and group as far as this user may give them.
    Kept,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// For a file whose checksum is tested before each use, and which can be made again.
    Unsynced,
}

/// Writes a file that the user asked for, through any link. Gives `false` if it held these bytes already.
pub fn write_output(path: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<bool> {
    match path.metadata() {
        // A device or a pipe must not be replaced.
        Ok(found) if !found.is_file() => return fs::write(path, bytes).map(|()| true),
        Ok(found) if found.len() == bytes.len() as u64 => {
            let can_run_if_wanted = match permissions {
                Permissions::Masked(mode) | Permissions::Exactly(mode) => mode & !found.mode() & 0o100 == 0,
                Permissions::Kept => true,
            };
            if can_run_if_wanted && fs::read(path).is_ok_and(|old| old == bytes) {
                return Ok(false);
            }
        }
        _ => {}
    }
    let target = hhy_policy::real_location(path).ok_or(io::ErrorKind::NotFound)?;
    let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // For the plain reason, which an error about the temporary file would bury.
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
    replace(folder, &target, bytes, permissions, Durability::Synced).map(|()| true)
}

/// `staging` is the folder for the temporary file, on the file system of `target`.
pub(crate) fn replace(
    staging: &Path,
    target: &Path,
    bytes: &[u8],
    permissions: Permissions,
    durability: Durability,
) -> io::Result<()> {
    check_size_limit(bytes.len() as u64)?;
    clear_abandoned(staging, ABANDONED_AFTER);
    let mode = if let Permissions::Masked(mode) = permissions { mode } else { 0o600 };
    let temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .permissions(fs::Permissions::from_mode(mode))
        .tempfile_in(staging)?;
    let mut file = temporary.as_file();
    file.write_all(bytes)?;
    match permissions {
        Permissions::Masked(_) => {}
        Permissions::Exactly(mode) => file.set_permissions(fs::Permissions::from_mode(mode))?,
        Permissions::Kept => inherit(file, &target.metadata()?)?,
    }
    if durability == Durability::Synced {
        file.sync_all()?;
    }
    // Closed first: Linux refuses to execute a file that is open for writing.
    temporary.into_temp_path().persist(target)?;
    // Until its folder is synced, a crash can undo the rename. Not every folder can be, and the file is in place.
    if let (Durability::Synced, Some(folder)) = (durability, target.parent()) {
        _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    }
    Ok(())
}

fn inherit(file: &fs::File, old: &fs::Metadata) -> io::Result<()> {
    let has_group = fchown(file, None, Some(old.gid())).is_ok();
    let has_owner = fchown(file, Some(old.uid()), None).is_ok();
    // The set-ID bits must not pass to another user or group.
    let bits = if has_group && has_owner { 0o7777 } else { 0o777 };
    file.set_permissions(fs::Permissions::from_mode(old.mode() & bits))
}

/// Writing past the limit would raise `SIGXFSZ`, which ends the process with no clean-up.
pub(crate) fn check_size_limit(file_bytes: u64) -> io::Result<()> {
    match getrlimit(Resource::Fsize).current {
        Some(limit) if file_bytes > limit => Err(rustix::io::Errno::FBIG.into()),
        _ => Ok(()),
    }
}

pub(crate) fn clear_abandoned(folder: &Path, older_than: Duration) {
    for item in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = item.file_name();
        let is_ours = name
            .to_str()
            .is_some_and(|name| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX));
        let age = || item.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_ours && age().is_some_and(|age| age >= older_than) {
            _ = fs::remove_file(item.path());
        }
    }
}
