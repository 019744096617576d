//! A seeded, quick form of each target. It runs in a process of its own, since the artifact target forks.

use std::process::Command;

/// Enough mutants must be accepted to reach the code behind the checks, and enough refused to test those.
fn survives(target: &str, count: usize) {
    let ran = Command::new(env!("CARGO_BIN_EXE_hhy-fuzz"))
        .args([target, "try", "0", &count.to_string()])
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    let accepted: usize = String::from_utf8_lossy(&ran.stdout).trim().parse().unwrap();
    assert!((count / 20..count - count / 20).contains(&accepted), "{accepted} of {count} were accepted");
}

#[test]
fn whatever_verifies_runs_safely() {
    survives("artifact", 300);
}

#[test]
fn whatever_compiles_verifies() {
    survives("source", 1000);
}

#[test]
fn parsers_accept_or_refuse_any_input() {
    survives("parsers", 20_000);
}
