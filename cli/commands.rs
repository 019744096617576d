//! The table of commands, and the way from the command line to one of them.

use crate::artifact::{inspect, sign, verify};
use crate::failure::{Failure, Status, USAGE};
use crate::{build, bytecode, cache, manual, versions};
use crate::{profile, report, run, tools, usage};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub struct Subcommand {
    pub name: &'static str,
    /// Adds the description, the arguments and an example.
    pub define: fn(Command) -> Command,
    pub execute: fn(&ArgMatches) -> Status,
}

const COMMANDS: &[Subcommand] = &[
    Subcommand { name: "build", define: build::define, execute: build::execute },
    Subcommand { name: "run", define: run::define, execute: run::execute },
    Subcommand { name: "inspect", define: inspect::define, execute: inspect::execute },
    Subcommand { name: "verify", define: verify::define, execute: verify::execute },
    Subcommand { name: "sign", define: sign::define, execute: sign::execute },
    Subcommand { name: "cache", define: cache::define, execute: cache::execute },
    Subcommand { name: "check", define: usage::check, execute: tools::check::execute },
    Subcommand { name: "fmt", define: usage::fmt, execute: tools::fmt::execute },
    Subcommand { name: "repl", define: usage::repl, execute: tools::repl::execute },
    Subcommand { name: "tokens", define: usage::tokens, execute: tools::listing::tokens },
    Subcommand { name: "ast", define: usage::ast, execute: tools::listing::ast },
    Subcommand { name: "contracts", define: usage::contracts, execute: tools::contracts::execute },
    Subcommand { name: "bytecode", define: usage::bytecode, execute: bytecode::execute },
    Subcommand { name: "profile", define: usage::profile, execute: profile::execute },
    Subcommand { name: "completions", define: manual::define_completions, execute: manual::completions },
    Subcommand { name: "man", define: manual::define_man, execute: manual::man },
];

impl Subcommand {
    pub fn command(&self) -> Command {
        (self.define)(Command::new(self.name).args_override_self(true))
    }
}

/// Every command, for help, completions and the man page. A run builds only the one that it needs.
pub fn whole() -> Command {
    Command::new("hhy")
        .about("Precompile HHY scripts, and run them verified")
        .override_usage("hhy <COMMAND> [OPTIONS] ...\n       hhy FILE [ARG]...")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(COMMANDS.iter().map(Subcommand::command))
        .after_help("Examples:\n  hhy build app.hhy\n  hhy run app.hhyc\n  hhy help build")
}

pub fn dispatch(mut words: Vec<OsString>) -> Status {
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let Some(first) = words.first() else {
        return Err(Failure { status: USAGE, text: whole().render_help().to_string() });
    };
    // The commonest lines need no parser.
    if (first == "run" || first == "profile") && words.get(1).is_some_and(|word| !is_option(word)) {
        return if words.remove(0) == "run" { run::plain(words) } else { profile::plain(words) };
    }
    if let Some(subcommand) = COMMANDS.iter().find(|subcommand| first == subcommand.name) {
        let command = subcommand.command().bin_name(format!("hhy {}", subcommand.name));
        return command
            .try_get_matches_from(words)
            .map_or_else(explain, |matches| (subcommand.execute)(&matches));
    }
    if first == "--version" || first == "-V" {
        return report::print(versions::report()).map(|()| 0);
    }
    if let Some(failure) = misplaced_option(&words) {
        return Err(failure);
    }
    if is_option(first) || first == "help" {
        let matches = whole().no_binary_name(true).bin_name("hhy").try_get_matches_from(words);
        return matches.map_or_else(explain, |_| dispatch(Vec::new()));
    }
    let path = Path::new(first);
    if path.extension().is_some_and(|end| end == "hhy" || end == "hhyc") || path.exists() && !path.is_dir() {
        return run::plain(words);
    }
    let nearest = hhy_syntax::nearest(&first.to_string_lossy(), COMMANDS.iter().map(|known| known.name));
    let help = nearest.map(|advice| format!("  help: {advice}\n")).unwrap_or_default();
    Err(Failure::usage(format!(
        "unknown command `{}`\n{help}\n{}",
        first.display(),
        whole().render_help().to_string().trim_end()
    )))
}

/// For a line that starts with an option of a command, such as `hhy --dry-run app.hhy`.
fn misplaced_option(words: &[OsString]) -> Option<Failure> {
    let name = words[0].to_str()?.strip_prefix("--")?.split('=').next()?;
    let takes_it =
        |known: &&Subcommand| known.command().get_arguments().any(|arg| arg.get_long() == Some(name));
    let takers: Vec<_> = COMMANDS.iter().filter(takes_it).map(|known| known.name).collect();
    let mut rest: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let command = match rest.iter().position(|word| takers.contains(&&**word)) {
        Some(at) => rest.remove(at),
        None => (*takers.iter().find(|&&taker| taker == "run").or(takers.first())?).into(),
    };
    Some(Failure::usage(format!(
        "`--{name}` has to follow a command\n  help: write `hhy {command} {}`",
        rest.join(" ")
    )))
}

/// Shows what the parser has to say: help that was asked for, or a mistake.
fn explain(error: clap::Error) -> Status {
    let text = error.to_string();
    match (error.kind(), text.strip_prefix("error: ")) {
        (ErrorKind::DisplayHelp | ErrorKind::DisplayVersion, _) => report::print(text).map(|()| 0),
        (_, Some(message)) if message.starts_with("a value is required for '--output ") => {
            Err(Failure::usage("--output expects a path"))
        }
        (_, Some(message)) => Err(Failure::usage(message.trim_end())),
        (_, None) => Err(Failure { status: USAGE, text }),
    }
}

pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// An option that takes a word.
pub fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

/// An option that takes a path.
pub fn path_option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).value_parser(value_parser!(PathBuf))
}

/// The files that a command works on. Read them with [`files`] or [`one_file`].
pub fn files_argument(help: &'static str) -> Arg {
    Arg::new("files")
        .value_name("FILE")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
        .help(help)
}

pub fn no_file(command: &str) -> Failure {
    Failure::usage(format!("`{command}` requires at least one source file"))
}

pub fn files<'a>(matches: &'a ArgMatches, command: &str) -> Result<Vec<&'a Path>, Failure> {
    Ok(matches.get_many::<PathBuf>("files").ok_or_else(|| no_file(command))?.map(PathBuf::as_path).collect())
}

pub fn one_file<'a>(matches: &'a ArgMatches, command: &str) -> Result<&'a Path, Failure> {
    match files(matches, command)?[..] {
        [file] => Ok(file),
        _ => Err(Failure::usage(format!("`{command}` accepts exactly one source file"))),
    }
}
