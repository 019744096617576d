//! `hhy tokens`, `hhy ast` and `hhy contracts`.

use crate::support::Sandbox;
use serde_json::json;
use std::process::Stdio;

#[test]
fn tokens_are_listed_even_after_an_error() {
    let sandbox = Sandbox::with(&[("t.hhy", "let x = 5s # wait\n!/a/i")]);
    let ran = sandbox.hhy(&["tokens", "t.hhy"]).exits(2).says("t.hhy:2:1: error: unexpected byte 0x21");
    let lines = [
        "   1:1   let          let",
        "   1:5   IDENTIFIER   x",
        "   1:7   =            =",
        "   1:9   DURATION     5s",
        "   1:18  NEWLINE      \n",
        "   2:1   ERROR        !",
        "   2:2   REGEX        /a/i",
        "   2:6   EOF          \n",
    ];
    assert_eq!(ran.stdout, lines.join("\n"));
    sandbox.write("t.hhy", b"ab\n c\xff");
    assert_eq!(
        sandbox.hhy(&["tokens", "t.hhy"]).exits(2).says("2:3: error: source is not valid UTF-8").stdout,
        ""
    );
    sandbox.hhy(&["ast", "t.hhy", "t.hhy"]).exits(3).says("hhy: `ast` accepts exactly one source file");
}

#[test]
fn the_tree_shows_each_construct_with_its_token() {
    let source = r#"# every kind of node
import { a, b as c } from "m.hhy"
export let mut x = -9223372036854775808
fn f(p) { return }
if (a).b[0] { break } else if not c { continue } else {}
for n in 0..2 { (x) = n + 1 }
while true { attempt { [{ "k\n": null }] } }
try { x |> m.g { v -> v } |> h(1) { it } |> k } catch e {}
"#;
    let sandbox = Sandbox::with(&[("t.hhy", source), ("empty.hhy", "")]);
    insta::assert_snapshot!(sandbox.hhy(&["ast", "t.hhy"]).exits(0).stdout);
    sandbox.hhy(&["ast", "empty.hhy"]).prints("Program @1:1\n");
}

#[test]
fn contracts_keep_the_references_strings_and_order() {
    let sandbox = Sandbox::new();
    let document = sandbox.hhy(&["contracts", "--format", "json"]).exits(0).json();
    let contracts = document["contracts"].as_array().unwrap();
    let print = json!({
        "action": true, "cancellable": true, "effect": "custom", "input": "Value...", "lazy": false,
        "maximum_arity": null, "minimum_arity": 0, "name": "print", "output": "Null", "sendable": true,
        "threading": "main",
    });
    assert_eq!(contracts[0], print);
    assert_eq!([&contracts[95]["name"], &contracts[96]["name"]], ["datetime.parse", "to_string"]);
    let field = |name: &str, key: &str| contracts.iter().find(|it| it["name"] == name).unwrap()[key].clone();
    assert_eq!([field("range", "output"), field("throw", "input")], ["Stream<Int>", "Error"]);
    assert_eq!(field("parallel", "threading"), "isolated_process");
    for words in [&["contracts"][..], &["contracts", "--format", "json", "more"]] {
        sandbox.hhy(words).exits(3).says("usage: hhy contracts --format json");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::with(&[("t.hhy", &"print(1)\n".repeat(5000))]);
    let commands: [&[&str]; 6] = [
        &["bytecode", "t.hhy"],
        &["tokens", "t.hhy"],
        &["ast", "t.hhy"],
        &["check", "t.hhy"],
        &["contracts", "--format=json"],
        &["repl"],
    ];
    for words in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let input = std::fs::File::open(sandbox.path("t.hhy")).unwrap();
        let output =
            sandbox.command(words).stdin(input).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        crate::support::Ran::from(output).prints("");
    }
}
