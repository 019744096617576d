//! Expressions, and the functions that they call, as a kernel's steps.

use super::{Builder, Held};
use crate::constant::Const;
use crate::emit::variables::Place;
use crate::emit::{Body, Val};
use crate::resolve::{Binding, Known};
use hhy_format::Builtin;
use hhy_format::kernel::{KernelOp, KernelStep, KernelType, MAX_CALL_DEPTH};
use hhy_syntax::ast::{BinaryOp, Node, NodeId, UnaryOp};

impl<'a> Builder<'_, 'a> {
    pub(super) fn declaration(&mut self, item: NodeId) -> Option<()> {
        let Node::Let { name, value, .. } = self.emitter.body.ast.node(item) else { return None };
        let held = self.named(value)?;
        self.bind(name, held)
    }

    /// What a name for this value would stand for.
    pub(super) fn named(&mut self, value: NodeId) -> Option<Held<'a>> {
        self.held(value).or_else(|| self.number(value).and_then(|()| self.store()).map(Held::Local))
    }

    /// Declarations, and then a value. It `must_return` if more of the function follows.
    pub(super) fn items(&mut self, items: &[NodeId], must_return: bool) -> Option<KernelType> {
        let (ast, (&first, rest)) = (self.emitter.body.ast, items.split_first()?);
        match self.visit(first)? {
            Node::Return(value) => self.expression(value?),
            Node::Let { .. } => self.declaration(first).and_then(|()| self.items(rest, must_return)),
            Node::If { arms, otherwise } => {
                let (arms, otherwise) = (ast.list(arms), ast.items(otherwise));
                (otherwise.is_empty() || rest.is_empty()).then_some(())?;
                for &arm in arms {
                    let Node::Arm { condition, body } = ast.node(arm) else { return None };
                    self.condition(condition)?;
                    (self.items(ast.items(body), must_return || !rest.is_empty())? == KernelType::Number)
                        .then_some(())?;
                }
                (self.items(if rest.is_empty() { otherwise } else { rest }, must_return)?
                    == KernelType::Number)
                    .then_some(())?;
                arms.iter().try_fold(KernelType::Number, |_, _| self.apply(KernelOp::Select))
            }
            _ if rest.is_empty() && !must_return => self.expression(first),
            _ => None,
        }
    }

    pub(super) fn number(&mut self, node: NodeId) -> Option<()> {
        (self.expression(node)? == KernelType::Number).then_some(())
    }

    pub(super) fn condition(&mut self, node: NodeId) -> Option<()> {
        (self.expression(node)? == KernelType::Bool).then_some(())
    }

    /// Where a variable or member from outside the kernel is.
    pub(super) fn outer_place(&self, node: NodeId) -> Option<Place<'a>> {
        let Body { ast, facts, .. } = self.emitter.body;
        match (ast.node(node), facts.binding(node)) {
            (Node::Name(_), Binding::Variable(id)) if self.held(node).is_none() => {
                Some(self.emitter.place(id))
            }
            (Node::Member { object, name }, _)
                if self.held(object).is_none() && matches!(ast.node(object), Node::Name(_)) =>
            {
                self.emitter.known_member(object, ast.text(name))
            }
            _ => None,
        }
    }

    /// A variable or member from outside the kernel, or a literal.
    fn fixed(&self, node: NodeId) -> Option<Place<'a>> {
        let ast = self.emitter.body.ast;
        self.outer_place(node)
            .or_else(|| Some(Place::Value(Val::Const(Const::of_literal(ast, ast.node(node))?))))
    }

    fn with_inputs(&mut self, op: KernelOp, places: &[Place<'a>]) -> Option<KernelType> {
        let is_made = |place: &Place| {
            matches!(place, Place::Value(Val::Function(_) | Val::Builtin(_) | Val::Fields(..)))
        };
        (!places.iter().any(is_made)).then_some(())?;
        self.push(op, self.inputs.len() as u64)?;
        self.inputs.extend_from_slice(places);
        op.effect().1.first().copied()
    }

    /// For an item of a List, pushes its position and gives the List.
    fn position_of(&mut self, node: NodeId) -> Option<Place<'a>> {
        match (self.held(node), self.emitter.body.ast.node(node)) {
            (Some(Held::Row(list, position)), _) => {
                self.push(KernelOp::Load, position).map(|()| Place::Value(Val::Variable(list)))
            }
            (None, Node::Index { object, index }) => {
                let list = self.outer_place(object)?;
                self.number(index).map(|()| list)
            }
            (held, _) => {
                self.wants_rows |= held.is_some();
                None
            }
        }
    }

    /// For a member of an item of a List, pushes the item's position and gives the List and the name.
    fn member_of_row(&mut self, node: NodeId) -> Option<[Place<'a>; 2]> {
        let ast = self.emitter.body.ast;
        let Node::Member { object, name } = ast.node(node) else { return None };
        Some([self.position_of(object)?, Place::Value(Val::Const(Const::Str(ast.text(name))))])
    }

    fn expression(&mut self, node: NodeId) -> Option<KernelType> {
        let (ast, written) = (self.emitter.body.ast, self.visit(node)?);
        if let Some(held) = self.held(node) {
            return self.load(&held).map(|()| KernelType::Number);
        } else if let Some(place) = self.fixed(node) {
            let step = match place {
                Place::Value(Val::Const(Const::Int(int))) => {
                    KernelStep { op: KernelOp::Int, operand: int as u64 }
                }
                Place::Value(Val::Const(Const::Float(float))) => KernelStep::float(float),
                Place::Value(Val::Const(_)) => return None,
                _ => return self.with_inputs(KernelOp::Input, &[place]),
            };
            return self.push(step.op, step.operand).map(|()| KernelType::Number);
        }
        match written {
            Node::Member { .. } => {
                self.member_of_row(node).and_then(|inputs| self.with_inputs(KernelOp::Field, &inputs))
            }
            Node::Index { object, index } => {
                let (op, list) = match self.outer_place(object) {
                    Some(list) => (KernelOp::Gather, list),
                    None => (KernelOp::Cell, self.position_of(object)?),
                };
                self.number(index).and_then(|()| self.with_inputs(op, &[list]))
            }
            Node::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), member, other)
                if let Some(text @ Place::Value(Val::Const(Const::Str(_) | Const::Bool(_)))) =
                    self.fixed(other) =>
            {
                let [list, name] = self.member_of_row(member)?;
                let holds = self.with_inputs(KernelOp::FieldIs, &[list, name, text])?;
                if op == BinaryOp::Equal { Some(holds) } else { self.apply(KernelOp::Not) }
            }
            Node::Unary(UnaryOp::Not, operand) => {
                self.condition(operand).and_then(|()| self.apply(KernelOp::Not))
            }
            Node::Unary(UnaryOp::Negate, operand) => {
                self.number(operand).and_then(|()| self.apply(KernelOp::Negate))
            }
            Node::Binary(op, left, right) => self.binary(op, [left, right]),
            Node::Call { callee, arguments } => {
                // A callee that the kernel binds is a number.
                self.outer_place(callee).map(drop).or(matches!(
                    self.emitter.body.facts.binding(callee),
                    Binding::Builtin(_)
                )
                .then_some(()))?;
                let (callee, locals) = (self.emitter.static_callee(callee)?, self.locals);
                let arguments = ast
                    .list(arguments)
                    .iter()
                    .map(|&argument| self.named(argument))
                    .collect::<Option<_>>()?;
                let result = self.call(callee, arguments);
                self.locals = locals;
                result
            }
            _ => None,
        }
    }

    /// Nothing here has an effect, so operands may be swapped, and both sides of `and` and `or` computed.
    fn binary(&mut self, op: BinaryOp, mut operands: [NodeId; 2]) -> Option<KernelType> {
        let step = match op {
            BinaryOp::Add => KernelOp::Add,
            BinaryOp::Subtract => KernelOp::Subtract,
            BinaryOp::Multiply => KernelOp::Multiply,
            BinaryOp::Divide => KernelOp::Divide,
            BinaryOp::Remainder => KernelOp::Remainder,
            BinaryOp::Equal => KernelOp::Equal,
            BinaryOp::NotEqual => KernelOp::NotEqual,
            BinaryOp::Less | BinaryOp::Greater => KernelOp::Less,
            BinaryOp::LessEqual | BinaryOp::GreaterEqual => KernelOp::LessEqual,
            BinaryOp::And => KernelOp::And,
            BinaryOp::Or => KernelOp::Or,
            BinaryOp::Coalesce => return None,
        };
        if matches!(op, BinaryOp::Greater | BinaryOp::GreaterEqual) {
            operands.reverse();
        }
        operands
            .into_iter()
            .try_for_each(|operand| (self.expression(operand)? == step.effect().0[0]).then_some(()))?;
        self.apply(step)
    }

    pub(super) fn call(&mut self, callee: Val<'a>, arguments: Vec<Held<'a>>) -> Option<KernelType> {
        let function = match callee {
            Val::Function(function) => function,
            Val::Builtin(builtin) => {
                let op = builtin_step(builtin).filter(|op| op.effect().0.len() == arguments.len())?;
                return arguments
                    .iter()
                    .try_for_each(|argument| self.load(argument))
                    .and_then(|()| self.apply(op));
            }
            _ => return None,
        };
        let callee = Body::of(self.emitter.program, function, self.emitter.body.exit);
        let (_, parameters, block) = callee.signature();
        let is_top_level =
            matches!(callee.facts.variables[callee.about().itself? as usize].known, Known::Function(_));
        (is_top_level && parameters.len() == arguments.len() && self.calls < MAX_CALL_DEPTH).then_some(())?;
        let (caller, variables) = (std::mem::replace(&mut self.emitter.body, callee), self.variables.len());
        self.calls += 1;
        parameters
            .iter()
            .zip(arguments)
            .try_for_each(|(&parameter, argument)| self.bind(parameter, argument))?;
        let result = self.items(callee.ast.items(block?), false);
        self.calls -= 1;
        self.variables.truncate(variables);
        self.emitter.body = caller;
        result
    }
}

fn builtin_step(builtin: Builtin) -> Option<KernelOp> {
    Some(match builtin {
        Builtin::Abs => KernelOp::Abs,
        Builtin::Sqrt => KernelOp::Sqrt,
        Builtin::Floor => KernelOp::Floor,
        Builtin::Ceil => KernelOp::Ceil,
        Builtin::Round => KernelOp::Round,
        Builtin::ToInt => KernelOp::ToInt,
        Builtin::ToFloat => KernelOp::ToFloat,
        Builtin::Div => KernelOp::Div,
        _ => return None,
    })
}
