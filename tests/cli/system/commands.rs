use super::{Running, eval};
use crate::support::{Run, Sandbox};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use std::os::fd::OwnedFd;

#[test]
fn arguments_stay_text_and_may_be_paths() {
    let script = r#"print(run(["printf", "[%s]", "$(touch x); *", "", "a b\n", path("./p/q")]).stdout, exists(path("x")))"#;
    eval(script).prints("[$(touch x); *][][a b\n][p/q] false\n");
}

#[test]
fn a_program_is_found_by_path_or_on_the_given_search_path() {
    let sandbox =
        Sandbox::with(&[("true", "#!/bin/sh\necho ours"), ("bin/plain", "echo no interpreter line $1")]);
    sandbox.sh("chmod +x true bin/plain");
    let script = r#"print([run([path("./true")]).stdout, run(["true"]).stdout])
        print([run(["plain", "1"], {env: {PATH: "bin"}}).stdout, run(["bin/plain", "2"]).stdout])"#;
    sandbox
        .eval(script)
        .prints("[\"ours\\n\", \"\"]\n[\"no interpreter line 1\\n\", \"no interpreter line 2\\n\"]\n");
}

#[test]
fn a_command_that_cannot_start_says_why() {
    let script = r#"fn report(r, reason) { print(r.exit_code, [r.stdout], contains(r.stderr, reason)) }
        report(run(["no-such-program"]), "No such file")
        report(run(["./data"]), "Permission denied")
        report(run(["true"], {cwd: "nowhere"}), "cannot enter nowhere")
        report(run(["true"], {env: {"A=B": "c"}}), "A=B")
        print(shell("kill -9 $$").exit_code)"#;
    let expected = "127 [\"\"] true\n127 [\"\"] true\n126 [\"\"] true\n126 [\"\"] true\n137\n";
    Sandbox::with(&[("data", "")]).eval(script).prints(expected);
}

#[test]
fn input_and_output_of_any_size_flow_together() {
    let script = r#"let big = pad_end("", 5000000, "x")
        let echoed = run(["tee", "/dev/stderr"], {stdin: big})
        print(echoed.stdout == big, echoed.stderr == big, run(["true"], {stdin: big}).exit_code)
        print([run(["cat"], {stdin: ""}).stdout, run(["cat"]).stdout])"#;
    Sandbox::new()
        .script(&[], script)
        .ran_with_input("inherited")
        .prints("true true 0\n[\"\", \"inherited\"]\n");
}

#[test]
fn an_endless_writer_is_stopped_at_max_output() {
    let sandbox = Sandbox::new();
    let script = r#"show(attempt { shell("echo $$ > pid; exec yes", {max_output: 1mib}) })
        show(attempt { shell("yes >&2") })"#;
    sandbox.eval(script).prints("HHY_PROCESS_OUTPUT_LIMIT\nHHY_PROCESS_OUTPUT_LIMIT\n");
    sandbox.wait_for_end_of("pid");
}

#[test]
fn a_timeout_ends_the_whole_group_even_if_it_ignores_the_request() {
    let sandbox = Sandbox::new();
    let script = r#"show(attempt { shell("trap '' TERM; sleep 600 & echo $! > pid; wait", {timeout: 1s}) })"#;
    sandbox.eval(script).prints("HHY_PROCESS_TIMEOUT\n");
    sandbox.wait_for_end_of("pid");
}

#[test]
fn a_background_process_neither_holds_the_call_nor_dies_of_it() {
    let sandbox = Sandbox::new();
    let background =
        "(while [ ! -e go ] && [ -e ../main.hhy ]; do sleep 0.02; done; echo late; touch done) & echo early";
    sandbox.eval(&format!("shell({background:?}) |> stdout_lines |> print")).prints("early\n");
    sandbox.write("go", "");
    sandbox.wait_for("done");
}

/// A new terminal: its controller, and the end that a program uses.
fn terminal() -> (OwnedFd, OwnedFd) {
    let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&controller).and_then(|()| unlockpt(&controller)).unwrap();
    let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY;
    let terminal =
        rustix::fs::open(ptsname(&controller, []).unwrap(), flags, rustix::fs::Mode::empty()).unwrap();
    (controller, terminal)
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_that_prompts_on_the_terminal_never_hangs() {
    let at_terminal = |redirection: &str| {
        let (sandbox, (_controller, terminal)) = (Sandbox::new(), terminal());
        let script = sandbox.script(&[], r#"print(trim(shell("head -1 /dev/tty || echo default").stdout))"#);
        let mut session = sandbox.program("setsid");
        let start = format!("exec \"$@\" {redirection}");
        session.args(["--wait", "--ctty", "env", "--default-signal", "sh", "-c", &start, "sh"]);
        session.arg(script.get_program()).args(script.get_args()).stdin(terminal);
        Running::start(&mut session).end()
    };
    at_terminal("").exits(0).prints("default\n");
    at_terminal("< /dev/null").exits(4).says("tried to use the terminal");
}

#[test]
#[cfg(target_os = "linux")]
fn ignored_signals_neither_lose_an_exit_code_nor_reach_a_pipeline() {
    let sandbox = Sandbox::new();
    let script = sandbox.script(&[], r#"print(shell("exit 3").exit_code, [shell("yes | head -1").stderr])"#);
    let mut ignoring = sandbox.program("env");
    ignoring.arg("--ignore-signal=CHLD,PIPE").arg(script.get_program()).args(script.get_args());
    ignoring.ran().prints("3 [\"\"]\n");
}

#[test]
fn a_child_gets_empty_input_in_place_of_a_terminal() {
    let (_controller, terminal) = terminal();
    let script = r#"print([run(["cat"]).stdout, run(["cat"], {stdin: "given"}).stdout])
        show(attempt { run(["sleep", "600"], {timeout: 50ms}) })"#;
    let sandbox = Sandbox::new();
    Running::start(sandbox.script(&[], script).stdin(terminal))
        .end()
        .prints("[\"\", \"given\"]\nHHY_PROCESS_TIMEOUT\n");
}

#[test]
fn stdout_lines_drops_one_carriage_return() {
    eval(r#"print(run(["printf", "a\r\r\n\nb\r"]) |> stdout_lines |> collect)"#)
        .prints("[\"a\\r\", \"\", \"b\"]\n");
}

#[test]
fn processes_is_spelled_either_way_and_needs_no_program() {
    let script = r#"let own = to_int(require_env("OWN"))
        for all in [processes, processes()] {
            let p = all |> where { it.pid == own } |> first
            print(type(p), p.name, type(p.cpu), p.memory > 100kib, length(p.status), ends_with(p.command, "hhy"))
        }"#;
    let sandbox = Sandbox::new();
    let ran =
        super::faults::after_shell(&sandbox, "export OWN=$$ PATH=/nowhere", &sandbox.script(&[], script));
    ran.prints(&"Process hhy Percent true 1 true\n".repeat(2));
}
