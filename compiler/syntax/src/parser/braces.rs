//! Looking ahead to tell what a `{` after a pipe stage opens.

use super::{Parser, Place};
use crate::lexer::Lexer;
use crate::token::Kind;
use hashbrown::HashSet;

/// What looking ahead has found so far. Remembering it keeps nested headers linear.
#[derive(Default)]
pub(super) struct HeaderBraces {
    scanned_to: u32,
    /// The offset of each `{` whose `}` is followed by `|>`, or by a `{` that starts no Map.
    closures: HashSet<u32>,
}

impl HeaderBraces {
    fn is_closure(&mut self, text: &str, brace: u32) -> bool {
        if brace >= self.scanned_to {
            self.scan(text, brace);
        }
        self.closures.contains(&brace)
    }

    fn scan(&mut self, text: &str, brace: u32) {
        let mut lexer = Lexer::at(text, brace as usize);
        let (mut open, mut just_closed) = (Vec::new(), None);
        loop {
            let token = lexer.next_significant();
            let closed = just_closed.take();
            if token.kind == Kind::Pipe || (token.kind == Kind::OpenBrace && !starts_map(text, token.start)) {
                self.closures.extend(closed);
            }
            if token.kind == Kind::Eof || (closed.is_some() && open.is_empty()) {
                self.scanned_to = token.start;
                return;
            }
            match token.kind {
                Kind::OpenBrace => open.push(token.start),
                Kind::CloseBrace => just_closed = open.pop(),
                _ => {}
            }
        }
    }
}

/// Whether a key and `:` follow the `{` at `brace`.
pub(super) fn starts_map(text: &str, brace: u32) -> bool {
    let mut lexer = Lexer::at(text, brace as usize + 1);
    let key = lexer.next_significant().kind;
    (key.is_word() || key == Kind::Str) && lexer.next_significant().kind == Kind::Colon
}

impl Parser<'_> {
    /// Whether the stage that has just been parsed goes on with a closure.
    pub(super) fn at_closure(&mut self) -> bool {
        let brace = self.token.start;
        self.token.kind == Kind::OpenBrace
            && !(self.kind == Kind::Newline && starts_map(self.text, brace))
            && (self.place != Place::Header || self.header_braces.is_closure(self.text, brace))
    }

    /// Whether `token` is the parameter in `{ p -> ... }`.
    pub(super) fn at_closure_parameter(&self) -> bool {
        let rest = &self.text[self.token.range().end..];
        self.kind == Kind::Name && rest.trim_start_matches([' ', '\t']).starts_with("->")
    }
}
