//! The bodies of `for` loops and of `reduce` that only add to totals, keep extremes or append to a List.

use super::{Builder, Held, Mask};
use crate::assemble::Reg;
use crate::emit::Val;
use crate::emit::values::Operand;
use crate::emit::variables::Place;
use crate::resolve::Stage;
use hhy_format::Builtin;
use hhy_format::kernel::KernelOp;
use hhy_syntax::ast::{BinaryOp, Node, NodeId};

impl<'a> Builder<'_, 'a> {
    /// Adds a step that changes `target` by what `term` pushes.
    pub(super) fn fold(
        &mut self,
        op: KernelOp,
        target: Reg,
        mask: Mask,
        term: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.targets.push(target);
        self.push(if mask.is_some() { KernelOp::LoadBool } else { KernelOp::True }, mask.unwrap_or(0))?;
        term(self)?;
        self.push(op, target.into())
    }

    /// The register of a variable from outside the loop, or of the state of `reduce`.
    fn target(&self, node: NodeId) -> Option<Reg> {
        match (self.held(node), self.outer_place(node)) {
            (Some(Held::Total(Val::Variable(register))), _) => Some(register),
            (None, Some(Place::Value(Val::Mutable(register)))) => Some(register),
            _ => None,
        }
    }

    /// For a `value` that is `target` with terms added and taken away.
    fn update(&mut self, target: Reg, value: NodeId, mask: Mask) -> Option<()> {
        let (op, rest, term) = match self.visit(value)? {
            _ if self.target(value) == Some(target) => return Some(()),
            Node::Binary(BinaryOp::Add, term, rest) if self.target(rest) == Some(target) => {
                (KernelOp::Sum, rest, term)
            }
            Node::Binary(BinaryOp::Add, rest, term) => (KernelOp::Sum, rest, term),
            Node::Binary(BinaryOp::Subtract, rest, term) => (KernelOp::Deduct, rest, term),
            _ => return None,
        };
        self.update(target, rest, mask)?;
        self.fold(op, target, mask, |this| this.number(term))
    }

    /// The items of `mask` for which the Bool on the stack is true.
    fn narrowed(&mut self, mask: Mask) -> Option<Mask> {
        if let Some(mask) = mask {
            self.push(KernelOp::LoadBool, mask)?;
            self.apply(KernelOp::And)?;
        }
        let local = self.pop_to_local(KernelOp::StoreBool)?;
        self.bools |= 1 << local;
        Some(Some(local))
    }

    /// Runs `each` on every arm of an `if`, and gives the items that none takes, if those are wanted.
    fn arms(
        &mut self,
        arms: &[NodeId],
        mut mask: Mask,
        is_rest_wanted: bool,
        mut each: impl FnMut(&mut Self, &[NodeId], Mask) -> Option<()>,
    ) -> Option<Mask> {
        for (index, &arm) in arms.iter().enumerate() {
            let Node::Arm { condition, body } = self.visit(arm)? else { return None };
            self.condition(condition)?;
            let taken = self.narrowed(mask)?;
            each(self, self.emitter.body.ast.items(body), taken)?;
            if is_rest_wanted || index + 1 < arms.len() {
                self.push(KernelOp::LoadBool, taken?)?;
                self.apply(KernelOp::Not)?;
                mask = self.narrowed(mask)?;
            }
        }
        Some(mask)
    }

    pub(super) fn reduce(&mut self, terminal: Stage, item: Held<'a>, total: Val<'a>) -> Option<()> {
        let (parameter, block, ..) = self.emitter.fused_closure(terminal)?;
        self.bind(parameter, Held::Fields(vec![("acc", Held::Total(total)), ("item", item)]))?;
        self.next_state(self.emitter.body.ast.items(block), total, None, false)?;
        self.push(KernelOp::End, 0)
    }

    /// Declarations, and then the next `total`. It `must_return` if more of the closure follows.
    fn next_state(&mut self, items: &[NodeId], total: Val<'a>, mask: Mask, must_return: bool) -> Option<()> {
        let (ast, (&first, rest)) = (self.emitter.body.ast, items.split_first()?);
        let value = match self.visit(first)? {
            Node::Let { .. } => {
                return self
                    .declaration(first)
                    .and_then(|()| self.next_state(rest, total, mask, must_return));
            }
            Node::If { arms, otherwise } => {
                let (otherwise, arms_return) = (ast.items(otherwise), must_return || !rest.is_empty());
                (otherwise.is_empty() || rest.is_empty()).then_some(())?;
                let mask = self.arms(ast.list(arms), mask, true, |this, body, mask| {
                    this.next_state(body, total, mask, arms_return)
                })?;
                return self.next_state(
                    if rest.is_empty() { otherwise } else { rest },
                    total,
                    mask,
                    must_return,
                );
            }
            Node::Return(value) => value?,
            _ => (rest.is_empty() && !must_return).then_some(first)?,
        };
        match (total, self.held(value)) {
            (Val::Variable(register), _) => self.update(register, value, mask),
            (_, Some(Held::Total(Val::Fields(..)))) => Some(()),
            _ => self.emitter.unbuilt_entries(value)?.iter().try_for_each(|&entry| {
                let (key, value) = self.emitter.entry(entry);
                let Place::Value(Val::Variable(part)) =
                    self.emitter.field_of(Place::Value(total), ast.text(key))?
                else {
                    return None;
                };
                self.update(part, value, mask)
            }),
        }
    }

    pub(super) fn for_loop(&mut self, variable: NodeId, item: Held<'a>, body: NodeId) -> Option<()> {
        self.bind(variable, item)?;
        self.statements(self.emitter.body.ast.items(body), None)?;
        let Some((list, item, mask)) = self.appended else {
            return (!self.targets.is_empty()).then(|| self.push(KernelOp::End, 0))?;
        };
        (!self.targets.contains(&list)).then_some(())?;
        self.targets.push(list);
        if let Some(mask) = mask {
            self.push(KernelOp::LoadBool, mask)?;
            self.push(KernelOp::Filter, 1 << item)?;
        }
        self.push(KernelOp::Load, item)?;
        self.push(KernelOp::Collect, list.into())
    }

    fn statements(&mut self, items: &[NodeId], mut mask: Mask) -> Option<()> {
        let (ast, is_whole_body) = (self.emitter.body.ast, mask.is_none());
        for (index, &item) in items.iter().enumerate() {
            match self.visit(item)? {
                Node::Let { .. } => self.declaration(item)?,
                Node::Assign { target, value } => self.assignment(target, value, mask)?,
                Node::If { arms, otherwise } => {
                    let (arms, otherwise) = (ast.list(arms), ast.items(otherwise));
                    match (self.sole_statement(arms).filter(|_| otherwise.is_empty()), is_whole_body) {
                        (Some((_, Node::Continue)), true) => {
                            mask = self.arms(arms, mask, true, |_, _, _| Some(()))?
                        }
                        (Some((condition, Node::Assign { target, value })), _)
                            if let Some(op) = self.extreme(condition, target, value) =>
                        {
                            self.fold(op, self.target(target)?, mask, |this| this.number(value))?
                        }
                        _ => {
                            let rest = self.arms(arms, mask, !otherwise.is_empty(), Self::statements)?;
                            self.statements(otherwise, rest)?
                        }
                    }
                }
                Node::For { variable, iterable, body } => {
                    (mask.is_none() && self.appended.is_none() && index + 1 == items.len()).then_some(())?;
                    let item = self.expand(iterable)?;
                    self.bind(variable, item)?;
                    self.statements(ast.items(body), None)?
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// The condition and the statement of an `if` that has one of each.
    fn sole_statement(&self, arms: &[NodeId]) -> Option<(NodeId, Node)> {
        let (ast, &[arm]) = (self.emitter.body.ast, arms) else { return None };
        let Node::Arm { condition, body } = ast.node(arm) else { return None };
        let &[statement] = ast.items(body) else { return None };
        Some((condition, ast.node(statement)))
    }

    fn assignment(&mut self, name: NodeId, value: NodeId, mask: Mask) -> Option<()> {
        let Node::Name(_) = self.emitter.body.ast.node(name) else { return None };
        let target = self.target(name)?;
        let Some((Builtin::Append, arguments, _)) = self.emitter.builtin_call(value) else {
            return self.update(target, value, mask);
        };
        let [Operand::Node(list), Operand::Node(item)] = arguments[..] else { return None };
        (self.target(list) == Some(target) && self.appended.is_none()).then_some(())?;
        self.number(item)?;
        self.appended = Some((target, self.store()?, mask));
        Some(())
    }

    /// The step for `if value > best { best = value }` and its like.
    fn extreme(&self, condition: NodeId, best: NodeId, value: NodeId) -> Option<KernelOp> {
        let ast = self.emitter.body.ast;
        let (smaller, larger) = match (ast.node(condition), ast.node(best)) {
            (Node::Binary(BinaryOp::Less, left, right), Node::Name(_)) => (left, right),
            (Node::Binary(BinaryOp::Greater, left, right), Node::Name(_)) => (right, left),
            _ => return None,
        };
        let are = |first, second| self.is_same(first, best, 0) && self.is_same(second, value, 0);
        [(are(smaller, larger), KernelOp::Raise), (are(larger, smaller), KernelOp::Lower)]
            .into_iter()
            .find_map(|(holds, op)| holds.then_some(op))
    }

    /// Whether two short expressions of one scope are written alike.
    fn is_same(&self, left: NodeId, right: NodeId, depth: u8) -> bool {
        let ast = self.emitter.body.ast;
        let is_same = |left, right| depth < 3 && self.is_same(left, right, depth + 1);
        match (ast.node(left), ast.node(right)) {
            (Node::Name(left), Node::Name(right)) => left == right,
            (Node::Member { object, name }, Node::Member { object: other, name: same }) => {
                name == same && is_same(object, other)
            }
            (Node::Index { object, index }, Node::Index { object: other, index: same }) => {
                is_same(object, other) && is_same(index, same)
            }
            _ => false,
        }
    }
}
