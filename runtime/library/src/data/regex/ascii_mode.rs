//! A pattern without the `u` flag consumes whole code points, yet folds the case of ASCII letters only. PCRE2 has
//! no such mode, so the pattern is rewritten for its UTF mode:
//!
//! - where case may be ignored, whatever can match outside ASCII does so with case;
//! - byte escapes keep their intent: `\xc3\xa9` is `é`, and a range up to `\xff` takes in all that follows.

use super::pattern::Groups;
use super::pcre::SAME_CASE_CALLOUT;
use hhy_format::regex_flag;

/// The new text of a valid pattern, if it needs one.
pub fn rewrite(pattern: &str, flags: u8, groups: &Groups) -> Option<String> {
    let scope = Scope { ignores_case: flags & regex_flag::IGNORE_CASE != 0, ..Scope::default() };
    let mut rewriter =
        Rewriter { rest: pattern, out: String::new(), groups, opened: 0, scope, outer: Vec::new() };
    while let Some(next) = rewriter.rest.chars().next() {
        rewriter.item(next);
    }
    (rewriter.out != pattern).then_some(rewriter.out)
}

/// The options in force inside one pair of parentheses.
#[derive(Clone, Copy, Default)]
struct Scope {
    ignores_case: bool,
    is_extended: bool,
    captures_only_named: bool,
    /// In `(?|`: the count of groups at which each branch starts, and the highest that one has reached.
    branch_reset: Option<(usize, usize)>,
}

struct Rewriter<'a> {
    rest: &'a str,
    out: String,
    groups: &'a Groups,
    /// The capture groups opened so far.
    opened: usize,
    scope: Scope,
    outer: Vec<Scope>,
}

impl<'a> Rewriter<'a> {
    fn take(&mut self, len: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.ceil_char_boundary(len));
        taken
    }

    fn copy(&mut self, len: usize) {
        let taken = self.take(len);
        self.out.push_str(taken);
    }

    /// The length up to and including the first `closer` after `skipped` bytes, or of all that is left.
    fn through(&self, skipped: usize, closer: &str) -> usize {
        let found = self.rest.get(skipped..).and_then(|rest| rest.find(closer));
        found.map_or(self.rest.len(), |at| skipped + at + closer.len())
    }

    fn item(&mut self, next: char) {
        match next {
            '\\' => self.escape(),
            '[' => self.class(),
            '(' => self.open(),
            ')' => {
                self.opened = self.opened.max(self.scope.branch_reset.map_or(0, |(_, highest)| highest));
                self.scope = self.outer.pop().unwrap_or(self.scope);
                self.copy(1);
            }
            '|' => {
                if let Some((first, highest)) = &mut self.scope.branch_reset {
                    *highest = std::mem::replace(&mut self.opened, *first).max(*highest);
                }
                self.copy(1);
            }
            '#' if self.scope.is_extended => self.copy(self.through(0, "\n")),
            _ if next.is_ascii() => self.copy(1),
            _ => {
                let character = self.take(1);
                self.one_character(character);
            }
        }
    }

    /// Writes something that matches one character, possibly outside ASCII.
    fn one_character(&mut self, item: &str) {
        match item.parse::<char>() {
            _ if !self.scope.ignores_case => self.out.push_str(item),
            Ok(_) => self.out.extend(["(?-i:", item, ")"]),
            Err(_) => self.out.extend([r"(?:(?=[\0-\x7f])", item, r"|(?![\0-\x7f])(?-i:", item, "))"]),
        }
    }

    fn open(&mut self) {
        let after = &self.rest[1..];
        let begins = |starts: &[&str]| starts.iter().any(|start| after.starts_with(start));
        if after.starts_with("?P=") {
            return self.back_reference(self.through(0, ")"), 4, 1);
        } else if after.starts_with("?[") {
            return self.extended_class();
        } else if begins(&["?#", "?C", "?&", "?P>"])
            || after.starts_with('*') && !after[1..].starts_with(char::is_lowercase)
        {
            return self.copy(self.through(0, ")"));
        }
        let outer = self.scope;
        self.scope.branch_reset = None;
        let len = if begins(&["?<=", "?<!", "?<*", "?(?", "?(*", "*"]) {
            2
        } else if begins(&["?<", "?P<", "?'"]) {
            self.opened += 1;
            self.through(3, if after.starts_with("?'") { "'" } else { ">" })
        } else if after.starts_with("?(") {
            self.through(0, ")")
        } else if after.starts_with("?|") {
            self.scope.branch_reset = Some((self.opened, self.opened));
            3
        } else if let Some(options) = after.strip_prefix('?') {
            let end = options
                .trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || "^-".contains(letter));
            let letters = &options[..options.len() - end.len()];
            self.set_options(letters);
            if end.starts_with(')') {
                self.scope.branch_reset = outer.branch_reset;
                return self.copy(letters.len() + 3);
            }
            2
        } else {
            self.opened += usize::from(!self.scope.captures_only_named);
            1
        };
        self.outer.push(outer);
        self.copy(len);
    }

    fn set_options(&mut self, letters: &str) {
        let mut is_on = true;
        for letter in letters.chars() {
            match letter {
                '^' => self.scope = Scope::default(),
                '-' => is_on = false,
                'i' => self.scope.ignores_case = is_on,
                'x' => self.scope.is_extended = is_on,
                'n' => self.scope.captures_only_named = is_on,
                _ => {}
            }
        }
    }

    fn escape(&mut self) {
        let bytes = self.rest.as_bytes();
        let digits =
            |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        match bytes[1..] {
            [b'Q', ..] => self.quoted(),
            [b'c', ..] => self.copy(3),
            [b'g', b'<', ..] => self.copy(self.through(3, ">")),
            [b'g', b'\'', ..] => self.copy(self.through(3, "'")),
            [b'g' | b'k', b'{', ..] => self.back_reference(self.through(3, "}"), 3, 1),
            [b'k', b'<', ..] => self.back_reference(self.through(3, ">"), 3, 1),
            [b'k', b'\'', ..] => self.back_reference(self.through(3, "'"), 3, 1),
            [b'g', _, ..] => self.back_reference(digits(3), 2, 0),
            [b'1'..=b'9', ..] => match self.rest[1..digits(1)].parse::<usize>() {
                Ok(number) if number <= self.opened.max(9) || bytes[1] >= b'8' => {
                    self.back_reference(digits(1), 1, 0)
                }
                _ => {
                    let octal = bytes[1..].iter().take(3).take_while(|byte| matches!(byte, b'0'..=b'7'));
                    self.character_escape(1 + octal.count())
                }
            },
            [b'x' | b'o' | b'p' | b'P', b'{', ..] | [b'N', b'{', b'U', ..] => {
                self.character_escape(self.through(3, "}"))
            }
            [b'p' | b'P', ..] => self.character_escape(3),
            [b'x', ..] => self.byte_escapes(),
            [0x80..=0xff, ..] => self.character_escape(2),
            _ => self.copy(2),
        }
    }

    fn character_escape(&mut self, len: usize) {
        let item = self.take(len);
        self.one_character(item);
    }

    /// One `\xHH`, or the several that spell a character in UTF-8.
    fn byte_escapes(&mut self) {
        const LEN: usize = 4;
        let byte = |index: usize| {
            u8::from_str_radix(self.rest.get(index * LEN..(index + 1) * LEN)?.strip_prefix(r"\x")?, 16).ok()
        };
        let bytes: Vec<u8> = (0..char::MAX_LEN_UTF8).map_while(byte).collect();
        match bytes.utf8_chunks().next().map(|chunk| chunk.valid().chars().next()) {
            Some(Some(character)) if !character.is_ascii() => {
                self.take(character.len_utf8() * LEN);
                self.one_character(&format!(r"\x{{{:x}}}", u32::from(character)));
            }
            Some(None) => self.character_escape(LEN),
            _ => self.copy(2),
        }
    }

    fn quoted(&mut self) {
        let len = self.through(2, r"\E");
        let quoted = self.take(len);
        for character in quoted.chars() {
            if self.scope.ignores_case && !character.is_ascii() {
                self.out += &format!(r"\E(?-i:\x{{{:x}}})\Q", u32::from(character));
            } else {
                self.out.push(character);
            }
        }
    }

    /// A reference of `len` bytes, whose name or number has `before` and `after` bytes around it.
    fn back_reference(&mut self, len: usize, before: usize, after: usize) {
        let reference = self.take(len);
        let name = reference.get(before..len - after).unwrap_or_default().trim();
        let group = match name.parse::<isize>() {
            Ok(step) if name.starts_with(['+', '-']) => {
                self.opened.checked_add_signed(step + isize::from(step < 0))
            }
            _ => self.groups.find(name).map(|groups| groups[0]),
        };
        match group.filter(|_| self.scope.ignores_case) {
            Some(group) => self.out += &format!("(?:{reference}(?C'{SAME_CASE_CALLOUT}{group}'))"),
            None => self.out.push_str(reference),
        }
    }

    fn class(&mut self) {
        if self.rest.starts_with("[[:<:]]") || self.rest.starts_with("[[:>:]]") {
            return self.copy("[[:<:]]".len());
        }
        let class = self.take_class();
        let names_code_point =
            |pair: &[u8]| matches!(pair, [b'\\', b'x' | b'o' | b'p' | b'P' | b'N' | b'2'..=b'7']);
        if !class.is_ascii() || class.as_bytes().windows(2).any(names_code_point) {
            self.one_character(&class);
        } else {
            self.out.push_str(&class);
        }
    }

    /// `(?[...])`, which joins classes with operators and parentheses.
    fn extended_class(&mut self) {
        let (mut class, mut depth) = (String::from(self.take("(?[".len())), 1);
        while let Some(next) = self.rest.bytes().next().filter(|_| depth > 0) {
            depth += i32::from(next == b'(') - i32::from(next == b')');
            match next {
                b'[' => class += &self.take_class(),
                b'\\' if self.rest.starts_with(r"\c") => class += self.take(3),
                b'\\' => class += self.take(2),
                _ => class += self.take(1),
            }
        }
        self.one_character(&class);
    }

    fn take_class(&mut self) -> String {
        let mut class = String::from(self.take(if self.rest.starts_with("[^") { 2 } else { 1 }));
        let opener = class.len();
        while !(self.rest.is_empty() || self.rest.starts_with(']') && class.len() > opener) {
            let len = match self.rest.as_bytes() {
                [b'-', b'\\', b'x', b'f' | b'F', b'f' | b'F', ..] => {
                    self.take(r"-\xff".len());
                    class.push_str(r"-\x{10ffff}");
                    continue;
                }
                [b'\\', b'Q', ..] => self.through(2, r"\E"),
                [b'\\', b'c', ..] => 3,
                [b'\\', ..] => 2,
                [b'[', b':', ..] if self.through(2, ":]") == self.through(2, "]") => self.through(2, ":]"),
                _ => 1,
            };
            class.push_str(self.take(len));
        }
        class.push_str(self.take(1));
        class
    }
}
