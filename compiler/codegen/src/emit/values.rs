//! Where an expression's value is, and where its user wants it.

use super::Emitter;
use super::updates::Hints;
use crate::assemble::{Label, Reg};
use crate::constant::Const;
use crate::program::FunctionRef;
use hhy_format::code::{Constant, Op, Site};
use hhy_format::{Builtin, Construct, Mistake};
use hhy_syntax::ast::{Node, NodeId};

#[derive(Clone, Copy, Debug)]
pub enum Val<'a> {
    Const(Const<'a>),
    /// A function that captures nothing.
    Function(FunctionRef),
    Builtin(Builtin),
    /// In a register that keeps it while this is in use.
    Variable(Reg),
    /// In a register that a later operand may assign.
    Mutable(Reg),
    /// In a register of its own, to be read once.
    Temp(Reg),
    /// A Map that has not been built: a start and end in `Emitter::fields`.
    Fields(u32, u32),
}

impl Val<'_> {
    pub const NULL: Self = Val::Const(Const::Null);
}

#[derive(Clone, Copy, Debug)]
pub enum Want {
    /// Wherever is cheapest. A `Temp` result takes the first free register.
    Any,
    Nothing,
    Return,
    /// Unless the register `is_fresh`, it holds a variable, and is written only by the last step.
    Into {
        register: Reg,
        is_fresh: bool,
        hints: Hints,
    },
    /// Into the registers of these `Emitter::fields`, from a Map literal or `Val::Fields` with the same keys.
    Fields(u32, u32),
    /// Jump if the value is `on`. It must be a Bool, or the error is at `site`.
    Branch {
        on: bool,
        target: Label,
        site: Site,
    },
}

impl Want {
    pub fn fresh(register: Reg) -> Want {
        Want::Into { register, is_fresh: true, hints: Hints::NONE }
    }

    pub fn assign(register: Reg) -> Want {
        Want::Into { register, is_fresh: false, hints: Hints::NONE }
    }
}

/// An operand that has or has not been evaluated.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Node(NodeId),
    Val(Val<'a>),
}

impl<'a> Emitter<'a> {
    /// Emits an expression or statement. The result means something only for `Want::Any`.
    pub(super) fn value(&mut self, id: NodeId, want: Want) -> Val<'a> {
        let ast = self.body.ast;
        match ast.node(id) {
            Node::Name(_) => self.name(id, want),
            Node::Binary(op, left, right) => self.binary(id, op, left, right, want),
            Node::Unary(op, operand) => self.unary(id, op, operand, want),
            Node::Range(start, end) => {
                self.combine(Op::MakeRange, start, end, self.site(id, Construct::Range), want)
            }
            Node::Index { object, index } => self.index(id, object, index, want),
            Node::Member { object, name } => self.member(id, object, ast.text(name), want),
            Node::List(items) => self.list(ast.list(items), self.site(id, Construct::Literal), want),
            Node::Map(entries) => self.map(ast.list(entries), self.site(id, Construct::Literal), want),
            Node::Call { .. } => self.call(id, None, want),
            Node::Pipe { input, stage } => self.pipe(id, input, stage, want),
            Node::Closure { .. } => self.closure(id, want),
            Node::Assign { target, value } => self.assign(id, target, value, want),
            Node::Attempt(block) => self.attempt(block, want),
            Node::BadInt => self.fail(Mistake::IntLiteral, self.site(id, Construct::Literal)),
            Node::BadFloat => self.fail(Mistake::FloatLiteral, self.site(id, Construct::Literal)),
            other => match Const::of_literal(ast, other) {
                Some(constant) => self.deliver(Val::Const(constant), want),
                None if matches!(want, Want::Any) => {
                    self.joined(want, |this, want| _ = this.statement(id, want))
                }
                None => self.statement(id, want),
            },
        }
    }

    pub(super) fn fail(&mut self, mistake: Mistake, site: Site) -> Val<'a> {
        self.raise(mistake, site);
        Val::NULL
    }

    pub(super) fn operand(&mut self, operand: Operand<'a>, want: Want) -> Val<'a> {
        match operand {
            Operand::Node(node) => self.value(node, want),
            Operand::Val(val) => self.deliver(val, want),
        }
    }

    /// Evaluates an operand so that it keeps its value while those up to `last` are evaluated.
    #[inline]
    pub(super) fn steady(&mut self, operand: Operand<'a>, last: Operand<'a>) -> Val<'a> {
        match (self.operand(operand, Want::Any), operand, last) {
            (val @ Val::Mutable(_), Operand::Node(node), Operand::Node(last))
                if self.body.facts.assigns_between(node, last) =>
            {
                Val::Temp(self.temp(val))
            }
            (val, ..) => val,
        }
    }

    /// Evaluates a node to a value that can be read any number of times, whatever is assigned meanwhile.
    pub(super) fn pinned(&mut self, node: NodeId) -> Val<'a> {
        match self.value(node, Want::Any) {
            val @ Val::Mutable(_) => Val::Variable(self.temp(val)),
            Val::Temp(register) => Val::Variable(register),
            val => val,
        }
    }

    /// Evaluates an operand into the next register.
    pub(super) fn push(&mut self, operand: Operand<'a>) -> Reg {
        let register = self.allocate();
        self.operand(operand, Want::fresh(register));
        register
    }

    pub(super) fn temp(&mut self, val: Val<'a>) -> Reg {
        self.push(Operand::Val(val))
    }

    /// A register that holds the value.
    #[inline]
    pub(super) fn register(&mut self, val: Val<'a>) -> Reg {
        match val {
            Val::Variable(register) | Val::Mutable(register) | Val::Temp(register) => register,
            _ => self.temp(val),
        }
    }

    pub(super) fn in_register(&mut self, node: NodeId) -> Reg {
        let val = self.value(node, Want::Any);
        self.register(val)
    }

    /// The index of a constant, if it has one that fits an ordinary operand.
    pub(super) fn narrow_constant(&mut self, val: Val<'a>) -> Option<u16> {
        let Val::Const(constant) = val else { return None };
        self.constant(constant)?.try_into().ok()
    }

    fn constant(&mut self, constant: Const<'a>) -> Option<u32> {
        Some(self.code.constants.add(match constant {
            Const::Null | Const::Bool(_) => return None,
            Const::Int(int) => Constant::Int(int),
            Const::Float(float) => Constant::Float(float),
            Const::Unit(unit, amount) => Constant::Unit(unit, amount),
            Const::Str(text) => Constant::Str(text),
            Const::Regex(pattern, flags) => Constant::Regex { pattern, flags },
        }))
    }

    pub(super) fn load(&mut self, target: Reg, val: Val<'a>) {
        match val {
            Val::Variable(source) | Val::Mutable(source) | Val::Temp(source) if source == target => {}
            Val::Variable(source) | Val::Mutable(source) => self.op(Op::Copy, target, source, 0),
            Val::Temp(source) => self.op(Op::Move, target, source, 0),
            Val::Function(function) => {
                self.wide(Op::LoadFunction, target, self.program.function_number(function), Site::NOWHERE)
            }
            Val::Builtin(builtin) => self.op(Op::LoadBuiltin, target, self.program.callable(builtin), 0),
            Val::Fields(start, end) => self.build_fields(target, start as usize..end as usize),
            Val::Const(Const::Bool(value)) => self.op(Op::LoadBool, target, value.into(), 0),
            Val::Const(Const::Int(int)) if i32::try_from(int).is_ok() => {
                self.wide(Op::LoadInt, target, int as u32, Site::NOWHERE)
            }
            Val::Const(constant) => match self.constant(constant) {
                Some(index) => self.wide(Op::LoadConstant, target, index, Site::NOWHERE),
                None => self.op(Op::LoadNull, target, 0, 0),
            },
        }
    }

    /// Does with a value what its user wants.
    #[inline]
    pub(super) fn deliver(&mut self, val: Val<'a>, want: Want) -> Val<'a> {
        let mark = self.top;
        match (want, val) {
            (Want::Any | Want::Nothing, _) => return val,
            (Want::Into { register, .. }, _) => self.load(register, val),
            (Want::Fields(start, end), _) => self.assign_fields(start as usize..end as usize, val),
            (Want::Return, _) => {
                let register = self.register(val);
                self.op(Op::Return, register, 0, 0);
            }
            (Want::Branch { on, target, .. }, Val::Const(Const::Bool(value))) if value == on => {
                self.jump(target)
            }
            (Want::Branch { .. }, Val::Const(Const::Bool(_))) => {}
            (Want::Branch { on, target, site }, _) => {
                let register = self.register(val);
                self.jump_if(Op::JumpIfTrue, [register, 0], on, target, site);
            }
        }
        self.top = mark;
        val
    }

    /// Frees the registers from `mark` on, and delivers the value that was made in `register`.
    pub(super) fn conclude(&mut self, mark: usize, register: Reg, want: Want) -> Val<'a> {
        if let Want::Any = want {
            self.top = mark;
            return Val::Temp(self.temp(Val::Temp(register)));
        }
        self.deliver(Val::Temp(register), want);
        self.top = mark;
        Val::NULL
    }

    /// Frees the registers from `mark` on, and has `emit` write a result in one step.
    #[inline]
    pub(super) fn produce(&mut self, mark: usize, want: Want, emit: impl FnOnce(&mut Self, Reg)) -> Val<'a> {
        self.top = mark;
        if let Want::Into { register, .. } = want {
            emit(self, register);
            return Val::NULL;
        }
        let register = self.allocate();
        emit(self, register);
        self.conclude(mark, register, want)
    }

    /// Has `emit` make a result, in as many steps as it likes, in the highest register in use.
    #[inline]
    pub(super) fn build(&mut self, want: Want, emit: impl FnOnce(&mut Self, Reg)) -> Val<'a> {
        let mark = self.top;
        let register = match want {
            Want::Into { register, is_fresh: true, .. } if usize::from(register) + 1 == mark => register,
            _ => self.allocate(),
        };
        emit(self, register);
        self.conclude(mark, register, want)
    }

    /// For a value that arrives by several paths, which must agree on its place.
    #[inline]
    pub(super) fn joined(&mut self, want: Want, emit: impl FnOnce(&mut Self, Want)) -> Val<'a> {
        if let Want::Any = want {
            return self.build(want, |this, register| emit(this, Want::fresh(register)));
        }
        let mark = self.top;
        emit(self, want);
        self.top = mark;
        Val::NULL
    }
}
