//! Writes a command's findings to standard output, as text or JSON.

use crate::failure::{Failure, tell};
use clap::{Arg, ArgMatches};
use std::io::{BufWriter, ErrorKind, IsTerminal, Write};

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
    stream(|out| out.write_all(text.as_ref()))
}

/// As [`print`], for what may be too long to hold.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<(), Failure> {
    let mut stdout = BufWriter::new(std::io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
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

/// Text from a file that anyone could have made, with nothing left in it that a terminal would act on.
pub fn inert(text: &str) -> String {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// The start of a line of such a file, without its indentation.
pub fn excerpt(line: &[u8]) -> String {
    const MAX_BYTES: usize = 120;
    let start = String::from_utf8_lossy(&line[..line.len().min(2 * MAX_BYTES)]);
    let text = start.trim_start_matches('\u{feff}').trim();
    let end = text.floor_char_boundary(MAX_BYTES);
    inert(&text[..end].replace('\t', " ")) + if end < text.len() { "..." } else { "" }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        0x10_0000..0x4000_0000 => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
        _ => format!("{:.1} GiB", bytes as f64 / 1_073_741_824.0),
    }
}

/// `1 module`, `2 modules`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// One line on a terminal that says how far a long job has come. It is wiped when this is dropped.
pub struct Progress {
    is_shown: bool,
}

impl Progress {
    pub fn start() -> Progress {
        Progress { is_shown: std::io::stderr().is_terminal() }
    }

    pub fn show(&self, text: std::fmt::Arguments<'_>) {
        if self.is_shown {
            tell(&format!("\r\x1b[K{text}"));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show(format_args!(""));
    }
}
