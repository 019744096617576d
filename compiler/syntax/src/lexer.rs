//! Turns source text into tokens, one at a time.

use crate::diagnostic::{Diagnostic, record};
use crate::token::{self, Kind, Token};
use crate::{advice, literal};
use hhy_format::{Pos, limits};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

static IS_NAME_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

/// The source as text, or the one error that keeps it from being lexed at all.
pub fn decode(source: &[u8]) -> Result<&str, Diagnostic> {
    if source.len() > limits::MAX_SOURCE_BYTES {
        let message = format!("source is larger than {} MiB", limits::MAX_SOURCE_BYTES >> 20);
        return Err(Diagnostic::syntax(Pos { line: 1, column: 1 }, message).help("split it into modules"));
    }
    simdutf8::compat::from_utf8(source).map_err(|error| {
        let before = &source[..error.valid_up_to()];
        let before = before.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(before);
        let starts = line_starts(before);
        let column = before.len() - starts[starts.len() - 1] + 1;
        Diagnostic::syntax(
            Pos { line: starts.len() as u32, column: column as u32 },
            "source is not valid UTF-8",
        )
        .help("save the file again with the encoding UTF-8")
    })
}

/// Counts the tokens of a long text, so that one with too many is refused before its tree takes any memory.
pub fn within_token_limit(text: &str) -> Result<&str, Diagnostic> {
    let mut lexer = Lexer::new(text);
    let mut tokens =
        std::iter::repeat_with(|| lexer.next_significant()).take_while(|token| token.kind != Kind::Eof);
    match (text.len() > limits::MAX_TOKENS).then(|| tokens.nth(limits::MAX_TOKENS)).flatten() {
        Some(_) => {
            let message = format!("source has more than {} tokens", limits::MAX_TOKENS);
            Err(Diagnostic::syntax(Pos { line: 1, column: 1 }, message).help("split it into modules"))
        }
        None => Ok(text),
    }
}

/// The offset of each line. LF, CR LF and a lone CR each end one.
pub fn line_starts(source: &[u8]) -> Vec<usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', source).filter(|&at| !source[at..].starts_with(b"\r\n"));
    std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    /// `(` or `[`.
    Group,
    /// A `{` that holds statements, as far as is known.
    Block,
    Map,
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    line_start: usize,
    /// The last token that was no line break or comment.
    previous: Kind,
    /// The end of the last keyword that followed a `.`, and so was a member name.
    keyword_member_end: usize,
    previous_end: usize,
    brackets: Vec<Bracket>,
    /// The first line break since the previous token; line 0 if there is none.
    pub(crate) first_break: Pos,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Lexer<'a> {
    /// `text` comes from [`decode`].
    pub fn new(text: &'a str) -> Self {
        Self::at(text, if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 })
    }

    /// Starts at a token that does not depend on what precedes it. Positions count from there.
    pub(crate) fn at(text: &'a str, offset: usize) -> Self {
        Lexer {
            text,
            at: offset,
            line: 1,
            line_start: offset,
            previous: Kind::Newline,
            keyword_member_end: 0,
            previous_end: 0,
            brackets: Vec::new(),
            first_break: Pos::default(),
            errors: Vec::new(),
        }
    }

    /// How many brackets are open after the last token.
    pub fn depth(&self) -> usize {
        self.brackets.len()
    }

    /// The next token, line breaks and comments included. `Eof` repeats.
    pub fn next_with_trivia(&mut self) -> Token {
        self.scan::<true>()
    }

    /// The next token that is no line break or comment.
    #[inline(never)]
    pub fn next_significant(&mut self) -> Token {
        self.first_break.line = 0;
        self.scan::<false>()
    }

    /// The byte at `at`, or NUL past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn pos(&self, at: usize) -> Pos {
        Pos { line: self.line, column: (at - self.line_start + 1) as u32 }
    }

    #[inline(always)]
    fn scan<const TRIVIA: bool>(&mut self) -> Token {
        let source = self.text.as_bytes();
        let mut start = self.at;
        loop {
            while self.byte(start) == b' ' {
                start += 1;
            }
            let pos = self.pos(start);
            let token = |kind, end: usize| Token { kind, start: start as u32, end: end as u32, pos };
            let next = start + 1;
            let pair = |second, long, short| {
                if source.get(next) == Some(&second) { (long, next + 1) } else { (short, next) }
            };
            let (kind, end) = match self.byte(start) {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
                b'0'..=b'9' => literal::scan_number(source, start),
                b'\t' => {
                    start = next;
                    continue;
                }
                byte @ (b'\n' | b'\r') => {
                    let end = if byte == b'\r' && self.byte(next) == b'\n' { next + 1 } else { next };
                    if self.first_break.line == 0 {
                        self.first_break = pos;
                    }
                    self.line += 1;
                    self.line_start = end;
                    if TRIVIA {
                        self.at = end;
                        return token(Kind::Newline, end);
                    }
                    start = end;
                    continue;
                }
                b'#' => {
                    let end = comment_end(source, start);
                    if TRIVIA {
                        self.at = end;
                        return token(Kind::Comment, end);
                    }
                    start = end;
                    continue;
                }
                b'"' => self.string(start),
                b'/' if self.slash_divides() => (Kind::Slash, next),
                b'/' => self.regex(start),
                b'(' => (self.open(Bracket::Group, Kind::OpenParen), next),
                b'[' => (self.open(Bracket::Group, Kind::OpenSquare), next),
                b'{' => (self.open(Bracket::Block, Kind::OpenBrace), next),
                b')' => (self.close_group(Kind::CloseParen), next),
                b']' => (self.close_group(Kind::CloseSquare), next),
                b'}' => {
                    while self.brackets.pop() == Some(Bracket::Group) {}
                    (Kind::CloseBrace, next)
                }
                b':' => {
                    if let Some(innermost @ Bracket::Block) = self.brackets.last_mut() {
                        *innermost = Bracket::Map;
                    }
                    (Kind::Colon, next)
                }
                b',' => (Kind::Comma, next),
                b';' => (Kind::Semicolon, next),
                b'+' => (Kind::Plus, next),
                b'*' => (Kind::Star, next),
                b'%' => (Kind::Remainder, next),
                b'.' => pair(b'.', Kind::DotDot, Kind::Dot),
                b'-' => pair(b'>', Kind::Arrow, Kind::Minus),
                b'=' => pair(b'=', Kind::Equal, Kind::Assign),
                b'<' => pair(b'=', Kind::LessEqual, Kind::Less),
                b'>' => pair(b'=', Kind::GreaterEqual, Kind::Greater),
                b'!' if self.byte(next) == b'=' => (Kind::NotEqual, next + 1),
                b'|' if self.byte(next) == b'>' => (Kind::Pipe, next + 1),
                b'?' if self.byte(next) == b'?' => (Kind::Coalesce, next + 1),
                _ if start >= source.len() => (Kind::Eof, start),
                _ => self.unexpected(start),
            };
            (self.at, self.previous_end, self.previous) = (end, end, kind);
            if TRIVIA {
                self.first_break.line = 0;
            }
            return token(kind, end);
        }
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> (Kind, usize) {
        let mut end = start + 1;
        while IS_NAME_BYTE[usize::from(self.byte(end))] {
            end += 1;
        }
        let kind = token::word_kind(token::head(self.text.as_bytes(), start, end - start), end - start);
        if self.previous == Kind::Dot {
            self.keyword_member_end = end;
        }
        (kind, end)
    }

    #[inline(always)]
    fn open(&mut self, bracket: Bracket, kind: Kind) -> Kind {
        self.brackets.push(bracket);
        kind
    }

    #[inline(always)]
    fn close_group(&mut self, kind: Kind) -> Kind {
        self.brackets.pop_if(|innermost| *innermost == Bracket::Group);
        kind
    }

    fn slash_divides(&self) -> bool {
        use Kind::*;
        let starts_statement =
            self.first_break.line != 0 && matches!(self.brackets.last(), None | Some(Bracket::Block));
        let after_operand = self.previous.closes()
            || matches!(self.previous, Name | Int | Float | Str | Regex | Bytes | Duration | Percent)
            || matches!(self.previous, True | False | Null)
            || (self.previous.is_keyword() && self.keyword_member_end == self.previous_end);
        after_operand && !starts_statement
    }

    fn string(&mut self, start: usize) -> (Kind, usize) {
        let source = self.text.as_bytes();
        let (mut at, mut kind) = (start + 1, Kind::Str);
        loop {
            match source.get(at) {
                Some(b'"') => return (kind, at + 1),
                Some(b'\\') if literal::escaped(self.byte(at + 1)).is_some() => at += 2,
                Some(b'\\') => {
                    at += 1;
                    kind = self.invalid_escape(at);
                }
                None | Some(b'\n') => break,
                Some(_) => at += 1,
            }
        }
        let help = "close it with `\"` on the same line; write `\\n` for a line break";
        let pos = self.pos(start);
        record(&mut self.errors, || Diagnostic::syntax(pos, "unterminated string").help(help));
        (Kind::Error, at)
    }

    #[cold]
    fn invalid_escape(&mut self, at: usize) -> Kind {
        let shown = self.text[at..].chars().next().filter(|character| !character.is_control());
        let help = match shown {
            Some('u' | 'U' | 'x') => "type the character itself: source files are UTF-8",
            _ => r#"write `\\` for a backslash; the escapes are \\ \" \n \r \t \b \f \0"#,
        };
        let message = format!("invalid string escape \\{}", shown.map(String::from).unwrap_or_default());
        let pos = self.pos(at);
        record(&mut self.errors, || Diagnostic::syntax(pos, message).help(help));
        Kind::Error
    }

    fn regex(&mut self, start: usize) -> (Kind, usize) {
        let (source, pos) = (self.text.as_bytes(), self.pos(start));
        let (mut at, mut in_class) = (start + 1, false);
        loop {
            match source.get(at) {
                None | Some(b'\n') => break,
                Some(b'/') if !in_class => {
                    at += 1;
                    while literal::regex_flag(self.byte(at)).is_some() {
                        at += 1;
                    }
                    return (Kind::Regex, at);
                }
                Some(b'\\') if at + 1 < source.len() => {
                    at += 1;
                    if source[at] == b'\n' {
                        (self.line, self.line_start) = (self.line + 1, at + 1);
                    }
                }
                Some(b'[') => in_class = true,
                Some(b']') => in_class = false,
                Some(_) => {}
            }
            at += 1;
        }
        let help = advice::for_open_regex(&self.text[..start], &self.text[start + 1..]);
        record(&mut self.errors, || Diagnostic::syntax(pos, "unterminated regex").help(help));
        (Kind::Error, at)
    }

    /// One error for each byte of the character at `start`, and one token for them all. `&&` and `||` are one mistake.
    #[cold]
    fn unexpected(&mut self, start: usize) -> (Kind, usize) {
        let end = self.text.ceil_char_boundary(start + 1);
        for at in start..end {
            let (pos, byte, rest) = (self.pos(at), self.byte(at), &self.text[start..]);
            record(&mut self.errors, || Diagnostic {
                help: (at == start).then(|| advice::for_stray_character(rest)).flatten(),
                ..Diagnostic::syntax(pos, format!("unexpected byte 0x{byte:02x}"))
            });
        }
        let is_doubled = matches!(self.text.as_bytes()[start..], [b'&', b'&', ..] | [b'|', b'|', ..]);
        (Kind::Error, end + usize::from(is_doubled))
    }
}

/// Tells, line by line, whether an interactive input is unfinished.
#[derive(Default)]
pub struct Continuation {
    brackets: Vec<Bracket>,
    previous: Option<Kind>,
}

impl Continuation {
    /// Whether a bracket is open after `line`, or the last token so far is `|>`.
    pub fn goes_on_after(&mut self, line: &str) -> bool {
        let mut lexer = Lexer::new(line);
        lexer.brackets = std::mem::take(&mut self.brackets);
        lexer.previous = self.previous.unwrap_or(Kind::Newline);
        lexer.first_break = Pos { line: 1, column: 1 };
        lexer.previous_end = usize::MAX;
        loop {
            match lexer.next_with_trivia().kind {
                Kind::Eof => break,
                Kind::Newline | Kind::Comment => {}
                kind => self.previous = Some(kind),
            }
        }
        self.brackets = lexer.brackets;
        !self.brackets.is_empty() || self.previous == Some(Kind::Pipe)
    }
}

pub fn is_name_part(character: char) -> bool {
    u8::try_from(character).is_ok_and(|byte| IS_NAME_BYTE[usize::from(byte)])
}

#[inline]
pub(crate) fn comment_end(source: &[u8], start: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &source[start..]).map_or(source.len(), |len| start + len)
}
