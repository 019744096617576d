//! The static checks of `hhy check` and `hhy build`.

mod calls;
mod imports;
mod names;
mod scopes;

use crate::ast::{Ast, Node, NodeId, NodeList};
use crate::diagnostic::{Diagnostic, Level};
use crate::{Module, Project, advice};
use hhy_format::{ModuleId, Pos};
use imports::Links;
use scopes::{Role, Scopes};

/// Advice can cost a search of every visible name, so only this many diagnostics of a file get it.
const MAX_ADVISED: usize = 100;

/// Every diagnostic of every module, syntax errors included, by module and then by position.
/// The deepest input needs [`hhy_format::limits::COMPILER_STACK_BYTES`] of stack.
pub fn check(project: &Project) -> Vec<(ModuleId, Diagnostic)> {
    let links = Links::new(project);
    let of_module = |(id, module): (ModuleId, &Module)| {
        let mut diagnostics = match &module.syntax {
            Ok(ast) => Checker::run(&links, id, ast, None, &[]).diagnostics,
            Err(errors) => errors.clone(),
        };
        diagnostics.sort_by_key(|diagnostic| diagnostic.pos);
        diagnostics.into_iter().map(move |diagnostic| (id, diagnostic))
    };
    (0..).zip(&project.modules).flat_map(of_module).collect()
}

/// Advice for a run-time error at `pos`, if the text alone shows its cause. Needs the stack of [`check`].
/// `outer_names` are variables from outside the project, such as those of a REPL's earlier inputs.
pub fn explain(project: &Project, module: ModuleId, pos: Pos, outer_names: &[&str]) -> Option<String> {
    let ast = project.modules.get(module as usize)?.syntax.as_ref().ok()?;
    let of_checker = Checker::run(&Links::new(project), module, ast, Some(pos), outer_names).explanation;
    of_checker.or_else(|| advice::for_operator(ast, pos).map(String::from))
}

/// What becomes of the value of an item or a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Used,
    Dropped,
}

struct Checker<'a> {
    links: &'a Links<'a>,
    module: ModuleId,
    ast: &'a Ast,
    scopes: Scopes,
    in_loop: bool,
    /// Inside a `parallel` closure, the bindings below this index are made outside it.
    job_floor: u32,
    /// For each symbol, the last Map literal that had it as a key.
    key_owners: Vec<Option<NodeId>>,
    diagnostics: Vec<Diagnostic>,
    /// The position of the run-time error that [`explain`] was asked about.
    explaining: Option<Pos>,
    explanation: Option<String>,
    outer_names: &'a [&'a str],
}

impl<'a> Checker<'a> {
    fn run(
        links: &'a Links<'a>,
        module: ModuleId,
        ast: &'a Ast,
        explaining: Option<Pos>,
        outer_names: &'a [&'a str],
    ) -> Self {
        let mut checker = Checker {
            links,
            module,
            ast,
            scopes: Scopes::new(ast.symbol_count()),
            in_loop: false,
            job_floor: 0,
            key_owners: vec![None; ast.symbol_count()],
            diagnostics: Vec::new(),
            explaining,
            explanation: None,
            outer_names,
        };
        checker.block(ast.root(), Fate::Dropped);
        checker
    }

    #[cold]
    fn report(&mut self, level: Level, id: NodeId, message: &str) -> &mut Diagnostic {
        let message = format!("{message} `{}`", self.ast.token_text(id));
        self.diagnostics.push_mut(Diagnostic::new(level, self.ast.pos(id), message))
    }

    #[cold]
    fn error(&mut self, id: NodeId, message: &str) {
        self.report(Level::Check, id, message);
    }

    /// Gives advice to the last diagnostic, whose mistake is raised at `raised_at` when the program runs.
    #[cold]
    fn advise(&mut self, raised_at: NodeId, advice: impl FnOnce(&Self) -> Option<String>) {
        if self.explaining == Some(self.ast.pos(raised_at)) && self.explanation.is_none() {
            self.explanation = advice(self);
        } else if self.explaining.is_none() && self.diagnostics.len() <= MAX_ADVISED {
            let help = advice(self);
            self.diagnostics.last_mut().expect("advice follows a diagnostic").help = help;
        }
    }

    #[cold]
    fn help(&mut self, raised_at: NodeId, advice: &str) {
        self.advise(raised_at, |_| Some(advice.into()));
    }

    /// Leaves are most nodes, so they cost no call.
    #[inline(always)]
    fn visit(&mut self, id: NodeId) {
        match self.ast.node(id) {
            Node::Name(name) => self.read(id, name),
            Node::Int(_) | Node::Str(_) => {}
            _ => self.visit_parent(id),
        }
    }

    fn visit_parent(&mut self, id: NodeId) {
        match self.ast.node(id) {
            Node::Binary(_, left, right) => {
                self.visit(left);
                self.visit(right);
            }
            Node::Assign { target, value } => {
                self.assign(id, target);
                self.visit(value);
            }
            Node::Call { .. } => self.call(id, 0),
            Node::Pipe { input, stage } => {
                self.visit(input);
                self.call(stage, 1);
            }
            Node::Member { object, name } => {
                self.visit(object);
                if self.explaining == Some(self.ast.pos(id)) {
                    self.explanation = advice::for_method(self.ast.text(name), false);
                }
            }
            Node::Map(entries) => self.map(id, entries),
            Node::Closure { parameter, body } => self.function(&[parameter], body),
            Node::Attempt(body) => self.block(body, Fate::Used),
            Node::Let { name, value, mutable } => {
                self.visit(value);
                self.declare(id, name, if mutable { Role::Mutable } else { self.role_of_value(value) });
            }
            Node::Fn { names, body } => {
                let names = self.ast.list(names);
                self.declare(id, names[0], Role::Function(names.len() as u32 - 1));
                self.function(&names[1..], body);
            }
            Node::Import { .. } | Node::ImportList { .. } | Node::ImportStandard(_) => self.import(id),
            Node::Break | Node::Continue if !self.in_loop => self.stray_loop_control(id),
            node => {
                if matches!(node, Node::Return(_)) && !self.scopes.in_function() {
                    self.error(id, "return outside function or closure");
                    self.help(id, "to end the script, call `exit()`");
                }
                self.ast.for_each_child(id, |child| self.visit(child));
            }
        }
    }

    #[cold]
    fn stray_loop_control(&mut self, id: NodeId) {
        self.error(id, "loop control outside loop");
        if self.scopes.in_function() {
            self.help(id, "it cannot leave a function or closure; use `return`, or `take` to end a Stream");
        }
    }

    fn block(&mut self, block: NodeId, fate: Fate) {
        let outer = self.scopes.open();
        self.items(block, fate);
        self.scopes.close(outer);
    }

    fn items(&mut self, block: NodeId, fate: Fate) {
        let items = self.ast.items(block);
        items.iter().for_each(|&item| self.announce(item));
        if let Some((&last, earlier)) = items.split_last() {
            earlier.iter().for_each(|&item| self.item(item, Fate::Dropped));
            self.item(last, fate);
        }
    }

    /// A statement that holds blocks has the value of the last that ran.
    fn item(&mut self, id: NodeId, fate: Fate) {
        match self.ast.node(id) {
            Node::If { arms, otherwise } => {
                self.ast.list(arms).iter().for_each(|&arm| self.item(arm, fate));
                self.block(otherwise, fate);
            }
            Node::Arm { condition, body } => {
                self.visit(condition);
                self.block(body, fate);
            }
            Node::For { variable, iterable, body } => {
                self.visit(iterable);
                self.binding(variable, |checker| checker.loop_body(body, fate));
            }
            Node::While { condition, body } => {
                self.visit(condition);
                self.loop_body(body, fate);
            }
            Node::Try { body, variable, handler } => {
                self.block(body, fate);
                self.binding(variable, |checker| checker.block(handler, fate));
            }
            Node::Pipe { .. } | Node::Call { .. } if fate == Fate::Dropped => {
                self.visit(id);
                self.dropped_call(id);
            }
            _ => self.visit(id),
        }
    }

    fn loop_body(&mut self, body: NodeId, fate: Fate) {
        let outer = std::mem::replace(&mut self.in_loop, true);
        self.block(body, fate);
        self.in_loop = outer;
    }

    /// Checks `inside` in a scope that holds just `variable`.
    fn binding(&mut self, variable: NodeId, inside: impl FnOnce(&mut Self)) {
        let outer = self.scopes.open();
        self.declare(variable, variable, Role::Given);
        inside(self);
        self.scopes.close(outer);
    }

    fn function(&mut self, parameters: &[NodeId], body: NodeId) {
        let (outer, in_loop) = (self.scopes.open_function(), std::mem::take(&mut self.in_loop));
        parameters.iter().for_each(|&parameter| self.declare(parameter, parameter, Role::Given));
        self.items(body, Fate::Used);
        self.scopes.close(outer);
        self.in_loop = in_loop;
    }

    fn map(&mut self, map: NodeId, entries: NodeList) {
        let ast = self.ast;
        let parts = ast.list(entries).iter().filter_map(|&entry| match ast.node(entry) {
            Node::Entry { key, value } => Some((entry, key, value)),
            _ => None,
        });
        // All keys come first, because a Map among the values takes over `key_owners`.
        for (entry, key, _) in parts.clone() {
            if self.key_owners[key.0 as usize].replace(map) == Some(map) {
                self.error(entry, "duplicate Map key");
            }
        }
        parts.for_each(|(_, _, value)| self.visit(value));
    }
}
