//! Keeps the README and `docs/` true.
//!
//! Each page is followed from the top, in a folder of its own that is also the home folder. It is empty, unless
//! `manual/PAGE.sh` makes files that the page takes for granted.
//! - A block that names a file, after its language or in a comment on its first line, is saved as that file.
//! - Any other `hhy` block is run and must succeed. A `text` block directly after it is its output.
//! - In a `console` block, each `$ ` line is run. It must show the lines below it, where `...` stands for any
//!   text; if there are none, it must succeed.
//! - In an `sh` block, each line that starts with `hhy` or `echo` is run and must succeed.

use crate::support::{HHY, Ran, Run, Sandbox};
use hhy_format::Builtin;
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Block<'a> {
    language: &'a str,
    file: Option<&'a str>,
    text: &'a str,
    follows_a_block: bool,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let parts: Vec<_> = page.split("\n```").collect();
    let blocks = parts.chunks_exact(2).map(|pair| {
        let (info, text) = pair[1].split_once('\n').unwrap_or((pair[1], ""));
        let (language, named) =
            info.split_once(' ').map_or((info, None), |(language, file)| (language, Some(file)));
        let comment = text.lines().next().and_then(|line| line.strip_prefix("# "));
        let commented = comment.filter(|name| name.ends_with(&format!(".{language}")) && !name.contains(' '));
        Block { language, file: named.or(commented), text, follows_a_block: pair[0].trim().is_empty() }
    });
    blocks.collect()
}

fn shell(sandbox: &Sandbox, line: &str) -> Ran {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        Path::new(HHY).parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&inherited));
    let path = std::env::join_paths(folders).unwrap();
    sandbox
        .program("sh")
        .env("PATH", path)
        .env("HOME", sandbox.path(""))
        .args(["-c", &format!("exec 2>&1\n{line}")])
        .ran()
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once("...") else { return pattern == text };
    let Some(rest) = text.strip_prefix(head) else { return false };
    (0..=rest.len()).any(|skip| rest.get(skip..).is_some_and(|rest| matches(tail, rest)))
}

/// Gives the number of examples that it ran.
fn follow(page: &Path) -> usize {
    let (sandbox, text) = (Sandbox::new(), fs::read_to_string(page).unwrap());
    let setup = Path::new(ROOT).join("tests/cli/manual").join(page.with_extension("sh").file_name().unwrap());
    if setup.exists() {
        shell(&sandbox, &fs::read_to_string(setup).unwrap()).exits(0);
    }
    let (blocks, page, mut examples) = (blocks(&text), page.display(), 0);
    let mut expect = |example: &str, ran: Ran, shown: Option<&str>, must_succeed: bool| {
        let is_as_shown = shown.is_none_or(|shown| matches(shown.trim_end(), ran.stdout.trim_end()));
        assert!(is_as_shown && (ran.status == 0 || !must_succeed), "{page}:\n{example}\ngave {ran:#?}");
        examples += 1;
    };
    for (index, block) in blocks.iter().enumerate() {
        match (block.file, block.language) {
            (Some(file), _) => sandbox.write(file, format!("{}\n", block.text)),
            (None, "hhy") => {
                let output =
                    blocks.get(index + 1).filter(|next| next.language == "text" && next.follows_a_block);
                sandbox.write("example.hhy", block.text);
                // No example reaches the network.
                let options = if block.text.contains("http.") { "--dry-run" } else { "" };
                let ran = shell(&sandbox, &format!("hhy run {options} example.hhy"));
                expect(block.text, ran, output.map(|output| output.text), true);
            }
            (None, "console") => {
                for step in format!("\n{}", block.text).split("\n$ ").skip(1) {
                    let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                    expect(
                        step,
                        shell(&sandbox, line),
                        Some(shown).filter(|shown| !shown.is_empty()),
                        shown.is_empty(),
                    );
                }
            }
            (None, "sh") => {
                for line in
                    block.text.lines().filter(|line| line.starts_with("hhy ") || line.starts_with("echo "))
                {
                    expect(line, shell(&sandbox, line), None, true);
                }
            }
            _ => {}
        }
    }
    examples
}

#[test]
fn every_example_does_what_its_page_shows() {
    let folders = [PathBuf::from(ROOT), Path::new(ROOT).join("docs")];
    let files =
        folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    assert!(pages.map(|page| follow(&page)).sum::<usize>() > 30);
}

/// A contract's types are the reference's own words, which are wrong or incomplete for these.
fn types(builtin: Builtin) -> (&'static str, &'static str) {
    let (input, output) = (builtin.contract().input, builtin.contract().output);
    match builtin {
        Builtin::Print | Builtin::PrintError => (input, "Value"),
        Builtin::Range => (input, "Range"),
        Builtin::Every => (input, "Stream<Map>"),
        Builtin::Throw => ("Value", output),
        Builtin::ReadText | Builtin::ReadLines => ("Path, Map?", output),
        _ => (input.trim_start_matches("()"), output),
    }
}

fn library_row(builtin: Builtin) -> String {
    let (contract, (input, output)) = (builtin.contract(), types(builtin));
    let mark = if builtin > Builtin::DatetimeParse { "⁺" } else { "" };
    let needs = contract.capabilities.names().collect::<Vec<_>>().join(", ");
    let cells =
        [&format!("`{}({input})`{mark}", contract.name), &format!("`{output}`"), contract.summary, &needs];
    format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

/// The page chooses the order and the headings; each row comes from the table of callables.
#[test]
fn the_library_page_has_the_current_row_of_every_callable() {
    let path = Path::new(ROOT).join("docs/library.md");
    let (page, mut listed) = (fs::read_to_string(&path).unwrap(), Vec::new());
    let refresh = |line: &str| {
        let name = line.strip_prefix("| `").and_then(|row| row.split_once('(')).map(|(name, _)| name);
        let builtin =
            name.map(|name| Builtin::from_name(name).unwrap_or_else(|| panic!("no callable is {name}")));
        listed.extend(builtin);
        builtin.map_or(line.into(), library_row) + "\n"
    };
    let current: String = page.lines().map(refresh).collect();
    listed.sort();
    assert_eq!(listed, Builtin::ALL);
    if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        return fs::write(path, current).unwrap();
    }
    assert!(current == page, "docs/library.md is out of date; run this test with INSTA_UPDATE=always");
}
