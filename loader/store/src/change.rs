//! Tells, without parsing, whether the files on disk are those that an artifact was compiled from.

use crate::resolver::Resolver;
use hhy_format::artifact::{Digest, Graph, Manifest, Target};

/// The first difference, in the order in which the compiler meets the files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub is_entry_script: bool,
    /// Relative to the entry script's folder.
    pub path: String,
    /// What happened to it. The text follows its path.
    pub what: &'static str,
}

/// One end of a literal: a file's index and path, and its digest.
type End<'a> = Option<(u32, &'a str, Option<Digest>)>;

fn compare(then: End<'_>, now: End<'_>) -> Result<(), Change> {
    let (path, what) = match (then, now) {
        (Some(then), Some(now)) if (then.0, then.1) != (now.0, now.1) => {
            (then.1, "now leads to another file")
        }
        (Some(then), Some(now)) if then.2 != now.2 => (then.1, "has changed"),
        (Some(then), None) => (then.1, "is gone, or can no longer be read"),
        (None, Some(now)) => (now.1, "has appeared"),
        _ => return Ok(()),
    };
    Err(Change { is_entry_script: false, path: path.into(), what })
}

fn module_end<'a>(target: Target, graph: &'a Graph, digest: impl Fn(usize) -> Option<Digest>) -> End<'a> {
    let Target::Module(id) = target else { return None };
    Some((id, &graph.modules[id as usize].path, digest(id as usize)))
}

fn asset_end<'a>(index: Option<u32>, graph: &'a Graph, digest: impl Fn(usize) -> Option<Digest>) -> End<'a> {
    index.map(|index| (index, graph.assets[index as usize].as_str(), digest(index as usize)))
}

impl Resolver {
    /// Resolves each literal of `graph` again. If all is as it was, the resolver then holds the whole program.
    pub fn replay(&mut self, graph: &Graph, manifest: &Manifest) -> Result<(), Change> {
        self.restart();
        let script = self.script();
        if (&script.name, script.content.digest()) != (&graph.modules[0].path, manifest.modules[0]) {
            return Err(Change { is_entry_script: true, path: script.name.clone(), what: "has changed" });
        }
        for (id, module) in graph.modules.iter().enumerate() {
            for (literal, then) in &module.imports {
                let now = self.import(id, literal);
                let found = self.sources();
                compare(
                    module_end(*then, graph, |id| manifest.modules.get(id).copied()),
                    module_end(now, &found.graph, |id| Some(found.modules[id].digest())),
                )?;
                if now != *then {
                    let path =
                        std::path::Path::new(&module.path).with_file_name(literal).display().to_string();
                    return Err(Change {
                        is_entry_script: false,
                        path,
                        what: "is unavailable for another reason",
                    });
                }
            }
            for (literal, then) in &module.assets {
                let now = self.asset(id, literal);
                let found = self.sources();
                compare(
                    asset_end(*then, graph, |index| manifest.assets.get(index).copied()),
                    asset_end(now, &found.graph, |index| Some(found.assets[index].digest())),
                )?;
            }
        }
        Ok(())
    }
}
