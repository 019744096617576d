//! The AST evaluator, which the other engines must agree with.
//!
//! It follows the language's description step by step: every name is looked up by its text each time, and
//! every block gets a scope. Its one shortcut keeps `xs = append(xs, x)` from copying `xs`.

mod call;
mod expression;
mod import;
mod profile;
mod scope;
mod snapshot;
mod statement;

pub use profile::arm as arm_profile;

use hhy_core::fault::{Place, StackEntry};
use hhy_core::{Context, Fault, Result, Settings, Value};
use hhy_format::{Construct, ModuleId};
use hhy_syntax::ast::{Ast, NodeId};
use hhy_syntax::{Module, Project};
use import::Progress;
use scope::Scope;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// Runs the entry script to its end.
pub fn run(project: &'static Project, settings: Arc<Settings>) -> Result<()> {
    let mut session = Session::new(settings);
    project.modules.iter().for_each(|module| session.add_module(module));
    session.run(0).map(drop)
}

/// A top-level scope in which one script after another can run.
pub struct Session {
    evaluator: Rc<Evaluator>,
    pub cx: Context,
    scope: Scope,
}

impl Session {
    pub fn new(settings: Arc<Settings>) -> Session {
        let evaluator = Rc::new(Evaluator::default());
        Session { cx: Context::new(settings, evaluator.clone()), evaluator, scope: Scope::root() }
    }

    /// Gives `module` the next [`ModuleId`].
    pub fn add_module(&mut self, module: &'static Module) {
        self.evaluator.modules.borrow_mut().push((module, Progress::NotStarted));
    }

    /// Runs a module as a script, and gives the value of its last item.
    pub fn run(&mut self, module: ModuleId) -> Result<Value> {
        let env = self.evaluator.begin_module(module, self.scope.clone())?;
        finish_body(self.evaluator.items(&mut self.cx, &env, env.ast.root()))
    }

    /// The names declared so far, sorted.
    pub fn variable_names(&self) -> Vec<&'static str> {
        self.scope.names()
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        self.scope.find(name).map(|variable| variable.cell().get())
    }
}

#[derive(Default)]
struct Evaluator {
    modules: RefCell<Vec<(&'static Module, Progress<Value>)>>,
    /// The active calls of functions and closures, outermost first. `cx.level` is their number.
    calls: RefCell<Vec<ActiveCall>>,
    /// The call or `for` that has handed control to the library.
    running: Cell<Site>,
}

struct ActiveCall {
    /// The construct that was running in the caller.
    from: Place,
    entry: Option<StackEntry>,
}

/// A construct at which an error can arise.
#[derive(Clone, Copy)]
struct Site {
    place: Place,
    construct: Construct,
}

impl Default for Site {
    fn default() -> Site {
        Site { place: Place::default(), construct: Construct::Call }
    }
}

/// Where a node is evaluated.
#[derive(Clone)]
struct Env {
    module: ModuleId,
    ast: &'static Ast,
    scope: Scope,
    /// Whether a loop body of the same function encloses it.
    in_loop: bool,
}

impl Env {
    fn inner(&self) -> Env {
        Env { scope: self.scope.child(), ..*self }
    }

    fn site(&self, id: NodeId, construct: Construct) -> Site {
        Site { place: Place { module: self.module, pos: self.ast.pos(id) }, construct }
    }

    /// The text of a `Name` or `Str` node.
    fn text(&self, id: NodeId) -> &'static str {
        self.ast.text(self.ast.symbol(id))
    }
}

/// Why a node gave no value. A fault in here has been located.
enum Unwind {
    Fault(Fault),
    Return(Value),
    Break,
    Continue,
}

type Evaluated<T = Value> = std::result::Result<T, Unwind>;

/// The result of a function's or file's body.
fn finish_body(evaluated: Evaluated) -> Result<Value> {
    match evaluated {
        Ok(value) | Err(Unwind::Return(value)) => Ok(value),
        Err(Unwind::Fault(fault)) => Err(fault),
        Err(Unwind::Break | Unwind::Continue) => unreachable!("loop control unwinds only inside a loop"),
    }
}

impl Evaluator {
    /// Places the error of `result`, unless it has a place already, at `site`.
    fn at<T>(&self, cx: &Context, site: Site, result: Result<T>) -> Evaluated<T> {
        result.map_err(|fault| self.raise(cx, site, fault))
    }

    #[cold]
    fn raise(&self, cx: &Context, site: Site, fault: impl Into<Fault>) -> Unwind {
        let mut fault = fault.into();
        if fault.needs_location() {
            self.locate_at(cx, site, &mut fault);
        }
        Unwind::Fault(fault)
    }

    fn locate_at(&self, cx: &Context, site: Site, fault: &mut Fault) {
        let calls = self.calls.borrow();
        let mut builtins = cx.pulling.iter().peekable();
        let mut active = Vec::new();
        for level in 0..=calls.len() {
            let call = calls.get(level);
            let place = call.map_or(site.place, |call| call.from);
            while let Some((_, builtin)) = builtins.next_if(|(called_at, _)| *called_at == level) {
                active.push(StackEntry { name: builtin.name(), place, is_stage: true });
            }
            active.extend(call.and_then(|call| call.entry));
        }
        fault.locate(&cx.settings, active, site.place, site.construct);
    }

    /// Does `work`, which may call back into the evaluator, on behalf of `site`.
    fn running_at<T>(
        &self,
        cx: &mut Context,
        site: Site,
        work: impl FnOnce(&mut Context) -> Result<T>,
    ) -> Evaluated<T> {
        let outer = self.running.replace(site);
        let result = work(cx);
        self.running.set(outer);
        self.at(cx, site, result)
    }
}
