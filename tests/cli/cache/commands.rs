//! `hhy cache audit`, `warm`, `status`, `clean` and `gate`.

use crate::support::{Run, Sandbox, files_below, large_source, three_modules};
use std::fs;

#[test]
fn an_audit_names_a_misplaced_and_a_damaged_entry() {
    let sandbox = Sandbox::with(&[("a.hhy", "print(\"a\")\n"), ("b.hhy", "print(\"b\")\n")]);
    sandbox.hhy(&["cache", "warm", "a.hhy"]).prints("stored  a.hhy\n");
    let of_a = sandbox.entries().remove(0);
    sandbox.hhy(&["cache", "warm", "b.hhy"]).exits(0);
    let of_b = sandbox.entries().into_iter().find(|entry| *entry != of_a).unwrap();
    sandbox.hhy(&["cache", "audit"]).exits(0);
    fs::copy(&of_b, &of_a).unwrap();
    fs::write(&of_b, "rubbish").unwrap();
    let audit = sandbox.hhy(&["cache", "audit", "--format", "json"]).exits(2).json();
    for (index, script) in ["a.hhy", "b.hhy"].into_iter().enumerate() {
        assert_eq!(audit["entries"][index]["script"].as_str(), sandbox.path(script).to_str());
        assert_eq!(audit["entries"][index]["status"], "damaged");
    }
    sandbox.always(&["a.hhy"]).prints("a\n");
}

#[test]
fn an_audit_says_which_input_changed() {
    let sandbox = three_modules();
    sandbox.run_cached();
    sandbox.write("lib/b.hhy", "export fn b() { return 2 }\n");
    sandbox.run_cached();
    let report = sandbox.hhy(&["cache", "audit", "--rebuild"]).exits(0).stdout;
    assert!(
        report.contains("lib/b.hhy has changed\n") && report.ends_with("2 entries, 1 sound, 1 stale\n"),
        "{report}"
    );
}

#[test]
fn clean_removes_only_the_caches_own_files() {
    let sandbox = three_modules();
    let here = |args: &[&str]| sandbox.command(args).env("HHY_CACHE_DIR", ".").ran().exits(0);
    sandbox.build(&[]);
    ["usage", "staging"].iter().for_each(|name| sandbox.write(name, "mine"));
    let before = files_below(&sandbox.path(""));
    here(&["cache", "warm", "app.hhy", "lib/a.hhy"]);
    assert_eq!(here(&["cache", "status", "--format", "json"]).json()["entries"], 2);
    assert_eq!(here(&["cache", "clean", "--format", "json"]).json()["entries"], 2);
    assert_eq!(files_below(&sandbox.path("")), before);
    assert_eq!([sandbox.text("usage"), sandbox.text("staging")], ["mine"; 2]);
}

#[test]
fn a_link_to_a_folder_that_is_away_is_left_alone() {
    let sandbox = three_modules();
    crate::support::point(&sandbox.cache(), "unmounted/cache");
    sandbox.run_cached().prints("1\n");
    assert!(sandbox.cache().is_symlink());
}

#[test]
fn bad_settings_are_usage_errors() {
    let sandbox = three_modules();
    sandbox.hhy(&["run", "--cache", "on", "app.hhy"]).exits(3).says("--cache expects auto, always or off");
    sandbox.command(&["app.hhy"]).env("HHY_CACHE", "1").ran().exits(3).says("HHY_CACHE expects");
    sandbox
        .command(&["cache", "status"])
        .env("HHY_CACHE_MAX_SIZE", "big")
        .ran()
        .exits(3)
        .says("HHY_CACHE_MAX_SIZE");
}

#[test]
fn the_gate_runs_effects_only_when_allowed() {
    let sandbox = Sandbox::with(&[("app.hhy", "append_text(path(\"log\"), \"x\")\n")]);
    sandbox.hhy(&["cache", "gate", "app.hhy"]).exits(2).says("--allow-effects");
    assert!(!sandbox.path("log").exists());
    let report =
        sandbox.hhy(&["cache", "gate", "--allow-effects", "--format", "json", "app.hhy"]).exits(0).json();
    assert_eq!(sandbox.read("log").len(), 42);
    for key in ["cold_ms", "warm_ms", "saving_ms", "share"] {
        assert!(report["workloads"][0][key].is_number(), "{report}");
    }
    assert!(!sandbox.cache().exists());
}

#[test]
fn the_gate_fails_when_auto_declines_what_pays() {
    let slow_under_auto = large_source(1000) + "if env.HHY_CACHE == \"auto\" { sleep(5s) }\n";
    let sandbox = Sandbox::with(&[("app.hhy", &slow_under_auto)]);
    sandbox.hhy(&["cache", "gate", "--check-auto", "app.hhy"]).exits(2).says("`auto` declined app.hhy");
}
