//! Why there is no hit.

use crate::change::Change;
use crate::load::LoadError;
use hhy_format::artifact::FormatError;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Miss {
    Absent,
    Changed(Change),
    Compiler,
    Kernel,
    /// The entry's target.
    Target(String),
    Policy,
    /// What is wrong with the entry.
    Damaged(String),
    /// The file or folder that someone else could have written.
    Untrusted(PathBuf),
    /// Why nothing can be stored.
    Unavailable(String),
}

impl Miss {
    /// The word for it in reports.
    pub fn reason(&self) -> &'static str {
        match self {
            Miss::Absent => "absent",
            Miss::Changed(change) if change.is_entry_script => "source",
            Miss::Changed(_) => "dependency",
            Miss::Compiler => "compiler",
            Miss::Kernel => "kernel",
            Miss::Target(_) => "target",
            Miss::Policy => "policy",
            Miss::Damaged(_) => "damaged",
            Miss::Untrusted(_) => "untrusted",
            Miss::Unavailable(_) => "unavailable",
        }
    }

    /// `prefix` is the entry script's folder as typed.
    pub fn describe(&self, prefix: &str) -> String {
        match self {
            Miss::Absent => "nothing is stored for it".into(),
            Miss::Changed(change) => format!("{} {}", crate::shown_path(prefix, &change.path), change.what),
            Miss::Compiler => "the entry is from another build of hhy".into(),
            Miss::Kernel => "the entry has another kernel version".into(),
            Miss::Target(target) => format!("the entry is for the target {target}"),
            Miss::Policy => "the entry was made under another policy".into(),
            Miss::Damaged(why) => format!("the entry is damaged: {why}"),
            Miss::Untrusted(path) => {
                format!("{} belongs to another user, or others can write it", path.display())
            }
            Miss::Unavailable(why) => why.clone(),
        }
    }

    /// The file that is the cause, if one is.
    pub fn path(&self, prefix: &str) -> Option<String> {
        match self {
            Miss::Changed(change) => Some(crate::shown_path(prefix, &change.path)),
            Miss::Untrusted(path) => Some(path.display().to_string()),
            _ => None,
        }
    }
}

impl From<LoadError> for Miss {
    fn from(error: LoadError) -> Miss {
        Miss::Damaged(error.to_string())
    }
}

impl From<FormatError> for Miss {
    fn from(error: FormatError) -> Miss {
        LoadError::from(error).into()
    }
}
