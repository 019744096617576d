//! The errors that refuse a call before it begins.

use crate::fault::Place;
use crate::{Code, Fault, Value, Visibility};
use hhy_format::RunLimits;

#[cold]
pub(crate) fn wrong_count(callee: &str, min: usize, max: usize, given: usize) -> Fault {
    let expected = match (min, max) {
        (1, 1) => "1 argument".into(),
        _ if min == max => format!("{min} arguments"),
        _ => format!("between {min} and {max} arguments"),
    };
    Fault::new(Code::Type, format!("{callee} expects {expected} but received {given}"))
}

/// A script function that is about to be called, for the errors that refuse the call.
#[derive(Clone, Copy)]
pub struct Callee {
    /// Its name and the place of its `fn`; `None` for a closure.
    pub declared: Option<(&'static str, Place)>,
    pub visibility: Visibility,
}

impl Callee {
    /// The name of a closure in stacks.
    pub const CLOSURE: &'static str = "<closure>";

    /// Gives `fault` this call's stack entry.
    #[cold]
    pub fn refuse(self, fault: Fault) -> Fault {
        match (self.declared, self.visibility) {
            (Some((name, place)), _) => fault.refusing(name, Some(place)),
            (None, Visibility::Shown) => fault.refusing(Self::CLOSURE, None),
            (None, Visibility::Hidden) => fault,
        }
    }

    #[cold]
    pub fn wrong_count(self, parameters: usize, given: usize) -> Fault {
        let name = self.declared.map_or("a closure", |(name, _)| name);
        self.refuse(wrong_count(name, parameters, parameters, given))
    }
}

/// The error for a call when `max_recursion` calls are active. Pass it through [`Callee::refuse`].
#[cold]
pub fn recursion_limit(limits: &RunLimits) -> Fault {
    let message = format!("more than {} nested calls (max_recursion)", limits.max_recursion);
    Fault::new(Code::RecursionLimit, message)
        .with_help("raise it with `--limit max_recursion=N`, or use a loop")
}

#[cold]
pub fn not_callable(callee: &Value) -> Fault {
    Fault::new(Code::Type, format!("{} is not a Function, so it cannot be called", callee.type_name()))
        .refusing("<call>", None)
}
