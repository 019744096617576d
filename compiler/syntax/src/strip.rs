//! Removes comments from the sources that an artifact carries.

use crate::lexer::{self, Lexer};
use crate::token::Kind;
use memchr::{memchr, memrchr3};

/// Turns each comment into spaces, so every token and every error keeps its line and column.
pub fn strip_comments(source: &[u8]) -> Vec<u8> {
    let text = match simdutf8::compat::from_utf8(source) {
        Ok(text) => text,
        Err(error) => return blank_up_to_bad_byte(&source[..=error.valid_up_to()]),
    };
    let mut stripped = source.to_vec();
    // Runs only as far as the last `#` that might lie in a string or regex.
    let mut lexer = Lexer::new(text);
    let mut done = 0;
    while let Some(hash) = memchr(b'#', &source[done..]).map(|offset| done + offset) {
        let outside_literals = memrchr3(b'\n', b'"', b'/', &source[done..hash])
            .is_none_or(|at| source[done + at] == b'\n' && !source[..done + at].ends_with(b"\\"));
        let (is_comment, end) = if outside_literals {
            (true, lexer::comment_end(source, hash))
        } else {
            let mut token = lexer.next_with_trivia();
            while token.range().end <= hash && token.kind != Kind::Eof {
                token = lexer.next_with_trivia();
            }
            (token.kind == Kind::Comment, token.range().end.max(hash + 1))
        };
        if is_comment {
            stripped[hash..end].fill(b' ');
        }
        done = end;
    }
    stripped
}

/// All that can be said of a file that is not UTF-8 is where its first bad byte lies.
fn blank_up_to_bad_byte(source: &[u8]) -> Vec<u8> {
    let source = source.strip_prefix(lexer::BYTE_ORDER_MARK.as_bytes()).unwrap_or(source);
    let blank = |&byte| if matches!(byte, b'\n' | b'\r') { byte } else { b' ' };
    source[..source.len() - 1].iter().map(blank).chain([0xff]).collect()
}
