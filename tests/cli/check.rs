//! `hhy check`: each rule, and the two layouts.

use crate::support::Sandbox;
use serde_json::json;

/// The first line of each diagnostic, without the path.
#[track_caller]
fn reports(source: &str, expected: &[&str]) {
    let library = "export let one = 1\nexport fn join(a) { a }\nlet hidden = 2";
    let ran = Sandbox::with(&[("t.hhy", source), ("lib.hhy", library)]).hhy(&["check", "t.hhy"]);
    let found: Vec<_> = ran.stderr.lines().filter_map(|line| line.strip_prefix("t.hhy:")).collect();
    assert_eq!(found, expected, "{source}");
    let is_ok = !expected.iter().any(|line| line.contains("error: "));
    assert_eq!((ran.status, ran.stdout.as_str()), if is_ok { (0, "ok  t.hhy\n") } else { (2, "") });
}

#[test]
fn names_are_declared_once_and_before_use() {
    reports("print(x)\nlet x = 1", &["1:7: check error: use of undefined name `x`"]);
    reports("let x = x", &["1:9: check error: use of undefined name `x`"]);
    reports("if true { let x = 1 }\nx", &["2:1: check error: use of undefined name `x`"]);
    reports("let x = 1\nfn x() {}", &["2:4: check error: duplicate binding in the same scope `x`"]);
    reports("fn f(a, a) {}", &["1:9: check error: duplicate binding in the same scope `a`"]);
    reports("fn f(x) { let x = 1 }", &["1:15: check error: duplicate binding in the same scope `x`"]);
    reports("import http\nimport http", &["2:8: check error: duplicate binding in the same scope `http`"]);
    reports("let print = 1\nlet args = 2", &[]);
}

#[test]
fn a_function_may_use_what_an_enclosing_scope_declares_later() {
    reports("fn even(n) { odd(n) }\nfn odd(n) { even(n) }", &[]);
    reports("fn bump() { hits = hits + one }\nlet mut hits = 0\nimport { one } from \"lib.hhy\"", &[]);
    reports("fn f() { length(1, 2) }\nfn length(a, b) {}", &[]);
    reports(
        "fn f() { g(1) }\nfn g() {}",
        &["1:11: check error: call expects 0 arguments but received 1 `(`"],
    );
    reports("fn f() { x; let x = 1 }", &["1:10: check error: use of undefined name `x`"]);
    reports("fn f() { x }\nif true { let x = 1 }", &["1:10: check error: use of undefined name `x`"]);
}

#[test]
fn only_a_mutable_variable_is_assigned() {
    reports("let m = {}\nm.k = 1", &["2:3: check error: assignment target must be a variable `k`"]);
    reports("\"s\" = 1", &["1:1: check error: assignment target must be a variable `\"s\"`"]);
    reports("env = 1", &["1:1: check error: assignment to undefined name `env`"]);
    reports("for n in [] { n = 1 }", &["1:15: check error: assignment to immutable binding `n`"]);
    reports("let mut x = 1\n(x) = x = 2", &[]);
}

#[test]
fn jumps_stay_inside_their_function() {
    reports("attempt { return }", &["1:11: check error: return outside function or closure `return`"]);
    reports("while true { fn f() { break } }", &["1:23: check error: loop control outside loop `break`"]);
    reports(
        "for n in [] { n |> for_each { continue } }",
        &["1:31: check error: loop control outside loop `continue`"],
    );
    reports("while attempt { break }.ok {}", &["1:17: check error: loop control outside loop `break`"]);
    reports("while true { attempt { break } }\n[] |> for_each { return }", &[]);
}

#[test]
fn map_keys_are_compared_after_unescaping() {
    reports("{ a: { a: 1 }, \"a\": 2 }", &["1:16: check error: duplicate Map key `\"a\"`"]);
    reports("{ \"\\t\": 1, \"\t\": 2 }", &["1:12: check error: duplicate Map key `\"\\t\"`"]);
}

#[test]
fn arguments_are_counted_for_the_function_that_the_name_means() {
    reports("let s = 1 |> take", &["1:14: check error: call expects 2 arguments but received 1 `take`"]);
    reports("1 |> count { }", &["1:6: check error: call expects 1 argument but received 2 `count`"]);
    let between = "2:9: check error: call expects between 1 and 2 arguments but received 0 `(`";
    reports("import http\nhttp.get()", &[between]);
    reports("1 |> datetime.parse\nprint(processes())\nprint()", &[]);
    reports("import { join } from \"lib.hhy\"\njoin(1)\nfn f(count, http) { count(); http.get() }", &[]);
}

#[test]
fn a_parallel_closure_captures_only_what_can_be_copied() {
    let mutable = "2:21: check error: parallel closure cannot capture mutable binding `count`";
    reports("let mut count = 0\n[] |> parallel(2) { count } |> print", &[mutable]);
    reports("let mut count = 0\n[] |> parallel(2) { count = 1 } |> print", &[mutable]);
    reports(
        "let s = [] |> stream\nlet t = s\n[] |> parallel(2) { [] |> map { x -> t } } |> print",
        &["3:38: check error: parallel closure cannot capture non-sendable binding `t`"],
    );
    reports("let r = range(0, 2)\n[] |> parallel(2) { let mut own = r; own = own } |> print", &[]);
    reports("fn parallel(s, f) {}\nlet mut n = 0\n[] |> parallel { n }", &[]);
}

#[test]
fn imports_and_assets_must_lead_somewhere() {
    reports("import \"no.hhy\"", &["1:8: check error: module file was not found `\"no.hhy\"`"]);
    reports("import \"a\\0\"", &["1:8: check error: module path cannot contain U+0000 `\"a\\0\"`"]);
    reports("import \"t.hhy\"", &["1:8: check error: circular module import `\"t.hhy\"`"]);
    reports(
        "import { one, hidden as h } from \"lib.hhy\"",
        &["1:15: check error: module does not export requested name `hidden`"],
    );
    reports(
        "import env",
        &[
            "1:8: check error: ModuleNotFoundError(HHY_MODULE_NOT_FOUND): standard module is not installed `env`",
        ],
    );
    reports("import \"lib.hhy\" as lib\nlib.anything(asset(\"lib.hhy\"))", &[]);
    reports(
        "asset_bytes(\"no.png\")",
        &["1:13: check error: asset file is missing, unreadable or too large `\"no.png\"`"],
    );
    reports(
        "\"lib.hhy\" |> asset",
        &["1:14: check error: an asset must be named by a string literal in a direct call of `asset`"],
    );
    reports("fn asset(name) {}\nasset(\"no.png\")", &[]);
}

#[test]
fn warnings_leave_the_status_0() {
    reports("let x = 1\nfn f(x) {}", &["2:6: warning: binding shadows an outer name `x`"]);
    reports(
        "[] |> map { it |> map { it } } |> print",
        &["1:23: warning: binding shadows an outer name `it`"],
    );
    reports(
        "shell(\"ls\")",
        &["1:1: warning: shell executes through /bin/sh; prefer run(List<String>) `shell`"],
    );
}

#[test]
fn a_stream_that_is_dropped_draws_a_warning() {
    let warning = |at, name| format!("{at}: warning: nothing consumes the Stream of `{name}`");
    reports("[] |> stream |> parallel(2) { print(it) }", &[&warning("1:17", "parallel")]);
    reports("fn f(s) { take(s, 1); 0 }", &[&warning("1:11", "take")]);
    reports("[] |> map(print) |> on_error(print)", &[&warning("1:7", "map")]);
    reports("for s in [] { if true { try { s |> distinct } catch e {} } }", &[&warning("1:36", "distinct")]);
    reports("fn f(s) { if true { s |> distinct } else { for n in s { n |> stream } } }", &[]);
    reports("attempt { [] |> stream }\n[] |> flat_map { it |> stream } |> count |> on_error(print)", &[]);
    reports("range(0, 1)\nfn map(s) {}\n[] |> map", &[]);
}

#[test]
fn syntax_errors_on_separate_lines_are_all_reported() {
    reports(
        "let a = 1 +* 2\nlet b\nfn f() {\n    g(1 2)\n}\nlet c = [1",
        &[
            "1:12: error: expected expression; found * `*`",
            "2:6: error: expected `=` after variable name; found NEWLINE",
            "4:9: error: expected `)` after arguments; found INT `2`",
            "6:11: error: expected `]` after list; found EOF",
        ],
    );
}

#[test]
fn json_classes_each_item_by_its_origin() {
    let sandbox = Sandbox::with(&[
        ("app/main.hhy", "import \"lib/a.hhy\"\nimport \"lib/b.hhy\"\nprint(totl)"),
        ("app/lib/a.hhy", "let check = 1\nfn f(check) {}"),
        ("app/lib/b.hhy", "let check\n"),
    ]);
    let ran = sandbox.hhy(&["check", "app/main.hhy", "--format", "json", "missing.hhy"]).exits(4);
    let item = |code, severity, stage, path, (line, character): (u32, u32), message| {
        json!({
            "code": code, "severity": severity, "stage": stage, "path": path, "message": message,
            "start": { "line": line, "character": character }, "end": { "line": line, "character": character + 1 },
        })
    };
    let unreadable = "hhy: cannot open missing.hhy: No such file or directory (os error 2)";
    let items = [
        item("HHY_CHECK", "error", 3, "app/main.hhy", (2, 6), "use of undefined name `totl`"),
        item(
            "HHY_CHECK_WARNING",
            "warning",
            2,
            "app/lib/a.hhy",
            (1, 5),
            "binding shadows an outer name `check`",
        ),
        item(
            "HHY_SYNTAX",
            "error",
            2,
            "app/lib/b.hhy",
            (0, 9),
            "expected `=` after variable name; found NEWLINE",
        ),
        item("HHY_IO", "error", 1, "missing.hhy", (0, 0), unreadable),
    ];
    assert_eq!(ran.json(), json!({ "diagnostics": items, "schema_version": 1, "tool": "hhy" }));
    assert_eq!(ran.stderr, "");
    sandbox.write("fine.hhy", "");
    let empty = "{\n  \"diagnostics\": [],\n  \"schema_version\": 1,\n  \"tool\": \"hhy\"\n}\n";
    sandbox.hhy(&["check", "--format", "json", "fine.hhy"]).prints(empty);
}

#[test]
fn every_file_is_checked_and_the_last_failure_is_the_status() {
    let sandbox = Sandbox::with(&[("a.hhy", "import \"bad.hhy\""), ("bad.hhy", "let"), ("b.hhy", "")]);
    let ran = sandbox.hhy(&["check", "missing.hhy", "a.hhy", "b.hhy"]).exits(2).says("bad.hhy:1:4: error");
    assert_eq!(ran.stdout, "ok  b.hhy\n");
}
