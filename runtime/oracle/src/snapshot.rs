//! The copy of a Function, and of what it can reach, on which a `parallel` job works.

use crate::Evaluator;
use crate::call::Function;
use crate::import::Progress;
use crate::scope::{Scope, Variable};
use hashbrown::HashSet;
use hhy_core::transfer::{Blueprint, Packer, Parcel, Rebuild, Snapshot};
use hhy_core::{Context, Settings, Value};
use hhy_syntax::Module;
use hhy_syntax::ast::Node;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

thread_local! {
    /// Counts the changes, other than assignments, that could alter what a snapshot holds.
    static GENERATION: Cell<u64> = const { Cell::new(0) };
}

pub(crate) fn outdate_all() {
    GENERATION.set(GENERATION.get() + 1);
}

/// The variables that the names in a function's text mean now, and how to make it anew around their copies.
pub(crate) fn take_apart(function: &Function) -> (Vec<Value>, Rebuild) {
    let code = function.code;
    let (mut pending, mut seen) = (vec![code.node], HashSet::new());
    let (mut names, mut cells) = (Vec::new(), Vec::new());
    while let Some(id) = pending.pop() {
        code.ast.for_each_child(id, |child| pending.push(child));
        if let Node::Name(name) = code.ast.node(id)
            && seen.insert(name)
            && let Some(variable) = function.scope.find(code.ast.text(name))
        {
            names.push((code.ast.text(name), variable.mutable));
            cells.push(variable.cell);
        }
    }
    function.scope.mark_as_in_snapshot();
    let rebuild = move |cells: Vec<Value>| {
        let variables =
            names.iter().zip(cells).map(|(&(name, mutable), cell)| (name, Variable { cell, mutable }));
        Value::native_function(Function { code, scope: Scope::holding(variables) })
    };
    (cells, Box::new(rebuild))
}

pub(crate) fn take(evaluator: &Evaluator, value: &Value) -> Box<dyn Snapshot> {
    let modules = evaluator.modules.borrow();
    let job_can_import = modules.iter().any(|(module, _)| has_nested_import(module));
    // A job that loads a module leaves state behind, which the next job must not see.
    let is_reusable = !(job_can_import && modules.iter().any(|(_, it)| matches!(it, Progress::NotStarted)));
    let mut packer = Packer::default();
    let mut pack = |progress: &Progress<Value>| match job_can_import {
        true => progress.clone().map(|value| packer.add(&value)),
        false => Progress::NotStarted,
    };
    let modules = modules.iter().map(|(module, progress)| (*module, pack(progress))).collect();
    packer.add(value);
    let (parcel, is_unchanged) = packer.seal();
    let copy = Arc::new(ProgramCopy { modules, parcel });
    Box::new(Taken { copy, generation: is_reusable.then(|| GENERATION.get()), is_unchanged })
}

fn has_nested_import(module: &Module) -> bool {
    let Ok(ast) = &module.syntax else { return false };
    let is_import = |item: &&_| matches!(ast.node(**item), Node::Import { .. } | Node::ImportList { .. });
    ast.items(ast.root()).iter().filter(is_import).count() < ast.import_literals().len()
}

struct Taken<F> {
    copy: Arc<ProgramCopy>,
    /// `None` if it serves one job only.
    generation: Option<u64>,
    is_unchanged: F,
}

impl<F: Fn() -> bool> Snapshot for Taken<F> {
    fn is_current(&self) -> bool {
        self.generation == Some(GENERATION.get()) && (self.is_unchanged)()
    }

    fn blueprint(&self) -> Arc<dyn Blueprint> {
        self.copy.clone()
    }
}

struct ProgramCopy {
    modules: Vec<(&'static Module, Progress<()>)>,
    /// The value that each of `modules` lacks, in order, and last the one that was asked for.
    parcel: Parcel,
}

impl Blueprint for ProgramCopy {
    fn start(&self, settings: Arc<Settings>) -> (Context, Value) {
        let mut values = self.parcel.unpack().into_iter();
        let mut next = || values.next().unwrap_or_default();
        let modules =
            self.modules.iter().map(|(module, progress)| (*module, progress.clone().map(|()| next())));
        let evaluator = Evaluator { modules: RefCell::new(modules.collect()), ..Evaluator::default() };
        (Context::new(settings, Rc::new(evaluator)), next())
    }
}
