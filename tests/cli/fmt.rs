//! `hhy fmt`.

use crate::support::Sandbox;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

const UNTIDY: &str = "if true {\nprint(1)\n}";
const TIDY: &str = "if true {\n    print(1)\n}\n";

#[track_caller]
fn formats(source: &str, expected: &str) {
    let sandbox = Sandbox::with(&[("t.hhy", source)]);
    sandbox.hhy(&["fmt", "t.hhy"]).prints("");
    assert_eq!(String::from_utf8(sandbox.read("t.hhy")).unwrap(), expected);
    sandbox.hhy(&["fmt", "--check", "t.hhy"]).prints("");
}

#[test]
fn lines_are_indented_by_their_brackets() {
    formats(
        "  let loud = names\n|> stream\n\t# a ( comment  \n|> map { name ->\nupper(\"{\")\n  }\n\n\nf(g({\na:  1\n}))",
        "let loud = names\n    |> stream\n# a ( comment\n    |> map { name ->\n    upper(\"{\")\n}\n\n\n\
         f(g({\n            a:  1\n}))\n",
    );
    formats("", "\n");
    formats("}}\n  let let\n", "}}\nlet let\n");
}

#[test]
fn line_ends_become_lf_but_no_token_changes() {
    formats("\u{feff}f(\r\n\"a\rb\", \r/x\\\n  y/)\r\n", "\u{feff}f(\n    \"a\rb\",\n    /x\\\n  y/)\n");
}

#[test]
fn check_writes_nothing_wherever_the_option_stands() {
    let sandbox = Sandbox::with(&[("a.hhy", UNTIDY), ("b.hhy", TIDY)]);
    let ran = sandbox.hhy(&["fmt", "a.hhy", "b.hhy", "--check"]).exits(2);
    assert_eq!(ran.stderr, "a.hhy: requires formatting\n");
    sandbox.hhy(&["fmt", "a.hhy", "--chekc"]).exits(3).says("--check");
    assert_eq!(sandbox.read("a.hhy"), UNTIDY.as_bytes());
}

#[test]
fn a_file_that_does_not_lex_is_left_and_the_others_are_done() {
    let sandbox = Sandbox::with(&[("a.hhy", "  print('x)"), ("b.hhy", UNTIDY)]);
    sandbox.hhy(&["fmt", "a.hhy", "b.hhy"]).exits(2).says("a.hhy:1:9: error: unexpected byte 0x27");
    assert_eq!((sandbox.read("a.hhy"), sandbox.read("b.hhy")), ("  print('x)".into(), TIDY.into()));
}

#[test]
fn links_and_permissions_stay_and_a_tidy_file_is_not_rewritten() {
    let sandbox = Sandbox::with(&[("real/t.hhy", UNTIDY)]);
    let (real, link) = (sandbox.path("real/t.hhy"), sandbox.path("link.hhy"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real/t.hhy", &link).unwrap();
    sandbox.hhy(&["fmt", "link.hhy"]).prints("");
    let formatted = real.metadata().unwrap();
    assert!(link.is_symlink());
    assert_eq!((sandbox.read("real/t.hhy"), formatted.mode() & 0o777), (TIDY.into(), 0o750));
    sandbox.hhy(&["fmt", "link.hhy"]).prints("");
    assert_eq!(real.metadata().unwrap().ino(), formatted.ino());
}

#[test]
fn a_failed_write_exits_4_and_loses_nothing() {
    let source = "  print(1)\n".repeat(1000);
    let sandbox = Sandbox::with(&[("t.hhy", &source)]);
    let script = format!("ulimit -f 1; exec '{}' fmt t.hhy", crate::support::HHY);
    crate::support::Run::ran(sandbox.program("sh").args(["-c", &script]))
        .exits(4)
        .says("hhy: cannot format t.hhy");
    assert_eq!(sandbox.read("t.hhy"), source.as_bytes());
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}
