//! Arithmetic, comparison and logic.

use super::values::Operand;
use super::{Emitter, Val, Want};
use crate::assemble::Label;
use crate::constant::{Const, arithmetic};
use crate::resolve::Binding;
use hhy_core::ops::Arithmetic;
use hhy_format::Construct;
use hhy_format::code::{Op, Site};
use hhy_syntax::ast::{BinaryOp, Node, NodeId, UnaryOp};

impl<'a> Emitter<'a> {
    #[inline]
    pub(super) fn pair(&mut self, left: NodeId, right: NodeId) -> (Val<'a>, Val<'a>) {
        (self.steady(Operand::Node(left), Operand::Node(right)), self.value(right, Want::Any))
    }

    /// An instruction that reads two registers and writes one.
    pub(super) fn combine(&mut self, op: Op, left: NodeId, right: NodeId, site: Site, want: Want) -> Val<'a> {
        let mark = self.top;
        let (left, right) = self.pair(left, right);
        self.combine_values(mark, op, [left, right], site, want)
    }

    pub(super) fn combine_values(
        &mut self,
        mark: usize,
        op: Op,
        operands: [Val<'a>; 2],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        let [left, right] = operands.map(|val| self.register(val));
        self.produce(mark, want, |this, target| this.op_at(op, target, left, right, site))
    }

    pub(super) fn unary(&mut self, node: NodeId, op: UnaryOp, operand: NodeId, want: Want) -> Val<'a> {
        let (mark, site) = (self.top, self.site(node, Construct::Unary));
        if op == UnaryOp::Not {
            return self.test(want, |this, on, target| {
                _ = this.value(operand, Want::Branch { on: !on, target, site })
            });
        }
        let operand = self.value(operand, Want::Any);
        if let (UnaryOp::Negate, Val::Const(constant)) = (op, operand)
            && let Some(negated) = constant.negated()
        {
            return self.deliver(Val::Const(negated), want);
        }
        let (op, operand) =
            (if op == UnaryOp::Negate { Op::Negate } else { Op::Plus }, self.register(operand));
        self.produce(mark, want, |this, target| this.op_at(op, target, operand, 0, site))
    }

    pub(super) fn binary(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        want: Want,
    ) -> Val<'a> {
        let (mark, site) = (self.top, self.site(node, Construct::Binary));
        match (op, arithmetic(op)) {
            (_, Some(op)) => {
                let (left, right) = self.pair(left, right);
                self.arithmetic(mark, op, [left, right], site, want)
            }
            (BinaryOp::Coalesce, _) => self.build(want, |this, result| {
                let end = this.code.label();
                this.value(left, Want::fresh(result));
                this.jump_if(Op::JumpIfNull, [result, 0], false, end, site);
                this.value(right, Want::fresh(result));
                this.code.place(end);
            }),
            (BinaryOp::And | BinaryOp::Or, _) => self.test(want, |this, on, target| {
                this.logic(op == BinaryOp::Or, [left, right], on, target, site)
            }),
            _ => self.test(want, |this, on, target| {
                let (left, right) = this.pair(left, right);
                this.compare(op, [left, right], on, target, site);
            }),
        }
    }

    fn arithmetic(
        &mut self,
        mark: usize,
        op: Arithmetic,
        mut operands: [Val<'a>; 2],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        match operands {
            [Val::Const(left), Val::Const(right)] if let Some(result) = left.combine(op, right) => {
                return self.deliver(Val::Const(result), want);
            }
            [Val::Const(left), _]
                if left.is_number() && matches!(op, Arithmetic::Add | Arithmetic::Multiply) =>
            {
                operands.reverse()
            }
            _ => {}
        }
        let (general, with_int, with_constant) = match op {
            Arithmetic::Add => (Op::Add, Some(Op::AddInt), Op::AddConstant),
            Arithmetic::Subtract => (Op::Subtract, Some(Op::SubtractInt), Op::SubtractConstant),
            Arithmetic::Multiply => (Op::Multiply, Some(Op::MultiplyInt), Op::MultiplyConstant),
            Arithmetic::Divide => (Op::Divide, None, Op::DivideConstant),
            Arithmetic::Remainder => (Op::Remainder, None, Op::RemainderConstant),
        };
        let (op, right) = match (operands[1], with_int) {
            (Val::Const(Const::Int(int)), Some(op)) if i16::try_from(int).is_ok() => (op, int as u16),
            (right, _) => match self.narrow_constant(right) {
                Some(index) => (with_constant, index),
                None => return self.combine_values(mark, general, operands, site, want),
            },
        };
        let left = self.register(operands[0]);
        self.produce(mark, want, |this, target| this.op_at(op, target, left, right, site))
    }

    /// A Bool that `branch` computes by jumping to a label if it is `on`.
    #[inline]
    fn test(&mut self, want: Want, branch: impl FnOnce(&mut Self, bool, Label)) -> Val<'a> {
        self.joined(want, |this, want| {
            if let Want::Branch { on, target, .. } = want {
                return branch(this, on, target);
            }
            let (mark, is_false, end) = (this.top, this.code.label(), this.code.label());
            branch(this, false, is_false);
            this.top = mark;
            this.deliver(Val::Const(Const::Bool(true)), want);
            this.jump(end);
            this.code.place(is_false);
            this.deliver(Val::Const(Const::Bool(false)), want);
            this.code.place(end);
        })
    }

    pub(super) fn jump_if_equal(&mut self, left: Val<'a>, right: Val<'a>, on: bool, target: Label) {
        let mark = self.top;
        let (left, right) = if matches!(left, Val::Const(_)) { (right, left) } else { (left, right) };
        let left = self.register(left);
        let (op, right) = match right {
            Val::Const(Const::Null) => (Op::JumpIfNull, 0),
            Val::Const(Const::Bool(value)) => (Op::JumpIfBool, value.into()),
            _ => match self.narrow_constant(right) {
                Some(index) => (Op::JumpIfEqualConstant, index),
                None => (Op::JumpIfEqual, self.register(right)),
            },
        };
        self.jump_if(op, [left, right], on, target, Site::NOWHERE);
        self.top = mark;
    }

    pub(super) fn compare(
        &mut self,
        op: BinaryOp,
        [left, right]: [Val<'a>; 2],
        on: bool,
        target: Label,
        site: Site,
    ) {
        use BinaryOp::*;
        if matches!(op, Equal | NotEqual) {
            return self.jump_if_equal(left, right, on == (op == Equal), target);
        }
        let (smaller, larger) = if matches!(op, Less | LessEqual) { (left, right) } else { (right, left) };
        let pick = |strict, or_equal| if matches!(op, Less | Greater) { strict } else { or_equal };
        let mark = self.top;
        let (op, operands) = if let Some(bound) = self.narrow_constant(larger) {
            (pick(Op::JumpIfLessConstant, Op::JumpIfLessEqualConstant), [self.register(smaller), bound])
        } else if let Some(bound) = self.narrow_constant(smaller) {
            (pick(Op::JumpIfGreaterConstant, Op::JumpIfGreaterEqualConstant), [self.register(larger), bound])
        } else {
            (pick(Op::JumpIfLess, Op::JumpIfLessEqual), [self.register(smaller), self.register(larger)])
        };
        self.jump_if(op, operands, on, target, site);
        self.top = mark;
    }

    /// Whether an expression gives a Bool if it gives anything.
    fn is_bool(&self, node: NodeId) -> bool {
        let returns_bool = |callee| matches!(self.body.facts.binding(callee), Binding::Builtin(builtin) if builtin.contract().output == "Bool");
        match self.body.ast.node(node) {
            Node::Bool(_) | Node::Unary(UnaryOp::Not, _) => true,
            Node::Binary(op, ..) => op != BinaryOp::Coalesce && arithmetic(op).is_none(),
            Node::Call { callee, .. } => returns_bool(callee),
            _ => false,
        }
    }

    /// `or`, which `true` decides, or `and`, which `false` does.
    fn logic(&mut self, decisive: bool, [left, right]: [NodeId; 2], on: bool, target: Label, site: Site) {
        let end = self.code.label();
        let decided = if on == decisive { target } else { end };
        if self.is_bool(left) {
            self.value(left, Want::Branch { on: decisive, target: decided, site });
            self.value(right, Want::Branch { on, target, site });
        } else {
            // A left side that is no Bool is an error only after the right side has run.
            let left = self.steady(Operand::Node(left), Operand::Node(right));
            let left = self.register(left);
            self.jump_if(Op::JumpIfBool, [left, decisive.into()], true, decided, site);
            let right = self.value(right, Want::Any);
            self.op_at(Op::CheckBool, left, 0, 0, site);
            self.deliver(right, Want::Branch { on, target, site });
        }
        self.code.place(end);
    }
}
