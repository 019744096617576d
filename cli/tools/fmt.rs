//! `hhy fmt`.

use super::{last_failure, sources_at};
use crate::commands::files;
use crate::diagnostics::render_all;
use crate::failure::{self, Failure, REFUSED, Status};
use clap::ArgMatches;
use hhy_store::{Permissions, Script, write_output};
use std::io;
use std::path::Path;

pub fn execute(matches: &ArgMatches) -> Status {
    let paths = files(matches, "fmt")?.into_iter().flat_map(sources_at);
    Ok(last_failure(
        paths.map(|path| failure::report(path.and_then(|path| format(&path, matches.get_flag("check"))))),
    ))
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
            let replaced =
                location.and_then(|location| write_output(location, formatted.as_bytes(), Permissions::Kept));
            replaced.map(|_| 0).map_err(|error| Failure::io(format!("cannot format {shown}: {error}")))
        }
    }
}
