use super::faults::after_shell;
use super::{Running, eval};
use crate::support::Sandbox;
use std::os::unix::fs::MetadataExt;

#[test]
fn a_replaced_file_keeps_its_mode_and_a_copy_takes_its_source_s() {
    let sandbox = Sandbox::with(&[("tool", "old")]);
    sandbox.sh("chmod 754 tool");
    let script = r#"write_text(path("tool"), "new")
        write_text(path("fresh"), "")
        append_text(path("log"), "")
        copy(path("tool"), path("twin"))"#;
    after_shell(&sandbox, "umask 027", &sandbox.script(&[], script)).prints("");
    let modes =
        ["tool", "fresh", "log", "twin"].map(|name| sandbox.path(name).metadata().unwrap().mode() & 0o777);
    assert_eq!(modes, [0o754, 0o640, 0o640, 0o754]);
    assert_eq!(sandbox.text("twin"), "new");
}

#[test]
fn writing_to_a_link_replaces_what_it_leads_to() {
    let sandbox = Sandbox::with(&[("data/real", "old")]);
    sandbox.sh(
        "mkdir links; ln -s ../data/real links/a; ln -s links/a b; ln -s data/new dangling; ln -s ring ring",
    );
    let script = r#"show(attempt { write_text(path("dangling"), "x", {overwrite: false}) })
        show(attempt { write_text(path("ring"), "x") })
        write_text(path("b"), "through")
        write_text(path("dangling"), "made")"#;
    sandbox.eval(script).prints("HHY_IO\nHHY_IO\n");
    assert_eq!([sandbox.text("data/real"), sandbox.text("data/new")], ["through", "made"]);
    assert!(["b", "links/a", "dangling"].iter().all(|name| sandbox.path(name).is_symlink()));
}

#[test]
fn devices_and_pipes_are_written_in_place() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkfifo pipe");
    let writer = Running::start(
        &mut sandbox.script(&[], r#"0..50000 |> stream |> map { "line" } |> save_lines(path("pipe"))"#),
    );
    assert_eq!(sandbox.text("pipe"), "line\n".repeat(50_000));
    writer.end().prints("");
    let script = sandbox.script(&[], "print(1)\nwrite_text(path(\"/dev/stdout\"), \"2\\n\")\nprint(3)");
    after_shell(&sandbox, "exec >out", &script).prints("");
    assert_eq!(sandbox.text("out"), "1\n2\n3\n");
}

#[test]
fn the_longest_name_can_be_written() {
    let name = "n".repeat(255);
    eval(&format!(r#"print(read_text(write_text(path("{name}"), "ok")))"#)).prints("ok\n");
}

#[test]
fn a_pipeline_may_save_to_the_file_that_it_reads() {
    let sandbox = Sandbox::with(&[("f", &"ab\n".repeat(200_000))]);
    sandbox.eval(r#"read_lines(path("f")) |> map(upper) |> save_lines(path("f"))"#).prints("");
    assert_eq!(sandbox.text("f"), "AB\n".repeat(200_000));
}

#[test]
fn a_target_that_appears_meanwhile_survives() {
    let sandbox = Sandbox::new();
    let script = r#"["ours"] |> stream |> inspect { write_text(path("f"), "theirs") } |> save_text(path("f"), {overwrite: false})"#;
    sandbox.eval(script).exits(4).says("already exists");
    assert_eq!([sandbox.text("f"), sandbox.sh("ls -A")], ["theirs", "f\n"]);
}

#[test]
fn directories_are_made_tested_and_never_overwritten() {
    let script = r#"print(exists(path("a/b")), make_dir(path("a/b")), make_dir(path("a/b")), exists(path("a/b")))
        print(exists(path("dangling")), exists(path("file/below")))
        show(attempt { make_dir(path("file")) })
        show(attempt { write_text(path("a"), "") })
        show(attempt { copy(path("file"), path("a"), {overwrite: true}) })
        show(attempt { copy(path("a"), path("c")) })
        show(attempt { remove(path("a")) })
        show(attempt { move(path("a"), path("file")) })
        print(move(path("a"), path("z")), remove(path("z/b")), remove(path("dangling")))"#;
    let sandbox = Sandbox::with(&[("file", "")]);
    sandbox.sh("ln -s nowhere dangling");
    let refusals = "HHY_IO\n".repeat(6);
    sandbox.eval(script).prints(&format!("false a/b a/b true\nfalse false\n{refusals}z z/b dangling\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_move_to_another_file_system_carries_content_mode_and_time() {
    let (sandbox, elsewhere) =
        (Sandbox::with(&[("tool", "text")]), tempfile::tempdir_in("/dev/shm").unwrap());
    sandbox.sh("chmod 751 tool; touch -d @1000 tool");
    let target = elsewhere.path().join("tool");
    sandbox.eval(&format!(r#"move(path("tool"), path({target:?}))"#)).prints("");
    assert_eq!(
        (std::fs::read(&target).unwrap(), target.metadata().unwrap().mode() & 0o777),
        (b"text".into(), 0o751)
    );
    assert_eq!(target.metadata().unwrap().mtime(), 1000);
    assert!(!sandbox.path("tool").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_move_to_another_file_system_replaces_a_link_even_to_its_own_source() {
    let (sandbox, elsewhere) = (Sandbox::with(&[("f", "text")]), tempfile::tempdir_in("/dev/shm").unwrap());
    let target = elsewhere.path().join("f");
    std::os::unix::fs::symlink(sandbox.path("f"), &target).unwrap();
    sandbox.eval(&format!(r#"move(path("f"), path({target:?}), {{overwrite: true}})"#)).prints("");
    assert_eq!(std::fs::read(&target).unwrap(), b"text");
}
