//! The command line of `hhy run`.

use crate::support::{HHY, Run, Sandbox};

fn echo() -> Sandbox {
    Sandbox::with(&[("echo.hhy", "print(args)\n")])
}

#[test]
fn everything_after_the_file_goes_to_the_script() {
    let sandbox = echo();
    for start in [&["run"][..], &[], &["run", "--"], &["run", "--engine", "bytecode", "--engine", "ast"]] {
        let run = |rest: &[&str]| sandbox.hhy(&[start, &["echo.hhy"], rest].concat());
        run(&["--help", "--", "x"]).prints("[\"--help\", \"--\", \"x\"]\n");
        run(&["--", "--", "x"]).prints("[\"--\", \"x\"]\n");
    }
}

#[test]
fn a_script_needs_no_extension_and_may_come_from_a_pipe() {
    let sandbox = Sandbox::with(&[("tool", &format!("#!{HHY}\nprint(args)\n")), ("lib.hhy", "print(1)\n")]);
    sandbox.program("sh").args(["-c", "chmod +x tool && ./tool a"]).ran().prints("[\"a\"]\n");
    sandbox.command(&["run", "/dev/stdin"]).ran_with_input("import \"lib.hhy\"\n").prints("1\n");
}

#[test]
fn usage_errors_exit_3() {
    let sandbox = echo();
    sandbox.hhy(&[]).exits(3).says("Usage:");
    sandbox.hhy(&["rnu"]).exits(3).says("hhy: unknown command `rnu`").says("Usage:");
    sandbox.hhy(&["run"]).exits(3).says("hhy: `run` requires at least one source file");
    sandbox.hhy(&["run", "--dryrun", "echo.hhy"]).exits(3).says("--dry-run");
    sandbox
        .hhy(&["run", "--limit", "max_memory=5", "echo.hhy"])
        .exits(3)
        .says("hhy: --limit expects a valid NAME=VALUE");
    sandbox
        .hhy(&["run", "--engine", "jit", "echo.hhy"])
        .exits(3)
        .says("hhy: --engine expects ast or bytecode");
    let overridden = sandbox.command(&["run", "--engine", "ast", "echo.hhy"]).env("HHY_ENGINE", "").ran();
    overridden.exits(3).says("hhy: HHY_ENGINE expects ast or bytecode");
}

#[test]
fn a_missing_source_exits_4() {
    Sandbox::new().hhy(&["gone.hhy"]).exits(4).says("hhy: cannot open gone.hhy");
}

#[test]
fn errors_name_a_module_by_the_folder_as_typed() {
    let sandbox = Sandbox::with(&[
        ("proj/app.hhy", "import \"./lib/../lib/a.hhy\"\n"),
        ("proj/lib/a.hhy", "\n[1][5]\n"),
    ]);
    let ran = sandbox.hhy(&["run", "proj/app.hhy"]).exits(1).says("[1][5]");
    assert!(ran.stderr.starts_with("proj/lib/a.hhy:2:"), "{ran:#?}");
}

#[test]
fn an_option_before_the_command_is_shown_its_place() {
    let sandbox = echo();
    for (words, line) in [
        ("--dry-run echo.hhy", "run --dry-run echo.hhy"),
        ("--policy p.toml echo.hhy", "run --policy p.toml echo.hhy"),
        ("--policy p.toml build echo.hhy", "build --policy p.toml echo.hhy"),
        ("--strip echo.hhy", "build --strip echo.hhy"),
    ] {
        sandbox.hhy(&Vec::from_iter(words.split(' '))).exits(3).says(&format!("write `hhy {line}`"));
    }
    sandbox.hhy(&["--nothing", "echo.hhy"]).exits(3).says("unexpected argument");
}

#[test]
fn output_to_a_non_blocking_pipe_arrives_whole() {
    let sandbox = Sandbox::with(&[("app.hhy", "for i in 0..100000 { print(\"0123456789\") }\n")]);
    let (mut reader, writer) = std::io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&writer, true).unwrap();
    let mut child = sandbox.command(&["run", "app.hhy"]).stdout(writer).spawn().unwrap();
    crate::support::eventually("the pipe to fill", || rustix::io::ioctl_fionread(&reader).unwrap() > 60_000);
    assert_eq!(std::io::copy(&mut reader, &mut std::io::sink()).unwrap(), 1_100_000);
    assert!(child.wait().unwrap().success());
}
