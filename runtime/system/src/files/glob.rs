//! Globs, matched one name at a time so that a walk can leave out the directories where nothing can match.
//!
//! `globset` cannot say that of a directory, and its `?` and sets match one byte, not one character.

use std::str::Chars;

#[derive(Clone)]
enum Member {
    Range(char, char),
    Class(fn(char) -> bool),
}

#[derive(Clone)]
enum Token {
    Literal(char),
    AnyCharacter,
    AnyRun,
    Set { members: Vec<Member>, negated: bool },
}

enum Segment {
    /// A whole `**`: zero or more directories.
    AnyLevels,
    Name(Vec<Token>),
}

pub struct Glob(Vec<Segment>);

/// The segments that may match a name in some directory, in ascending order.
pub type Positions = Vec<usize>;

impl Glob {
    pub fn new(pattern: &str) -> Glob {
        let tokens = tokenize(pattern);
        let names = tokens.split(|token| matches!(token, Token::Literal('/')));
        let mut segments: Vec<Segment> = names
            .map(|name| match name {
                [Token::AnyRun, Token::AnyRun] => Segment::AnyLevels,
                _ => Segment::Name(name.into()),
            })
            .collect();
        segments.dedup_by(|next, last| matches!((next, last), (Segment::AnyLevels, Segment::AnyLevels)));
        if matches!(segments.last(), Some(Segment::AnyLevels)) {
            segments.push(Segment::Name(vec![Token::AnyRun]));
        }
        Glob(segments)
    }

    /// The positions for the root directory.
    pub fn start(&self) -> Positions {
        let mut positions = Vec::new();
        self.reach(0, &mut positions);
        positions
    }

    fn reach(&self, position: usize, positions: &mut Positions) {
        match self.0.get(position) {
            Some(Segment::AnyLevels) => positions.extend([position, position + 1]),
            Some(Segment::Name(_)) => positions.push(position),
            None => {}
        }
    }

    /// Whether the entry `name` completes the glob.
    pub fn matches(&self, positions: &[usize], name: &str) -> bool {
        positions.last() == Some(&(self.0.len() - 1))
            && matches!(self.0.last(), Some(Segment::Name(tokens)) if name_matches(tokens, name))
    }

    /// The positions inside the directory `name`. With none, nothing below it can match.
    pub fn enter(&self, positions: &[usize], name: &str) -> Positions {
        let mut inside = Vec::new();
        for &position in positions {
            match &self.0[position] {
                Segment::AnyLevels => self.reach(position, &mut inside),
                Segment::Name(tokens) if name_matches(tokens, name) => self.reach(position + 1, &mut inside),
                Segment::Name(_) => {}
            }
        }
        inside.sort_unstable();
        inside.dedup();
        inside
    }
}

fn tokenize(pattern: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), pattern.chars());
    while let Some(next) = rest.next() {
        tokens.push(match next {
            '*' => Token::AnyRun,
            '?' => Token::AnyCharacter,
            '\\' => Token::Literal(rest.next().unwrap_or('\\')),
            '[' => match parse_set(rest.clone()) {
                Some((set, after)) => {
                    rest = after;
                    set
                }
                None => Token::Literal('['),
            },
            _ => Token::Literal(next),
        });
    }
    tokens
}

/// Reads what follows a `[`, unless it is never closed.
fn parse_set(mut rest: Chars<'_>) -> Option<(Token, Chars<'_>)> {
    fn character(rest: &mut Chars<'_>) -> Option<char> {
        rest.next().and_then(|next| if next == '\\' { rest.next() } else { Some(next) })
    }
    let negated = rest.as_str().starts_with(['!', '^']) && rest.next().is_some();
    let mut members = Vec::new();
    while members.is_empty() || !rest.as_str().starts_with(']') {
        let named = rest.as_str().strip_prefix("[:").and_then(|inside| inside.split_once(":]"));
        if let Some((class, after)) = named.and_then(|(name, after)| Some((class(name)?, after))) {
            members.push(Member::Class(class));
            rest = after.chars();
            continue;
        }
        let low = character(&mut rest)?;
        let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
        let high = if is_range { rest.next().and_then(|_| character(&mut rest))? } else { low };
        members.push(Member::Range(low, high));
    }
    rest.next();
    Some((Token::Set { members, negated }, rest))
}

fn class(name: &str) -> Option<fn(char) -> bool> {
    Some(match name {
        "alnum" => |it| it.is_alphabetic() || it.is_ascii_digit(),
        "alpha" => char::is_alphabetic,
        "blank" => |it| it == ' ' || it == '\t',
        "cntrl" => char::is_control,
        "digit" => |it| it.is_ascii_digit(),
        "graph" => |it| !it.is_control() && !it.is_whitespace(),
        "lower" => char::is_lowercase,
        "print" => |it| !it.is_control(),
        "punct" => |it| it.is_ascii_punctuation(),
        "space" => char::is_whitespace,
        "upper" => char::is_uppercase,
        "xdigit" => |it| it.is_ascii_hexdigit(),
        _ => return None,
    })
}

impl Token {
    fn accepts(&self, character: char) -> bool {
        let holds = |member: &Member| match *member {
            Member::Range(low, high) => (low..=high).contains(&character),
            Member::Class(test) => test(character),
        };
        match self {
            Token::Literal(literal) => *literal == character,
            Token::AnyCharacter | Token::AnyRun => true,
            Token::Set { members, negated } => members.iter().any(holds) != *negated,
        }
    }
}

/// Only the latest `*` is ever retried, so the time is at most the product of the two lengths.
fn name_matches(mut tokens: &[Token], name: &str) -> bool {
    let (mut rest, mut retry) = (name.chars(), None);
    loop {
        match tokens {
            [Token::AnyRun] => return true,
            [Token::AnyRun, after @ ..] => (tokens, retry) = (after, Some((after, rest.clone()))),
            [] if rest.as_str().is_empty() => return true,
            [token, after @ ..] if rest.next().is_some_and(|next| token.accepts(next)) => tokens = after,
            _ => match &mut retry {
                Some((after, resume)) if !resume.as_str().is_empty() => {
                    resume.next();
                    (tokens, rest) = (after, resume.clone());
                }
                _ => return false,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Glob;

    fn matches(pattern: &str, path: &str) -> bool {
        let (glob, mut names) = (Glob::new(pattern), path.split('/'));
        let name = names.next_back().unwrap();
        glob.matches(&names.fold(glob.start(), |positions, folder| glob.enter(&positions, folder)), name)
    }

    #[test]
    fn each_form_accepts_and_refuses() {
        let cases = [
            ("*", ".env", "a/b"),
            ("*.log", "a.log.log", "a.LOG"),
            ("?.x", "é.x", "ab.x"),
            ("a?b", "a.b", "a/b"),
            ("[a-c]x", "bx", "dx"),
            ("[!a]", "b", "a"),
            ("[^a-]", "b", "-"),
            ("[]a]", "]", "b"),
            ("[[:digit:]x]", "7", "d"),
            ("a[/.]b", "a.b", "a/b"),
            ("[ab", "[ab", "a"),
            (r"\*\?", "*?", "ab"),
            ("{a,b}", "{a,b}", "a"),
            ("a**b", "axxb", "a/b"),
            ("**/*.log", "a/b/c/d.log", "a/b/c"),
            ("**/*.log", "d.log", "d.txt"),
            ("a/**/**/b", "a/b", "x/a/b"),
            ("a/**/b/*", "a/b/x/b/c", "a/b/x/c"),
            ("a/**", "a/b/c", "a"),
        ];
        for (pattern, accepted, refused) in cases {
            assert!(matches(pattern, accepted), "{pattern} refuses {accepted}");
            assert!(!matches(pattern, refused), "{pattern} accepts {refused}");
        }
    }

    #[test]
    fn many_stars_do_not_backtrack_exponentially() {
        assert!(!matches(&"*a".repeat(40), &format!("{}b", "a".repeat(250))));
        assert!(!matches(&"**/a/".repeat(40), &["a"; 250].join("/")));
    }

    #[test]
    fn a_directory_that_cannot_hold_a_match_is_not_entered() {
        let glob = Glob::new("src/*.rs");
        assert!(glob.enter(&glob.start(), "target").is_empty());
        assert!(glob.enter(&glob.enter(&glob.start(), "src"), "deep").is_empty());
    }
}
