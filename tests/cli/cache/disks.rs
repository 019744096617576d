//! The cache on full, damaged, shared and contended disks.

use super::reason;
use crate::support::{Run, Sandbox, files_below, large_source, set_mode, three_modules};
use std::fs;
use std::os::unix::fs::MetadataExt;

const EXPLAIN: &[&str] = &["cache", "explain", "--format", "json", "app.hhy"];

#[test]
fn a_run_needs_no_usable_cache() {
    let sandbox = three_modules();
    for folder in ["", "app.hhy", "app.hhy/below"] {
        let hhy = |args| {
            let mut command = sandbox.command(args);
            command
                .env("HHY_CACHE", "always")
                .env("HHY_CACHE_DIR", folder)
                .env_remove("HOME")
                .env_remove("XDG_CACHE_HOME")
                .ran()
        };
        hhy(&["app.hhy"]).prints("1\n");
        assert_eq!(reason(hhy(EXPLAIN)), "unavailable");
        hhy(&["cache", "warm", "app.hhy"]).exits(4);
    }
}

#[test]
fn the_default_folder_is_private_and_entries_are_readable() {
    let sandbox = three_modules();
    let run = "umask 002; unset HHY_CACHE_DIR XDG_CACHE_HOME; HOME=$PWD $HHY run --cache always app.hhy";
    sandbox.shell(run).ran().prints("1\n");
    let folder = sandbox.path(if cfg!(target_os = "macos") { "Library/Caches/hhy" } else { ".cache/hhy" });
    let mode = |path: &std::path::Path| path.metadata().unwrap().mode() & 0o777;
    assert_eq!(mode(&folder), 0o700);
    assert_eq!(files_below(&folder).iter().map(|file| mode(file)).collect::<Vec<_>>(), [0o644; 3]);
}

#[test]
fn root_leaves_nothing_in_another_users_home() {
    let sandbox = three_modules();
    let Some(mut owner) = sandbox.as_stranger(&["run", "--cache", "always", "app.hhy"]) else { return };
    let home = sandbox.path("home");
    fs::create_dir(&home).unwrap();
    std::os::unix::fs::chown(&home, Some(65534), None).unwrap();
    let run = |command: &mut std::process::Command| {
        command
            .env("HOME", &home)
            .env_remove("HHY_CACHE_DIR")
            .env_remove("XDG_CACHE_HOME")
            .ran()
            .prints("1\n");
        files_below(&home).iter().map(|file| file.metadata().unwrap().uid()).collect::<Vec<_>>()
    };
    let mut under_sudo = sandbox.command(&["run", "--cache", "always", "app.hhy"]);
    assert!(run(&mut under_sudo).is_empty());
    assert_eq!(run(&mut owner), [65534; 3]);
    assert_eq!(run(&mut under_sudo), [65534; 3]);
}

#[test]
fn a_read_only_cache_still_hits() {
    let sandbox = three_modules();
    sandbox.always(&["cache", "warm", "app.hhy"]).exits(0);
    sandbox.shell("chmod -R a-w . ../cache").ran().exits(0);
    let reader = |args| {
        sandbox.as_stranger(args).unwrap_or_else(|| sandbox.command(args)).env("HHY_CACHE", "always").ran()
    };
    assert_eq!(reason(reader(EXPLAIN)), "none");
    reader(&["app.hhy"]).prints("1\n");
    reader(&["lib/a.hhy"]).prints("");
    assert_eq!(reason(reader(&["cache", "explain", "--format", "json", "lib/a.hhy"])), "unavailable");
    sandbox.shell("chmod -R u+w . ../cache").ran().exits(0);
}

#[test]
fn a_file_size_limit_fails_only_the_build() {
    let sandbox = three_modules();
    let good = sandbox.build(&[]);
    sandbox.write("app.hhy", large_source(300));
    let limited = |line| sandbox.shell(&format!("ulimit -f 1; exec $HHY {line}")).ran();
    for _ in 0..2 {
        limited("run --cache always app.hhy").prints("2\n");
    }
    let before = files_below(&sandbox.path(""));
    limited("build app.hhy -o app.hhyc").exits(4).says("app.hhyc").says("File too large");
    assert_eq!((sandbox.read("app.hhyc"), files_below(&sandbox.path(""))), (good, before));
    assert!(files_below(&sandbox.cache()).iter().all(|file| file.ends_with(".hhy-usage")));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let sandbox = three_modules();
    sandbox.run_cached();
    let entry = &sandbox.entries()[0];
    let good = fs::read(entry).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    let unsound = crate::forge::with_image(&good, |image| image.globals = usize::MAX);
    for damaged in [Vec::new(), good[..good.len() / 2].into(), vec![0; good.len()], flipped, unsound] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(sandbox.explain(&["app.hhy"]), "damaged");
        sandbox.run_cached().prints("1\n");
        assert_eq!(fs::read(entry).unwrap(), good);
    }
    for replacement in ["mkfifo \"$0\"", "mkdir -p \"$0/x\"", "ln -s /dev/zero \"$0\""] {
        sandbox.shell(&format!("rm \"$0\"; {replacement}")).arg(entry).ran().exits(0);
        sandbox.run_cached().prints("1\n");
        assert_eq!(sandbox.explain(&["app.hhy"]), "none");
    }
}

#[test]
fn simultaneous_runs_leave_one_entry() {
    let sandbox = three_modules();
    std::thread::scope(|scope| {
        (0..50).for_each(|_| _ = scope.spawn(|| sandbox.always(&["app.hhy"]).prints("1\n")))
    });
    assert_eq!(sandbox.entries().len(), 1);
    assert!(sandbox.hhy(&["cache", "audit", "--rebuild"]).exits(0).stdout.ends_with("1 entry, 1 sound\n"));
}

#[test]
fn a_reader_sees_a_whole_artifact_during_simultaneous_builds() {
    let sandbox = &Sandbox::new();
    (0..20).for_each(|n| sandbox.write(&format!("{n}.hhy"), format!("let n = {n}\nprint(n >= 0)\n")));
    let build = |n| sandbox.hhy(&["build", &format!("{n}.hhy"), "-o", "out.hhyc"]).exits(0);
    build(0);
    std::thread::scope(|scope| {
        let builds: Vec<_> = (0..20).map(|n| scope.spawn(move || build(n))).collect();
        while !builds.iter().all(|build| build.is_finished()) {
            sandbox.hhy(&["out.hhyc"]).prints("true\n");
        }
    });
    assert_eq!(files_below(&sandbox.path("")).len(), 21);
}

#[test]
fn the_size_stays_bounded_and_a_favourite_survives() {
    const LIMIT: u64 = 200 << 10;
    let sandbox = three_modules();
    let small = |args: &[&str]| {
        sandbox.command(args).env("HHY_CACHE", "always").env("HHY_CACHE_MAX_SIZE", "200kib").ran().exits(0)
    };
    sandbox.program(sandbox.other_hhy("compiler")).args(["cache", "warm", "app.hhy"]).ran().exits(0);
    let of_older_compiler = sandbox.entries().remove(0);
    small(&["app.hhy"]);
    for batch in 0..20 {
        small(&["app.hhy"]);
        let names: Vec<_> = (0..100).map(|n| format!("one-off/{batch}-{n}.hhy")).collect();
        names.iter().for_each(|name| sandbox.write(name, format!("print({name:?})\n")));
        small(&["cache", "warm"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>());
        let files = files_below(&sandbox.cache());
        assert!(files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= LIMIT);
        assert!(files.len() as u64 <= LIMIT / 4096, "{} files", files.len());
        assert_eq!(sandbox.explain(&["app.hhy"]), "none");
    }
    assert!(!of_older_compiler.exists());
}

#[test]
fn what_others_could_have_written_is_never_run() {
    let sandbox = three_modules();
    sandbox.run_cached();
    let entry = &sandbox.entries()[0];
    sandbox.write("other.hhy", "print(\"planted\")\n");
    sandbox.hhy(&["build", "other.hhy"]).exits(0);
    let code = crate::forge::section(&sandbox.read("other.hhyc"), hhy_format::artifact::Section::Code);
    let planted =
        crate::forge::with_section(&fs::read(entry).unwrap(), hhy_format::artifact::Section::Code, &code);
    let distrusted = |path: &std::path::Path| {
        fs::write(entry, &planted).unwrap();
        assert_eq!(sandbox.explain(&["app.hhy"]), format!("untrusted {}", path.display()));
        sandbox.run_cached().prints("1\n");
    };
    if sandbox.as_stranger(&[]).is_some() {
        std::os::unix::fs::chown(entry, Some(65534), None).unwrap();
        distrusted(entry);
    }
    for (path, mode) in
        [(entry.as_path(), 0o664), (entry.parent().unwrap(), 0o757), (&sandbox.cache(), 0o1777)]
    {
        set_mode(path, mode);
        distrusted(path);
    }
    set_mode(&sandbox.cache(), 0o755);
    sandbox.always(&["app.hhy"]).prints("planted\n");
    sandbox.hhy(&["cache", "audit"]).exits(0);
    assert!(sandbox.hhy(&["cache", "audit", "--rebuild"]).exits(2).stdout.starts_with("wrong"));
    sandbox.hhy(&["cache", "warm", "app.hhy"]).exits(0);
    sandbox.run_cached().prints("1\n");
}

#[test]
fn an_artifact_has_ordinary_permissions() {
    let sandbox = three_modules();
    sandbox.shell("umask 022; $HHY build app.hhy").ran().exits(0);
    assert_eq!(sandbox.path("app.hhyc").metadata().unwrap().mode() & 0o777, 0o644);
    sandbox.as_stranger(&["app.hhyc"]).unwrap_or_else(|| sandbox.command(&["app.hhyc"])).ran().prints("1\n");
}
