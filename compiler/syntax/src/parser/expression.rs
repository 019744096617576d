//! Operators, pipes and operands.

use super::{Parsed, Parser, Place};
use crate::ast::{BinaryOp, Node, NodeId, NodeList, Symbol, UnaryOp};
use crate::literal;
use crate::token::Kind;
use hhy_format::Pos;

const LOOSEST: u8 = 1;
const RANGE: u8 = 6;

/// How tightly a token binds as a binary operator, 0 if it is none. `..` has no [`BinaryOp`].
#[inline(always)]
fn infix(kind: Kind) -> (u8, Option<BinaryOp>) {
    let (power, operator) = match kind {
        Kind::Coalesce => (LOOSEST, BinaryOp::Coalesce),
        Kind::Or => (2, BinaryOp::Or),
        Kind::And => (3, BinaryOp::And),
        Kind::Equal => (4, BinaryOp::Equal),
        Kind::NotEqual => (4, BinaryOp::NotEqual),
        Kind::Less => (5, BinaryOp::Less),
        Kind::LessEqual => (5, BinaryOp::LessEqual),
        Kind::Greater => (5, BinaryOp::Greater),
        Kind::GreaterEqual => (5, BinaryOp::GreaterEqual),
        Kind::DotDot => return (RANGE, None),
        Kind::Plus => (7, BinaryOp::Add),
        Kind::Minus => (7, BinaryOp::Subtract),
        Kind::Star => (8, BinaryOp::Multiply),
        Kind::Slash => (8, BinaryOp::Divide),
        Kind::Remainder => (8, BinaryOp::Remainder),
        _ => return (0, None),
    };
    (power, Some(operator))
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        let mut left = self.binary(LOOSEST)?;
        while self.token.kind == Kind::Pipe {
            let pos = self.advance_past_newlines();
            let stage = self.stage()?;
            left = self.add(Node::Pipe { input: left, stage }, pos);
        }
        if self.kind != Kind::Assign {
            return Ok(left);
        }
        let pos = self.advance_past_newlines();
        let value = self.nested(Self::expression)?;
        Ok(self.add(Node::Assign { target: left, value }, pos))
    }

    /// The next token as an operator sees it: inside brackets, past any line break.
    #[inline(always)]
    fn operator_kind(&self) -> Kind {
        if self.place == Place::Bracket { self.token.kind } else { self.kind }
    }

    /// Operands joined by operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, weakest: u8) -> Parsed {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            // `..` does not group, so it cannot follow itself or anything looser.
            let mut range_allowed = true;
            loop {
                let (power, operator) = infix(parser.operator_kind());
                if power < weakest || (power == RANGE && !range_allowed) {
                    return Ok(left);
                }
                range_allowed = power > RANGE;
                let pos = parser.advance_past_newlines();
                let right = parser.binary(power + 1)?;
                let node = operator.map_or(Node::Range(left, right), |op| Node::Binary(op, left, right));
                left = parser.add(node, pos);
            }
        })
    }

    #[inline(always)]
    fn unary(&mut self) -> Parsed {
        match self.kind {
            Kind::Not => self.prefixed(UnaryOp::Not),
            Kind::Minus => self.prefixed(UnaryOp::Negate),
            Kind::Plus => self.prefixed(UnaryOp::Plus),
            _ => self.postfix(),
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, operator: UnaryOp) -> Parsed {
        let pos = self.advance();
        let first = self.token;
        let operand = self.binary(u8::MAX)?;
        let is_smallest_int = operator == UnaryOp::Negate
            && self.ast.node(operand) == Node::BadInt
            && first.kind == Kind::Int
            && literal::magnitude(&self.text.as_bytes()[first.range()]) == Some(i64::MIN.unsigned_abs());
        if is_smallest_int {
            self.ast.nodes[operand.0 as usize] = Node::Int(i64::MIN);
            self.ast.positions[operand.0 as usize] = pos;
            return Ok(operand);
        }
        Ok(self.add(Node::Unary(operator, operand), pos))
    }

    #[inline(always)]
    fn postfix(&mut self) -> Parsed {
        let mut operand = match self.kind {
            Kind::Name | Kind::Throw => self.take_name(),
            Kind::Int => self.literal(literal::int(&self.text.as_bytes()[self.token.range()])),
            _ => self.primary()?,
        };
        loop {
            operand = match self.kind {
                Kind::OpenParen => self.call(operand)?,
                Kind::OpenSquare => self.index(operand)?,
                _ if self.operator_kind() == Kind::Dot => {
                    self.member(operand, "expected member name after `.`")?
                }
                _ => return Ok(operand),
            };
        }
    }

    fn call(&mut self, callee: NodeId) -> Parsed {
        let mark = self.pending.len();
        let pos = self.arguments()?;
        if let Node::Name(Symbol::ASSET | Symbol::ASSET_BYTES) = self.ast.node(callee)
            && let [only] = self.pending[mark..]
            && let Node::Str(path) = self.ast.node(only)
        {
            self.ast.asset_literals.push(path);
        }
        let arguments = self.finish_list(mark);
        Ok(self.add(Node::Call { callee, arguments }, pos))
    }

    /// Pushes the arguments to `pending`, and returns the position of the `(`.
    #[inline]
    fn arguments(&mut self) -> Parsed<Pos> {
        let open = self.advance();
        self.separated(Kind::CloseParen, Self::expression)?;
        self.close(Kind::CloseParen, open, "expected `)` after arguments").map(|()| open)
    }

    /// Pushes comma-separated members to `pending`, and stops where `closer` should be.
    #[inline(always)]
    pub(super) fn separated(&mut self, closer: Kind, member: impl Fn(&mut Self) -> Parsed) -> Parsed<()> {
        self.skip_newlines();
        self.within(Place::Bracket, |parser| {
            while parser.kind != closer {
                let id = member(parser)?;
                parser.pending.push(id);
                if parser.token.kind != Kind::Comma {
                    break;
                }
                parser.advance_past_newlines();
            }
            Ok(())
        })
    }

    /// One expression in brackets, and the position of the first.
    fn enclosed(&mut self, closer: Kind, unclosed: &'static str) -> Parsed<(NodeId, Pos)> {
        let open = self.advance_past_newlines();
        let inner = self.within(Place::Bracket, Self::expression)?;
        self.close(closer, open, unclosed).map(|()| (inner, open))
    }

    fn index(&mut self, object: NodeId) -> Parsed {
        let (index, pos) = self.enclosed(Kind::CloseSquare, "expected `]` after index")?;
        Ok(self.add(Node::Index { object, index }, pos))
    }

    fn member(&mut self, object: NodeId, missing: &'static str) -> Parsed {
        self.advance();
        if !self.kind.is_word() {
            return Err(self.fail(missing));
        }
        let (name, pos) = (self.word_symbol(), self.advance());
        Ok(self.add(Node::Member { object, name }, pos))
    }

    #[inline(always)]
    fn literal(&mut self, node: Node) -> NodeId {
        let pos = self.advance();
        self.add(node, pos)
    }

    #[inline(never)]
    fn primary(&mut self) -> Parsed {
        let node = match self.kind {
            Kind::Str => Node::Str(self.string_symbol()),
            Kind::Float | Kind::Bytes | Kind::Duration | Kind::Percent => {
                literal::real(&self.text[self.token.range()])
            }
            Kind::Regex => self.regex(),
            Kind::True => Node::Bool(true),
            Kind::False => Node::Bool(false),
            Kind::Null => Node::Null,
            Kind::OpenParen => {
                return Ok(self.enclosed(Kind::CloseParen, "expected `)` after expression")?.0);
            }
            Kind::OpenSquare => {
                return self.collection(
                    Node::List,
                    Self::expression,
                    Kind::CloseSquare,
                    "expected `]` after list",
                );
            }
            Kind::OpenBrace => {
                return self.collection(Node::Map, Self::entry, Kind::CloseBrace, "expected `}` after map");
            }
            Kind::Attempt => {
                let pos = self.advance();
                let body = self.block()?;
                return Ok(self.add(Node::Attempt(body), pos));
            }
            _ => return Err(self.fail("expected expression")),
        };
        Ok(self.literal(node))
    }

    fn regex(&mut self) -> Node {
        let range = self.token.range();
        let letters =
            self.text.as_bytes()[range.clone()].iter().rev().map_while(|&byte| literal::regex_flag(byte));
        let (count, flags) = letters.fold((0, 0), |(count, flags), flag| (count + 1, flags | flag));
        let pattern = self.interner.intern(&mut self.ast, self.text, range.start + 1..range.end - count - 1);
        Node::Regex { pattern, flags }
    }

    #[inline]
    fn collection(
        &mut self,
        node: fn(NodeList) -> Node,
        member: impl Fn(&mut Self) -> Parsed,
        closer: Kind,
        unclosed: &'static str,
    ) -> Parsed {
        let (open, mark) = (self.advance(), self.pending.len());
        self.separated(closer, member)?;
        self.close(closer, open, unclosed)?;
        let members = self.finish_list(mark);
        Ok(self.add(node(members), open))
    }

    fn entry(&mut self) -> Parsed {
        let is_quoted = self.kind == Kind::Str;
        let key = match self.kind {
            Kind::Str => self.string_symbol(),
            kind if kind.is_word() => self.word_symbol(),
            _ => return Err(self.fail("expected map key")),
        };
        let pos = self.advance();
        self.expect(Kind::Colon, "expected `:` after map key")?;
        self.skip_newlines();
        let value = self.expression()?;
        let entry = self.add(Node::Entry { key, value }, pos);
        if is_quoted {
            self.ast.quoted_keys.push(entry);
        }
        Ok(entry)
    }

    fn stage(&mut self) -> Parsed {
        if !matches!(self.kind, Kind::Name | Kind::Throw) {
            return Err(self.fail("expected callable after `|>`"));
        }
        let mut callee = self.take_name();
        while self.operator_kind() == Kind::Dot {
            callee = self.member(callee, "expected name after `.`")?;
        }
        let mark = self.pending.len();
        let open = if self.kind == Kind::OpenParen { Some(self.nested(Self::arguments)?) } else { None };
        if self.at_closure() {
            let closure = self.closure()?;
            self.pending.push(closure);
        } else if open.is_none() {
            return Ok(callee);
        }
        let arguments = self.finish_list(mark);
        Ok(self.add(Node::Call { callee, arguments }, open.unwrap_or(self.ast.pos(callee))))
    }

    pub(super) fn closure(&mut self) -> Parsed {
        let depth = self.lexer.depth();
        let open = self.advance_past_newlines();
        let parameter = if self.at_closure_parameter() {
            let name = self.take_name();
            self.advance();
            name
        } else {
            self.add(Node::Name(Symbol::IT), open)
        };
        let body = self.body(open, depth, "expected `}` after closure")?;
        Ok(self.add(Node::Closure { parameter, body }, open))
    }
}
