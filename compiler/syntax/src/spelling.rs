//! The text of a node's token, for messages that are written without the source at hand.

use crate::ast::{Ast, BinaryOp, Node, NodeId, UnaryOp};
use crate::literal;
use hhy_format::Unit;

impl Ast {
    /// A number is given in its plain form, whatever base or unit it was written in.
    pub(crate) fn token_text(&self, id: NodeId) -> String {
        let fixed = match self.node(id) {
            Node::Entry { key, .. } if self.quoted_keys.binary_search(&id).is_ok() => {
                return literal::quote(self.text(key));
            }
            Node::Str(text) => return literal::quote(self.text(text)),
            Node::Name(name) | Node::Member { name, .. } | Node::Entry { key: name, .. } => self.text(name),
            Node::Call { callee, .. } if self.pos(callee) == self.pos(id) => return self.token_text(callee),
            Node::Regex { pattern, .. } => return format!("/{}/", self.text(pattern)),
            Node::Bool(value) => return value.to_string(),
            Node::Int(value) => return value.to_string(),
            Node::Float(value) => return format!("{value:?}"),
            Node::Unit(Unit::Bytes, amount) => return format!("{amount}b"),
            Node::Unit(Unit::Duration, amount) => return format!("{amount}ns"),
            Node::Unit(Unit::Percent, amount) => return format!("{amount}%"),
            Node::Null => "null",
            Node::Call { .. } => "(",
            Node::List(_) | Node::Index { .. } => "[",
            Node::Map(_) => "{",
            Node::Unary(UnaryOp::Not, _) => "not",
            Node::Unary(UnaryOp::Negate, _) => "-",
            Node::Unary(UnaryOp::Plus, _) => "+",
            Node::Binary(operator, ..) => operator.spelling(),
            Node::Range(..) => "..",
            Node::Assign { .. } => "=",
            Node::Pipe { .. } => "|>",
            Node::Attempt(_) => "attempt",
            Node::Return(_) => "return",
            Node::Break => "break",
            Node::Continue => "continue",
            _ => "...",
        };
        fixed.into()
    }
}

impl BinaryOp {
    fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or", "??"][self as usize]
    }
}
