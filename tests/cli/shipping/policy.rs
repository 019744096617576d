//! Policies, and attempts to leave one.

use crate::endpoints::Endpoints;
use crate::forge::from_release;
use crate::support::{Run, Sandbox, files_below, point};
use std::fs;

const POLICY: &str = "[allow]\nread = [\"in\"]\nwrite = [\"out\"]\nrun = [\"env\"]\nenv = [\"SHOWN\"]\n";
const CONFINED: &[&str] = &["run", "--policy", "policy.toml"];

/// The script is `src/app.hhy`. It may read `in` and write `out`; `private` is none of its business.
fn confined(script: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("policy.toml", POLICY),
        ("src/app.hhy", script),
        ("in/data", "data"),
        ("out/old", "old"),
        ("private/secret", "print(\"secret\")"),
        ("input/near", "near"),
    ]);
    for folder in ["in", "out", "src"] {
        point(&sandbox.path(&format!("{folder}/away")), "../private");
    }
    point(&sandbox.path("out/dangling"), "../private/new");
    point(&sandbox.path("private/inward"), "../out/old");
    sandbox
}

fn snapshot(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let items = walkdir::WalkDir::new(sandbox.path("")).sort_by_file_name().into_iter().flatten();
    items.map(|item| (item.path().into(), fs::read(item.path()).ok())).collect()
}

#[test]
fn what_is_listed_works() {
    let script = "make_dir(path(\"out/a/b\"))\ncopy(path(\"in/../in/data\"), path(\"out/a/b/c\"))\nprint(keys(env))\nprint(run([\"env\"]).stdout)\n";
    let sandbox = confined(script);
    sandbox
        .command(CONFINED)
        .arg("src/app.hhy")
        .env("SHOWN", "1")
        .env("HIDDEN", "2")
        .ran()
        .prints("[\"SHOWN\"]\nSHOWN=1\n\n");
    assert_eq!(sandbox.read("out/a/b/c"), b"data");
}

#[test]
fn no_way_leads_out() {
    for attempt in [
        r#"read_text(path("in/../private/secret"))"#,
        r#"read_text(path("in/away/secret"))"#,
        r#"read_text(path("input/near"))"#,
        r#"exists(path("private/secret"))"#,
        r#"let reader = [read_text][0]; reader(path("private/secret"))"#,
        r#"[1] |> stream |> parallel(2) { n -> read_text(path("private/secret")) } |> collect"#,
        r#"write_text(path("out/../new"), "x")"#,
        r#"write_text(path("out/away/new"), "x")"#,
        r#"append_text(path("out/dangling"), "x")"#,
        r#"remove(path("private/inward"))"#,
        r#"make_dir(path("out/missing/../../new"))"#,
        r#"copy(path("private/secret"), path("out/new"))"#,
        r#"copy(path("in/data"), path("in/new"))"#,
        r#"move(path("in/data"), path("out/new"))"#,
        r#"move(path("out/old"), path("private/new"))"#,
        r#"watch(path("in/away")) |> take(1) |> collect"#,
        r#"files(path("in/away"), "*") |> collect"#,
        r#"files(path("in"), "**/*", { follow_symlinks: true }) |> collect"#,
        r#"import "../private/secret""#,
        r#"import "away/secret""#,
        r#"import "../private/absent""#,
        r#"shell("touch new")"#,
        r#"run(["./env"])"#,
        r#"run(["env"], { env: { PATH: "out" } })"#,
        r#"processes() |> collect"#,
    ] {
        let sandbox = confined(attempt);
        let before = snapshot(&sandbox);
        for options in [["--engine", "ast"], ["--cache", "always"], ["--cache", "always"]] {
            let ran = sandbox.command(CONFINED).args(options).arg("src/app.hhy").ran();
            assert!(
                ran.status == 4 && ran.stdout.is_empty() && ran.stderr.contains("PermissionError"),
                "{attempt}: {ran:#?}"
            );
        }
        assert_eq!(snapshot(&sandbox), before, "{attempt}");
    }
}

#[test]
fn an_asset_never_lies_outside_the_scripts_folder() {
    for literal in ["../in/data", "away/secret"] {
        let sandbox = confined(&format!("print(asset({literal:?}))\n"));
        sandbox.hhy(&["build", "src/app.hhy"]).refused().says("asset");
        assert_eq!(sandbox.hhy(&["src/app.hhy"]).exits(1).stdout, "");
    }
}

#[test]
fn an_import_is_checked_again_on_a_hit() {
    let sandbox = confined("import \"lib.hhy\"\n");
    sandbox.write("in/lib.hhy", sandbox.read("private/secret"));
    let run = || sandbox.command(CONFINED).args(["--cache", "always", "src/app.hhy"]).ran();
    point(&sandbox.path("src/lib.hhy"), "../in/lib.hhy");
    run().prints("secret\n");
    point(&sandbox.path("src/lib.hhy"), "../private/secret");
    run().exits(4).says("PermissionError");
}

#[test]
fn the_cache_and_the_policy_are_never_writable() {
    for attempt in [
        r#"write_text(path("../cache/entry"), "x")"#,
        r#"make_dir(path("../cache"))"#,
        r#"write_text(path("settings/policy.toml"), "")"#,
        r#"move(path("settings"), path("elsewhere"))"#,
        r#"remove(path("policy.toml"))"#,
    ] {
        let sandbox = Sandbox::with(&[
            ("app.hhy", attempt),
            ("settings/policy.toml", "[allow]\nread = true\nwrite = true\n"),
        ]);
        point(&sandbox.path("policy.toml"), "settings/policy.toml");
        let before = files_below(&sandbox.path(".."));
        sandbox.command(CONFINED).arg("app.hhy").ran().exits(4).says("never writable");
        assert_eq!(files_below(&sandbox.path("..")), before);
    }
}

#[test]
fn neither_a_redirect_nor_a_proxy_reaches_another_server() {
    let (allowed, other) = (Endpoints::start(), Endpoints::start());
    let sandbox = Sandbox::with(&[("policy.toml", &format!("[allow]\nnet = [\"{}\"]\n", allowed.address))]);
    let get = |url: String, options: String| {
        sandbox.write("app.hhy", format!("print((http.get({url:?}, {{ {options} }}) |> send).status)\n"));
        sandbox.command(CONFINED).arg("app.hhy").env("http_proxy", other.url()).ran()
    };
    get(format!("{}/redirect", allowed.url()), String::new()).prints("200\n");
    let line = format!("net = [\"{}\"]", other.address);
    get(other.url(), String::new()).exits(4).says(&line);
    get(format!("{}/redirect?{}/json", allowed.url(), other.url()), String::new()).exits(4).says(&line);
    get(allowed.url(), format!("proxy: {:?}", other.url())).exits(4).says(&line);
    assert_eq!(other.requests(), 0);
}

#[test]
fn the_stricter_policy_holds() {
    let sandbox = Sandbox::with(&[
        ("app.hhy", "print(\"started\")\nwrite_text(path(\"out\"), \"x\")\n"),
        ("wide.toml", "[allow]\nwrite = true\n"),
        ("narrow.toml", "[allow]\nwrite = [\"other\"]\n"),
        ("nothing.toml", ""),
    ]);
    let run = |policy, file| sandbox.hhy(&["run", "--cache", "always", "--policy", policy, file]);
    run("wide.toml", "app.hhy").exits(0);
    fs::remove_file(sandbox.path("out")).unwrap();
    sandbox.build(&["--policy", "wide.toml"]);
    for file in ["app.hhy", "app.hhyc"] {
        run("narrow.toml", file).exits(4).says("denies writing out").says("under [allow] in narrow.toml");
        run("nothing.toml", file).refused().says("denies `write`");
        sandbox.command(&["run", "--engine", "ast", file]).env("HHY_POLICY", "nothing.toml").ran().refused();
    }
    let narrow = sandbox.build(&["--policy", "narrow.toml"]);
    sandbox.write("old.hhyc", from_release(&narrow, "0.0.1"));
    for file in ["app.hhyc", "old.hhyc", "old.hhyc"] {
        run("wide.toml", file).exits(4).says("build again");
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_policy_bounds_the_limits() {
    let sandbox = Sandbox::with(&[
        ("app.hhy", "fn f(n) { if n == 0 { return 0 }; return 1 + f(n - 1) }\nprint(f(50))\n"),
        ("policy.toml", "\u{feff}[limits]\r\nmax_recursion = 20\r\nmax_memory = \"64mib\"\r\n"),
    ]);
    sandbox
        .command(CONFINED)
        .args(["--limit", "max_recursion=999", "app.hhy"])
        .ran()
        .exits(1)
        .says("max_recursion");
}

#[test]
fn an_artifact_raises_no_limit_under_the_policy_of_its_receiver() {
    let sandbox = Sandbox::with(&[
        ("app.hhy", "fn f(n) { if n == 0 { return 0 }; return 1 + f(n - 1) }\nprint(f(to_int(args[0])))\n"),
        ("own.toml", "[limits]\nmax_recursion = 1000\n"),
        ("policy.toml", "[allow]\n"),
    ]);
    sandbox.hhy(&["build", "--policy", "own.toml", "app.hhy"]).exits(0);
    sandbox.hhy(&["run", "app.hhyc", "500"]).prints("500\n");
    let run =
        |options: &[&str], depth| sandbox.command(CONFINED).args(options).args(["app.hhyc", depth]).ran();
    run(&[], "500").exits(1).says("more than 256").says("`--limit max_recursion=");
    run(&["--limit", "max_recursion=600"], "500").prints("500\n");
    run(&["--limit", "max_recursion=2000"], "1500").exits(1).says("more than 1000").says("build again");
    sandbox.hhy(&["run", "--policy", "own.toml", "app.hhyc", "500"]).prints("500\n");

    sandbox.hhy(&["build", "--standalone", "--policy", "own.toml", "app.hhy"]).exits(0);
    let standalone = |policy| sandbox.program(sandbox.path("app")).env("HHY_POLICY", policy).arg("500").ran();
    standalone("").prints("500\n");
    standalone("policy.toml").exits(1).says("set `max_recursion` under [limits]");
}

#[test]
fn the_advice_for_a_limit_names_the_policy_that_sets_it() {
    let server = Endpoints::start();
    let request = format!("http.get(\"{}/json\") |> send", server.url());
    let jobs = "0..4 |> stream |> parallel(2) { n -> sleep(50ms) } |> collect";
    let files =
        "read_lines(path(\"app.hhy\")) |> for_each { line -> read_lines(path(\"app.hhy\")) |> count }";
    for (name, value, script) in [
        (
            "max_memory",
            "\"4mib\"",
            "let mut xs = []\nwhile true { xs = append(xs, 0..999 |> stream |> collect) }",
        ),
        ("max_http_body", "\"1b\"", &request),
        ("max_runtime", "\"20ms\"", "sleep(1min)"),
        ("max_open_files", "1", files),
        ("max_processes", "1", jobs),
        ("max_parallelism", "1", jobs),
        ("max_recursion", "5", "fn f(n) { return f(n) + 1 }\nf(0)"),
        ("max_regex_steps", "2", "regex_match(pad_end(\"\", 40, \"a\") + \"cb\", /^(a+)+b/)"),
    ] {
        let policy = format!("[allow]\nread = true\nnet = true\n[limits]\n{name} = {value}\n");
        let sandbox = Sandbox::with(&[("app.hhy", script), ("policy.toml", &policy)]);
        let ran = sandbox.command(CONFINED).arg("app.hhy").ran();
        ran.says(&format!("help: raise `{name}` under [limits] in policy.toml\n"));
    }
}

#[test]
fn a_rebuild_drops_a_policy_only_when_told_to() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n"), ("policy.toml", "")]);
    let confined = sandbox.build(&["--policy", "policy.toml"]);
    sandbox.hhy(&["build", "app.hhy"]).exits(3).says("it has a policy").says("--no-policy");
    assert_eq!(sandbox.read("app.hhyc"), confined);
    assert_ne!(sandbox.build(&["--no-policy"]), confined);
    sandbox.build(&[]);
}

#[test]
fn a_mistake_in_a_policy_is_an_error() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
    for (text, named) in [
        ("[allow]\nraed = true\n", "raed"),
        ("[alow]\n", "alow"),
        ("read = true\n", "read"),
        ("[allow]\nread = \"logs\"\n", "list of strings"),
        ("[allow]\nread = [\"~/logs\"]\n", "not expanded"),
        ("[allow]\nnet = [\"https://example.com\"]\n", "host:port"),
        ("[limits]\nmax_memroy = \"1mb\"\n", "max_memroy"),
        ("[limits]\nmax_memory = 5\n", "units"),
    ] {
        sandbox.write("policy.toml", text);
        for command in ["run", "build"] {
            sandbox
                .hhy(&[command, "--policy", "policy.toml", "app.hhy"])
                .refused()
                .says("policy.toml")
                .says(named);
        }
    }
}
