use super::http::against;
use super::servers::Server;
use crate::support::{Run, Sandbox};

#[test]
fn a_download_is_planned_and_not_made() {
    let (server, sandbox) = (Server::http(), Sandbox::new());
    let script = r#"let r = http.put(base + "/x?token=1") |> send_to(path("new/file"))
        print(r.status, r.ok, r.dry_run, r.method, r.path, r.size)"#;
    let ran = sandbox.script(&["--dry-run"], &against(&server, script)).ran().exits(0);
    assert_eq!(ran.stdout, "0 true true PUT new/file 0\n");
    let detail = format!(r#"  method="PUT" url="{}/x?<redacted>" target="new/file""#, server.url);
    assert_eq!(ran.stderr, format!("plan: send_to effect=custom lazy=false cancel=true\n{detail}\n"));
    assert_eq!((server.connections(), sandbox.sh("ls -A")), (0, String::new()));
}

#[test]
fn a_save_pulls_its_stream_so_that_the_plan_is_whole() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let script = r#"read_lines(path("in")) |> parallel(2) { run(["tool", "secret"]).stdout } |> save_lines(path("out"))"#;
    let plan = r#"plan: read_lines effect=filesystem lazy=true cancel=true
  source="in"
plan: parallel effect=process lazy=true cancel=true
plan: save_lines effect=filesystem lazy=false cancel=true
  target="out"
plan: run effect=process lazy=false cancel=true
  program="tool" arguments="<redacted>"
"#;
    assert_eq!(sandbox.script(&["--dry-run"], script).ran().exits(0).stderr, plan);
    assert_eq!(sandbox.sh("ls -A"), "in\n");
}

#[test]
fn nothing_changes_but_mistakes_are_still_found() {
    let sandbox = Sandbox::with(&[("f", "old")]);
    let script = r#"let f = path("f")
        print(append_text(f, "x"), move(f, path("g")), remove(f), make_dir(path("d")), exists(f), exists(path("d")))
        show(attempt { [1] |> stream |> save_lines(f) })
        show(attempt { every(1ms) |> save_lines(f) })
        show(attempt { write_text(f, "", {overwrite: 1}) })"#;
    let ran = sandbox.script(&["--dry-run"], script).ran().exits(0);
    assert_eq!(ran.stdout, "f g f d true false\nHHY_TYPE\nHHY_UNBOUNDED_BARRIER\nHHY_TYPE\n");
    assert_eq!([sandbox.text("f"), sandbox.sh("ls -A")], ["old", "f\n"]);
}

#[test]
fn a_command_shows_its_paths_and_options_and_nothing_that_may_be_a_secret() {
    let script = r#"run(["rm", "-rf", "--", path("build/old")], {cwd: "site"})
        run(["tool", "-psecret", "--token=secret", "--key", "secret", "https://u:secret@h.test/x?secret"])
        shell("curl -H 'Authorization: Bearer secret' --fail")
        run(["true"], {env: {TOKEN: "secret"}, stdin: "secret"})"#;
    let plan = Sandbox::new().script(&["--dry-run"], script).ran().exits(0).stderr;
    let expected = [
        r#"program="rm" arguments="-rf -- build/old" cwd="site""#,
        r#"program="tool" arguments="<redacted> --token=<redacted> --key <redacted> <redacted>""#,
        r#"program="/bin/sh" arguments="-c <redacted>""#,
        r#"program="true""#,
    ];
    assert_eq!(plan.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>(), expected);
}
