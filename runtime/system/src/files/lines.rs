//! `read_lines` and `stdin_lines`.

use super::decode::{Progress, TextInput, encoding};
use super::input::Input;
use crate::slots::Slots;
use crate::{arguments, dry_run, wait};
use encoding_rs::{Encoding, UTF_8};
use hhy_core::scan::{Block, Positions};
use hhy_core::{Context, Result, Source, Stream, Value};
use hhy_policy::Access;
use std::sync::{Mutex, TryLockError};
use std::time::Duration;

struct Lines {
    source: TextInput,
    text: String,
    /// Where the next line starts in `text`.
    start: usize,
    yielded: u64,
    progress: Progress,
}

impl Lines {
    fn new(input: Input, encoding: &'static Encoding) -> Lines {
        let source = TextInput::new(input, encoding);
        Lines { source, text: String::new(), start: 0, yielded: 0, progress: Progress::More }
    }

    #[inline(always)]
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        match Positions::new(self.text.as_bytes(), self.start, |block: Block| block.equal(b'\n')).next() {
            Some(end) => Ok(Some(self.cut(end, 1))),
            None => self.next_after_reading(cx),
        }
    }

    /// Yields the line that stops at `end`, and passes the `terminator` bytes after it.
    #[inline(always)]
    fn cut(&mut self, end: usize, terminator: usize) -> Value {
        let mut line = &self.text[self.start..end];
        while line.as_bytes().last() == Some(&b'\r') {
            line = &line[..line.len() - 1];
        }
        self.start = end + terminator;
        self.yielded += 1;
        line.into()
    }

    #[inline(never)]
    fn next_after_reading(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        self.text.drain(..std::mem::take(&mut self.start));
        while self.progress == Progress::More {
            cx.check()?;
            let searched = self.text.len();
            self.progress = self.source.fill(cx, &mut self.text)?;
            if self.yielded == 0 && self.text.starts_with('\u{feff}') {
                self.start = '\u{feff}'.len_utf8();
            }
            if let Some(length) = memchr::memchr(b'\n', &self.text.as_bytes()[searched..]) {
                return Ok(Some(self.cut(searched + length, 1)));
            }
        }
        if self.progress == Progress::Malformed {
            return Err(self.source.malformed(self.yielded + 1));
        }
        Ok((self.start < self.text.len()).then(|| self.cut(self.text.len(), 0)))
    }
}

struct FileLines {
    path: String,
    encoding: &'static Encoding,
    open: Option<(Lines, Slots)>,
}

impl FileLines {
    #[cold]
    fn open(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let slot = Slots::files(cx, 1)?;
        self.open = Some((Lines::new(Input::open(cx, &self.path)?, self.encoding), slot));
        self.next(cx)
    }
}

impl Source for FileLines {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        match &mut self.open {
            Some((lines, _)) => lines.next(cx),
            None => self.open(cx),
        }
    }
}

pub fn read_lines(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("read_lines", &args[0])?;
    let encoding = encoding("read_lines", args.get(1))?;
    cx.permit(Access::Read(path.as_ref()))?;
    dry_run::describe(cx, &[("source", path)])?;
    Ok(Stream::of(FileLines { path: path.into(), encoding, open: None }, false))
}

/// One reader serves every Stream and job, so that each line is yielded once.
static STDIN: Mutex<Option<Box<Lines>>> = Mutex::new(None);

struct StdinLines;

impl Source for StdinLines {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let mut shared = loop {
            match STDIN.try_lock() {
                Ok(shared) => break shared,
                Err(TryLockError::Poisoned(poison)) => break poison.into_inner(),
                Err(TryLockError::WouldBlock) => wait::sleep(cx, Duration::from_millis(1))?,
            }
        };
        let lines = shared.get_or_insert_with(|| Box::new(Lines::new(Input::stdin(), UTF_8)));
        let line = lines.next(cx)?;
        if line.is_none() {
            // A terminal has more to give after each end of input.
            lines.progress = Progress::More;
        }
        Ok(line)
    }
}

pub fn stdin_lines() -> Value {
    Stream::of(StdinLines, false)
}
