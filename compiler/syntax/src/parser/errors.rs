//! Reporting syntax errors, carrying on after them, and the size limits.

use super::{Failed, Parser, braces};
use crate::advice;
use crate::ast::NodeId;
use crate::diagnostic::{Diagnostic, record};
use crate::token::Kind;
use hhy_format::{Pos, limits};

impl Parser<'_> {
    /// Reports that the current token is not what `message` expected.
    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self, message: &'static str) -> Failed {
        let pos = self.pos();
        if self.gave_up || self.errors.last().is_some_and(|last| last.pos == pos) {
            return Failed;
        }
        let (before, rest) = self.text.split_at(self.token.range().start);
        let (kind, token) = (self.kind, &self.text[self.token.range()]);
        record(&mut self.errors, || {
            let found = match kind {
                Kind::Newline | Kind::Eof => kind.name().into(),
                _ => format!("{} `{token}`", kind.name()),
            };
            let help = advice::for_syntax_error(message, before, rest, kind).map(String::from);
            Diagnostic { help, ..Diagnostic::syntax(pos, format!("{message}; found {found}")) }
        });
        Failed
    }

    #[cold]
    pub(super) fn fail_to_close(&mut self, open: Pos, message: &'static str) -> Failed {
        self.fail(message);
        let pos = self.pos();
        if let Some(error) = self.errors.last_mut().filter(|error| error.pos == pos && pos.line > open.line) {
            error
                .help
                .get_or_insert_with(|| format!("the bracket at {}:{} is still open", open.line, open.column));
        }
        Failed
    }

    #[cold]
    pub(super) fn too_deep(&mut self, pos: Pos) -> Failed {
        let message = format!("syntax is nested more than {} levels deep", limits::MAX_SYNTAX_DEPTH);
        let help = "each operator or stage of a chain is a level; give parts of it names with `let`";
        self.give_up(Diagnostic::syntax(pos, message).help(help))
    }

    fn give_up(&mut self, error: Diagnostic) -> Failed {
        if !std::mem::replace(&mut self.gave_up, true) {
            self.errors.push(error);
        }
        while self.token.kind != Kind::Eof {
            self.advance();
        }
        self.skip_newlines();
        Failed
    }

    /// Applies the limit on depth to the top-level item whose nodes start at `first`. Chains are built by loops,
    /// so the parser's own depth does not bound the tree's; but a tree is never deeper than it has nodes.
    #[inline]
    pub(super) fn check_depth(&mut self, first: usize) {
        if self.ast.nodes.len() - first >= limits::MAX_SYNTAX_DEPTH as usize {
            self.check_height(first);
        }
    }

    #[cold]
    fn check_height(&mut self, first: usize) {
        let mut heights: Vec<u32> = Vec::with_capacity(self.ast.nodes.len() - first);
        for id in (first..self.ast.nodes.len()).map(|index| NodeId(index as u32)) {
            let mut height = 1;
            self.ast.for_each_child(id, |child| height = height.max(heights[child.0 as usize - first] + 1));
            if height >= limits::MAX_SYNTAX_DEPTH {
                self.too_deep(self.ast.pos(id));
                return;
            }
            heights.push(height);
        }
    }

    /// Skips the rest of a failed item that began in `column`, inside `depth` brackets.
    /// Blocks on the way are parsed, for the errors that they hold.
    #[cold]
    pub(super) fn recover(&mut self, depth: usize, column: u32) {
        loop {
            let next = self.token.kind;
            if next == Kind::Eof || (next == Kind::CloseBrace && self.lexer.depth() < depth) {
                return;
            }
            let inside_item = self.lexer.depth() > depth + usize::from(next.opens());
            let continues = next.closes()
                || matches!(next, Kind::Pipe | Kind::Else | Kind::Catch)
                || (inside_item && self.token.pos.column > column);
            match self.kind {
                Kind::Newline if continues => self.skip_newlines(),
                Kind::Newline | Kind::Semicolon if !inside_item || next != Kind::Semicolon => return,
                Kind::OpenBrace if self.looks_like_block() => _ = self.closure(),
                _ => _ = self.advance(),
            }
        }
    }

    fn looks_like_block(&self) -> bool {
        let rest = self.text[self.token.range().end..].trim_start_matches([' ', '\t']);
        rest.starts_with(['\n', '\r', '#']) && !braces::starts_map(self.text, self.token.start)
    }
}
