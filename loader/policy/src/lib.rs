//! What a run may touch.
//!
//! A run is under any number of policy files, and may do only what every one of them allows.

mod file;
mod paths;
mod rules;

pub use file::PolicyFile;
pub use paths::{real_location, steps_to};

use hhy_format::{Capabilities, ChosenLimits, Limit};
use rules::Rules;
use std::fmt;
use std::path::{Path, PathBuf};

/// One effect that a script is about to have.
#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    Read(&'a Path),
    /// Creating, changing, renaming or removing.
    Write(&'a Path),
    /// A command, as the script names it.
    Run(&'a str),
    ListProcesses,
    Net {
        host: &'a str,
        port: u16,
    },
    SetEnv(&'a str),
}

/// Says what was denied and how to allow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Denial(String);

impl fmt::Display for Denial {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Denial {}

/// Where a policy came from, which decides how it can be changed.
#[derive(Clone, Debug)]
pub enum Origin {
    File(PathBuf),
    Artifact,
}

impl Origin {
    /// Where to make a change. The text follows "in".
    fn place(&self) -> String {
        match self {
            Origin::File(path) => path.display().to_string(),
            Origin::Artifact => "the policy given to `hhy build`, and build again".into(),
        }
    }
}

/// The default allows everything.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    layers: Vec<Rules>,
    protected: Vec<PathBuf>,
}

impl Policy {
    /// Adds one more policy. Its relative grants are resolved now, against the working directory.
    pub fn narrow(&mut self, file: &PolicyFile, origin: Origin) {
        self.layers.push(Rules::new(file, origin));
    }

    /// Keeps a confined script from writing at or below `path`, or moving a folder that holds it.
    pub fn protect(&mut self, path: &Path) {
        self.protected.extend(paths::steps_to(path));
    }

    /// Whether any policy applies.
    pub fn is_confined(&self) -> bool {
        !self.layers.is_empty()
    }

    /// Whether the script, and the commands that it runs, may see this environment variable.
    pub fn shows_env(&self, name: &str) -> bool {
        self.layers.iter().all(|rules| rules.shows_env(name))
    }

    /// `chosen`, held to the limits that the policies set.
    pub fn bound(&self, chosen: ChosenLimits) -> ChosenLimits {
        self.layers.iter().fold(chosen, |limits, rules| limits.narrowed(rules.limits))
    }

    /// How to raise `limit`, if it is a policy that holds it to its value in `in_force`.
    pub fn advice_to_raise(&self, limit: Limit, in_force: ChosenLimits) -> Option<String> {
        let value = in_force.get(limit)?;
        let rules = self.layers.iter().find(|rules| rules.limits.get(limit) == Some(value))?;
        Some(format!("raise `{}` under [limits] in {}", limit.name(), rules.origin.place()))
    }

    /// Refuses a program that can reach a capability of which nothing is allowed.
    pub fn admit(&self, reachable: Capabilities) -> Result<(), Denial> {
        self.layers.iter().try_for_each(|rules| rules.admit(reachable))
    }

    #[inline]
    pub fn permit(&self, access: Access<'_>) -> Result<(), Denial> {
        if self.layers.is_empty() { Ok(()) } else { self.judge(access) }
    }

    fn judge(&self, access: Access<'_>) -> Result<(), Denial> {
        let places = match access {
            Access::Read(path) => vec![paths::locate(path)?],
            // A link may itself be replaced or removed, so both of its ends count.
            Access::Write(path) => vec![paths::locate(path)?, paths::locate_unfollowed(path)?],
            _ => Vec::new(),
        };
        let overlaps = |place: &PathBuf| {
            self.protected
                .iter()
                .any(|protected| place.starts_with(protected) || protected.starts_with(place))
        };

        match access {
            Access::Write(path) if places.iter().any(overlaps) => Err(Denial(format!(
                "the policy denies writing {}: the cache and the policy and trust files are never writable",
                path.display()
            ))),
            _ => self.layers.iter().try_for_each(|rules| rules.permit(access, &places)),
        }
    }
}
