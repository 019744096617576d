//! `hhy inspect`, `hhy verify` and the help.

use crate::forge::{section, with_section};
use crate::support::{Sandbox, files_below, three_modules};
use hhy_format::artifact::Section;
use serde_json::json;

#[test]
fn inspect_reports_what_the_code_can_reach() {
    let sandbox = three_modules();
    let harmless = sandbox.build(&[]);
    let inspect = |file| sandbox.hhy(&["inspect", "--format", "json", file]).exits(0).json();
    let report = inspect("app.hhyc");
    assert_eq!((&report["capabilities"], &report["sources"]), (&json!([]), &json!(true)));
    let digest = blake3::hash(&sandbox.read("lib/b.hhy")).to_string();
    assert_eq!(report["modules"][2], json!({ "path": "lib/b.hhy", "digest": digest }));

    sandbox.write("app.hhy", "let f = run\nf([\"true\"])\n");
    sandbox.write(
        "mixed.hhyc",
        with_section(&harmless, Section::Code, &section(&sandbox.build(&[]), Section::Code)),
    );
    assert_eq!(inspect("mixed.hhyc")["capabilities"], json!(["run"]));
    assert!(sandbox.hhy(&["inspect", "mixed.hhyc"]).stdout.contains("not itself confined"));
    sandbox.hhy(&["verify", "mixed.hhyc"]).exits(0);
    sandbox.hhy(&["verify", "--rebuild", "mixed.hhyc"]).refused().says("not what its sources compile to");
    sandbox.hhy(&["run", "--engine", "ast", "mixed.hhyc"]).refused().says("not what its sources compile to");
}

#[test]
fn inspect_lets_no_escape_sequence_through() {
    let sandbox = Sandbox::with(&[("\x1b[2J.hhy", "print(1)\n")]);
    sandbox.hhy(&["build", "\x1b[2J.hhy", "-o", "app.hhyc"]).exits(0);
    assert!(!sandbox.hhy(&["inspect", "app.hhyc"]).exits(0).stdout.contains('\x1b'));
}

#[test]
fn verify_names_each_file_that_differs() {
    let sandbox = three_modules();
    sandbox.build(&["--strip"]);
    sandbox.hhy(&["verify", "--rebuild", "app.hhyc"]).refused().says("--strip");
    sandbox.hhy(&["verify", "--rebuild", "--sources", ".", "app.hhyc"]).exits(0);
    sandbox.write("app.hhy", "import \"lib/a.hhy\"\n");
    std::fs::remove_file(sandbox.path("lib/b.hhy")).unwrap();
    let ran = sandbox
        .hhy(&["verify", "--sources", ".", "app.hhyc"])
        .refused()
        .says("app.hhy differs")
        .says("lib/b.hhy is missing");
    assert!(!ran.stderr.contains("lib/a.hhy"));
    let report = sandbox.hhy(&["verify", "--format", "json", "--sources", ".", "app.hhyc"]).exits(2).json();
    assert_eq!(
        (&report["ok"], &report["artifacts"][0]["differences"][1]["path"]),
        (&json!(false), &json!("lib/b.hhy"))
    );
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.hhy(&["man", "pages"]).prints("");
    let completions = sandbox.hhy(&["completions", "bash"]).exits(0).stdout;
    let pages = files_below(&sandbox.path("pages"));
    assert!(pages.contains(&sandbox.path("pages/hhy-cache-explain.1")));
    for page in pages {
        let words: Vec<_> = page.file_stem().unwrap().to_str().unwrap().split('-').skip(1).collect();
        let help = sandbox.hhy(&[&words[..], &["--help"]].concat()).exits(0).stdout;
        assert!(help.contains("Example") && words.iter().all(|word| completions.contains(word)), "{help}");
    }
}
