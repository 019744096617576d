//! Each thread's compiled patterns, and the search for successive matches.

use super::pcre::{Matcher, Mode, Program};
use super::{ascii_mode, words};
use crate::data::search;
use hashbrown::HashMap;
use hhy_core::{Context, RecordKind, Regex, Result, Shape, Text, fail};
use hhy_format::limits::{MAX_REGEX_GROUPS, MAX_REGEX_PATTERN_BYTES, MAX_REGEX_SUBJECT_BYTES};
use hhy_format::regex_flag;
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// PCRE2 counts steps afresh at each starting position, so a longer subject is searched a window of those at a
/// time, with a check point between.
const MAX_UNWINDOWED: usize = 4 << 10;
const FIRST_WINDOW: usize = 256;
/// The window doubles while one takes less than this.
const QUICK_WINDOW: Duration = Duration::from_millis(100);

/// A pattern's capture groups.
pub struct Groups {
    pub count: usize,
    /// The names, sorted by bytes, and the groups that have each.
    pub names: Option<&'static Shape>,
    pub namesakes: Vec<Vec<usize>>,
    /// Each number, from 0.
    numbers: Vec<usize>,
}

impl Groups {
    fn of(program: &Program) -> Groups {
        let (count, table) = (program.group_count(), program.names());
        let runs = table.chunk_by(|left, right| left.0 == right.0);
        let (names, namesakes): (Vec<_>, _) =
            runs.map(|run| (run[0].0.clone(), run.iter().map(|entry| entry.1).collect())).unzip();
        let names = Shape::of(RecordKind::Map, &names).filter(|_| !names.is_empty());
        Groups { count, names, namesakes, numbers: (0..=count).collect() }
    }

    /// The group with this number, or those with this name.
    pub fn find(&self, name: &str) -> Option<&[usize]> {
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            return self.numbers.get(name.parse::<usize>().ok()?).map(std::slice::from_ref);
        }
        Some(&self.namesakes[self.names?.position(&name.into())?])
    }
}

struct Pattern {
    regex: Regex,
    groups: Groups,
    words: Option<Vec<String>>,
    /// Whether an ASCII subject may be searched as bytes, which is quicker.
    suits_bytes: bool,
    /// Whether the search may stop and resume at any starting position.
    suits_windows: bool,
    /// Compiled when first needed, and indexed by those two choices.
    programs: [[Option<Program>; 2]; 2],
}

impl Pattern {
    fn new(regex: Regex) -> Result<Pattern> {
        let Regex { pattern, flags } = regex;
        // With these, the pattern itself may name characters outside ASCII.
        let is_ascii =
            pattern.is_ascii() && !["\\x", "\\o", "\\N", "\\C"].iter().any(|text| pattern.contains(text));
        let as_bytes = is_ascii.then(|| Program::new(pattern, flags, Mode::Bytes, false).ok()).flatten();
        let suits_bytes = as_bytes.is_some();
        let program = as_bytes.map_or_else(|| compile(regex, false, false), Ok)?;
        let groups = Groups::of(&program);
        if groups.count > MAX_REGEX_GROUPS {
            fail!(
                RegexCaptureLimit,
                "a pattern can have {MAX_REGEX_GROUPS} capture groups; use `(?:` for others"
            );
        }
        let suits_windows = !(program.is_anchored() || pattern.contains("\\G") || pattern.contains("(*"));
        let mut programs: [[Option<Program>; 2]; 2] = Default::default();
        programs[usize::from(suits_bytes)][0] = Some(program);
        Ok(Pattern { regex, groups, words: words::alternatives(regex), suits_bytes, suits_windows, programs })
    }
}

#[cold]
fn compile(Regex { pattern, flags }: Regex, as_bytes: bool, is_windowed: bool) -> Result<Program> {
    if as_bytes {
        return Program::new(pattern, flags, Mode::Bytes, is_windowed);
    } else if flags & regex_flag::UNICODE != 0 {
        return Program::new(pattern, flags, Mode::Unicode, is_windowed);
    }
    // The text as written comes first, so that an error refers to it.
    let program = Program::new(pattern, flags, Mode::Utf8, is_windowed)?;
    match ascii_mode::rewrite(pattern, flags, &Groups::of(&program)) {
        Some(rewritten) => Program::new(&rewritten, flags, Mode::Utf8, is_windowed),
        None => Ok(program),
    }
}

struct Engine {
    matcher: Matcher,
    /// Patterns are static, so an address and a length stand for a text.
    patterns: HashMap<(usize, usize), Pattern>,
}

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::new(Engine { matcher: Matcher::new(), patterns: HashMap::new() });
}

/// Runs `work` on a new search. It must run no script code, as the thread has one matcher.
#[inline(always)]
pub fn with_search<T>(
    cx: &mut Context,
    regex: Regex,
    subject: &Text,
    work: impl FnOnce(&mut Context, &mut Search<'_>) -> Result<T>,
) -> Result<T> {
    if regex.pattern.len() > MAX_REGEX_PATTERN_BYTES {
        fail!(RegexPatternLimit, "a pattern can have {MAX_REGEX_PATTERN_BYTES} bytes");
    } else if subject.len() > MAX_REGEX_SUBJECT_BYTES {
        fail!(RegexInputLimit, "a Regex can search {MAX_REGEX_SUBJECT_BYTES} bytes; search line by line");
    }
    ENGINE.with_borrow_mut(|Engine { matcher, patterns }| {
        let key = (regex.pattern.as_ptr() as usize, regex.pattern.len() << 8 | usize::from(regex.flags));
        let pattern = match patterns.get_mut(&key) {
            Some(pattern) => pattern,
            None => patterns.entry(key).or_insert(Pattern::new(regex)?),
        };
        let as_bytes = pattern.suits_bytes && subject.is_known_ascii();
        let is_windowed = subject.len() > MAX_UNWINDOWED && pattern.suits_windows;
        let program = match &mut pattern.programs[usize::from(as_bytes)][usize::from(is_windowed)] {
            Some(program) => program,
            empty => empty.insert(compile(pattern.regex, as_bytes, is_windowed)?),
        };
        matcher.limit_steps(cx.settings.limits.max_regex_steps);
        let (groups, words) = (&pattern.groups, pattern.words.as_deref());
        work(cx, &mut Search { matcher, program, groups, words, subject, is_windowed, from: 0 })
    })
}

pub struct Search<'a> {
    matcher: &'a mut Matcher,
    program: &'a mut Program,
    groups: &'a Groups,
    words: Option<&'a [String]>,
    subject: &'a str,
    is_windowed: bool,
    /// Where the next match may start; past the end when none may.
    from: usize,
}

impl<'a> Search<'a> {
    pub fn groups(&self) -> &'a Groups {
        self.groups
    }

    /// The offsets of a group of the current match, if it took part.
    #[inline(always)]
    pub fn span(&self, group: usize) -> Option<(usize, usize)> {
        self.matcher.span(group)
    }

    #[inline(always)]
    pub fn has_match(&mut self, cx: &mut Context) -> Result<bool> {
        let occurs = |word: &String| search::find(self.subject.as_bytes(), word.as_bytes()).is_some();
        match self.words {
            Some(words) => Ok(words.iter().any(occurs)),
            None => Ok(self.advance(cx)?.is_some()),
        }
    }

    /// Finds the next match, and gives its offsets.
    #[inline(always)]
    pub fn advance(&mut self, cx: &mut Context) -> Result<Option<(usize, usize)>> {
        if self.from == 0 {
            self.program.expect_work(self.subject.len());
        } else {
            cx.check()?;
        }
        let is_found = self.from <= self.subject.len()
            && if self.is_windowed {
                self.find_in_windows(cx)?
            } else {
                self.matcher.find(self.program, self.subject, self.from, None)?
            };
        let Some((start, end)) = self.span(0).filter(|_| is_found) else { return Ok(None) };
        if start < self.from {
            // PCRE2 refuses `\K` in a lookbehind, but not in a group that is called from one.
            fail!(RegexExecution, "`\\K` in a lookbehind makes two matches overlap; move it out");
        }
        self.from = if end > start { end } else { self.subject.ceil_char_boundary(end + 1).max(end + 1) };
        Ok(Some((start, end)))
    }

    fn find_in_windows(&mut self, cx: &mut Context) -> Result<bool> {
        let (mut from, mut window, mut began) = (self.from, FIRST_WINDOW, None);
        loop {
            let last_start = self.subject.ceil_char_boundary(from + window);
            if self.matcher.find(self.program, self.subject, from, Some(last_start))? {
                return Ok(true);
            } else if last_start == self.subject.len() {
                return Ok(false);
            }
            cx.check()?;
            let now = Instant::now();
            if began.replace(now).is_none_or(|began| now - began < QUICK_WINDOW) {
                window *= 2;
            }
            from = last_start;
        }
    }
}
