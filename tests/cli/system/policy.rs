//! Each effect asks the policy, about the place that it really reaches.

use super::http::against;
use super::servers::Server;
use crate::support::{Run, Sandbox};
use std::process::Command;

const DENIED: &str = "HHY_PERMISSION\n";

fn allowing(sandbox: &Sandbox, grants: &str, script: &str) -> Command {
    sandbox.write("../policy.toml", format!("[allow]\n{grants}\n"));
    sandbox.script(&["--policy", "../policy.toml"], script)
}

#[test]
fn links_do_not_lead_out_of_an_allowed_folder() {
    let sandbox = Sandbox::with(&[("open/f", "ours"), ("closed/f", "theirs")]);
    sandbox.sh("ln -s ../closed open/out; ln -s ../closed/f open/link; ln -s ../open/f closed/back");
    let calls = [
        "read_text(link)",
        "read_bytes(link)",
        "read_lines(link) |> count",
        "exists(link)",
        "write_text(link, \"x\")",
        "append_text(link, \"x\")",
        "[\"x\"] |> stream |> save_lines(link)",
        "copy(link, path(\"open/g\"))",
        "copy(own, link, {overwrite: true})",
        "move(own, path(\"open/out/g\"))",
        "move(path(\"open/out/f\"), path(\"open/g\"))",
        "remove(path(\"closed/back\"))",
        "make_dir(path(\"open/out/d\"))",
        "files(path(\"open/out\"), \"*\") |> count",
        "files(path(\"open\"), \"**/f\", {follow_symlinks: true}) |> count",
        "watch(path(\"open/out\")) |> first",
        "watch(link) |> first",
    ];
    let script = format!(
        "let link = path(\"open/link\")\nlet own = path(\"open/f\")\n{}print(count(files(path(\"open\"), \"**\")))",
        calls.map(|call| format!("show(attempt {{ {call} }})\n")).concat()
    );
    let ran = allowing(&sandbox, "read = [\"open\"]\nwrite = [\"open\"]", &script).ran();
    ran.prints(&(DENIED.repeat(calls.len()) + "3\n"));
    assert_eq!([sandbox.text("closed/f"), sandbox.sh("ls -A closed")], ["theirs", "back\nf\n"]);
}

#[test]
fn a_command_is_the_one_that_was_allowed_and_sees_only_allowed_variables() {
    let sandbox = Sandbox::with(&[("bin/env", "#!/bin/sh\necho other")]);
    sandbox.sh("chmod +x bin/env");
    let script = r#"print(keys(env), (attempt { require_env("HIDDEN") }).error.code)
        print(run(["env"], {env: {PATH: "bin"}}) |> stdout_lines |> sort_by({}) { it } |> collect)
        show(attempt { run(["env"], {env: {HIDDEN: "x"}}) })
        show(attempt { run(["bin/env"]) })
        show(attempt { run([path("env")], {cwd: "bin"}) })
        show(attempt { shell("env") })
        show(attempt { count(processes) })"#;
    let command = &mut allowing(&sandbox, "run = [\"env\"]\nenv = [\"PATH\", \"SHOWN\"]", script);
    let expected =
        "[\"PATH\", \"SHOWN\"] HHY_ENV_KEY\n[\"PATH=bin\", \"SHOWN=1\"]\n".to_string() + &DENIED.repeat(5);
    command.envs([("SHOWN", "1"), ("HIDDEN", "2")]).ran().prints(&expected);
}

#[test]
fn every_redirect_and_proxy_must_be_allowed() {
    let (allowed, other, sandbox) = (Server::http(), Server::http(), Sandbox::new());
    let script = format!(
        r#"let other = {:?}
        fetch(http.get(base + "/redirect/302?/"))
        fetch(http.get(other))
        fetch(http.get(base + "/redirect/302?" + other))
        fetch(http.get(base, {{proxy: other}}))
        fetch(http.get(other, {{proxy: base}}))"#,
        other.url
    );
    let command = &mut allowing(
        &sandbox,
        &format!("net = [\"127.0.0.1:{}\"]", allowed.port),
        &against(&allowed, &script),
    );
    command.env("http_proxy", &other.url).ran().prints(&format!("ok\n{}", DENIED.repeat(4)));
    assert_eq!((allowed.requests().len(), other.connections()), (3, 0));
}
