//! Blocks, declarations and control flow.

use super::{Parsed, Parser, Place};
use crate::ast::{Node, NodeId, NodeList};
use crate::token::Kind;
use hhy_format::Pos;

impl Parser<'_> {
    /// The items inside `depth` brackets, up to their `}`; with none, up to the end of the file.
    pub(super) fn items(&mut self, depth: usize) -> NodeList {
        let mark = self.pending.len();
        loop {
            self.skip_newlines();
            match self.kind {
                Kind::Eof => break,
                Kind::CloseBrace if depth > 0 => break,
                Kind::Semicolon => {
                    self.advance();
                    continue;
                }
                _ => {}
            }
            let (first_node, members, column) =
                (self.ast.nodes.len(), self.pending.len(), self.token.pos.column);
            match self.item() {
                Ok(item) => self.pending.push(item),
                Err(_) => {
                    self.pending.truncate(members);
                    self.recover(depth, column);
                }
            }
            if depth == 0 {
                self.check_depth(first_node);
            }
        }
        self.finish_list(mark)
    }

    /// The items after a `{` at `open`, and the `}`.
    #[inline]
    pub(super) fn body(&mut self, open: Pos, depth: usize, unclosed: &'static str) -> Parsed {
        let items =
            self.nested(|parser| Ok(parser.within(Place::Statement, |parser| parser.items(depth))))?;
        self.close(Kind::CloseBrace, open, unclosed)?;
        Ok(self.add(Node::Block(items), open))
    }

    /// Takes the bracket that matches the one at `open`.
    #[inline]
    pub(super) fn close(&mut self, bracket: Kind, open: Pos, message: &'static str) -> Parsed<()> {
        self.skip_newlines();
        if self.eat(bracket) { Ok(()) } else { Err(self.fail_to_close(open, message)) }
    }

    pub(super) fn block(&mut self) -> Parsed {
        let depth = self.lexer.depth();
        let open = self.expect(Kind::OpenBrace, "expected `{`")?;
        self.body(open, depth, "expected `}` after block")
    }

    /// A block that may start on a later line.
    fn block_below(&mut self) -> Parsed {
        self.skip_newlines();
        self.block()
    }

    #[inline]
    fn item(&mut self) -> Parsed {
        match self.kind {
            Kind::Let => self.let_declaration(),
            Kind::Fn => self.function(),
            Kind::Import => self.import(),
            Kind::Export => self.export(),
            Kind::If => self.if_statement(),
            Kind::For => self.for_statement(),
            Kind::While => self.while_statement(),
            Kind::Try => self.try_statement(),
            Kind::Return => {
                let pos = self.advance();
                let value = if self.at_end() { None } else { Some(self.expression()?) };
                self.end(Node::Return(value), pos)
            }
            Kind::Break | Kind::Continue => {
                let node = if self.kind == Kind::Break { Node::Break } else { Node::Continue };
                let pos = self.advance();
                self.end(node, pos)
            }
            _ => {
                let expression = self.expression()?;
                self.expect_end().map(|()| expression)
            }
        }
    }

    #[inline]
    fn at_end(&self) -> bool {
        matches!(self.kind, Kind::Newline | Kind::Semicolon | Kind::CloseBrace | Kind::Eof)
    }

    #[inline]
    fn expect_end(&mut self) -> Parsed<()> {
        if self.at_end() { Ok(()) } else { Err(self.fail("expected end of statement")) }
    }

    #[inline]
    fn end(&mut self, statement: Node, pos: Pos) -> Parsed {
        self.expect_end().map(|()| self.add(statement, pos))
    }

    fn let_declaration(&mut self) -> Parsed {
        let pos = self.advance();
        let mutable = self.eat(Kind::Mut);
        let name = self.name("expected variable name")?;
        self.expect(Kind::Assign, "expected `=` after variable name")?;
        self.skip_newlines();
        let value = self.expression()?;
        self.end(Node::Let { name, value, mutable }, pos)
    }

    fn function(&mut self) -> Parsed {
        let (pos, mark) = (self.advance(), self.pending.len());
        let name = self.name("expected function name")?;
        self.pending.push(name);
        let open = self.expect(Kind::OpenParen, "expected `(` after function name")?;
        self.separated(Kind::CloseParen, |parser| parser.name("expected parameter name"))?;
        self.close(Kind::CloseParen, open, "expected `)` after parameters")?;
        let names = self.finish_list(mark);
        let body = self.block_below()?;
        Ok(self.add(Node::Fn { names, body }, pos))
    }

    fn export(&mut self) -> Parsed {
        let pos = self.advance();
        let declaration = match self.kind {
            Kind::Let => self.let_declaration()?,
            Kind::Fn => self.function()?,
            _ => return Err(self.fail("expected `let` or `fn` after export")),
        };
        Ok(self.add(Node::Export(declaration), pos))
    }

    fn import(&mut self) -> Parsed {
        let (pos, mark) = (self.advance(), self.pending.len());
        let import = match self.kind {
            Kind::Str => {
                let path = self.module_path();
                Node::Import { path, alias: self.alias()? }
            }
            Kind::OpenBrace => {
                let picks = self.picks()?;
                self.expect(Kind::From, "expected `from` after import list")?;
                if self.kind != Kind::Str {
                    return Err(self.fail("expected module path after `from`"));
                }
                Node::ImportList { path: self.module_path(), picks }
            }
            _ => {
                let first = self.name("expected module after import")?;
                self.pending.push(first);
                while self.eat(Kind::Dot) {
                    let part = self.name("expected module name after `.`")?;
                    self.pending.push(part);
                }
                Node::ImportStandard(self.finish_list(mark))
            }
        };
        self.end(import, pos)
    }

    fn module_path(&mut self) -> NodeId {
        let (symbol, pos) = (self.string_symbol(), self.advance());
        self.ast.import_literals.push(symbol);
        self.add(Node::Str(symbol), pos)
    }

    fn alias(&mut self) -> Parsed<Option<NodeId>> {
        self.eat(Kind::As).then(|| self.name("expected alias after `as`")).transpose()
    }

    fn picks(&mut self) -> Parsed<NodeList> {
        let (open, mark) = (self.advance_past_newlines(), self.pending.len());
        if self.kind == Kind::CloseBrace {
            return Err(self.fail("import list cannot be empty"));
        }
        loop {
            let exported = self.name("expected imported name")?;
            let local = self.alias()?.unwrap_or(exported);
            let pick = self.add(Node::Pick { exported, local }, self.ast.pos(exported));
            self.pending.push(pick);
            if self.token.kind != Kind::Comma {
                break;
            }
            self.advance_past_newlines();
            if self.kind == Kind::CloseBrace {
                return Err(self.fail("trailing comma is not allowed in import list"));
            }
        }
        self.close(Kind::CloseBrace, open, "expected `}` after import list")?;
        Ok(self.finish_list(mark))
    }

    /// The expression of `if`, `for` or `while`, and the block after it.
    fn header_and_body(&mut self) -> Parsed<(NodeId, NodeId)> {
        let header = self.within(Place::Header, Self::expression)?;
        Ok((header, self.block_below()?))
    }

    fn if_statement(&mut self) -> Parsed {
        let (pos, mark) = (self.token.pos, self.pending.len());
        let otherwise = loop {
            let arm_pos = self.advance();
            let (condition, body) = self.header_and_body()?;
            let arm = self.add(Node::Arm { condition, body }, arm_pos);
            self.pending.push(arm);
            if self.token.kind != Kind::Else {
                break self.add(Node::Block(NodeList { start: 0, len: 0 }), pos);
            }
            self.advance_past_newlines();
            if self.kind != Kind::If {
                break self.block()?;
            }
        };
        let arms = self.finish_list(mark);
        Ok(self.add(Node::If { arms, otherwise }, pos))
    }

    fn for_statement(&mut self) -> Parsed {
        let pos = self.advance();
        let variable = self.name("expected loop variable")?;
        self.expect(Kind::In, "expected `in` after loop variable")?;
        let (iterable, body) = self.header_and_body()?;
        Ok(self.add(Node::For { variable, iterable, body }, pos))
    }

    fn while_statement(&mut self) -> Parsed {
        let pos = self.advance();
        let (condition, body) = self.header_and_body()?;
        Ok(self.add(Node::While { condition, body }, pos))
    }

    fn try_statement(&mut self) -> Parsed {
        let pos = self.advance();
        let body = self.block_below()?;
        self.skip_newlines();
        self.expect(Kind::Catch, "expected `catch` after try block")?;
        let variable = self.name("expected error name after catch")?;
        let handler = self.block_below()?;
        Ok(self.add(Node::Try { body, variable, handler }, pos))
    }
}
