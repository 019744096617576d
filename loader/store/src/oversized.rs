//! Says which bound kept a file out of a program. The graph records only that it was not taken in.

use crate::sources::Sources;
use hhy_format::ModuleId;
use hhy_format::artifact::Target;
use hhy_format::limits::{MAX_ASSET_BYTES, MAX_FILES, MAX_PROGRAM_BYTES, MAX_SOURCE_BYTES};
use std::path::{Path, PathBuf};

/// A literal that names a file for which the program has no room.
pub struct Oversized<'a> {
    pub importer: ModuleId,
    pub literal: &'a str,
    /// Which bound it passes, and the remedy.
    pub advice: String,
}

impl Sources {
    /// Looks on disk at each import and asset that failed. Sources that did not come from there have none.
    pub fn oversized(&self) -> Vec<Oversized<'_>> {
        let folder_of = |module: usize| self.modules[module].location().and_then(Path::parent);
        let taken: u64 = self.files().map(|(_, file)| file.bytes().len() as u64).sum();
        let advice = |path: PathBuf, is_asset: bool| {
            let (kind, most, count, remedy) = match is_asset {
                true => ("asset", MAX_ASSET_BYTES, self.assets.len(), "read it at run time instead"),
                false => (
                    "module",
                    MAX_SOURCE_BYTES,
                    self.modules.len(),
                    "move its data to a file that is read at run time",
                ),
            };
            let path = path.canonicalize().ok()?;
            let bytes = path.metadata().ok().filter(|found| found.is_file())?.len();
            let cause = if is_asset && !path.starts_with(folder_of(0)?) {
                return None;
            } else if bytes > most as u64 {
                format!("the {kind} is too large: it has {bytes} bytes, and the limit is {} MiB", most >> 20)
            } else if count == MAX_FILES {
                format!("there are too many {kind}s: a program holds at most {MAX_FILES} of them")
            } else if taken + bytes > MAX_PROGRAM_BYTES as u64 {
                format!(
                    "with this {kind}, the program would pass its limit of {} GiB",
                    MAX_PROGRAM_BYTES >> 30
                )
            } else {
                return None;
            };
            Some(format!("{cause}; {remedy}"))
        };
        let mut found = Vec::new();
        for (id, module) in self.graph.modules.iter().enumerate() {
            let Some(folder) = folder_of(id) else { continue };
            let imports = module
                .imports
                .iter()
                .filter(|link| link.1 == Target::Unreadable)
                .map(|link| (&link.0, false));
            let assets = module.assets.iter().filter(|link| link.1.is_none()).map(|link| (&link.0, true));
            found.extend(imports.chain(assets).filter_map(|(literal, is_asset)| {
                Some(Oversized {
                    importer: id as ModuleId,
                    literal,
                    advice: advice(folder.join(literal), is_asset)?,
                })
            }));
        }
        found
    }
}
