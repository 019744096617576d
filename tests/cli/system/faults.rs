//! Failures, signals and limits in the middle of work.

use super::{Running, eventually};
use crate::support::{Ran, Sandbox};
use rustix::process::Signal;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

fn start_after_shell(sandbox: &Sandbox, setup: &str, command: &Command) -> Running {
    let mut shell = sandbox.program("sh");
    shell
        .args(["-ec", &format!("{setup}; exec \"$@\""), "sh"])
        .arg(command.get_program())
        .args(command.get_args());
    Running::start(&mut shell)
}

/// Runs `command` in a process that the shell command `setup` has prepared.
pub fn after_shell(sandbox: &Sandbox, setup: &str, command: &Command) -> Ran {
    start_after_shell(sandbox, setup, command).end()
}

/// Writes more than a buffer over `out/file`, and then meets `trouble`.
fn save_that_meets(trouble: &str) -> String {
    format!(
        r#"0..100000 |> stream |> map {{ n ->
            if n == 90000 {{ {trouble} }}
            "a line of some length"
        }} |> save_lines(path("out/file"))"#
    )
}

fn with_old_file() -> Sandbox {
    Sandbox::with(&[("out/file", "old")])
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    assert_eq!([sandbox.text("out/file"), sandbox.sh("ls -A out")], ["old", "file\n"]);
}

const LONG_COMMAND: &str = r#"shell("sleep 600 & echo $! > pid.new; mv pid.new pid; wait")"#;

#[test]
fn a_failed_save_leaves_the_old_file_alone() {
    let cases: [(&[&str], _, _, _); 7] = [
        (&[], "to_int(\"x\")", 1, "ValueError"),
        (&[], "return 7", 1, "TypeError"),
        (&[], "exit(9)", 9, ""),
        (&[], "cancel()", 5, "CancelledError"),
        (&["--limit", "max_runtime=1s"], "sleep(1h)", 5, "max_runtime"),
        (
            &["--limit", "max_memory=8mib"],
            "0..99999999 |> stream |> map { [it] } |> collect",
            1,
            "max_memory",
        ),
        (&["--limit", "max_memory=8mib"], "pad_end(\"\", 900000000)", 1, "max_memory"),
    ];
    for (options, trouble, status, message) in cases {
        let sandbox = with_old_file();
        Running::start(&mut sandbox.script(options, &save_that_meets(trouble)))
            .end()
            .exits(status)
            .says(message);
        assert_untouched(&sandbox);
    }
}

#[test]
fn a_save_that_runs_out_of_room_leaves_the_old_file_alone() {
    let sandbox = with_old_file();
    let script = sandbox.script(&[], &save_that_meets(""));
    after_shell(&sandbox, "ulimit -f 600", &script).exits(4).says("cannot write out/file");
    assert_untouched(&sandbox);
}

#[test]
#[cfg(target_os = "linux")]
fn every_writer_reports_a_full_disk() {
    let server = super::servers::Server::http();
    let writers = [
        "write_text(full, \"x\")",
        "write_bytes(full, read_bytes(path(\"out/file\")))",
        "append_text(full, \"x\")",
        "0..900000 |> stream |> map(to_string) |> save_lines(full)",
        "copy(path(\"out/file\"), full, {overwrite: true})",
        "http.get(base) |> send_to(full)",
    ];
    for writer in writers {
        let sandbox = with_old_file();
        let script = super::http::against(&server, &format!("let full = path(\"/dev/full\")\n{writer}"));
        sandbox.eval(&script).exits(4).says("cannot write /dev/full: No space left on device");
        assert_untouched(&sandbox);
    }
}

#[test]
fn a_save_to_standard_output_ends_quietly_when_its_reader_goes() {
    let sandbox = Sandbox::new();
    let script = r#"0..900000 |> stream |> map(to_string) |> save_lines(path("/dev/stdout"))"#;
    let mut running = Running::start(&mut sandbox.script(&[], script));
    running.child().stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    running.end().prints("");
}

#[test]
fn each_signal_stops_the_save_and_its_children() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let sandbox = with_old_file();
        let script = sandbox.script(&[], &save_that_meets(LONG_COMMAND));
        // Under `nohup`, a hangup would stay ignored.
        let mut heeding = sandbox.program("env");
        heeding.arg("--default-signal").arg(script.get_program()).args(script.get_args());
        let running = Running::start(&mut heeding);
        sandbox.wait_for("pid");
        running.signal(signal).end().exits(5).says("CancelledError");
        assert_untouched(&sandbox);
        sandbox.wait_for_end_of("pid");
    }
}

#[test]
fn the_end_of_a_run_cleans_up_after_its_jobs() {
    for (ending, status) in [("exit(3)", 3), ("pad_end(\"\", 2000000000)", 1)] {
        let sandbox = with_old_file();
        let job = save_that_meets(LONG_COMMAND);
        let script = format!(
            "0..2 |> stream |> parallel(2) {{ if it == 0 {{ until(\"pid\") }} else {{ {job} }} }} |> for_each {{ {ending} }}"
        );
        sandbox.eval(&script).exits(status);
        assert_untouched(&sandbox);
        sandbox.wait_for_end_of("pid");
    }
}

#[test]
fn ctrl_c_is_not_taken_for_the_end_of_input() {
    let sandbox = with_old_file();
    let script =
        r#"stdin_lines() |> inspect { append_text(path("ready"), "") } |> save_lines(path("out/file"))"#;
    let mut running = Running::start(sandbox.script(&[], script).stdin(Stdio::piped()));
    running.child().stdin.as_mut().unwrap().write_all(b"one\n").unwrap();
    sandbox.wait_for("ready");
    running.signal(Signal::INT).end().exits(5);
    assert_untouched(&sandbox);
}

const ENDLESS: [&str; 12] = [
    "while true { }",
    "let mut n = 0\nwhile true { try { n = n + 1 } catch error { } }",
    "0..9000000000000000000 |> stream |> map { it % 7 } |> where { it > 9 } |> sum",
    "sleep(1h)",
    "every(1h) |> first",
    "watch(path(\"out\")) |> first",
    "read_text(path(\"pipe\"))",
    "write_text(path(\"pipe\"), \"\")",
    "copy(path(\"pipe\"), path(\"out/file\"), {overwrite: true})",
    "run([\"sleep\", \"600\"])",
    "0..4 |> stream |> parallel(4) { while true { } } |> count",
    "0..9000000000000000000 |> stream |> parallel(4) { 0 } |> sum",
];

#[test]
fn endless_work_stops_on_ctrl_c_and_at_max_runtime() {
    for work in ENDLESS {
        let sandbox = with_old_file();
        sandbox.sh("mkfifo pipe");
        let script = format!("append_text(path(\"ready\"), \"\")\n{work}");
        let running = Running::start(&mut sandbox.script(&[], &script));
        sandbox.wait_for("ready");
        running.signal(Signal::INT).end().exits(5).says("CancelledError");
        let timed = &mut sandbox.script(&["--limit", "max_runtime=100ms"], &script);
        Running::start(timed).end().exits(5).says("max_runtime");
        assert_untouched(&sandbox);
    }
}

#[test]
fn a_reader_that_never_reads_cannot_outlast_max_runtime() {
    let sandbox = Sandbox::new();
    let script = &mut sandbox.script(&["--limit", "max_runtime=200ms"], "while true { print(\"line\") }");
    Running::start(script).end().exits(5).says("max_runtime");
}

#[test]
fn runaway_allocation_ends_at_max_memory_and_cannot_be_caught() {
    let runaways = [
        "let mut s = \"sixteen bytes...\"\nwhile true { s = s + s }",
        "let mut xs = []\nwhile true { xs = [xs, {n: 1}] }",
        "read_lines(path(\"/dev/zero\")) |> first",
        "read_text(path(\"/dev/zero\"))",
        "0..2 |> stream |> parallel(2) { 0..999999999 |> stream |> map { n -> [n] } |> collect } |> count",
    ];
    for runaway in runaways {
        let sandbox = Sandbox::new();
        let script = format!("try {{\n{runaway}\n}} catch error {{ print(\"caught\") }}");
        let ran = Running::start(&mut sandbox.script(&["--limit", "max_memory=16mib"], &script)).end();
        assert_eq!(ran.exits(1).says(":0:0:").says("max_memory").stdout, "");
    }
}

#[test]
fn a_handler_may_still_save_after_a_cancellation() {
    let sandbox = Sandbox::new();
    let script = r#"try { cancel() } catch error { write_text(path("state"), error.code) }
        print(read_text(path("state")))
        show(attempt { sleep(0s) })"#;
    sandbox.eval(script).prints("HHY_CANCELLED\nHHY_CANCELLED\n");
}

#[test]
fn a_hang_up_that_was_ignored_stays_ignored() {
    let sandbox = Sandbox::new();
    let script = sandbox.script(&[], "append_text(path(\"ready\"), \"\")\nuntil(\"go\")\nsleep(0s)");
    let running = start_after_shell(&sandbox, "trap '' HUP", &script);
    sandbox.wait_for("ready");
    let running = running.signal(Signal::HUP);
    sandbox.write("go", "");
    running.end().prints("");
}

#[test]
fn output_is_flushed_before_a_wait() {
    for wait in [
        "sleep(1h)",
        "read_text(path(\"pipe\"))",
        "watch(path(\"pipe\")) |> first",
        "run([\"sleep\", \"600\"])",
    ] {
        let sandbox = Sandbox::with(&[("log", "")]);
        sandbox.sh("mkfifo pipe");
        let running =
            start_after_shell(&sandbox, "exec >log", &sandbox.script(&[], &format!("print(1)\n{wait}")));
        eventually(wait, || sandbox.text("log") == "1\n");
        running.signal(Signal::TERM).end().exits(5);
    }
}
