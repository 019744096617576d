//! The compile cache. It may change how long a run takes, and nothing else.

mod commands;
mod disks;
mod hits;
mod random_edits;

use crate::support::{Ran, Run, Sandbox, files_below};
use std::path::PathBuf;

impl Sandbox {
    fn always(&self, args: &[&str]) -> Ran {
        self.command(args).env("HHY_CACHE", "always").ran()
    }

    /// Runs `app.hhy` through the cache, and checks it against a run without.
    #[track_caller]
    fn run_cached(&self) -> Ran {
        let ran = self.always(&["run", "app.hhy"]);
        assert_eq!(ran, self.hhy(&["run", "--cache", "off", "app.hhy"]));
        ran
    }

    fn explain(&self, args: &[&str]) -> String {
        reason(self.always(&[&["cache", "explain", "--format", "json"], args].concat()))
    }

    fn entries(&self) -> Vec<PathBuf> {
        files_below(&self.cache())
            .into_iter()
            .filter(|path| path.extension().is_some_and(|end| end == "hhyc"))
            .collect()
    }
}

/// From the JSON of `explain`: the reason, then the path if there is one.
fn reason(explained: Ran) -> String {
    let answer = explained.exits(0).json();
    assert_eq!(answer["status"], if answer["reason"] == "none" { "hit" } else { "miss" });
    [&answer["reason"], &answer["path"]].iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(" ")
}
