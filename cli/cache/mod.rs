//! `hhy cache`, and the cache's part in a run.

mod audit;
mod explain;
mod fresh;
mod gate;
mod job;

pub use fresh::Fresh;
pub use job::Job;

use crate::commands::{Subcommand, files, files_argument};
use crate::failure::{self, Failure, Status};
use crate::report::{self, counted, format_option, size, wants_json};
use crate::settings::{self, NamedPolicy};
use clap::{ArgMatches, Command};
use hhy_store::cache::Cache;
use serde_json::json;
use std::path::Path;

const COMMANDS: &[Subcommand] = &[
    Subcommand { name: "explain", define: explain::define, execute: explain::execute },
    Subcommand { name: "audit", define: audit::define, execute: audit::execute },
    Subcommand { name: "warm", define: define_warm, execute: warm },
    Subcommand { name: "status", define: define_status, execute: status },
    Subcommand { name: "clean", define: define_clean, execute: clean },
    Subcommand { name: "gate", define: gate::define, execute: gate::execute },
];

pub fn define(command: Command) -> Command {
    command
        .about("Explain, audit and manage the compile cache")
        .subcommands(COMMANDS.iter().map(|subcommand| subcommand.command().arg(format_option())))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help("Example:\n  hhy cache explain app.hhy")
}

pub fn execute(matches: &ArgMatches) -> Status {
    let chosen = COMMANDS.iter().find_map(|row| Some((row.execute, matches.subcommand_matches(row.name)?)));
    let (execute, matches) = chosen.ok_or_else(|| Failure::usage("`cache` requires a command"))?;
    execute(matches)
}

fn required_cache() -> Result<Cache, Failure> {
    settings::cache()?.ok_or_else(|| Failure::io(settings::NO_CACHE_FOLDER))
}

/// The policy that a run with these options would be under. It is part of an entry's key.
fn policy_of_run(matches: &ArgMatches) -> Result<&'static Option<NamedPolicy>, Failure> {
    Ok(Box::leak(Box::new(NamedPolicy::of_run(matches.get_one("policy"))?)))
}

fn define_warm(command: Command) -> Command {
    command
        .about("Store the entries of programs without running them")
        .args([settings::policy_option(), files_argument("The entry scripts")])
        .after_help("Example:\n  HHY_CACHE_DIR=/var/cache/hhy hhy cache warm app.hhy")
}

/// Compiles even where there is a hit, so that it also replaces an entry that is well formed but wrong.
fn warm_one(
    cache: &Cache,
    path: &Path,
    policy: &'static Option<NamedPolicy>,
) -> Result<Option<String>, Failure> {
    let Some(job) = Job::open(path, policy)? else { return Ok(None) };
    let fresh = job.compile()?;
    fresh.verify()?;
    match fresh.store(cache) {
        Ok(name) => Ok(Some(name.to_string())),
        Err(why) => Err(Failure::io(format!("cannot store {}: {}", path.display(), why.describe("")))),
    }
}

fn warm(matches: &ArgMatches) -> Status {
    let (json, paths) = (wants_json(matches)?, files(matches, "cache warm")?);
    let (cache, policy) = (required_cache()?, policy_of_run(matches)?);
    let (mut status, mut rows) = (0, Vec::new());
    for path in paths {
        let entry = warm_one(&cache, path, policy).map_err(|failure| status = failure::report(Err(failure)));
        let (word, note) = match &entry {
            Ok(Some(_)) => ("stored", ""),
            Ok(None) => ("skipped", ": it runs as it is"),
            Err(()) => ("failed", ""),
        };
        if !json {
            report::print(format!("{word}  {}{note}\n", path.display()))?;
        }
        rows.push(
            json!({ "path": path.to_string_lossy(), "status": word, "entry": entry.unwrap_or_default() }),
        );
    }
    if json {
        report::print_json(json!({ "programs": rows }))?;
    }
    Ok(status)
}

fn define_status(command: Command) -> Command {
    command
        .about("Show the cache's folder, entries and size")
        .after_help("Example:\n  hhy cache status --format json")
}

fn status(matches: &ArgMatches) -> Status {
    let (json, cache) = (wants_json(matches)?, required_cache()?);
    let (usage, folder) = (cache.usage(), cache.folder().to_string_lossy());
    let problem = cache.check_writable().err().map(|why| why.describe(""));
    if json {
        let max_bytes = cache.max_size();
        report::print_json(json!({
            "folder": folder, "entries": usage.entries, "bytes": usage.bytes, "max_bytes": max_bytes, "problem": problem,
        }))?;
    } else {
        let (used, most) = (size(usage.bytes), size(cache.max_size()));
        let problem = problem.map_or_else(String::new, |why| format!("problem  {why}\n"));
        report::print(format!(
            "folder   {folder}\nentries  {}\nsize     {used} of {most}\n{problem}",
            usage.entries
        ))?;
    }
    Ok(0)
}

fn define_clean(command: Command) -> Command {
    command.about("Remove every entry").after_help("Example:\n  hhy cache clean")
}

fn clean(matches: &ArgMatches) -> Status {
    let (json, cache) = (wants_json(matches)?, required_cache()?);
    let folder = cache.folder().to_string_lossy();
    let removed = cache.clean().map_err(|error| Failure::io(format!("cannot clean {folder}: {error}")))?;
    if json {
        report::print_json(json!({ "folder": folder, "entries": removed.entries, "bytes": removed.bytes }))?;
    } else {
        let entries = counted(removed.entries, "entry", "entries");
        report::print(format!("removed {entries} ({}) from {folder}\n", size(removed.bytes)))?;
    }
    Ok(0)
}
