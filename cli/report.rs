//! Writes a command's findings to standard output, as text or JSON.

use crate::failure::Failure;
use clap::{Arg, ArgMatches};
use std::io::{ErrorKind, Write};

/// `--format text|json`.
pub fn format_option() -> Arg {
    Arg::new("format").long("format").value_name("FORMAT").help("text (the default) or json")
}

pub fn wants_json(matches: &ArgMatches) -> Result<bool, Failure> {
    match matches.get_one::<String>("format").map(String::as_str) {
        None | Some("text") => Ok(false),
        Some("json") => Ok(true),
        Some(_) => Err(Failure::usage("--format expects text or json")),
    }
}

/// A reader that has gone away is no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::io(format!("cannot write output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints an object with `schema_version` and `tool` added, its keys sorted.
pub fn print_json(mut document: serde_json::Value) -> Result<(), Failure> {
    document["schema_version"] = 1.into();
    document["tool"] = "hhy".into();
    print(format!("{document:#}\n"))
}
