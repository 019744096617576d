//! Parses an entry script and everything that it imports.

use hashbrown::HashMap;
use hhy_codegen::workers;
use hhy_format::artifact::Target;
use hhy_policy::Policy;
use hhy_store::{Content, Resolver, Script, Sources};
use hhy_syntax::ast::{Ast, Symbol};
use hhy_syntax::{Diagnostic, Module, Project};
use std::sync::Arc;

/// A program's trees, with what they were made from. Both list the modules in the same order.
#[derive(Debug)]
pub struct Program {
    pub project: Project,
    pub sources: Sources,
}

type Syntax = Result<Ast, Vec<Diagnostic>>;

impl Program {
    /// Reads a script's modules from disk, under no policy.
    pub fn from_script(script: Script) -> Program {
        Program::from_disk(&mut Resolver::new(script, Policy::default()))
    }

    /// Walks the imports breadth first, parsing the modules of each level side by side.
    pub fn from_disk(resolver: &mut Resolver) -> Program {
        resolver.restart();
        let mut modules = Vec::new();
        while modules.len() < resolver.sources().modules.len() {
            for syntax in parse_all(&resolver.sources().modules[modules.len()..]) {
                let id = modules.len();
                modules.push(Module {
                    path: resolver.sources().graph.modules[id].path.clone(),
                    imports: follow_each(&syntax, Ast::import_literals, |literal| {
                        resolver.import(id, literal)
                    }),
                    assets: assets(&syntax, |literal| resolver.asset(id, literal)),
                    syntax,
                });
            }
        }
        Program { project: Project { modules }, sources: resolver.restart() }
    }

    /// Parses sources whose imports are resolved already, such as those that an artifact carries.
    pub fn from_sources(sources: Sources) -> Program {
        let modules =
            parse_all(&sources.modules).into_iter().zip(&sources.graph.modules).map(|(syntax, known)| {
                let (targets, found) = (by_literal(&known.imports), by_literal(&known.assets));
                Module {
                    path: known.path.clone(),
                    imports: follow_each(&syntax, Ast::import_literals, |literal| {
                        targets.get(literal).copied().unwrap_or(Target::NotFound)
                    }),
                    assets: assets(&syntax, |literal| found.get(literal).copied().flatten()),
                    syntax,
                }
            });
        Program { project: Project { modules: modules.collect() }, sources }
    }
}

fn parse_all(files: &[Arc<Content>]) -> Vec<Syntax> {
    workers::map(
        threads_for(files.iter().map(|file| file.bytes())),
        files,
        || (),
        |(), file| hhy_syntax::parse(file.bytes()),
    )
}

pub(crate) fn threads_for<'a>(files: impl Iterator<Item = &'a [u8]>) -> usize {
    const BYTES_PER_THREAD: usize = 48 << 10;
    workers::threads_for(files.map(<[u8]>::len).sum::<usize>() / BYTES_PER_THREAD)
}

fn by_literal<T: Copy>(links: &[(String, T)]) -> HashMap<&str, T> {
    links.iter().map(|(literal, end)| (literal.as_str(), *end)).collect()
}

/// Calls `follow` once for each distinct literal, in source order.
fn follow_each<T>(
    syntax: &Syntax,
    literals: fn(&Ast) -> &[Symbol],
    mut follow: impl FnMut(&str) -> T,
) -> HashMap<Symbol, T> {
    let mut ends = HashMap::new();
    if let Ok(ast) = syntax {
        for &literal in literals(ast) {
            ends.entry(literal).or_insert_with(|| follow(ast.text(literal)));
        }
    }
    ends
}

fn assets(syntax: &Syntax, follow: impl FnMut(&str) -> Option<u32>) -> HashMap<Symbol, u32> {
    let ends = follow_each(syntax, Ast::asset_literals, follow);
    ends.into_iter().filter_map(|(literal, index)| Some((literal, index?))).collect()
}
