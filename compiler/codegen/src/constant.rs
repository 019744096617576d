//! Values that are known at compile time, and arithmetic on them by the runtime's own rules.

use hhy_core::Value;
use hhy_core::ops::Arithmetic;
use hhy_format::Unit;
use hhy_syntax::ast::{Ast, BinaryOp, Node};

#[derive(Clone, Copy, Debug)]
pub enum Const<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Unit(Unit, f64),
    Str(&'a str),
    Regex(&'a str, u8),
}

pub fn arithmetic(op: BinaryOp) -> Option<Arithmetic> {
    Some(match op {
        BinaryOp::Add => Arithmetic::Add,
        BinaryOp::Subtract => Arithmetic::Subtract,
        BinaryOp::Multiply => Arithmetic::Multiply,
        BinaryOp::Divide => Arithmetic::Divide,
        BinaryOp::Remainder => Arithmetic::Remainder,
        _ => return None,
    })
}

impl<'a> Const<'a> {
    #[inline]
    pub fn of_literal(ast: &'a Ast, node: Node) -> Option<Self> {
        Some(match node {
            Node::Null => Const::Null,
            Node::Bool(value) => Const::Bool(value),
            Node::Int(int) => Const::Int(int),
            Node::Float(float) => Const::Float(float),
            Node::Unit(unit, amount) => Const::Unit(unit, amount),
            Node::Str(text) => Const::Str(ast.text(text)),
            Node::Regex { pattern, flags } => Const::Regex(ast.text(pattern), flags),
            _ => return None,
        })
    }

    pub fn is_number(self) -> bool {
        matches!(self, Const::Int(_) | Const::Float(_))
    }

    fn number(self) -> Option<Value> {
        match self {
            Const::Int(int) => Some(int.into()),
            Const::Float(float) => Some(float.into()),
            _ => None,
        }
    }

    /// A NaN is left to run time, as its bits would depend on the machine that builds.
    fn of_number(value: &Value) -> Option<Self> {
        value.as_int().map(Const::Int).or(value.as_float().filter(|float| !float.is_nan()).map(Const::Float))
    }

    /// `None` for an error too, which must be raised when it is reached.
    pub fn combine(self, op: Arithmetic, right: Self) -> Option<Self> {
        Self::of_number(&op.on_numbers(&self.number()?, &right.number()?)?)
    }

    pub fn negated(self) -> Option<Self> {
        Self::of_number(&hhy_core::ops::negate(&self.number()?).ok()?)
    }
}
