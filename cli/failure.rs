//! How a command ends.

use hhy_store::InputError;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

/// A program, artifact or policy that is not accepted.
pub const REFUSED: u8 = 2;
pub const USAGE: u8 = 3;
pub const IO: u8 = 4;

/// A command's exit status, or a failure that has yet to be shown.
pub type Status = Result<u8, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub status: u8,
    /// Whole lines, for standard error.
    pub text: String,
}

impl Failure {
    fn new(status: u8, message: impl Display) -> Failure {
        Failure { status, text: format!("hhy: {message}\n") }
    }

    pub fn refused(message: impl Display) -> Failure {
        Failure::new(REFUSED, message)
    }

    pub fn damaged(artifact: &Path, why: impl Display) -> Failure {
        Failure::refused(format!("{} is damaged: {why}; build or copy it again", artifact.display()))
    }

    /// The verifier has turned down what the compiler just made.
    pub fn compiler_fault(why: impl Display) -> Failure {
        Failure::refused(format!(
            "the compiler made unsound code: {why}; this is a fault in hhy, and `--engine ast` avoids it"
        ))
    }

    pub fn usage(message: impl Display) -> Failure {
        Failure::new(USAGE, message)
    }

    pub fn cannot_write(path: &Path, why: impl Display) -> Failure {
        Failure::io(format!("cannot write {}: {why}", path.display()))
    }

    pub fn io(message: impl Display) -> Failure {
        Failure::new(IO, message)
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Failure {
        match error {
            InputError::Unreadable(..) => Failure::io(error),
            InputError::WrongKind(..) => Failure::refused(error),
            InputError::Malformed(path, error) => Failure::damaged(&path, error),
        }
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// Shows the failure, if it is one, and gives the exit status.
pub fn report(status: Status) -> u8 {
    status.unwrap_or_else(|failure| {
        tell(&failure.text);
        failure.status
    })
}
