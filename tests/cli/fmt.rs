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

#[test]
fn a_folder_stands_for_the_sources_below_it() {
    let (done, left) = (["src/a.hhy", "src/lib/b.hhy"], ["src/notes.txt", "src/.git/c.hhy", "other/d.hhy"]);
    let sandbox = Sandbox::new();
    done.iter().chain(&left).for_each(|name| sandbox.write(name, UNTIDY));
    symlink("../other", sandbox.path("src/link")).unwrap();
    let ran = sandbox.hhy(&["fmt", "--check", "src"]).exits(2);
    assert_eq!(ran.stderr, "src/a.hhy: requires formatting\nsrc/lib/b.hhy: requires formatting\n");
    sandbox.hhy(&["fmt", "src"]).prints("");
    assert_eq!(
        (done.map(|name| sandbox.text(name)), left.map(|name| sandbox.text(name))),
        ([TIDY; 2].map(String::from), [UNTIDY; 3].map(String::from))
    );
    fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.hhy(&["fmt", "empty"]).exits(4).says("no .hhy file in the folder empty");
}

#[test]
fn check_takes_each_file_of_a_folder_once_and_as_what_it_is() {
    let sandbox = Sandbox::with(&[
        ("a.hhy", "import \"lib/page.hhy\"\n"),
        ("main.hhy", "import \"a.hhy\"\n"),
        ("lib/page.hhy", "print(asset(\"../page.txt\"))\n"),
        ("lib/tool.hhy", "print(1)\n"),
        ("page.txt", ""),
    ]);
    sandbox.hhy(&["check", "."]).prints("ok  ./main.hhy\nok  ./lib/tool.hhy\n");
    sandbox.write("a.hhy", "import \"lib/page.hhy\"\nimport \"main.hhy\"\n");
    let report = sandbox.hhy(&["check", "--format", "json", "."]).exits(2).json();
    assert_eq!(report["diagnostics"].as_array().unwrap().len(), 1, "{report}");
}

#[test]
fn a_shared_module_is_reported_once_and_fails_each_importer() {
    let import = "import \"lib.hhy\"\n";
    let sandbox = Sandbox::with(&[("a.hhy", import), ("b.hhy", import), ("lib.hhy", "print(missing)\n")]);
    let ran = sandbox.hhy(&["check", "."]).exits(2);
    assert_eq!(ran.stdout, "");
    assert_eq!(ran.stderr.matches("lib.hhy:1:7").count(), 1, "{}", ran.stderr);
}

#[test]
fn root_leaves_a_file_with_its_owner() {
    let sandbox = Sandbox::with(&[("t.hhy", UNTIDY)]);
    if std::os::unix::fs::chown(sandbox.path("t.hhy"), Some(65534), Some(65534)).is_ok() {
        sandbox.hhy(&["fmt", "t.hhy"]).prints("");
        let formatted = sandbox.path("t.hhy").metadata().unwrap();
        assert_eq!((formatted.uid(), formatted.gid(), sandbox.text("t.hhy")), (65534, 65534, TIDY.into()));
    }
}
