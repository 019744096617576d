//! Where the REPL's lines come from: a line editor on a terminal, and plain standard input elsewhere.

use super::completion::Names;
use crate::failure::Failure;
use crate::report;
use hhy_format::limits::MAX_SOURCE_BYTES;
use hhy_host::Session;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufRead, ErrorKind, IsTerminal, Read};
use std::path::PathBuf;

const HISTORY_LINES: usize = 1000;

pub enum Line {
    /// Without its line break.
    Text(Vec<u8>),
    /// Ctrl-C, which drops the input so far.
    Abandoned,
    End,
}

pub enum Lines<'a> {
    Piped,
    Terminal { editor: Box<Editor<Names<'a>, FileHistory>>, history: Option<PathBuf> },
}

fn unreadable(error: impl Display) -> Failure {
    Failure::io(format!("cannot read the input: {error}"))
}

impl<'a> Lines<'a> {
    pub fn open(session: &'a RefCell<Session>) -> Result<Self, Failure> {
        if !io::stdin().is_terminal() {
            return Ok(Lines::Piped);
        }
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let editor =
            config.max_history_size(HISTORY_LINES).and_then(|config| Editor::with_config(config.build()));
        let mut editor = Box::new(editor.map_err(unreadable)?);
        editor.set_helper(Some(Names(session)));
        // A session works without its history, so no failure to keep one is an error.
        let history = history_path();
        history.iter().for_each(|path| _ = editor.load_history(path));
        report::print(concat!(
            "hhy ",
            env!("CARGO_PKG_VERSION"),
            ". Tab completes; :quit or Ctrl-D leaves.\n"
        ))?;
        Ok(Lines::Terminal { editor, history })
    }

    pub fn read(&mut self, prompt: &str) -> Result<Line, Failure> {
        let Lines::Terminal { editor, history } = self else { return read_piped().map_err(unreadable) };
        match editor.readline(prompt) {
            Ok(line) => {
                history.iter().for_each(|path| _ = editor.append_history(path));
                Ok(Line::Text(line.into()))
            }
            Err(ReadlineError::Interrupted) => Ok(Line::Abandoned),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(error) => Err(unreadable(error)),
        }
    }
}

fn read_piped() -> io::Result<Line> {
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    // A run leaves its signal handlers in place, and `read_until` would wait on past them.
    if stdin.fill_buf().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
        return Ok(Line::End);
    }
    if stdin.take(MAX_SOURCE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(Line::End);
    }
    if line.len() > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!("a line is longer than {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    line.pop_if(|last| *last == b'\n');
    line.pop_if(|last| *last == b'\r');
    Ok(Line::Text(line))
}

fn history_path() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("hhy");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}
