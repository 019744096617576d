//! Fails each file operation of a build, a cache store and a save in turn, and kills the process at each.
#![cfg(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64")))]

use crate::support::{Ran, Run, Sandbox, files_below, set_times, three_modules};
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

const NOTE: &str = "fault injected\n";
const KILLED: i32 = -1;

/// Runs `hhy` once for each fault. `check` also restores what the next run needs.
fn with_each_fault(sandbox: &Sandbox, args: &[&str], mut check: impl FnMut(Ran)) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/faults.c");
    sandbox.program("cc").args(["-shared", "-fPIC", "-o", "../faults.so", source]).ran().exits(0);
    for kills in [false, true] {
        for number in 1.. {
            let mut command = sandbox.command(args);
            command.env("LD_PRELOAD", sandbox.path("../faults.so")).env("FAULT_AT", number.to_string());
            let ran = command.envs(kills.then_some(("FAULT_KILLS", "1"))).ran();
            let was_injected = ran.stderr.contains(NOTE);
            assert_eq!(ran.status == KILLED, kills && was_injected, "operation {number}: {ran:#?}");
            check(Ran { stderr: ran.stderr.replace(NOTE, ""), ..ran });
            if !was_injected {
                assert!(number > 5, "only {number} operations were seen");
                break;
            }
        }
    }
}

fn temporary_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    files_below(&sandbox.path(".."))
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "tmp"))
        .collect()
}

/// Checks that the next write, some time later, clears what killed processes have left.
fn leftovers_are_cleared(sandbox: &Sandbox, write: impl FnOnce()) {
    let leftovers = temporary_files(sandbox);
    assert!(!leftovers.is_empty());
    leftovers.iter().for_each(|file| set_times(file, SystemTime::UNIX_EPOCH));
    write();
    assert_eq!(temporary_files(sandbox), [""; 0].map(PathBuf::from));
}

#[test]
fn a_build_leaves_the_old_artifact_or_the_new() {
    let sandbox = three_modules();
    let (old, new) = (sandbox.build(&["--strip"]), sandbox.build(&[]));
    sandbox.write("app.hhyc", &old);
    with_each_fault(&sandbox, &["build", "app.hhy"], |ran| {
        let found = sandbox.read("app.hhyc");
        match ran.status {
            KILLED => assert!(found == old || found == new),
            0 => assert!(found == new),
            2 | 4 => assert!(found == old && temporary_files(&sandbox).is_empty(), "{ran:#?}"),
            _ => panic!("{ran:#?}"),
        }
        assert!(sandbox.build(&[]) == new);
        sandbox.write("app.hhyc", &old);
    });
    leftovers_are_cleared(&sandbox, || _ = sandbox.build(&[]));
}

#[test]
fn a_cache_store_never_spoils_a_run() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
    let run = ["run", "--cache", "always", "app.hhy"];
    with_each_fault(&sandbox, &run, |ran| {
        if ran.status != KILLED && !ran.stderr.starts_with("hhy: cannot open app.hhy") {
            ran.prints("1\n");
        }
        sandbox.hhy(&["cache", "audit"]).exits(0);
        sandbox.hhy(&run).prints("1\n");
        assert!(sandbox.hhy(&["cache", "explain", "app.hhy"]).stdout.starts_with("hit"));
        match temporary_files(&sandbox).is_empty() {
            true => fs::remove_dir_all(sandbox.cache()).unwrap(),
            false => {
                leftovers_are_cleared(&sandbox, || {
                    sandbox.write("other.hhy", "print(2)\n");
                    sandbox.hhy(&["cache", "warm", "other.hhy"]).exits(0);
                });
                fs::remove_dir_all(sandbox.cache()).unwrap();
            }
        }
    });
}

#[test]
fn a_save_leaves_the_old_file_or_the_new() {
    let script = "0..30000 |> stream |> map { n -> to_string(n) } |> save_lines(path(\"out.txt\"))\n";
    let sandbox = Sandbox::with(&[("app.hhy", script), ("out.txt", "old\n")]);
    let new: String = (0..30_000).map(|n| format!("{n}\n")).collect();
    with_each_fault(&sandbox, &["run", "--cache", "off", "app.hhy"], |ran| {
        let found = String::from_utf8(sandbox.read("out.txt")).unwrap();
        match ran.status {
            KILLED => assert!(found == "old\n" || found == new),
            0 => assert!(found == new),
            4 => assert!(found == "old\n" && files_below(&sandbox.path("")).len() == 2, "{ran:#?}"),
            _ => panic!("{ran:#?}"),
        }
        sandbox.write("out.txt", "old\n");
    });
}
