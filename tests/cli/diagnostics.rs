//! The whole text of diagnostics, advice included. `INSTA_UPDATE=always` refreshes the snapshots.

use crate::support::Sandbox;
use crate::terminal::Terminal;

const LIBRARY: &str = "export fn render(page) { page.title + 1 }\nexport let version = 1\n";

/// What a command says of each of the one-line programs in `cases`.
fn said(words: &[&str], cases: &str) -> String {
    let sandbox = Sandbox::with(&[("lib.hhy", LIBRARY)]);
    let of_case = |case: &str| {
        sandbox.write("t.hhy", format!("{case}\n"));
        let ran = sandbox.hhy(&[words, &["t.hhy"]].concat());
        assert_ne!(ran.status, 0, "{case}");
        ran.stderr + "\n"
    };
    cases.lines().map(of_case).collect()
}

#[test]
fn foreign_syntax_gets_the_hhy_spelling() {
    insta::assert_snapshot!(said(&["check"], include_str!("mistakes/syntax.txt")));
}

#[test]
fn check_errors_name_a_remedy() {
    insta::assert_snapshot!(said(&["check"], include_str!("mistakes/names.txt")));
}

#[test]
fn a_run_gives_the_same_advice_on_both_engines() {
    let cases = [include_str!("mistakes/names.txt"), include_str!("mistakes/values.txt")].concat();
    let on_tree = said(&["run", "--engine", "ast"], &cases);
    insta::assert_snapshot!(on_tree);
    assert_eq!(said(&["run"], &cases), on_tree);
}

#[test]
fn a_misspelt_command_or_option_gets_the_nearest() {
    let sandbox = Sandbox::new();
    sandbox.hhy(&["biuld"]).exits(3).says("hhy: unknown command `biuld`\n  help: did you mean `build`?\n");
    sandbox.hhy(&["run", "--dryrun", "t.hhy"]).exits(3).says("'--dry-run'");
}

#[test]
fn a_module_that_does_not_parse_shows_its_errors_alone() {
    let sandbox = Sandbox::with(&[("t.hhy", "import \"lib.hhy\""), ("lib.hhy", "x += 1")]);
    let expected = "lib.hhy:1:4: error: expected expression; found = `=`\n  x += 1\n     ^\n  \
                    help: there is no compound assignment; write `x = x + 1`\n";
    assert_eq!(sandbox.hhy(&["t.hhy"]).exits(2).stderr, expected);
}

#[test]
fn the_caret_stands_under_the_mistake() {
    let excerpt = |source: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write("t.hhy", source);
        sandbox
            .hhy(&["check", "t.hhy"])
            .exits(2)
            .stderr
            .lines()
            .skip(1)
            .take(2)
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(excerpt("\u{feff}\t[\"水é\", )\r\n".as_bytes()), "  \t[\"水é\", )\n  \t        ^");
    assert_eq!(excerpt(b"1\r2\r[)\r3"), "  [)\n   ^");
    assert_eq!(excerpt(b"[\"\x1b[2J\", )"), "  [\"\u{fffd}[2J\", )\n           ^");
    let items = "1, ".repeat(1000);
    let (before, after) = (&items[items.len() - 100..], &items[..99]);
    let expected = format!("  ...{before}){after}...\n{}^", " ".repeat(105));
    assert_eq!(excerpt(format!("[{items}){items}").as_bytes()), expected);
}

#[test]
fn colour_is_for_terminals_that_allow_it() {
    let sandbox = Sandbox::with(&[("t.hhy", "x")]);
    let with = |no_color: &str| {
        let mut command = sandbox.command(&["check", "t.hhy"]);
        command.env("NO_COLOR", no_color);
        Terminal::start(command)
    };
    with("").shows("\x1b[1;31mcheck error:\x1b[0m");
    with("1").shows("t.hhy:1:1: check error: use of undefined name `x`\r\n  x\r\n  ^\r\n");
}
