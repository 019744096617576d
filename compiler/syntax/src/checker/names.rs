//! Declarations, uses and assignments of names.

use super::Checker;
use super::scopes::Role;
use crate::advice;
use crate::ast::{Node, NodeId, Symbol};
use crate::diagnostic::{Diagnostic, Level};
use hhy_format::contract::flag;
use hhy_format::{Builtin, CoreName, Mistake};

/// What a name stands for where it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Binding(Role),
    Builtin(Builtin),
    Core(CoreName),
    /// It changes when a later declaration runs.
    Changing,
    Undefined,
}

fn predefined(name: &str) -> Meaning {
    let core = || CoreName::from_name(name).map(Meaning::Core);
    Builtin::from_name(name).map(Meaning::Builtin).or_else(core).unwrap_or(Meaning::Undefined)
}

impl Checker<'_> {
    /// Enters what `item` will declare, for the functions above it.
    #[inline]
    pub(super) fn announce(&mut self, item: NodeId) {
        let ast = self.ast;
        let mut enter = |name, role| _ = self.scopes.entry(ast.symbol(name), name, role);
        match ast.node(item) {
            Node::Let { name, mutable, .. } => enter(name, if mutable { Role::Mutable } else { Role::Fixed }),
            Node::Fn { names, .. } => {
                enter(ast.list(names)[0], Role::Function(ast.list(names).len() as u32 - 1))
            }
            Node::Import { alias: Some(alias), .. } => enter(alias, Role::Given),
            Node::ImportList { picks, .. } => {
                ast.picks(picks).for_each(|(_, local)| enter(local, Role::Given))
            }
            Node::Export(declaration) => self.announce(declaration),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn declare(&mut self, statement: NodeId, name: NodeId, role: Role) {
        let symbol = self.ast.symbol(name);
        let binding = self.scopes.entry(symbol, name, role);
        if binding.declared {
            let first = binding.name;
            return self.duplicate(statement, name, first);
        }
        (binding.declared, binding.name, binding.role) = (true, name, role);
        if self.scopes.all(symbol).skip(1).any(|(_, outer)| outer.declared) {
            self.report(Level::Warning, name, "binding shadows an outer name");
        }
    }

    #[cold]
    fn duplicate(&mut self, statement: NodeId, name: NodeId, first: NodeId) {
        self.error(name, "duplicate binding in the same scope");
        let line = self.ast.pos(first).line;
        let remedy = match self.ast.node(statement) {
            Node::Let { .. } => "to change a variable, declare it with `let mut` and assign without `let`",
            _ => "give one of them another name",
        };
        self.help(statement, &format!("it is first declared on line {line}; {remedy}"));
    }

    #[inline]
    pub(super) fn meaning(&self, symbol: Symbol) -> Meaning {
        let mut reachable = self.scopes.reachable(symbol).map(|(_, binding)| binding);
        let predefined = || predefined(self.ast.text(symbol));
        match reachable.next() {
            Some(binding) if binding.role == Role::Standard => predefined(),
            Some(binding) if binding.declared => Meaning::Binding(binding.role),
            Some(later) if reachable.next().is_none() && predefined() == Meaning::Undefined => {
                Meaning::Binding(later.role)
            }
            Some(_) => Meaning::Changing,
            None => predefined(),
        }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, id: NodeId, symbol: Symbol) {
        if self.job_floor != 0 || self.scopes.reachable(symbol).next().is_none() {
            self.read_as(id, symbol, self.meaning(symbol));
        }
    }

    pub(super) fn read_as(&mut self, id: NodeId, symbol: Symbol, meaning: Meaning) {
        match meaning {
            Meaning::Undefined if !self.outer_names.contains(&self.ast.text(symbol)) => {
                self.error(id, "use of undefined name");
                self.advise(id, |checker| checker.advice_for_undefined(symbol));
            }
            Meaning::Builtin(Builtin::Asset | Builtin::AssetBytes) => {
                let (_, message) = Mistake::IndirectAsset(&self.ast.token_text(id)).describe();
                self.diagnostics.push(Diagnostic::new(Level::Check, self.ast.pos(id), message));
                self.help(
                    id,
                    "it is read when the program is compiled; `read_text` reads a file at run time",
                );
            }
            Meaning::Binding(role) => self.capture(id, symbol, role),
            _ => {}
        }
    }

    /// Refuses what a `parallel` job cannot share with its caller.
    fn capture(&mut self, id: NodeId, symbol: Symbol, role: Role) {
        let (kind, help) = match role {
            _ if self.job_floor == 0 => return,
            Role::Mutable => {
                ("mutable", "copy it with a plain `let` first, and return results from the closure")
            }
            Role::Unsendable => ("non-sendable", "a job cannot read an outer Stream; `collect` it first"),
            _ => return,
        };
        if self.scopes.reachable(symbol).next().is_some_and(|(index, _)| index < self.job_floor) {
            self.error(id, &format!("parallel closure cannot capture {kind} binding"));
            self.help(id, help);
        }
    }

    fn visible_names(&self) -> impl Iterator<Item = &str> {
        self.scopes.symbols().map(|symbol| self.ast.text(symbol)).chain(self.outer_names.iter().copied())
    }

    fn advice_for_undefined(&self, symbol: Symbol) -> Option<String> {
        if let Some((_, later)) = self.scopes.all(symbol).next() {
            return Some(format!("it is declared only later, on line {}", self.ast.pos(later.name).line));
        }
        advice::for_undefined_name(self.ast.text(symbol), self.visible_names())
    }

    #[inline]
    pub(super) fn assign(&mut self, assignment: NodeId, target: NodeId) {
        let Node::Name(symbol) = self.ast.node(target) else {
            return self.assign_to_part(assignment, target);
        };
        match self.meaning(symbol) {
            Meaning::Binding(Role::Mutable) => self.capture(target, symbol, Role::Mutable),
            Meaning::Changing if self.scopes.reachable(symbol).any(|(_, it)| it.role == Role::Mutable) => {}
            _ => self.refuse_assignment(assignment, target, symbol),
        }
    }

    #[cold]
    fn refuse_assignment(&mut self, assignment: NodeId, target: NodeId, symbol: Symbol) {
        let name = self.ast.text(symbol);
        let Some((_, binding)) = self.scopes.reachable(symbol).next() else {
            self.error(target, "assignment to undefined name");
            return self.advise(assignment, |checker| {
                let similar = advice::nearest(name, checker.visible_names());
                Some(similar.unwrap_or_else(|| format!("declare it first: `let mut {name} = ...`")))
            });
        };
        self.error(target, "assignment to immutable binding");
        let help = match binding.role {
            Role::Fixed | Role::Unsendable => {
                format!("declare it with `let mut {name}`, on line {}", self.ast.pos(binding.name).line)
            }
            _ => format!("only a `let mut` can change; make one from it: `let mut new_{name} = {name}`"),
        };
        self.help(assignment, &help);
    }

    #[cold]
    fn assign_to_part(&mut self, assignment: NodeId, target: NodeId) {
        self.error(target, "assignment target must be a variable");
        let owner = |object| match self.ast.node(object) {
            Node::Name(name) => self.ast.text(name),
            _ => "value",
        };
        let help = match self.ast.node(target) {
            Node::Member { object, name } => {
                let (map, key) = (owner(object), self.ast.text(name));
                format!("a Map never changes; store a new one: `{map} = put({map}, \"{key}\", ...)`")
            }
            Node::Index { object, .. } => {
                let it = owner(object);
                format!(
                    "store a new List with `{it} = set_at({it}, i, v)`, or a new Map with `{it} = put({it}, k, v)`"
                )
            }
            _ => "to compare, write `==`".into(),
        };
        self.help(assignment, &help);
        self.visit(target);
    }

    /// The role of a plain `let` with this initializer.
    #[inline]
    pub(super) fn role_of_value(&self, value: NodeId) -> Role {
        let callee = match self.ast.node(value) {
            Node::Name(name) if self.meaning(name) == Meaning::Binding(Role::Unsendable) => {
                return Role::Unsendable;
            }
            Node::Pipe { stage, .. } => self.ast.call_parts(stage).0,
            Node::Call { callee, .. } => callee,
            _ => return Role::Fixed,
        };
        match self.callee_meaning(callee) {
            // Its contract says Stream, but `range` gives a Range.
            Meaning::Builtin(Builtin::Range) => Role::Fixed,
            Meaning::Builtin(builtin) if !builtin.contract().has(flag::SEND) => Role::Unsendable,
            _ => Role::Fixed,
        }
    }
}
