//! The arguments and help of the commands that examine a source.

use crate::commands::{files_argument, flag, path_option};
use crate::report::format_option;
use crate::run;
use clap::{Arg, Command};

pub fn check(command: Command) -> Command {
    command
        .about("Find mistakes in sources without running them")
        .args([
            format_option(),
            files_argument("Entry scripts, or folders of them; their imports are checked too"),
        ])
        .after_help("Example:\n  hhy check --format json app.hhy")
}

pub fn fmt(command: Command) -> Command {
    command
        .about("Indent sources in place")
        .args([
            flag("check", "Write nothing, and exit 2 if a file would change"),
            files_argument("Sources, or folders of them"),
        ])
        .after_help("Example:\n  hhy fmt --check src")
}

pub fn tokens(command: Command) -> Command {
    command
        .about("List a source's tokens")
        .arg(files_argument("The source"))
        .after_help("Example:\n  hhy tokens app.hhy")
}

pub fn ast(command: Command) -> Command {
    command
        .about("Show a source's syntax tree")
        .arg(files_argument("The source"))
        .after_help("Example:\n  hhy ast app.hhy")
}

pub fn repl(command: Command) -> Command {
    command
        .about("Evaluate inputs one by one")
        .arg(Arg::new("ignored").num_args(1..).trailing_var_arg(true).allow_hyphen_values(true).hide(true))
        .after_help("Example:\n  echo '6 * 7' | hhy repl")
}

pub fn contracts(command: Command) -> Command {
    command
        .about("List the built-in callables")
        .args([format_option().help("json"), Arg::new("others").num_args(1..).hide(true)])
        .after_help("Example:\n  hhy contracts --format json")
}

pub fn bytecode(command: Command) -> Command {
    command
        .about("List the bytecode of a source or an artifact")
        .args([flag("metrics", "Print sizes and times as one line of JSON"), files_argument("The program")])
        .after_help("Example:\n  hhy bytecode app.hhy")
}

pub fn profile(command: Command) -> Command {
    run::arguments(command)
        .about("Run a program, and report where its time and memory go")
        .args([
            flag("cpu", "Sample CPU time; with neither this nor --heap, both are collected"),
            flag("heap", "Count allocations"),
            format_option().help("text (the default), json, or flamegraph for an SVG"),
            path_option("output", "PATH", "Write the report there, not to stderr"),
        ])
        .after_help("Example:\n  hhy profile --cpu app.hhy input.csv")
}
