//! Whatever unwinds a script: a raised value, `exit`, or an error that cannot be caught.
//!
//! Library code makes a fault from a [`Code`] and a message. The innermost engine that sees it then calls
//! [`Fault::locate`], which gives it a position and a stack and builds the Error record.

use crate::{List, RecordKind, Settings, Text, Value, display, shape};
pub use hhy_format::ErrorCode as Code;
use hhy_format::{Construct, Mistake, ModuleId, Pos};

pub type Result<T> = std::result::Result<T, Fault>;

/// An Error's `stack` holds this many calls at most, the outermost.
pub const MAX_STACK_ENTRIES: usize = 128;

/// Returns early with a new error: `fail!(Type, "expected a List, got {}", value.type_name())`.
#[macro_export]
macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::Fault::new($crate::Code::$code, format!($($message)+)))
    };
}

#[derive(Debug)]
pub enum Reason<V = Value> {
    /// An error that has not been located yet.
    Error(Code, String),
    Raised(V),
    Exit(u8),
    OutOfMemory,
    /// An import reached a module with these syntax errors.
    ModuleSyntax(ModuleId, Vec<(Pos, String)>),
}

impl<V> Reason<V> {
    pub fn map<W>(self, convert: impl FnOnce(V) -> W) -> Reason<W> {
        match self {
            Reason::Error(code, message) => Reason::Error(code, message),
            Reason::Raised(value) => Reason::Raised(convert(value)),
            Reason::Exit(status) => Reason::Exit(status),
            Reason::OutOfMemory => Reason::OutOfMemory,
            Reason::ModuleSyntax(module, errors) => Reason::ModuleSyntax(module, errors),
        }
    }
}

thread_local! {
    /// On a `parallel` worker, the calls that were active in its caller. They head each stack made here.
    pub static OUTER_CALLS: std::cell::RefCell<Vec<StackEntry>> = const { std::cell::RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub module: ModuleId,
    pub pos: Pos,
}

/// One line of a stack.
#[derive(Clone, Copy, Debug)]
pub struct StackEntry {
    pub name: &'static str,
    pub place: Place,
    /// A builtin in progress. The innermost one is the error's `stage`.
    pub is_stage: bool,
}

impl StackEntry {
    pub fn render(&self, settings: &Settings) -> String {
        let Place { module, pos } = self.place;
        format!("{}:{}:{} in {}", settings.module_path(module), pos.line, pos.column, self.name)
    }
}

#[derive(Debug)]
pub struct Details {
    pub reason: Reason,
    /// Advice for an uncaught error, which scripts do not see.
    pub help: Option<String>,
    /// Once located: the active calls, outermost first, and last the failing construct.
    pub stack: Vec<StackEntry>,
    /// Until then: the calls that it has left, innermost first. No place means that of the failing construct.
    left: Vec<(&'static str, Option<Place>, bool)>,
}

#[derive(Debug)]
#[must_use]
pub struct Fault(Box<Details>);

impl Fault {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Fault {
        Reason::Error(code, message.into()).into()
    }

    /// The `TypeError` for an argument or operand: "`who` expects `wanted`, got Int".
    #[cold]
    pub fn expected(who: &str, wanted: &str, got: &Value) -> Fault {
        Fault::new(Code::Type, format!("{who} expects {wanted}, got {}", got.type_name()))
    }

    #[cold]
    pub fn with_help(mut self, help: impl Into<String>) -> Fault {
        self.0.help = Some(help.into());
        self
    }

    pub fn details(&self) -> &Details {
        &self.0
    }

    pub fn into_details(self) -> Details {
        *self.0
    }

    /// A fault that was located elsewhere, such as in a `parallel` job or at a module's first import.
    pub fn restore(reason: Reason, help: Option<String>, stack: Vec<StackEntry>) -> Fault {
        Fault(Box::new(Details { reason, help, stack, left: Vec::new() }))
    }

    /// Whether `try`, `attempt` and `on_error` see it.
    pub fn is_catchable(&self) -> bool {
        matches!(self.0.reason, Reason::Error(..) | Reason::Raised(_))
    }

    pub fn needs_location(&self) -> bool {
        self.is_catchable() && self.0.stack.is_empty()
    }

    /// Notes a builtin that was in progress. Does nothing to a located fault.
    #[cold]
    pub fn within(mut self, builtin: &'static str) -> Fault {
        if self.needs_location() {
            self.0.left.push((builtin, None, true));
        }
        self
    }

    /// Notes the call that was refused. A named function gives the `place` of its `fn`.
    #[cold]
    pub fn refusing(mut self, callee: &'static str, place: Option<Place>) -> Fault {
        self.0.left.push((callee, place, false));
        self
    }

    /// Places the fault at a construct, under the calls that are `active`, outermost first.
    #[cold]
    pub fn locate(
        &mut self,
        settings: &Settings,
        mut active: Vec<StackEntry>,
        place: Place,
        construct: Construct,
    ) {
        debug_assert!(self.needs_location());
        OUTER_CALLS.with_borrow(|outer| drop(active.splice(..0, outer.iter().copied())));
        let left = self.0.left.drain(..).rev();
        active.extend(left.map(|(name, own, is_stage)| StackEntry {
            name,
            place: own.unwrap_or(place),
            is_stage,
        }));
        let stage = active.iter().rfind(|entry| entry.is_stage).map_or(construct.name(), |entry| entry.name);
        active.truncate(MAX_STACK_ENTRIES);
        active.push(StackEntry { name: construct.name(), place, is_stage: false });
        if let Reason::Error(code, message) = &self.0.reason {
            let stack = active.iter().map(|entry| entry.render(settings).into()).collect();
            let source = settings.module_path(place.module);
            self.0.reason =
                Reason::Raised(error_record(code.kind(), code.name(), message, &source, stage, stack));
        }
        self.0.stack = active;
    }

    /// The value that a handler receives, or the fault back if it cannot be caught. It must be located.
    pub fn catch(self) -> Result<Value> {
        debug_assert!(!self.needs_location());
        match self.0.reason {
            Reason::Raised(value) => Ok(value),
            _ => Err(self),
        }
    }
}

impl From<Reason> for Fault {
    #[cold]
    fn from(reason: Reason) -> Fault {
        Fault::restore(reason, None, Vec::new())
    }
}

impl From<Mistake<'_>> for Fault {
    #[cold]
    fn from(mistake: Mistake<'_>) -> Fault {
        let (code, message) = mistake.describe();
        Fault::new(code, message)
    }
}

/// An Error value, with its eight fields.
pub fn error_record(kind: &str, code: &str, message: &str, source: &str, stage: &str, stack: List) -> Value {
    let texts = [kind, code, message, source, stage].map(|text| Value::from(Text::new(text)));
    shape!(Error: "kind", "code", "message", "source", "stage", "cause", "stack", "context")
        .build(texts.into_iter().chain([Value::NULL, stack.into()]))
}

/// The Result value that `attempt` gives.
pub fn result_record(outcome: std::result::Result<Value, Value>) -> Value {
    shape!(Result: "ok", "value", "error").build(match outcome {
        Ok(value) => [true.into(), value, Value::NULL],
        Err(error) => [false.into(), Value::NULL, error],
    })
}

/// The exit status when nothing catches `raised`.
pub fn exit_status(raised: &Value) -> u8 {
    let error = raised.as_fields().filter(|fields| fields.kind() == RecordKind::Error);
    error
        .and_then(|error| error.field("kind"))
        .map_or(1, |kind| Code::status_of_kind(&display::to_string(kind)))
}
