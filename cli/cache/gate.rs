//! `hhy cache gate`: measures what an entry saves, in fresh processes.

use super::{Job, policy_of_run};
use crate::commands::{files, files_argument, flag};
use crate::failure::{Failure, REFUSED, Status, tell};
use crate::report::{self, Progress, wants_json};
use crate::settings::{self, NamedPolicy};
use crate::standalone::own_executable;
use clap::{ArgMatches, Command};
use hhy_format::Capabilities;
use hhy_store::cache::{Cache, DEFAULT_MAX_SIZE, is_worth_storing};
use serde_json::json;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

const PAIRS: usize = 21;
/// A measurement this many times over or under the rule is beyond what noise explains.
const CLEAR_FACTOR: f64 = 2.0;

pub fn define(command: Command) -> Command {
    command
        .about("Time programs cold and warm, and say whether an entry pays")
        .args([
            flag(
                "allow-effects",
                "Run, 42 times, even a program that can write, run commands or use the network",
            ),
            flag("check-auto", "Also run once under `auto`, and exit 2 if that contradicts a clear verdict"),
            settings::policy_option(),
            files_argument("The entry scripts"),
        ])
        .after_help("Example:\n  hhy cache gate app.hhy")
}

/// A program, with a cache of its own that holds its entry.
struct Workload<'a> {
    path: &'a Path,
    policy: &'static Option<NamedPolicy>,
    caches: tempfile::TempDir,
}

/// The fastest run of each side: other work on the machine only ever adds time.
struct Timing {
    cold: Duration,
    warm: Duration,
    status: ExitStatus,
    stored_by_auto: Option<bool>,
}

impl Timing {
    /// The verdict if the saving were `factor` times what it is.
    fn admits(&self, factor: f64) -> bool {
        let saving = self.cold.saturating_sub(self.warm).mul_f64(factor);
        is_worth_storing(saving, saving.div_duration_f64(self.cold))
    }

    fn contradicts_auto(&self) -> bool {
        self.stored_by_auto.is_some_and(|stored| {
            if stored { !self.admits(CLEAR_FACTOR) } else { self.admits(1.0 / CLEAR_FACTOR) }
        })
    }

    /// Cold, warm and the saving in milliseconds, then the saving's share.
    fn figures(&self) -> [f64; 4] {
        let [cold, warm] = [self.cold, self.warm].map(|time| time.as_secs_f64() * 1e3);
        [cold, warm, cold - warm, (cold - warm) / cold].map(|figure| (figure * 1e4).round() / 1e4)
    }

    fn verdict(&self) -> &'static str {
        if self.admits(1.0) { "admit" } else { "decline" }
    }

    fn auto(&self) -> Option<&'static str> {
        self.stored_by_auto.map(|stored| if stored { "stored" } else { "declined" })
    }
}

impl<'a> Workload<'a> {
    fn prepare(
        path: &'a Path,
        policy: &'static Option<NamedPolicy>,
        allow_effects: bool,
    ) -> Result<Self, Failure> {
        let refuse = |why: String| Failure::refused(format!("{} {why}", path.display()));
        let job = Job::open(path, policy)?
            .ok_or_else(|| refuse("is an artifact that runs without the cache".into()))?;
        let fresh = job.compile()?;
        let reachable = fresh.verify()?.capabilities();
        let effects = [Capabilities::WRITE, Capabilities::RUN, Capabilities::NET].into_iter();
        let effects: Vec<_> =
            effects.filter(|&one| reachable.contains(one)).flat_map(Capabilities::names).collect();
        if !allow_effects && !effects.is_empty() {
            let (effects, runs) = (effects.join(" and "), 2 * PAIRS);
            return Err(refuse(format!(
                "can reach {effects}, and would be run {runs} times; give --allow-effects if that is safe"
            )));
        }
        let workload = Workload { path, policy, caches: tempfile::tempdir().map_err(Failure::io)? };
        fresh.store(&workload.cache("always")).map_err(|why| Failure::io(why.describe("")))?;
        Ok(workload)
    }

    fn cache(&self, mode: &str) -> Cache {
        Cache::at(self.caches.path().join(mode), DEFAULT_MAX_SIZE)
    }

    fn run(&self, mode: &str) -> Result<(Duration, ExitStatus), Failure> {
        let mut command = std::process::Command::new(own_executable()?);
        command.arg("run").arg(Path::new(".").join(self.path)).env("HHY_CACHE", mode);
        command
            .env("HHY_CACHE_DIR", self.cache(mode).folder())
            .env_remove("HHY_CACHE_MAX_SIZE")
            .env_remove("HHY_ENGINE");
        command.envs(self.policy.as_ref().map(|policy| ("HHY_POLICY", &policy.path)));
        let started = Instant::now();
        let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        Ok((started.elapsed(), status.map_err(|error| Failure::io(format!("cannot start hhy: {error}")))?))
    }

    fn measure(&self, check_auto: bool) -> Result<Timing, Failure> {
        let (progress, mut sides, mut status) =
            (Progress::start(), [Vec::new(), Vec::new()], ExitStatus::default());
        for pair in 0..PAIRS {
            progress.show(format_args!("{}: pair {} of {PAIRS}", self.path.display(), pair + 1));
            // Each side goes first in turn.
            for side in [pair % 2, 1 - pair % 2] {
                let (time, ended) = self.run(["off", "always"][side])?;
                sides[side].push(time);
                status = if ended.success() { status } else { ended };
            }
        }
        let [cold, warm] = sides.map(|times| times.into_iter().min().unwrap_or_default());
        let stored_by_auto = check_auto
            .then(|| self.run("auto").map(|_| self.cache("auto").usage().entries > 0))
            .transpose()?;
        Ok(Timing { cold, warm, status, stored_by_auto })
    }
}

pub fn execute(matches: &ArgMatches) -> Status {
    let (json, policy, check_auto) =
        (wants_json(matches)?, policy_of_run(matches)?, matches.get_flag("check-auto"));
    let prepare = |path| Workload::prepare(path, policy, matches.get_flag("allow-effects"));
    let workloads = files(matches, "cache gate")?.into_iter().map(prepare).collect::<Result<Vec<_>, _>>()?;
    let (mut status, mut rows) = (0, Vec::new());
    if !json {
        report::print(format!(
            "  cold ms   warm ms  saving ms  share  verdict  {}workload\n",
            if check_auto { "auto      " } else { "" }
        ))?;
    }
    for workload in &workloads {
        let (timing, path) = (workload.measure(check_auto)?, workload.path.to_string_lossy());
        let ([cold, warm, saving, share], verdict) = (timing.figures(), timing.verdict());
        rows.push(json!({
            "path": path, "cold_ms": cold, "warm_ms": warm, "saving_ms": saving, "share": share, "verdict": verdict,
            "auto": timing.auto(),
        }));
        if !json {
            let (auto, percent) =
                (timing.auto().map_or_else(String::new, |word| format!("{word:10}")), share * 100.0);
            report::print(format!(
                "{cold:9.2} {warm:9.2} {saving:10.2} {percent:5.0}%  {verdict:9}{auto}{path}\n"
            ))?;
        }
        if !timing.status.success() {
            tell(&format!(
                "hhy: warning: {path} ended with {}, so these may be the times of a failure\n",
                timing.status
            ));
        }
        if let Some(auto) = timing.auto().filter(|_| timing.contradicts_auto()) {
            tell(&format!("hhy: `auto` {auto} {path}, but its verdict is clearly `{verdict}`\n"));
            status = REFUSED;
        }
    }
    if json {
        report::print_json(json!({ "pairs": PAIRS, "workloads": rows }))?;
    }
    Ok(status)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_verdict_can_contradict_auto() {
        let contradicts = |cold, warm, stored| {
            let [cold, warm] = [cold, warm].map(Duration::from_micros);
            Timing { cold, warm, status: ExitStatus::default(), stored_by_auto: Some(stored) }
                .contradicts_auto()
        };
        for (cold, warm, if_stored, if_declined) in [
            (30_000, 5_000, false, true),
            (1_000, 900, true, false),
            (1_000, 1_100, true, false),
            (100_000, 95_000, true, false),
            (3_000, 1_900, false, false),
            (3_000, 2_200, false, false),
        ] {
            assert_eq!(
                [true, false].map(|stored| contradicts(cold, warm, stored)),
                [if_stored, if_declined],
                "{cold} {warm}"
            );
        }
    }
}
