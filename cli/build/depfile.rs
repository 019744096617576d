//! `--depfile`: the inputs of a build, as rules that Make and Ninja read.

use super::Unit;
use crate::failure::Failure;
use hhy_store::{Permissions, shown_path, write_output};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn escaped(path: &Path) -> Result<String, Failure> {
    let no_escape =
        || Failure::refused(format!("a depfile cannot name {path:?}: Make has no way to write it"));
    let text = path
        .to_str()
        .filter(|text| !text.contains(|c: char| c.is_control() || ";=|\\".contains(c)))
        .ok_or_else(no_escape)?;
    Ok(text.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:"))
}

/// Each file by the path that the user knows it by, unless that leads elsewhere.
fn inputs(unit: &Unit) -> impl Iterator<Item = PathBuf> {
    unit.program.sources.files().filter_map(|(path, file)| {
        let (shown, location) = (PathBuf::from(shown_path(&unit.script.prefix, path)), file.location()?);
        Some(if shown.canonicalize().is_ok_and(|found| found == location) { shown } else { location.into() })
    })
}

pub fn write(path: &Path, units: &[Unit], settings_files: &[&PathBuf]) -> Result<(), Failure> {
    let (mut text, mut all_inputs) = (String::new(), BTreeSet::new());
    for unit in units {
        let names =
            inputs(unit).chain(settings_files.iter().map(|&path| path.clone())).map(|path| escaped(&path));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        text += &format!("{}: {}\n", escaped(&unit.output)?, names.join(" \\\n  "));
        all_inputs.extend(names.into_iter().skip(1));
    }
    // With a rule of its own, a dependency that is deleted causes a build, and no error from Make.
    text.extend(all_inputs.iter().map(|name| format!("\n{name}:\n")));
    write_output(path, text.as_bytes(), Permissions::Masked(0o666))
        .map(drop)
        .map_err(|error| Failure::cannot_write(path, error))
}
