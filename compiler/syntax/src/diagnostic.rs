//! What the front end has to say about a source file.

use hhy_format::Pos;
use hhy_format::limits::MAX_SYNTAX_ERRORS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// A lexical or syntax error, or a program past a size limit.
    Syntax,
    Check,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub level: Level,
    pub pos: Pos,
    /// The text after the level, on the first line.
    pub message: String,
    /// Advice shown below the excerpt.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(level: Level, pos: Pos, message: impl Into<String>) -> Self {
        Diagnostic { level, pos, message: message.into(), help: None }
    }

    pub fn syntax(pos: Pos, message: impl Into<String>) -> Self {
        Self::new(Level::Syntax, pos, message)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.level != Level::Warning
    }
}

/// Adds the error that `describe` gives, unless there are so many that the file is hardly source at all.
#[cold]
pub(crate) fn record(errors: &mut Vec<Diagnostic>, describe: impl FnOnce() -> Diagnostic) {
    if errors.len() < MAX_SYNTAX_ERRORS {
        errors.push(describe());
    } else if errors.len() == MAX_SYNTAX_ERRORS {
        let message = format!("more than {MAX_SYNTAX_ERRORS} errors; the rest are not reported");
        errors.push(Diagnostic::syntax(describe().pos, message));
    }
}
