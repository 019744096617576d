//! The listings of `hhy tokens` and `hhy ast`.

use crate::ast::{Ast, Node, NodeId};
use crate::diagnostic::Diagnostic;
use crate::lexer::Lexer;
use crate::token::{Kind, Token};
use std::io::{self, Write};

/// Every token but comments, up to and including `Eof`, and the lexical errors.
pub fn tokens(text: &str) -> (Vec<Token>, Vec<Diagnostic>) {
    let (mut lexer, mut tokens) = (Lexer::new(text), Vec::<Token>::new());
    while tokens.last().is_none_or(|last| last.kind != Kind::Eof) {
        tokens.extend(Some(lexer.next_with_trivia()).filter(|token| token.kind != Kind::Comment));
    }
    (tokens, lexer.errors)
}

pub fn write_tokens(out: &mut impl Write, text: &str, tokens: &[Token]) -> io::Result<()> {
    tokens.iter().try_for_each(|token| {
        let Token { pos, kind, .. } = token;
        writeln!(out, "{:4}:{:<3} {:<12} {}", pos.line, pos.column, kind.name(), &text[token.range()])
    })
}

/// Writes the tree that was parsed from `text`. It needs the parser's stack.
pub fn write_tree(out: &mut impl Write, text: &str, ast: &Ast) -> io::Result<()> {
    let mut outline = Outline { out, text, ast, tokens: tokens(text).0 };
    outline.line(0, "Program", 0)?;
    outline.items(1, ast.root())
}

struct Outline<'a, W> {
    out: &'a mut W,
    text: &'a str,
    ast: &'a Ast,
    tokens: Vec<Token>,
}

impl<W: Write> Outline<'_, W> {
    /// The index of a node's token.
    fn token_of(&self, id: NodeId) -> usize {
        self.tokens.partition_point(|token| token.pos < self.ast.pos(id))
    }

    fn line(&mut self, depth: usize, label: &str, token: usize) -> io::Result<()> {
        let token = self.tokens[token];
        let mut line = "  ".repeat(depth) + label;
        if token.kind != Kind::Eof {
            line.push_str(" \"");
            for character in self.text[token.range()].chars() {
                match character {
                    '"' | '\\' | '\n' | '\r' | '\t' => line.extend(character.escape_default()),
                    '\0'..' ' => {}
                    _ => line.push(character),
                }
            }
            line.push('"');
        }
        writeln!(self.out, "{line} @{}:{}", token.pos.line, token.pos.column)
    }

    fn items(&mut self, depth: usize, block: NodeId) -> io::Result<()> {
        for &item in self.ast.items(block) {
            if self.ast.node(item).is_statement() {
                self.node(depth, item)?;
            } else {
                self.line(depth, "ExprStmt", self.first_token(item))?;
                self.node(depth + 1, item)?;
            }
        }
        Ok(())
    }

    /// The first token of an expression that is a statement, with the parentheses that the tree omits.
    fn first_token(&self, mut id: NodeId) -> usize {
        while let Some(child) = self.children(id).into_iter().find(|&it| self.ast.pos(it) < self.ast.pos(id))
        {
            id = child;
        }
        let own = self.token_of(id);
        let before =
            (0..own).rev().take_while(|&at| matches!(self.tokens[at].kind, Kind::OpenParen | Kind::Newline));
        before.filter(|&at| self.tokens[at].kind == Kind::OpenParen).last().unwrap_or(own)
    }

    fn children(&self, id: NodeId) -> Vec<NodeId> {
        let mut children = Vec::new();
        self.ast.for_each_child(id, |child| children.push(child));
        children
    }

    fn node(&mut self, depth: usize, id: NodeId) -> io::Result<()> {
        let (node, token, inner) = (self.ast.node(id), self.token_of(id), depth + 1);
        // The parser folds the sign into the smallest Int.
        if node == Node::Int(i64::MIN) {
            self.line(depth, "Unary", token)?;
            return self.line(inner, "Literal", token + 1);
        }
        if let Node::If { arms, otherwise } = node {
            let arms = self.ast.list(arms);
            (depth..).zip(arms).try_for_each(|(depth, &arm)| self.node(depth, arm))?;
            let has_else = self.ast.pos(otherwise) != self.ast.pos(id);
            return if has_else { self.node(depth + arms.len(), otherwise) } else { Ok(()) };
        }
        self.line(depth, label(node), token)?;
        match node {
            Node::Block(_) => return self.items(inner, id),
            Node::Closure { parameter, body } => {
                if self.ast.pos(parameter) != self.ast.pos(id) {
                    self.node(inner, parameter)?;
                }
                return self.items(inner, body);
            }
            Node::Import { .. } | Node::ImportList { .. } | Node::ImportStandard(_) => {
                let last = self.children(id).last().map_or(token, |&last| self.token_of(last));
                return (token + 1..=last).try_for_each(|at| match self.tokens[at].kind {
                    Kind::Newline => Ok(()),
                    Kind::Str => self.line(inner, "Literal", at),
                    _ => self.line(inner, "Identifier", at),
                });
            }
            Node::Let { mutable: true, .. } => self.line(inner, "Identifier", token + 1)?,
            _ => {}
        }
        self.children(id).into_iter().try_for_each(|child| self.node(inner, child))
    }
}

fn label(node: Node) -> &'static str {
    use Node::*;
    match node {
        Null | Bool(_) | Int(_) | Float(_) | Unit(..) | Str(_) | Regex { .. } | BadInt | BadFloat => {
            "Literal"
        }
        Name(_) | Pick { .. } => "Identifier",
        List(_) => "List",
        Map(_) => "Map",
        Entry { .. } => "MapEntry",
        Unary(..) => "Unary",
        Binary(..) => "Binary",
        Range(..) => "Range",
        Assign { .. } => "Assign",
        Call { .. } => "Call",
        Member { .. } => "Member",
        Index { .. } => "Index",
        Pipe { .. } => "Pipe",
        Closure { .. } => "Closure",
        Attempt(_) => "Attempt",
        Block(_) => "Block",
        Let { .. } => "LetDecl",
        Fn { .. } => "FnDecl",
        Export(_) => "ExportDecl",
        Import { .. } | ImportList { .. } | ImportStandard(_) => "ImportDecl",
        If { .. } | Arm { .. } => "If",
        For { .. } => "For",
        While { .. } => "While",
        Try { .. } => "Try",
        Return(_) => "Return",
        Break => "Break",
        Continue => "Continue",
    }
}
