//! `hhy fmt`, which changes indentation and line ends and nothing else.

use crate::diagnostic::Diagnostic;
use crate::lexer::{self, BYTE_ORDER_MARK, Lexer};
use crate::token::Kind;
use hhy_format::{Pos, limits};

const INDENT: &str = "    ";

/// The formatted file, or `None` if it is that already. It must lex, but need not parse.
pub fn format(source: &[u8]) -> Result<Option<String>, Vec<Diagnostic>> {
    let text = lexer::decode(source).map_err(|error| vec![error])?;
    let mut output = Output { text, matched: 0, rewritten: None };
    if text.starts_with(BYTE_ORDER_MARK) {
        output.push(BYTE_ORDER_MARK);
    }
    let (mut lexer, mut depth) = (Lexer::new(text), 0);
    let mut token = lexer.next_with_trivia();
    loop {
        let (first, mut end, mut level) = (token, token.range().start, depth);
        // Of the closers that start a line, each one touches the one before.
        while token.kind.closes() && token.range().start == end {
            (level, end) = (usize::saturating_sub(level, 1), token.range().end);
            token = lexer.next_with_trivia();
        }
        depth = level;
        while !matches!(token.kind, Kind::Newline | Kind::Eof) {
            depth =
                (depth + usize::from(token.kind.opens())).saturating_sub(usize::from(token.kind.closes()));
            end = token.range().end;
            token = lexer.next_with_trivia();
        }
        let line = text[first.range().start..end].trim_end_matches([' ', '\t']);
        if !line.is_empty() {
            (0..level + usize::from(first.kind == Kind::Pipe)).for_each(|_| output.push(INDENT));
            output.push(line);
        }
        output.push("\n");
        if output.rewritten.as_ref().is_some_and(|it| it.len() > limits::MAX_SOURCE_BYTES) {
            return Err(vec![too_large(first.pos)]);
        }
        if token.range().end == text.len() {
            return if lexer.errors.is_empty() { Ok(output.finish()) } else { Err(lexer.errors) };
        }
        token = lexer.next_with_trivia();
    }
}

fn too_large(pos: Pos) -> Diagnostic {
    let message = format!("indenting would make the file larger than {} MiB", limits::MAX_SOURCE_BYTES >> 20);
    Diagnostic::syntax(pos, message).help("look for brackets that are never closed")
}

/// Text that is only compared with the source, until the first difference.
struct Output<'a> {
    text: &'a str,
    matched: usize,
    rewritten: Option<String>,
}

impl Output<'_> {
    #[inline(always)]
    fn push(&mut self, piece: &str) {
        match &mut self.rewritten {
            Some(rewritten) => rewritten.push_str(piece),
            None if self.text.as_bytes()[self.matched..].starts_with(piece.as_bytes()) => {
                self.matched += piece.len()
            }
            None => self.rewritten = Some([&self.text[..self.matched], piece].concat()),
        }
    }

    fn finish(self) -> Option<String> {
        self.rewritten.or_else(|| (self.matched < self.text.len()).then(|| self.text[..self.matched].into()))
    }
}
