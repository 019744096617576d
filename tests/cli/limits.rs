//! Just under a bound the job works, and past it the refusal is quick. Every run has 256 MiB and a minute of CPU time.

use crate::support::{Ran, Run, Sandbox};
use hhy_format::limits::{
    MAX_ASSET_BYTES, MAX_FILES, MAX_PROGRAM_BYTES, MAX_REGISTERS, MAX_SOURCE_BYTES, MAX_SYNTAX_DEPTH,
    MAX_TOKENS,
};

const ENGINES: [&str; 2] = ["--engine bytecode", "--engine ast"];

fn run(source: &str, options: &str) -> Ran {
    let sandbox = Sandbox::with(&[("app.hhy", source)]);
    sandbox
        .shell(&format!("ulimit -d 262144; ulimit -t 60; exec $HHY run --cache off {options} app.hhy"))
        .ran()
}

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// A script in which what stands between a pair of `@` is repeated, and the levels that one repetition takes. It prints `1`.
const NESTINGS: &[(&str, usize)] = &[
    ("print(@(@x@)@)", 1),
    ("print(length(@[@x@]@))", 1),
    ("print(length(@{a: @x@}@))", 2),
    ("print(@- - @x)", 2),
    ("if @not not @(x == 1) { print(x) }", 2),
    ("print(x@ * x@)", 1),
    ("print(@x * (@x@)@)", 2),
    ("if x == 1@ and true@ { print(x) }", 1),
    ("if x == 0@ or x == 1@ { print(x) }", 1),
    ("print(@null ?? @x)", 1),
    ("fn f(n) { return n }\nprint(@f(@x@)@)", 1),
    ("fn f() { return f }\nf@()@\nprint(x)", 1),
    ("let xs = [0, 1]\nprint(@xs[@x@]@)", 1),
    ("let m = {}\nattempt { m@.a@ }\nprint(x)", 1),
    ("print(x@ |> abs@)", 1),
    ("print([x] |> stream@ |> map { n -> n }@ |> sum)", 1),
    ("print(@[x] |> stream |> flat_map { n -> @[x] |> stream@ }@ |> sum)", 4),
    ("let mut m = {}\nm = @put(@m@, \"a\", x)@\nprint(m.a)", 1),
    ("@if x == 1 {\n@print(x)\n@}\n@", 3),
    ("@for n in 0..1 {\n@print(x)\n@}\n@", 2),
    ("@while x == 1 {\n@x = 2\n@}\n@print(x - 1)", 2),
    ("@try {\n@print(x)\n@} catch e { print(e) }\n@", 2),
    ("@try { throw(0) } catch e {\n@print(x)\n@}\n@", 2),
    ("@attempt { @print(x)@ }@", 2),
    ("@fn f() {\n@x = 2\n@}\n@print(x)", 2),
];

fn nested(template: &str, count: usize) -> String {
    let parts = template.split('@').zip([1, count].into_iter().cycle());
    format!("let mut x = 1\n{}\n", parts.map(|(part, times)| part.repeat(times)).collect::<String>())
}

#[test]
fn every_construct_nests_up_to_the_bound() {
    for (&(template, levels), engine) in
        NESTINGS.iter().flat_map(|nesting| ENGINES.map(|engine| (nesting, engine)))
    {
        let ran = run(&nested(template, (MAX_SYNTAX_DEPTH as usize - 20) / levels), engine);
        assert_eq!(
            (ran.status, ran.stdout.as_str()),
            (0, "1\n"),
            "{template} with {engine}: {:.300}",
            ran.stderr
        );
    }
}

#[test]
fn every_construct_is_refused_past_the_bound() {
    for (template, _) in NESTINGS {
        run(&nested(template, 10 * MAX_SYNTAX_DEPTH as usize), "")
            .exits(2)
            .says("nested more than 10000 levels");
    }
}

/// A function with this many variables, which calls itself `depth` times. It prints `depth`.
fn wide_frames(variables: usize, depth: usize) -> String {
    let declarations = repeated(variables, |n| format!("let mut v{n} = n\n"));
    format!(
        "fn f(n) {{\nif n == 0 {{ return 0 }}\n{declarations}return f(v0 - 1) + 1\n}}\nprint(f({depth}))\n"
    )
}

#[test]
fn a_frame_has_a_bound() {
    run(&wide_frames(MAX_REGISTERS - 10, 3), "").prints("3\n");
    run(&wide_frames(MAX_REGISTERS, 3), "").exits(2).says("more than 60000 variables");
}

#[test]
fn wide_frames_do_not_escape_max_memory() {
    run(&wide_frames(10_000, 250), "").prints("250\n");
    run(&wide_frames(10_000, 250), "--limit max_memory=8mib").exits(1).says("nested too deeply");
}

#[test]
fn names_that_reach_through_many_functions_have_a_bound() {
    let script = |names: usize, declared_first: bool| {
        let uses = repeated(names, |n| if declared_first { format!("v{n},") } else { "late,".into() });
        let (open, close) = ("fn f() {\n".repeat(names), "}\nlet late = 1\n".repeat(names));
        format!(
            "fn outer(x) {{\n{}{open}return [{uses}0]\n{close}}}\nprint(1)\n",
            repeated(names, |n| format!("let v{n} = x\n"))
        )
    };
    for declared_first in [true, false] {
        run(&script(200, declared_first), "").prints("1\n");
        run(&script(3000, declared_first), "").exits(2).says("too many names reach through nested functions");
    }
}

#[test]
fn recursion_ends_in_an_error_however_high_its_limit() {
    let scripts = [
        "fn f(n) { return f(n + 1) + 1 }\nf(0)\n",
        "fn f(n) { return [n] |> stream |> map(f) |> collect }\nf(0)\n",
    ];
    for (script, engine) in scripts.iter().flat_map(|script| ENGINES.map(|engine| (script, engine))) {
        run(script, &format!("{engine} --limit max_recursion=10000")).exits(1).says("max_recursion");
        run(script, &format!("{engine} --limit max_recursion=9e18")).exits(70).says("out of memory");
    }
    let counting = Sandbox::with(&[(
        "app.hhy",
        "fn f(n) { if n == 0 { return 0 }\nreturn f(n - 1) + 1 }\nprint(f(20000))\n",
    )]);
    for engine in ["bytecode", "ast"] {
        counting
            .hhy(&["run", "--engine", engine, "--limit", "max_recursion=9e18", "app.hhy"])
            .prints("20000\n");
    }
}

#[test]
fn long_and_branching_code_compiles_in_little_memory() {
    const MANY: usize = 70_000;
    let doubling = repeated(60, |n| format!("fn f{}(n) {{ return f{n}(f{n}(n)) }}\n", n + 1));
    let scripts = [
        format!("{}{{ print(x) }}", "if x == 0 { print(0) } else ".repeat(MANY)),
        format!("while true {{\n{}break\n}}\nprint(x)", "if x == 0 { break }\n".repeat(MANY)),
        format!("for n in 0..2 {{\nif n == 1 {{\n{}}}\n}}\nprint(x - {MANY})", "x = x + 1\n".repeat(MANY)),
        format!("let m = {{}}\n{}print(x)", repeated(MANY, |n| format!("x = m.f{n} ?? x\n"))),
        format!("print([{}x][{MANY}])", "x, ".repeat(MANY)),
        format!("print({{{}last: x}}.last)", repeated(MANY, |n| format!("k{n}: x, "))),
        format!("fn f0(n) {{ return n + 1 }}\n{doubling}if x == 0 {{ f60(x) }}\nprint(x)"),
    ];
    for script in scripts {
        run(&format!("let mut x = 1\n{script}\n"), "").prints("1\n");
    }
}

#[test]
fn the_jit_leaves_code_that_would_take_much_memory_to_compile() {
    let variables = repeated(240, |n| format!("let mut v{n} = 0\n"));
    let steps = repeated(4800, |n| format!("v{0} = v{0} + n\n", n % 240));
    let script = format!("fn f() {{\n{variables}for n in 0..50 {{\n{steps}}}\nreturn v0\n}}\nprint(f())\n");
    let sandbox = Sandbox::with(&[("app.hhy", &script)]);
    sandbox.shell("ulimit -d 262144; HHY_JIT=eager exec $HHY run app.hhy").ran().prints("24500\n");
}

#[test]
fn a_native_loop_that_stores_nothing_notices_max_runtime() {
    let script = "fn spin(n) {\nlet mut x = 0.0\nfor i in 0..n { x = x + 1.0 }\nwhile n > 1 { x = x * 0.5 }\nreturn x\n}\n\
                  for i in 0..100 { spin(1) }\nspin(2)\n";
    let line = "ulimit -t 30; HHY_JIT=eager exec $HHY run --limit max_runtime=1s app.hhy";
    Sandbox::with(&[("app.hhy", script)]).shell(line).ran().exits(5).says("max_runtime").says("in spin");
}

#[test]
fn code_with_no_check_point_does_not_escape_max_runtime() {
    let copies = "t = \"b\" + s\n".repeat(50_000);
    let script =
        format!("let s = pad_end(\"a\", 30000000)\nlet mut t = s\n{copies}print(length(t) + length(s))\n");
    run(&script, "--limit max_runtime=200ms").exits(5).says("max_runtime");
}

#[test]
fn a_file_past_its_size_is_refused_unread() {
    let sandbox =
        Sandbox::with(&[("imports.hhy", "import \"big.hhy\""), ("carries.hhy", "asset_bytes(\"big\")")]);
    sandbox.sh(&format!(
        "truncate -s {} big.hhy; truncate -s {} big",
        MAX_SOURCE_BYTES + 1,
        MAX_ASSET_BYTES + 1
    ));
    let capped = |line: &str| sandbox.shell(&format!("ulimit -d 262144; exec $HHY {line}")).ran();
    capped("build big.hhy").exits(4).says("256 MiB");
    for (script, kind, status) in [("imports", "module", 4), ("carries", "asset", 1)] {
        let cause = format!("the {kind} is too large: it has 268435457 bytes, and the limit is 256 MiB");
        capped(&format!("build {script}.hhy")).exits(2).says(&cause);
        for options in ["--engine ast", "--cache always", "--cache always"] {
            capped(&format!("run {options} {script}.hhy")).exits(status).says(&cause);
        }
    }
}

/// The memory allowed holds 1 GiB, and not one more of the files.
#[test]
fn files_past_the_size_of_a_program_are_refused_unread() {
    let script = repeated(40, |n| format!("asset_bytes(\"f{n}\")\n"));
    let sandbox = Sandbox::with(&[("app.hhy", &script)]);
    let rest = MAX_PROGRAM_BYTES - 3 * MAX_ASSET_BYTES - script.len();
    sandbox.sh(&format!(
        "truncate -s {MAX_ASSET_BYTES} $(seq -f f%.0f 0 39); truncate -s {rest} f3; truncate -s 1 f4"
    ));
    let ran = sandbox.shell("ulimit -d 1300000; exec $HHY check app.hhy").ran().exits(2);
    assert!(ran.stderr.starts_with("app.hhy:5:"), "{ran:#?}");
    assert_eq!(ran.stderr.matches("would pass its limit of 1 GiB").count(), 36);
}

#[test]
fn too_many_tokens_are_refused_before_they_are_parsed() {
    run(&",".repeat(MAX_TOKENS + 1), "").exits(2).says("more than 30000000 tokens");
}

#[test]
fn a_program_has_a_bound_on_its_files() {
    let sandbox = Sandbox::with(&[("app.hhy", &repeated(MAX_FILES, |n| format!("asset(\"f/{n}\")\n")))]);
    sandbox.sh(&format!("mkdir f; seq -f f/%.0f 0 {MAX_FILES} | xargs touch"));
    sandbox.hhy(&["check", "app.hhy"]).exits(0);
    sandbox.sh(&format!("echo 'asset(\"f/{MAX_FILES}\")' >> app.hhy"));
    sandbox.hhy(&["check", "app.hhy"]).exits(2).says("app.hhy:100001:").says("at most 100000 of them");
}
