//! `hhy fmt`.

use super::last_failure;
use crate::commands::files;
use crate::diagnostics::render_all;
use crate::failure::{self, Failure, REFUSED, Status};
use clap::ArgMatches;
use hhy_store::Script;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

pub fn execute(matches: &ArgMatches) -> Status {
    let paths = files(matches, "fmt")?.into_iter();
    Ok(last_failure(paths.map(|path| failure::report(format(path, matches.get_flag("check"))))))
}

fn format(path: &Path, check_only: bool) -> Status {
    let (content, shown) = (Script::open(path)?.content, path.to_string_lossy());
    let refuse = |text| Err(Failure { status: REFUSED, text });
    match hhy_syntax::format(content.bytes()) {
        Err(errors) => refuse(render_all(&shown, Some(content.bytes()), &errors)),
        Ok(None) => Ok(0),
        Ok(Some(_)) if check_only => refuse(format!("{shown}: requires formatting\n")),
        Ok(Some(formatted)) => {
            let location = content.location().ok_or_else(|| io::Error::other("it is not a regular file"));
            let replaced = location.and_then(|location| replace(location, &formatted));
            replaced.map(|()| 0).map_err(|error| Failure::io(format!("cannot format {shown}: {error}")))
        }
    }
}

/// `location` is canonical, so a link to it stays a link. The old text stays until the new one is on disk.
fn replace(location: &Path, text: &str) -> io::Result<()> {
    let old = location.metadata()?;
    let mut new = tempfile::NamedTempFile::new_in(location.parent().unwrap_or(location))?;
    new.write_all(text.as_bytes())?;
    // Only the superuser may give a file away; anyone else becomes its owner, as with any editor.
    _ = fchown(&new, Some(old.uid()), Some(old.gid()));
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(location).map(drop).map_err(io::Error::from)
}
