//! `hhy profile`.

use crate::support::{Run, Sandbox};
use serde_json::{Value, json};

/// The words and the `HHY_JIT` of each way to run a program.
const MODES: [(&[&str], &str); 5] =
    [(&["--engine", "ast"], ""), (&["--no-jit"], ""), (&[], ""), (&[], "eager"), (&[], "chaos")];

/// Nearly all of its time is spent on line 4. Its argument is the number of rounds.
const BUSY: &str = "fn spin(seed, depth) {
    if depth > 0 { return spin(seed, depth - 1) + spin(seed, depth - 2) }
    let mut x = seed
    for i in 0..20000 { x = (x * 31 + i) % 1000003 }
    return x
}
fn outer(rounds) {
    let mut total = 0
    for round in 0..rounds { total = total + spin(round, 1) }
    return total
}
print(outer(to_int(args[0])))
";

fn profile_with(sandbox: &Sandbox, (options, jit): (&[&str], &str), words: &[&str]) -> Value {
    let words = [&["profile", "--format", "json", "--output", "report.json"], options, words].concat();
    assert_eq!(sandbox.command(&words).env("HHY_JIT", jit).ran().exits(0).stderr, "");
    serde_json::from_slice(&sandbox.read("report.json")).unwrap()
}

fn profile(sandbox: &Sandbox, words: &[&str]) -> Value {
    profile_with(sandbox, (&[], ""), words)
}

/// The sum of `key` over the rows of `table` in which `column` is `wanted`.
fn sum(table: &Value, column: &str, wanted: impl Into<Value>, key: &str) -> u64 {
    let wanted = wanted.into();
    table
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row[column] == wanted)
        .map(|row| row[key].as_u64().unwrap())
        .sum()
}

fn calls(report: &Value, name: &str) -> u64 {
    sum(&report["hotspots"], "name", name, "calls")
}

/// A profile of [`BUSY`], with as many rounds as this machine needs for a fair number of samples.
fn busy_profile(sandbox: &Sandbox, mode: (&[&str], &str)) -> (Value, String) {
    let attempts = (0..12).map(|step| (1u64 << (2 * step)).to_string());
    let mut reports = attempts.map(|rounds| (profile_with(sandbox, mode, &["app.hhy", &rounds]), rounds));
    let is_enough = |report: &Value| sum(&report["hotspots"], "name", "spin", "cpu_samples") >= 100;
    reports.find(|(report, _)| is_enough(report)).unwrap()
}

#[test]
fn calls_are_counted_exactly_however_the_code_runs() {
    let source = r#"import { twice } from "lib/twice.hhy"
fn fib(n) {
    if n < 2 { return n }
    return fib(n - 1) + fib(n - 2)
}
fn picky(n) {
    if n % 10 == 0 { throw("no") }
    return n
}
fn countdown(n) {
    while n < 0 { return 0 }
    return abs(n)
}
fn through(f, x) { return f(x) }
let mut seen = []
for i in range(0, 5000) {
    attempt { picky(i) }
    let mut varied = i
    if i > 4000 { varied = i + 0.5 }
    seen = append(seen, twice(varied) + countdown(varied))
    through(to_string, length(seen))
}
print(fib(18), seen |> stream |> map { n -> to_string(n) } |> collect |> length)
"#;
    let twice = "export fn twice(x) { return x * 2 }\n";
    let sandbox = Sandbox::with(&[("app.hhy", source), ("lib/twice.hhy", twice)]);
    let expected = json!({
        "fib": 8361, "picky": 5000, "throw": 500, "twice": 5000, "countdown": 5000, "abs": 5000, "through": 5000,
        "append": 5000, "length": 5001, "to_string": 10000, "<closure>": 5000, "range": 1, "stream": 1, "map": 1,
        "collect": 1, "print": 1,
    });
    let places = |report: &Value| {
        let rows = report["hotspots"].as_array().unwrap().iter();
        let rows = rows.filter(|row| expected.get(row["name"].as_str().unwrap()).is_some());
        let mut places: Vec<_> = rows
            .map(|row| format!("{} {} {}:{}", row["name"], row["path"], row["line"], row["column"]))
            .collect();
        places.sort();
        places
    };
    sandbox.build(&[]);
    let of_ast = places(&profile_with(&sandbox, MODES[0], &["app.hhy"]));
    assert!(of_ast.contains(&r#""twice" "lib/twice.hhy" 1:8"#.into()), "{of_ast:?}");
    for (mode, file) in MODES.into_iter().flat_map(|mode| [(mode, "app.hhy"), (mode, "app.hhyc")]) {
        let report = profile_with(&sandbox, mode, &[file]);
        for (name, count) in expected.as_object().unwrap() {
            assert_eq!(calls(&report, name), *count, "{name} with {mode:?}");
        }
        assert_eq!(places(&report), of_ast, "{mode:?}");
    }
}

#[test]
fn time_goes_to_the_function_and_line_that_spent_it() {
    let sandbox = Sandbox::with(&[("app.hhy", BUSY)]);
    for mode in &MODES[..3] {
        let (report, _) = busy_profile(&sandbox, *mode);
        let samples = |name: &str| sum(&report["hotspots"], "name", name, "cpu_samples");
        let of_script = report["cpu_samples"].as_u64().unwrap() - samples("<runtime>");
        assert!(samples("spin") * 10 > of_script * 8, "{report:#}");
        assert!(sum(&report["lines"], "line", 4, "cpu_samples") * 10 > of_script * 8, "{report:#}");
        assert_eq!((&report["cpu_data_quality"], &report["warnings"]), (&json!("usable"), &json!([])));
        let milliseconds = report["cpu_seconds"].as_f64().unwrap() * 1e3;
        assert!((0.7..1.1).contains(&(report["cpu_samples"].as_f64().unwrap() / milliseconds)), "{report:#}");
    }
}

#[test]
fn a_flame_graph_shows_the_callers() {
    let sandbox = Sandbox::with(&[("app.hhy", BUSY), ("quick.hhy", "1\n")]);
    for mode @ (options, _) in &MODES[..3] {
        let rounds = busy_profile(&sandbox, *mode).1;
        let words = [&["profile", "--format", "flamegraph"], *options, &["app.hhy", &rounds]].concat();
        let svg = sandbox.hhy(&words).exits(0).stderr;
        let widest = |frame: &str| {
            let shares =
                svg.split(frame).skip(1).filter_map(|rest| rest.split_once(" samples, ")?.1.split_once('%'));
            shares.map(|share| share.0.parse().unwrap()).fold(0.0, f64::max)
        };
        for frame in
            ["top-level&gt;  app.hhy:1:1 (", "<title>outer  app.hhy:7:1 (", "<title>spin  app.hhy:1:1 ("]
        {
            assert!(widest(frame) > 40.0, "{frame} with {mode:?}");
        }
    }
    sandbox.hhy(&["profile", "--format", "flamegraph", "quick.hhy"]).exits(0).says("</svg>");
}

#[test]
fn allocations_go_to_the_function_and_line_that_made_them() {
    let source = "fn pair(i) {
    let next = i + 1
    return [i, next]
}
let mut last = null
for i in 0..20000 {
    last = pair(i)
}
let big = 0..100000 |> stream |> collect
print(last, length(big))
";
    let sandbox = Sandbox::with(&[("app.hhy", source)]);
    for mode in MODES {
        let report = profile_with(&sandbox, mode, &["--heap", "app.hhy"]);
        let (of_pair, of_line) = (
            sum(&report["hotspots"], "name", "pair", "allocations"),
            sum(&report["lines"], "line", 3, "allocations"),
        );
        if report["engine"] == "ast" {
            assert!(of_pair >= of_line && of_line >= 20000, "{report:#}");
        } else {
            assert_eq!([of_pair, of_line], [20000; 2], "{mode:?}");
        }
        assert!(sum(&report["lines"], "line", 9, "allocated_bytes") >= 800_000, "{report:#}");
        assert!(report["heap_peak_bytes"].as_u64() >= Some(800_000), "{report:#}");
        assert_eq!(
            (&report["cpu_samples"], &report["cpu_data_quality"]),
            (&json!(0), &json!("insufficient"))
        );
    }
    let report = profile(&sandbox, &["--cpu", "app.hhy"]);
    assert_eq!([&report["allocations"], &report["heap_peak_bytes"]], [0, 0]);
    assert_eq!(calls(&report, "pair"), 20000);
}

#[test]
fn jobs_are_profiled_too() {
    let source = "fn label(n) { return [n, to_string(n)] }
print(0..40 |> stream |> parallel(4) { n -> label(n) } |> count)
";
    let sandbox = Sandbox::with(&[("app.hhy", source)]);
    for mode in MODES {
        let report = profile_with(&sandbox, mode, &["app.hhy"]);
        assert_eq!([calls(&report, "label"), calls(&report, "<closure>")], [40, 40], "{mode:?}");
        assert!(sum(&report["hotspots"], "name", "label", "allocations") >= 40);
    }
}

#[test]
fn each_pipeline_is_listed_with_its_reason() {
    let source = "fn total(xs, f) { return xs |> stream |> map(f) |> sum }
print(0..5000 |> stream |> map { n -> n * 2 } |> where { n -> n % 3 == 0 } |> count)
print(args |> stream |> map { word -> upper(word) } |> collect, total([1], abs))
";
    let sandbox = Sandbox::with(&[("app.hhy", source)]);
    let summary = |report: &Value| -> Value {
        let rows = report["optimization_decisions"].as_array().unwrap().iter();
        rows.map(|row| {
            json!([row["line"], row["column"], row["selected"], row["reason"], row["stages"][0]["operation"]])
        })
        .collect()
    };
    let report = profile(&sandbox, &["app.hhy"]);
    let expected = json!([
        [1, 52, false, "dynamic_callable", null],
        [2, 79, true, "selected", "verified_kernel"],
        [3, 56, true, "selected", "fused_loop"],
    ]);
    assert_eq!(summary(&report), expected);
    assert!(
        report["optimization_decisions"][1]["stages"][1]["opcodes"]
            .as_array()
            .unwrap()
            .contains(&json!("Filter"))
    );
    assert_eq!(calls(&report, "<stream-kernel>"), 5000);
    assert_eq!(
        summary(&profile_with(&sandbox, MODES[0], &["app.hhy"]))[1],
        json!([2, 79, false, "not_bytecode", null])
    );

    sandbox.write("app.hhy", "args |> stream |> count\n".repeat(1030));
    let report = profile(&sandbox, &["app.hhy"]);
    assert_eq!(report["optimization_decisions"].as_array().unwrap().len(), 1024);
    assert_eq!(report["optimization_decisions_dropped"], 6);
    sandbox.hhy(&["profile", "app.hhy"]).says("  Note: 6 additional optimization decisions were omitted.\n");
}

#[test]
fn start_up_is_timed_by_phase() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
    sandbox.build(&[]);
    let timed = |file| {
        let report = profile(&sandbox, &["--cache", "off", file]);
        ["read", "checksum", "verify", "plan", "compile"]
            .map(|phase| report["startup_seconds"][phase].as_f64().unwrap() > 0.0)
    };
    assert_eq!(timed("app.hhy"), [true, false, true, true, true]);
    assert_eq!(timed("app.hhyc"), [true, true, true, true, false]);
}

#[test]
fn reports_keep_their_layout() {
    let sandbox =
        Sandbox::with(&[("app.hhy", "print(args |> stream |> map { word -> [word] } |> collect)\n")]);
    let ran = sandbox.hhy(&["profile", "app.hhy", "--cpu"]).exits(0);
    assert_eq!(ran.stdout, "[[\"--cpu\"]]\n");
    let heads = |text: &str| {
        text.lines()
            .filter(|line| !line.is_empty() && !line.starts_with(' ') && *line != "CPU by line")
            .collect::<Vec<_>>()
            .join(", ")
    };
    assert_eq!(
        heads(&ran.stderr),
        "HHY profile: app.hhy, Summary, CPU hotspots, Allocation hotspots, Allocations by line, Optimization decisions, Start-up"
    );
    ran.says("\n  Engine           bytecode\n")
        .says("          1  <bytecode-top-level>  app.hhy:1:1\n")
        .says("\n  yes       selected              1       app.hhy:1:51\n");
    let only = |option| sandbox.hhy(&["profile", option, "app.hhy"]).exits(0).stderr;
    assert!(!only("--cpu").contains("Alloc") && !only("--heap").contains("samples"));

    let report = sandbox.hhy(&["profile", "--format", "json", "app.hhy"]).exits(0).stderr;
    let keys = report.lines().filter_map(|line| Some(line.strip_prefix("  \"")?.split_once('"')?.0));
    assert_eq!(
        keys.collect::<Vec<_>>().join(" "),
        "schema_version source engine wall_seconds cpu_seconds cpu_samples cpu_sample_period_us cpu_data_quality \
         warnings heap_peak_bytes heap_current_bytes allocated_bytes allocations hotspots optimization_decisions \
         optimization_decisions_dropped lines startup_seconds"
    );
}

#[test]
fn a_run_ends_as_it_would_have_and_is_still_reported() {
    let hoard = "let mut xs = []\nwhile true { xs = append(xs, 0..10000 |> stream |> collect) }";
    for ending in ["exit(7)", "fn f(n) { return f(n + 1) }\nf(0)", "throw(\"boom\")", hoard] {
        let sandbox = Sandbox::with(&[("app.hhy", &format!("print(1)\n{ending}\n"))]);
        for engine in ["ast", "bytecode"] {
            let run = |command| {
                sandbox.hhy(&[command, "--engine", engine, "--limit", "max_memory=16mib", "app.hhy"])
            };
            let (plain, profiled) = (run("run"), run("profile"));
            assert_eq!((profiled.status, &profiled.stdout), (plain.status, &plain.stdout));
            assert!(profiled.stderr.starts_with(&(plain.stderr + "HHY profile: app.hhy\n")), "{profiled:#?}");
        }
    }
}

#[test]
fn bad_options_are_refused_before_the_run() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
    let refused = |options: &[&str], status, message| {
        assert_eq!(
            sandbox.hhy(&[&["profile"], options, &["app.hhy"]].concat()).exits(status).says(message).stdout,
            ""
        );
    };
    refused(&["--format", "xml"], 3, "hhy: --format expects text or json");
    refused(&["--format", "flamegraph", "--heap"], 3, "leave out --heap");
    refused(&["--output", "absent/report"], 4, "hhy: cannot open profile output absent/report");
    refused(&["--output", "./app.hhy"], 3, "would overwrite the program");
    sandbox.write("module.hhy", "print(2)\n");
    sandbox.write("policy.toml", "[allow]\n");
    refused(&["--output", "module.hhy"], 3, "would overwrite the source file");
    refused(&["--policy", "policy.toml", "--output", "policy.toml"], 3, "would overwrite the settings");
    assert_eq!(sandbox.read("app.hhy"), b"print(1)\n");
    sandbox.hhy(&["profile", "--output"]).exits(3).says("hhy: --output expects a path");
}

#[test]
fn an_earlier_report_is_replaced_only_by_a_new_one() {
    let earlier = "x".repeat(100_000);
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n"), ("report", &earlier)]);
    sandbox.hhy(&["profile", "--output", "report", "absent.hhy"]).exits(4);
    assert_eq!(sandbox.text("report"), earlier);
    sandbox.hhy(&["profile", "--output", "report", "app.hhy"]).exits(0);
    assert!(!sandbox.text("report").contains("xxx"));
}
