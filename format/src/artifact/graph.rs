//! The resolved imports: a program's files, and where each of their path literals led.

use super::lasting::{Cursor, Put};
use crate::ModuleId;

/// Where an import's path literal led.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Module(ModuleId),
    NotFound,
    Unreadable,
    /// The literal holds U+0000.
    InvalidPath,
    /// The policy keeps the file from being read.
    Denied,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GraphModule {
    /// Relative to the entry script's folder, unless an absolute literal led outside it.
    pub path: String,
    /// Each distinct literal of an `import`, in source order.
    pub imports: Vec<(String, Target)>,
    /// Each distinct literal of `asset` or `asset_bytes`, with its index in [`Graph::assets`] if it was found.
    pub assets: Vec<(String, Option<u32>)>,
}

/// Files are numbered in the order in which a breadth-first walk from the entry script meets them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    pub modules: Vec<GraphModule>,
    /// The path of each asset.
    pub assets: Vec<String>,
}

/// A target is stored as its place in this list, or as the list's length plus a module's index.
const FAILURES: [Target; 4] = [Target::NotFound, Target::Unreadable, Target::InvalidPath, Target::Denied];

impl Target {
    fn encode(self) -> usize {
        match self {
            Target::Module(id) => FAILURES.len() + id as usize,
            failure => FAILURES.iter().take_while(|&&other| other != failure).count(),
        }
    }

    fn decode(number: u32) -> Target {
        number.checked_sub(FAILURES.len() as u32).map_or_else(|| FAILURES[number as usize], Target::Module)
    }
}

impl Graph {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.put_list(&self.modules, |out, module| {
            out.put_blob(module.path.as_bytes());
            out.put_list(&module.imports, |out, (literal, target)| {
                out.put_blob(literal.as_bytes());
                out.put(target.encode());
            });
            out.put_list(&module.assets, |out, (literal, index)| {
                out.put_blob(literal.as_bytes());
                out.put(index.map_or(0, |index| index as usize + 1));
            });
        });
        out.put_list(&self.assets, |out, path| out.put_blob(path.as_bytes()));
        out
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Graph> {
        let module = |cursor: &mut Cursor<'_>| {
            Some(GraphModule {
                path: cursor.text()?.into(),
                imports: cursor.list(|link| Some((link.text()?.into(), Target::decode(link.number()?))))?,
                assets: cursor.list(|link| Some((link.text()?.into(), link.number()?.checked_sub(1))))?,
            })
        };
        let graph = Cursor::whole(bytes, |cursor| {
            Some(Graph {
                modules: cursor.files(module)?,
                assets: cursor.files(|path| Some(path.text()?.into()))?,
            })
        });
        graph.filter(Graph::is_in_order)
    }

    /// Whether each file is there, and is reached, in the order of its number.
    fn is_in_order(&self) -> bool {
        let (mut modules_met, mut assets_met) = (1, 0);
        let meet = |met: &mut usize, index: u32| {
            *met += usize::from(index as usize == *met);
            (index as usize) < *met
        };
        let ordered = self.modules.iter().enumerate().all(|(id, module)| {
            id < modules_met
                && module
                    .imports
                    .iter()
                    .all(|link| !matches!(link.1, Target::Module(to) if !meet(&mut modules_met, to)))
                && module.assets.iter().all(|link| link.1.is_none_or(|index| meet(&mut assets_met, index)))
        });
        ordered && (modules_met, assets_met) == (self.modules.len(), self.assets.len())
    }
}
