//! `hhy bytecode`.

use crate::support::{Sandbox, three_modules};

const KERNEL: &str = "let limit = to_int(args[0])
let total = 0..limit |> stream |> map { n -> n * 2 } |> where { n -> n % 3 == 0 } |> sum
print(total)
";

fn listing(source: &str) -> String {
    Sandbox::with(&[("app.hhy", source)]).hhy(&["bytecode", "app.hhy"]).exits(0).stdout
}

#[test]
fn calls_show_what_was_inlined() {
    insta::assert_snapshot!(listing(
        "fn square(x) { return x * x }
fn depth(n) {
    if n < 1 { return 0 }
    return 1 + depth(n - 1)
}
print(square(depth(length(args))))
"
    ));
}

#[test]
fn handlers_and_constants_are_spelt_out() {
    insta::assert_snapshot!(listing(
        r#"try {
    let row = { name: args[0], size: 2kb, shape: /a+/i }
    print([row, 1.5, "tab\t"])
} catch error {
    print(error.message)
}
"#
    ));
}

#[test]
fn a_kernel_shows_its_stack_types() {
    insta::assert_snapshot!(listing(KERNEL));
}

#[test]
fn a_pipeline_that_is_not_fused_gives_its_reason() {
    let text = listing("fn total(xs, f) {\n    return xs |> stream |> map(f) |> sum\n}\nprint(total)\n");
    assert!(text.contains("pipeline app.hhy:2:38  dynamic_callable: not fused\n"), "{text}");
}

#[test]
fn an_artifact_is_listed_as_its_source_is() {
    let sandbox = three_modules();
    let of_source = sandbox.hhy(&["bytecode", "app.hhy"]).exits(0).stdout;
    assert!(of_source.contains("lib/b.hhy:1:"), "{of_source}");
    sandbox.build(&[]);
    sandbox.hhy(&["bytecode", "app.hhyc"]).prints(&of_source);
    sandbox.build(&["--strip"]);
    let without_text =
        |line: &str| line.split_once("| ").map_or(line.into(), |(code, _)| format!("{code}|")) + "\n";
    sandbox.hhy(&["bytecode", "app.hhyc"]).prints(&of_source.lines().map(without_text).collect::<String>());
}

#[test]
fn a_source_cannot_drive_the_terminal() {
    let text = listing(&format!("\u{feff}print(\"\x1b[2J\u{202e}{}\")\r\n", "é".repeat(5000)));
    assert!(!text.contains(['\x1b', '\u{202e}', '\r', '\u{feff}']) && text.len() < 1000, "{text}");
}

#[test]
fn metrics_count_the_entry_script_alone() {
    let sandbox = three_modules();
    sandbox.write("app.hhy", format!("import \"lib/a.hhy\"\n{KERNEL}"));
    let ran = sandbox.hhy(&["bytecode", "--metrics", "app.hhy"]).exits(0);
    assert!(ran.stdout.starts_with("{\"bytecode_format_version\": 1, \"compile_verify_ns\": "));
    let metrics = ran.json();
    assert_eq!(metrics["source_bytes"], sandbox.read("app.hhy").len());
    assert_eq!([&metrics["stream_kernels"], &metrics["functions"]], [1, 1]);
    assert!(metrics["verify_prepare_ns"].as_u64() > Some(0));
    sandbox.build(&[]);
    let of_artifact = sandbox.hhy(&["bytecode", "--metrics", "app.hhyc"]).exits(0).json();
    for key in ["constants", "instructions", "source_bytes", "stream_kernels"] {
        assert_eq!(of_artifact[key], metrics[key], "{key}");
    }
}

#[test]
fn nothing_unsound_is_listed() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n"), ("typo.hhy", "print(nothing)\n")]);
    assert_eq!(sandbox.hhy(&["bytecode", "typo.hhy"]).exits(2).says("typo.hhy:1:7").stdout, "");
    let mut artifact = sandbox.build(&[]);
    let middle = artifact.len() / 2;
    artifact[middle] ^= 1;
    sandbox.write("app.hhyc", artifact);
    sandbox.hhy(&["bytecode", "app.hhyc"]).exits(2).says("is damaged");
    sandbox.hhy(&["bytecode", "app.hhy", "app.hhy"]).exits(3).says("accepts exactly one source file");
    sandbox.hhy(&["bytecode", "absent.hhy"]).exits(4).says("cannot open absent.hhy");
}
