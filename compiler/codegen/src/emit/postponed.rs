//! Updates that wait for the operands after them, which often still read the collection being updated.
//!
//! In `{ items: append(s.items, x), n: s.n + 1 }`, `s` holds the List until `s.n` is read. An update has no effect, so
//! once a test has shown that it will succeed, no one can tell when it is made.

use super::calls::Arguments;
use super::values::Operand;
use super::variables::Place;
use super::{Body, Emitter, Val, Want};
use crate::assemble::Reg;
use crate::resolve::Binding;
use hhy_format::Builtin;
use hhy_format::Construct;
use hhy_format::code::{Op, Site};
use hhy_syntax::ast::{Node, NodeId};

/// Longer chains and deeper nests are made as they are met.
const MAX_STEPS: usize = 8;
const MAX_DEPTH: usize = 3;

/// Updates of one kind, made one after another on the collection in `work`.
pub struct Postponed<'a> {
    builtin: Builtin,
    work: Reg,
    steps: Vec<Step<'a>>,
}

struct Step<'a> {
    key: Val<'a>,
    item: Val<'a>,
    /// The updates that the item still waits for.
    inner: Option<Postponed<'a>>,
    site: Site,
}

impl<'a> Emitter<'a> {
    fn simple_update(&self, operand: Operand<'a>) -> Option<(Builtin, Arguments<'a>, Site)> {
        let Operand::Node(node) = operand else { return None };
        matches!(self.body.ast.node(node), Node::Call { .. } | Node::Pipe { .. }).then_some(())?;
        self.builtin_call(node)
            .filter(|call| matches!(call.0, Builtin::Append | Builtin::Put | Builtin::SetAt))
    }

    /// Whether this is an update of the result of another of its kind.
    pub(super) fn is_chain(&self, builtin: Builtin, arguments: &[Operand<'a>]) -> bool {
        self.simple_update(arguments[0]).is_some_and(|inner| inner.0 == builtin)
    }

    /// Evaluates an operand into `register`. An update leaves more registers in use, until it is completed.
    pub(super) fn evaluate_or_postpone(
        &mut self,
        operand: Operand<'a>,
        register: Reg,
        depth: usize,
    ) -> Option<Postponed<'a>> {
        match self.simple_update(operand).filter(|_| depth < MAX_DEPTH) {
            Some((builtin, arguments, site)) => {
                Some(self.postpone(builtin, &arguments, site, register, depth))
            }
            None => {
                self.operand(operand, Want::fresh(register));
                None
            }
        }
    }

    pub(super) fn postpone(
        &mut self,
        builtin: Builtin,
        arguments: &[Operand<'a>],
        site: Site,
        work: Reg,
        depth: usize,
    ) -> Postponed<'a> {
        let mut calls = vec![(Arguments::from(arguments), site)];
        while calls.len() < MAX_STEPS
            && let Some((_, inner, site)) =
                self.simple_update(calls[calls.len() - 1].0[0]).filter(|inner| inner.0 == builtin)
        {
            calls.push((inner, site));
        }
        self.operand(calls[calls.len() - 1].0[0], Want::fresh(work));
        let step = |(arguments, site): (Arguments<'a>, Site)| {
            let key = match (builtin, arguments[1]) {
                (Builtin::Append, _) => Val::NULL,
                (_, Operand::Node(key)) if matches!(self.body.ast.node(key), Node::Str(_)) => {
                    self.value(key, Want::Any)
                }
                (_, key) => Val::Variable(self.push(key)),
            };
            let item = self.allocate();
            let inner = self.evaluate_or_postpone(arguments[arguments.len() - 1], item, depth + 1);
            // These updates keep a collection's type, and `set_at` its length, so the first collection can be tested.
            let (mark, fails, succeeds) = (self.top, self.code.label(), self.code.label());
            self.skip_unless_sure(builtin, work, key, fails);
            self.jump(succeeds);
            self.code.place(fails);
            self.change(builtin, work, key, Val::NULL, site);
            self.code.place(succeeds);
            self.top = mark;
            Step { key, item: Val::Temp(item), inner, site }
        };
        Postponed { builtin, work, steps: calls.into_iter().rev().map(step).collect() }
    }

    /// Makes the updates. Nothing can fail from here to the end of the expression that `want`s them.
    pub(super) fn complete_all(&mut self, updates: Vec<Postponed<'a>>, want: Want) {
        if updates.is_empty() {
            return;
        }
        let hints = self.hints_for_copies(want);
        self.apply_hints(hints, None);
        updates.into_iter().for_each(|update| self.complete(update));
    }

    fn complete(&mut self, Postponed { builtin, work, steps }: Postponed<'a>) {
        for Step { key, item, inner, site } in steps {
            let mark = self.top;
            if let Some(inner) = inner {
                if builtin != Builtin::Append {
                    let key = self.register(key);
                    self.op(Op::Detach, work, key, 0);
                }
                self.complete(inner);
            }
            self.change(builtin, work, key, item, site);
            self.top = mark;
        }
    }

    /// Like `fill_window`, for the operands of a literal whose value is `want`ed.
    pub(super) fn fill_literal(&mut self, first: Reg, operands: &[Operand<'a>], want: Want) {
        if operands.iter().all(|&operand| self.simple_update(operand).is_none()) {
            return self.fill_window(first, operands.iter().copied());
        }
        (1..operands.len()).for_each(|_| _ = self.allocate());
        let updates = (first..)
            .zip(operands)
            .filter_map(|(register, &operand)| self.evaluate_or_postpone(operand, register, 0))
            .collect();
        self.complete_all(updates, want);
        self.top = usize::from(first) + operands.len();
    }

    /// For `m = put(m, key, variable)` or its like, with a plain key: the builtin, where `m` is, the key and the site.
    fn stores_back(&self, item: NodeId, variable: Binding) -> Option<(Builtin, Place<'a>, NodeId, Site)> {
        let Body { ast, facts, .. } = self.body;
        let Node::Assign { target, value } = ast.node(item) else { return None };
        let (builtin, arguments, _) = self.simple_update(Operand::Node(value))?;
        let &[Operand::Node(owner), Operand::Node(key), Operand::Node(stored)] = &arguments[..] else {
            return None;
        };
        let (owner, key_binding) = (facts.binding(owner), facts.binding(key));
        let Binding::Variable(id) = owner else { return None };
        let is_plain_key = matches!(ast.node(key), Node::Str(_) | Node::Int(_))
            || matches!(key_binding, Binding::Variable(_));
        let is_store = facts.binding(target) == owner
            && facts.binding(stored) == variable
            && self.variable(id).is_mutable;
        (is_store && is_plain_key && owner != variable && key_binding != variable)
            .then(|| (builtin, self.storage(id), key, self.site(item, Construct::Assign)))
    }

    /// Emits `item` if it updates a local variable which `next` stores in a collection, whose old entry it lets go first.
    pub(super) fn update_before_store(&mut self, item: NodeId, next: NodeId) -> Option<()> {
        matches!(self.body.ast.node(next), Node::Assign { .. }).then_some(())?;
        let (name, value) = match self.body.ast.node(item) {
            Node::Let { name, value, .. } | Node::Assign { target: name, value } => (name, value),
            _ => return None,
        };
        let (builtin, arguments, site) = self.simple_update(Operand::Node(value))?;
        let (id, variable) = self
            .declared(name)
            .filter(|(_, it)| !it.is_global && !it.needs_cell() && it.owner == self.body.function.id)?;
        let is_declaration = matches!(self.body.ast.node(item), Node::Let { .. });
        let (outer, place, key, assignment) = self.stores_back(next, Binding::Variable(id))?;
        ((is_declaration || variable.is_mutable) && !self.code.is_in_try()).then_some(())?;

        let (mark, work, skip) = (self.top, self.allocate(), self.code.label());
        let update = self.postpone(builtin, &arguments, site, work, 0);
        let (owner, key) = (self.read(place, Want::Any), self.in_register(key));
        let owner = self.register(owner);
        self.skip_unless_sure(outer, owner, Val::Variable(key), skip);
        let is_shared = !matches!(place, Place::Value(_));
        is_shared.then(|| self.release(place));
        self.op(Op::Detach, owner, key, 0);
        is_shared.then(|| self.write(place, Val::Variable(owner), assignment));
        self.code.place(skip);
        self.complete(update);
        self.top = mark + 1;
        if is_declaration {
            self.declare(name, Val::Variable(work), mark, site, Want::Nothing);
        } else {
            self.write(self.storage(id), Val::Temp(work), site);
            self.top = mark;
        }
        Some(())
    }

    /// Whether a literal may make use of the hints that come with its `Want`.
    pub(super) fn is_literal_with_updates(&self, node: NodeId) -> bool {
        let Node::Map(entries) = self.body.ast.node(node) else { return false };
        self.body
            .ast
            .list(entries)
            .iter()
            .any(|&entry| self.simple_update(Operand::Node(self.entry(entry).1)).is_some())
    }
}
