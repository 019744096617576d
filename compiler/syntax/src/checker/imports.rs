//! Imports: where they lead, what is exported there, and which of them close a cycle.

use super::Checker;
use super::scopes::Role;
use crate::ast::{Node, NodeId};
use crate::{ImportTarget, Module, Project, advice};
use hashbrown::HashSet;
use hhy_format::limits;
use hhy_format::{CoreName, ModuleId};

/// What the modules of a project know of each other.
pub(super) struct Links<'a> {
    project: &'a Project,
    exported: HashSet<(ModuleId, &'a str)>,
    /// Each importer and imported module where the latter is still being loaded.
    back_edges: HashSet<(ModuleId, ModuleId)>,
}

/// What a module or an asset has to be, for advice.
pub(super) fn file_bounds(max_bytes: usize) -> String {
    let (each, files, total) = (max_bytes >> 20, limits::MAX_FILES, limits::MAX_PROGRAM_BYTES >> 30);
    format!(
        "must name a readable file of at most {each} MiB; a program holds at most {files} of them, and {total} GiB"
    )
}

impl<'a> Links<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut links = Links { project, exported: HashSet::new(), back_edges: back_edges(project) };
        // Nothing can import from the entry script.
        for module in 1..project.modules.len() as ModuleId {
            links.exported.extend(links.exports(module).map(|name| (module, name)));
        }
        links
    }

    pub fn module(&self, id: ModuleId) -> &'a Module {
        &self.project.modules[id as usize]
    }

    /// In source order.
    pub fn exports(&self, module: ModuleId) -> impl Iterator<Item = &'a str> + use<'a> {
        self.module(module).syntax.iter().flat_map(|ast| {
            let names = ast.items(ast.root()).iter().filter_map(|&item| ast.exported_name(item));
            names.map(|name| ast.text(ast.symbol(name)))
        })
    }
}

/// A depth-first walk with a stack of its own, since a chain of imports may be of any length.
fn back_edges(project: &Project) -> HashSet<(ModuleId, ModuleId)> {
    let targets = |id: ModuleId| {
        let module = &project.modules[id as usize];
        let literals = module.syntax.iter().flat_map(|ast| ast.import_literals());
        literals.filter_map(|literal| match module.imports.get(literal) {
            Some(&ImportTarget::Module(target)) => Some(target),
            _ => None,
        })
    };
    let (mut seen, mut finished, mut edges) = (HashSet::<_>::from([0]), HashSet::new(), HashSet::new());
    let mut loading = vec![(0, targets(0))];
    while let Some((importer, remaining)) = loading.last_mut() {
        match remaining.next() {
            Some(target) if seen.insert(target) => loading.push((target, targets(target))),
            Some(target) if !finished.contains(&target) => _ = edges.insert((*importer, target)),
            Some(_) => {}
            None => finished.extend(loading.pop().map(|(done, _)| done)),
        }
    }
    edges
}

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn import(&mut self, id: NodeId) {
        let ast = self.ast;
        match ast.node(id) {
            Node::Import { path, alias } => {
                let role = self.follow(id, path).map_or(Role::Given, Role::Module);
                alias.into_iter().for_each(|alias| self.declare(id, alias, role));
            }
            Node::ImportList { path, picks } => {
                let module = self.follow(id, path);
                for (exported, local) in ast.picks(picks) {
                    module.into_iter().for_each(|module| self.require_export(id, module, exported));
                    self.declare(id, local, Role::Given);
                }
            }
            Node::ImportStandard(parts) => self.import_standard(id, ast.list(parts)),
            other => unreachable!("{other:?} is no import"),
        }
    }

    fn import_standard(&mut self, import: NodeId, parts: &[NodeId]) {
        let name = self.ast.text(self.ast.symbol(parts[0]));
        if parts.len() == 1 && matches!(CoreName::from_name(name), Some(CoreName::Http | CoreName::Datetime))
        {
            return self.declare(import, parts[0], Role::Standard);
        }
        self.error(parts[0], "ModuleNotFoundError(HHY_MODULE_NOT_FOUND): standard module is not installed");
        let help =
            format!("the built-ins need no import; for a file, write `import \"{name}.hhy\" as {name}`");
        self.help(import, &help);
    }

    /// The module that `path` leads to, if its exports can be known.
    fn follow(&mut self, import: NodeId, path: NodeId) -> Option<ModuleId> {
        let literal = self.ast.symbol(path);
        match *self.links.module(self.module).imports.get(&literal)? {
            ImportTarget::Module(target) if self.links.back_edges.contains(&(self.module, target)) => {
                self.error(path, "circular module import");
                self.help(import, "move what both modules need into a third");
            }
            ImportTarget::Module(target) => {
                return self.links.module(target).syntax.is_ok().then_some(target);
            }
            ImportTarget::NotFound => {
                self.error(path, "module file was not found");
                let has_suffix = self.ast.text(literal).ends_with(".hhy");
                let suffix = if has_suffix { "" } else { ", and `.hhy` is not added" };
                self.help(import, &format!("the path is relative to the importing file{suffix}"));
            }
            ImportTarget::Unreadable => {
                self.error(path, "cannot read module");
                self.help(import, &format!("the path {}", file_bounds(limits::MAX_SOURCE_BYTES)));
            }
            ImportTarget::Denied => self.error(path, "the policy denies importing module"),
            ImportTarget::InvalidPath => self.error(path, "module path cannot contain U+0000"),
        }
        None
    }

    fn require_export(&mut self, import: NodeId, module: ModuleId, exported: NodeId) {
        let name = self.ast.text(self.ast.symbol(exported));
        if self.links.exported.contains(&(module, name)) {
            return;
        }
        self.error(exported, "module does not export requested name");
        self.advise(import, |checker| {
            Some(advice::for_missing_export(name, &checker.links.exports(module).collect::<Vec<_>>()))
        });
    }
}
