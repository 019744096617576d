//! `hhy completions` and `hhy man`, both made from the table of commands.

use crate::commands::{files_argument, whole};
use crate::failure::{Failure, Status};
use crate::report;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use std::path::PathBuf;

pub fn define_completions(command: Command) -> Command {
    command
        .about("Print a shell's completion script")
        .arg(Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
        .after_help("Example:\n  source <(hhy completions bash)")
}

pub fn completions(matches: &ArgMatches) -> Status {
    let shell =
        matches.get_one::<Shell>("shell").ok_or_else(|| Failure::usage("`completions` requires a shell"))?;
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut whole(), "hhy", &mut script);
    report::print(script).map(|()| 0)
}

pub fn define_man(command: Command) -> Command {
    command
        .about("Write the man pages into a folder")
        .arg(files_argument("The folder").value_name("DIR").action(clap::ArgAction::Set).required(true))
        .after_help("Example:\n  hhy man ~/.local/share/man/man1")
}

pub fn man(matches: &ArgMatches) -> Status {
    let folder =
        matches.get_one::<PathBuf>("files").ok_or_else(|| Failure::usage("`man` requires a folder"))?;
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(whole(), folder));
    written.map(|()| 0).map_err(|error| Failure::cannot_write(folder, error))
}
