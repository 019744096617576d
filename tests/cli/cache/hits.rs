//! What is a hit, and what a miss.

use super::reason;
use crate::support::{HHY, Run, Sandbox, files_below, large_source, point, set_times, three_modules};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

#[test]
fn an_edit_shows_although_size_and_time_stay() {
    let sandbox = Sandbox::new();
    for number in 100..200 {
        sandbox.write("app.hhy", format!("print({number})\n"));
        set_times(&sandbox.path("app.hhy"), SystemTime::UNIX_EPOCH);
        sandbox.always(&["app.hhy"]).prints(&format!("{number}\n"));
    }
}

#[test]
fn a_dependency_can_change_go_and_come_back() {
    let sandbox = three_modules();
    sandbox.run_cached().prints("1\n");
    sandbox.write("lib/b.hhy", "export fn b() { return 2 }\n");
    sandbox.run_cached().prints("2\n");
    fs::remove_file(sandbox.path("lib/b.hhy")).unwrap();
    for _ in 0..2 {
        sandbox.run_cached().exits(1).says("ModuleNotFoundError");
    }
    sandbox.write("lib/b.hhy", "export fn b( {\n");
    assert_eq!(sandbox.explain(&["app.hhy"]), "dependency lib/b.hhy");
    for _ in 0..2 {
        sandbox.run_cached().exits(2).says("lib/b.hhy:1:");
    }
}

#[test]
fn an_asset_is_a_dependency() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(asset(\"page.txt\"))\n"), ("page.txt", "one")]);
    sandbox.run_cached().prints("one\n");
    sandbox.run_cached().prints("one\n");
    sandbox.write("page.txt", "two");
    assert_eq!(sandbox.explain(&["app.hhy"]), "dependency page.txt");
    sandbox.run_cached().prints("two\n");
}

#[test]
fn two_names_becoming_one_file_is_a_change() {
    let module = "print(\"body\")\n";
    let sandbox = Sandbox::with(&[
        ("app.hhy", "import \"a.hhy\"\nimport \"b.hhy\"\n"),
        ("a.hhy", module),
        ("b.hhy", module),
    ]);
    sandbox.run_cached().prints("body\nbody\n");
    point(&sandbox.path("b.hhy"), "a.hhy");
    sandbox.run_cached().prints("body\n");
}

#[test]
fn timestamps_decide_nothing() {
    let sandbox = three_modules();
    sandbox.run_cached();
    let inode = || fs::metadata(&sandbox.entries()[0]).unwrap().ino();
    let before = inode();
    for time in [SystemTime::UNIX_EPOCH, SystemTime::now() + Duration::from_secs(365 * 86_400)] {
        files_below(&sandbox.path("..")).iter().for_each(|file| set_times(file, time));
        assert_eq!(sandbox.explain(&["app.hhy"]), "none");
        sandbox.run_cached().prints("1\n");
        assert_eq!(
            (inode(), fs::metadata(&sandbox.entries()[0]).unwrap().modified().unwrap()),
            (before, time)
        );
    }
}

#[test]
fn no_run_mixes_two_releases() {
    let sandbox = Sandbox::new();
    for n in [1, 2] {
        sandbox.write(
            &format!("releases/{n}/app.hhy"),
            format!("import {{ a }} from \"lib/a.hhy\"\nprint({n} * 10 + a)\n"),
        );
        sandbox.write(&format!("releases/{n}/lib/a.hhy"), format!("export let a = {n}\n"));
    }
    for (n, expected) in [(1, "absent"), (2, "source current/app.hhy"), (1, "none")] {
        point(&sandbox.path("current"), &format!("releases/{n}"));
        assert_eq!(sandbox.explain(&["current/app.hhy"]), expected);
        sandbox.always(&["current/app.hhy"]).prints(&format!("{n}{n}\n"));
    }
    let done = AtomicBool::new(false);
    let runs: Vec<_> = std::thread::scope(|scope| {
        let releases = ["releases/1", "releases/2"].into_iter().cycle().take_while(|_| !done.load(Relaxed));
        scope.spawn(|| releases.for_each(|release| point(&sandbox.path("current"), release)));
        let runs = (0..100).map(|_| sandbox.always(&["current/app.hhy"])).collect();
        done.store(true, Relaxed);
        runs
    });
    // The kernel itself may fail to follow a link at the moment when it is replaced.
    let opened = runs.iter().filter(|ran| !ran.stderr.starts_with("hhy: cannot open current/app.hhy"));
    assert!(
        opened.inspect(|ran| assert!(["11\n", "22\n"].contains(&ran.stdout.as_str()), "{ran:#?}")).count()
            > 50
    );
}

#[test]
fn a_moved_project_hits_and_forgets_its_old_folder() {
    let sandbox = Sandbox::with(&[("old/app.hhy", "import \"lib/a.hhy\"\n"), ("old/lib/a.hhy", "[1][2]\n")]);
    sandbox.always(&["old/app.hhy"]).exits(1);
    fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
    assert_eq!(sandbox.explain(&["new/app.hhy"]), "none");
    let ran = sandbox.always(&["new/app.hhy"]).says("new/lib/a.hhy:1:");
    assert_eq!(ran, sandbox.hhy(&["run", "--cache", "off", "new/app.hhy"]));
}

#[test]
fn two_builds_of_hhy_keep_their_own_entries() {
    for part in ["compiler", "kernel", "target"] {
        let sandbox = three_modules();
        let other = sandbox.other_hhy(part);
        let with =
            |hhy: &Path, args: &[&str]| sandbox.program(hhy).args(args).env("HHY_CACHE", "always").ran();
        for (hhy, expected) in
            [(Path::new(HHY), "absent"), (&other, part), (Path::new(HHY), "none"), (&other, "none")]
        {
            assert_eq!(reason(with(hhy, &["cache", "explain", "--format", "json", "app.hhy"])), expected);
            with(hhy, &["app.hhy"]).prints("1\n");
        }
        assert_eq!(sandbox.entries().len(), 2);
    }
}

#[test]
fn arguments_and_environment_hit_but_a_policy_misses() {
    let sandbox = three_modules();
    sandbox.write("policy.toml", "[allow]\n");
    sandbox.run_cached();
    let varied = ["run", "--cache", "always", "--no-jit", "--limit", "max_recursion=99", "app.hhy", "x"];
    sandbox.command(&varied).env("NO_COLOR", "1").env("OTHER", "value").ran().prints("1\n");
    assert_eq!(sandbox.entries().len(), 1);
    assert_eq!(sandbox.explain(&["--policy", "policy.toml", "app.hhy"]), "policy");
    sandbox.always(&["run", "--policy", "policy.toml", "app.hhy"]).prints("1\n");
    assert_eq!(sandbox.explain(&["--policy", "policy.toml", "app.hhy"]), "none");
}

#[test]
fn explain_names_the_cause_and_changes_nothing() {
    let sandbox = three_modules();
    assert_eq!(sandbox.explain(&["app.hhy"]), "absent");
    assert!(!sandbox.cache().exists());
    sandbox.run_cached();
    sandbox.write("lib/b.hhy", "export fn b() { return 2 }\n");
    sandbox.always(&["cache", "explain", "app.hhy"]).prints("miss (dependency): lib/b.hhy has changed\n");
    sandbox.write("app.hhy", "print(3)\n");
    assert_eq!(sandbox.explain(&["app.hhy"]), "source app.hhy");
    assert_eq!(sandbox.explain(&["--cache", "off", "app.hhy"]), "unavailable");
    assert_eq!(sandbox.entries().len(), 1);
}

#[test]
fn auto_stores_only_what_pays() {
    let sandbox = Sandbox::with(&[("small.hhy", "print(1)\n"), ("large.hhy", &large_source(3000))]);
    // An unoptimized compiler can come near the threshold even on one line, so it gets a few tries.
    assert!((0..5).any(|_| {
        _ = fs::remove_dir_all(sandbox.cache());
        sandbox.hhy(&["small.hhy"]).prints("1\n");
        !sandbox.cache().exists() && sandbox.explain(&["--cache", "auto", "small.hhy"]) == "not_admitted"
    }));
    sandbox.hhy(&["run", "--cache", "off", "large.hhy"]).prints("2\n");
    sandbox.write("slow.hhy", large_source(100) + "sleep(2s)\n");
    sandbox.hhy(&["slow.hhy"]).prints("2\n");
    assert!(!sandbox.cache().exists());
    sandbox.hhy(&["large.hhy"]).prints("2\n");
    assert_eq!(sandbox.explain(&["large.hhy"]), "none");
}

#[test]
fn a_bucket_keeps_only_a_few_candidates() {
    let sandbox = three_modules();
    for number in 0..20 {
        sandbox.write("lib/b.hhy", format!("export fn b() {{ return {number} }}\n"));
        sandbox.always(&["app.hhy"]).prints(&format!("{number}\n"));
    }
    assert_eq!((sandbox.entries().len(), sandbox.explain(&["app.hhy"]).as_str()), (8, "none"));
}
