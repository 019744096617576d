//! `hhy repl`.

mod completion;
mod lines;

use crate::diagnostics::{explain, render_all, render_module_syntax, render_uncaught};
use crate::failure::{Failure, Status, tell};
use clap::ArgMatches;
use hhy_format::ModuleId;
use hhy_host::{Outcome, Session};
use hhy_project::Program;
use hhy_store::{Content, Script};
use hhy_syntax::ast::{Ast, Node};
use hhy_syntax::lexer::Continuation;
use hhy_syntax::{ImportTarget, Module};
use lines::{Line, Lines};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

pub fn execute(_: &ArgMatches) -> Status {
    if let Some(name) = crate::settings::standing_restriction() {
        return Err(Failure::refused(format!(
            "the REPL runs unconfined, unsigned code, and {name} is set; unset it for this command"
        )));
    }
    // One stack serves the whole session, so an input does not map its own.
    hhy_host::with_stack(Session::stack_bytes(), || {
        let session = RefCell::new(Session::new());
        let mut lines = Lines::open(&session)?;
        let mut repl = Repl { session: &session, files: Vec::new(), imported: HashMap::new(), inputs: 0 };
        let (mut input, mut continuation) = (Vec::new(), Continuation::default());
        loop {
            match lines.read(if input.is_empty() { ">>> " } else { "... " })? {
                Line::Text(line) if input.is_empty() && matches!(&line[..], b":quit" | b":exit") => {
                    return Ok(0);
                }
                Line::Text(line) => {
                    input.extend([&line[..], b"\n"].concat());
                    if continuation.goes_on_after(&String::from_utf8_lossy(&line)) {
                        continue;
                    }
                    if let Some(status) = repl.evaluate(std::mem::take(&mut input)) {
                        return Ok(status);
                    }
                }
                Line::Abandoned => input.clear(),
                // What is left does not parse, and is reported so.
                Line::End => return Ok(repl.evaluate(input).unwrap_or(0)),
            }
            continuation = Continuation::default();
        }
    })
}

struct Repl<'a> {
    session: &'a RefCell<Session>,
    /// The path and text of each of the session's modules: every input, and every file imported.
    files: Vec<(String, Arc<Content>)>,
    imported: HashMap<String, ModuleId>,
    inputs: usize,
}

impl Repl<'_> {
    /// Runs one input and shows what came of it. Gives a status if the session is to end.
    fn evaluate(&mut self, text: Vec<u8>) -> Option<u8> {
        self.inputs += 1;
        let program = Program::from_script(Script::from_text(&format!("<repl:{}>", self.inputs), text));
        let (sources, input) = (program.sources.clone(), self.files.len() as ModuleId);
        let echo = match &program.project.modules[0] {
            Module { syntax: Ok(ast), .. } => is_echoed(ast),
            Module { syntax: Err(errors), path, .. } => {
                tell(&render_all(path, Some(sources.modules[0].bytes()), errors));
                return None;
            }
        };
        self.add(program);
        let outcome = self.session.borrow_mut().run(input, echo)?;
        tell(&match outcome {
            Outcome::Exit(status) => return Some(status),
            Outcome::Uncaught { module, pos, payload, help, stack, .. } => {
                let names = self.session.borrow().variables();
                let help = help
                    .or_else(|| (module == input).then(|| explain(&sources, 0, pos, &payload, &names))?);
                let (path, content) = &self.files[if pos.line == 0 { input } else { module } as usize];
                render_uncaught(path, Some(content.bytes()), pos, &payload, help.as_deref(), &stack)
            }
            Outcome::ModuleSyntax { module, errors } => {
                let (path, content) = &self.files[module as usize];
                // Once the file is mended, the next import reads it again.
                self.imported.remove(path);
                render_module_syntax(path, Some(content.bytes()), errors)
            }
        });
        None
    }

    /// Adds an input, and those of its modules that the session has not met, under the session's numbers.
    fn add(&mut self, Program { project, sources }: Program) {
        let (first_new, mut ids) = (self.files.len() as ModuleId, Vec::new());
        for (module, content) in project.modules.iter().zip(&sources.modules) {
            ids.push(*self.imported.entry(module.path.clone()).or_insert_with(|| {
                self.files.push((module.path.clone(), content.clone()));
                self.files.len() as ModuleId - 1
            }));
        }
        let mut session = self.session.borrow_mut();
        let first_asset =
            session.add_assets(sources.assets.iter().map(|asset| &*asset.bytes().to_vec().leak()));
        for (mut module, _) in project.modules.into_iter().zip(&ids).filter(|(_, id)| **id >= first_new) {
            for target in module.imports.values_mut() {
                if let ImportTarget::Module(id) = target {
                    *id = ids[*id as usize];
                }
            }
            module.assets.values_mut().for_each(|index| *index += first_asset);
            session.add_module(Box::leak(Box::new(module)));
        }
    }
}

/// Whether the last item is an expression that does not print its own value.
fn is_echoed(ast: &Ast) -> bool {
    let Some(&last) = ast.items(ast.root()).last() else { return false };
    let callee = match ast.node(last) {
        Node::Call { callee, .. } => callee,
        Node::Pipe { stage, .. } => ast.call_parts(stage).0,
        other => return !other.is_statement(),
    };
    !matches!(ast.node(callee), Node::Name(name) if matches!(ast.text(name), "print" | "print_error"))
}
