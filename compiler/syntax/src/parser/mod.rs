//! A recursive-descent parser that pulls tokens from the lexer as it needs them.

mod braces;
mod errors;
mod expression;
mod statement;

use crate::ast::{Ast, Node, NodeId, NodeList, Symbol};
use crate::diagnostic::Diagnostic;
use crate::intern::Interner;
use crate::lexer::{self, Lexer};
use crate::literal;
use crate::token::{Kind, Token};
use hhy_format::{Pos, limits};

/// Parses one file. Lexical errors, if there are any, are reported alone.
/// The deepest input needs [`limits::COMPILER_STACK_BYTES`] of stack.
pub fn parse(source: &[u8]) -> Result<Ast, Vec<Diagnostic>> {
    let text = lexer::decode(source).and_then(lexer::within_token_limit);
    let mut parser = Parser::new(text.map_err(|error| vec![error])?);
    parser.program();
    match (parser.lexer.errors, parser.errors) {
        (lexical, _) if !lexical.is_empty() => Err(lexical),
        (_, syntactic) if !syntactic.is_empty() => Err(syntactic),
        _ => Ok(parser.ast),
    }
}

/// The item is abandoned; its error has been recorded.
struct Failed;

type Parsed<T = NodeId> = Result<T, Failed>;

/// What directly surrounds the current expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Statement,
    /// The header of `if`, `for` or `while`, where a `{` may be the body's.
    Header,
    /// `(`, `[` or a Map, where a line may start with an operator.
    Bracket,
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The next token that is no line break.
    token: Token,
    /// `Newline` while line breaks before `token` have not been skipped, else its kind.
    kind: Kind,
    place: Place,
    nesting: u32,
    ast: Ast,
    interner: Interner,
    /// The members of the lists that are still open, innermost last.
    pending: Vec<NodeId>,
    unescaped: String,
    header_braces: braces::HeaderBraces,
    errors: Vec<Diagnostic>,
    /// A size limit was passed, so the rest is only lexed.
    gave_up: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        // Generous, since untouched pages cost nothing and growing copies.
        let expected_nodes = (text.len() / 3).min(1 << 22) + 8;
        let mut parser = Parser {
            text,
            lexer: Lexer::new(text),
            token: Token { kind: Kind::Eof, start: 0, end: 0, pos: Pos::default() },
            kind: Kind::Eof,
            place: Place::Statement,
            nesting: 0,
            ast: Ast {
                nodes: Vec::with_capacity(expected_nodes),
                positions: Vec::with_capacity(expected_nodes),
                lists: Vec::with_capacity(expected_nodes / 2),
                ..Ast::default()
            },
            interner: Interner::default(),
            pending: Vec::new(),
            unescaped: String::new(),
            header_braces: braces::HeaderBraces::default(),
            errors: Vec::new(),
            gave_up: false,
        };
        for name in Symbol::PREDEFINED {
            parser.interner.intern(&mut parser.ast, name, 0..name.len());
        }
        parser.advance();
        parser
    }

    fn program(&mut self) {
        let start = self.pos();
        let items = self.items(0);
        self.add(Node::Block(items), start);
    }

    /// Moves past `token`, and returns its position.
    #[inline(always)]
    fn advance(&mut self) -> Pos {
        let pos = self.token.pos;
        self.token = self.lexer.next_significant();
        self.kind = if self.lexer.first_break.line == 0 { self.token.kind } else { Kind::Newline };
        pos
    }

    #[inline(always)]
    fn skip_newlines(&mut self) {
        self.kind = self.token.kind;
    }

    /// Moves past `token` and the line breaks after it.
    #[inline(always)]
    fn advance_past_newlines(&mut self) -> Pos {
        let pos = self.advance();
        self.skip_newlines();
        pos
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind == kind;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: Kind, message: &'static str) -> Parsed<Pos> {
        if self.kind == kind { Ok(self.advance()) } else { Err(self.fail(message)) }
    }

    fn pos(&self) -> Pos {
        if self.kind == Kind::Newline { self.lexer.first_break } else { self.token.pos }
    }

    #[inline(always)]
    fn add(&mut self, node: Node, pos: Pos) -> NodeId {
        let id = NodeId(self.ast.nodes.len() as u32);
        self.ast.nodes.push(node);
        self.ast.positions.push(pos);
        id
    }

    /// Makes a list of what was pushed to `pending` since it had `mark` members.
    #[inline]
    fn finish_list(&mut self, mark: usize) -> NodeList {
        let list = NodeList { start: self.ast.lists.len() as u32, len: (self.pending.len() - mark) as u32 };
        self.ast.lists.extend(self.pending.drain(mark..));
        list
    }

    /// The symbol of `token`'s own text.
    #[inline]
    fn word_symbol(&mut self) -> Symbol {
        self.interner.intern(&mut self.ast, self.text, self.token.range())
    }

    /// The symbol of the value of `token`, a string.
    fn string_symbol(&mut self) -> Symbol {
        let body = self.token.range().start + 1..self.token.range().end - 1;
        if !self.text.as_bytes()[body.clone()].contains(&b'\\') {
            return self.interner.intern(&mut self.ast, self.text, body);
        }
        self.unescaped.clear();
        literal::unescape(&self.text[body], &mut self.unescaped);
        self.interner.intern(&mut self.ast, &self.unescaped, 0..self.unescaped.len())
    }

    /// Makes `token` a `Name` node.
    #[inline]
    fn take_name(&mut self) -> NodeId {
        let symbol = self.word_symbol();
        let pos = self.advance();
        self.add(Node::Name(symbol), pos)
    }

    fn name(&mut self, message: &'static str) -> Parsed {
        if self.kind == Kind::Name { Ok(self.take_name()) } else { Err(self.fail(message)) }
    }

    /// Runs `parse` one level deeper, so that the parser's own recursion is bounded.
    #[inline(always)]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= limits::MAX_SYNTAX_DEPTH {
            return Err(self.too_deep(self.token.pos));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    #[inline(always)]
    fn within<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let parsed = parse(self);
        self.place = outer;
        parsed
    }
}
