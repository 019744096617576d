//! `hhy build` and its options.

use crate::support::{
    Background, Run, Sandbox, eventually, files_below, large_source, point, set_mode, set_times,
    three_modules,
};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

#[path = "../../cli/versions/derive.rs"]
mod derive;

#[test]
fn the_summary_is_one_line_and_an_identical_file_is_untouched() {
    let sandbox = three_modules();
    let built =
        sandbox.hhy(&["build", "app.hhy"]).exits(0).says("built app.hhyc: 3 modules").says("sources inside");
    assert_eq!((built.stdout.as_str(), built.stderr.lines().count()), ("", 1));
    let inode = sandbox.path("app.hhyc").metadata().unwrap().ino();
    sandbox.hhy(&["build", "app.hhy"]).exits(0).says("unchanged app.hhyc");
    assert_eq!(sandbox.path("app.hhyc").metadata().unwrap().ino(), inode);
    sandbox.hhy(&["build", "--strip", "app.hhy"]).exits(0).says("sources stripped");
}

#[test]
fn an_error_leaves_the_old_artifact() {
    let sandbox = three_modules();
    let good = sandbox.build(&[]);
    for (source, message) in [
        ("export fn b() { return 1 + }\n", "lib/b.hhy:1:28: error"),
        ("export fn b() { return c }\n", "lib/b.hhy:1:24: check error"),
    ] {
        sandbox.write("lib/b.hhy", source);
        sandbox.hhy(&["build", "app.hhy"]).exits(2).says(message).says(source).says("^");
        assert_eq!(sandbox.read("app.hhyc"), good);
    }
    sandbox.build(&["--no-check"]);
    sandbox.hhy(&["app.hhyc"]).exits(1).says("CheckError");
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = three_modules();
    sandbox.write("policy.toml", "");
    sandbox.write("unrelated.hhy", "print(0)\n");
    point(&sandbox.path("link"), "lib/b.hhy");
    let contents =
        || files_below(&sandbox.path("")).iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>();
    let before = contents();
    for output in ["app.hhy", "lib/../lib/a.hhy", "link", "policy.toml", "unrelated.hhy"] {
        for option in ["-o", "--depfile"] {
            sandbox
                .hhy(&["build", "--policy", "policy.toml", "app.hhy", option, output])
                .exits(3)
                .says("will not overwrite");
        }
    }
    assert_eq!(contents(), before);
}

#[test]
fn outputs_go_to_folders_through_links_and_into_pipes() {
    let sandbox = three_modules();
    sandbox.hhy(&["build", "app.hhy", "lib/a.hhy", "-o", "both.hhyc"]).exits(3);
    sandbox
        .hhy(&["build", "app.hhy", "-o", "out/app.hhyc"])
        .exits(4)
        .says("cannot write out/app.hhyc: No such file");
    fs::create_dir(sandbox.path("out")).unwrap();
    sandbox
        .hhy(&["build", "gone.hhy", "app.hhy", "lib/a.hhy", "-o", "out"])
        .exits(4)
        .says("cannot open gone.hhy");
    assert_eq!(
        files_below(&sandbox.path("out")),
        ["out/a.hhyc", "out/app.hhyc"].map(|name| sandbox.path(name))
    );
    point(&sandbox.path("app.hhyc"), "out/real.hhyc");
    assert_eq!(sandbox.build(&[]), sandbox.read("out/real.hhyc"));
    sandbox.shell("$HHY build app.hhy -o /dev/stdout 2>/dev/null | $HHY run /dev/stdin").ran().prints("1\n");
}

#[test]
fn run_passes_on_the_arguments_and_the_status() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(args)\nexit(7)\n")]);
    assert_eq!(sandbox.hhy(&["build", "--run", "app.hhy", "--", "-x"]).exits(7).stdout, "[\"-x\"]\n");
}

#[test]
fn check_writes_nothing() {
    let sandbox = three_modules();
    let check = || sandbox.hhy(&["build", "--check", "app.hhy"]);
    check().exits(2).says("app.hhyc is missing");
    let built = sandbox.build(&[]);
    check().exits(0);
    sandbox.write("lib/b.hhy", "export fn b() { return 2 }\n");
    check().exits(2).says("app.hhyc is out of date");
    assert_eq!(sandbox.read("app.hhyc"), built);
}

#[test]
fn make_follows_the_depfile() {
    let odd = "lib/odd $name #1.hhy";
    let makefile = "app.hhyc: app.hhy\n\t$(HHY) build app.hhy --depfile app.d\n-include app.d\n";
    let sandbox = Sandbox::with(&[
        ("app.hhy", &format!("import {odd:?}\n")),
        (odd, "print(1)\n"),
        ("Makefile", makefile),
    ]);
    let make = || sandbox.shell("make -s && $HHY app.hhyc").ran().exits(0);
    let age =
        |name, seconds| set_times(&sandbox.path(name), SystemTime::now() - Duration::from_secs(seconds));
    assert_eq!(make().says("built").stdout, "1\n");
    make().prints("1\n");
    sandbox.write(odd, "print(2)\n");
    age("app.hhy", 20);
    age("app.hhyc", 10);
    assert_eq!(make().says("built").stdout, "2\n");
    fs::remove_file(sandbox.path(odd)).unwrap();
    sandbox.write("app.hhy", "print(3)\n");
    assert_eq!(make().stdout, "3\n");
}

#[test]
fn watch_follows_dependencies_and_survives_errors() {
    let sandbox = three_modules();
    let log = fs::File::create(sandbox.path("log")).unwrap();
    let _watcher = Background(
        sandbox.command(&["build", "--watch", "app.hhy"]).stdout(Stdio::null()).stderr(log).spawn().unwrap(),
    );
    let builds = |output: &str| eventually(output, || sandbox.hhy(&["app.hhyc"]).stdout == output);
    let reports =
        |text: &str| eventually(text, || String::from_utf8_lossy(&sandbox.read("log")).contains(text));
    builds("1\n");
    sandbox.write("lib/b.hhy", "export fn b( {\n");
    reports("lib/b.hhy:1:");
    sandbox.write("lib/b.hhy", "import { c } from \"../new/c.hhy\"\nexport fn b() { return c }\n");
    reports("module file was not found");
    sandbox.write("one/c.hhy", "export let c = 2\n");
    sandbox.write("two/c.hhy", "export let c = 3\n");
    for (folder, output) in [("one", "2\n"), ("two", "3\n")] {
        point(&sandbox.path("new"), folder);
        builds(output);
    }
    sandbox.write("saved", "print(4)\n");
    fs::rename(sandbox.path("saved"), sandbox.path("app.hhy")).unwrap();
    builds("4\n");
}

#[test]
fn watch_notices_a_change_in_a_folder_that_it_cannot_list() {
    let (sandbox, words) = (three_modules(), ["build", "--watch", "app.hhy"]);
    set_mode(&sandbox.path(""), 0o777);
    set_mode(&sandbox.path("lib"), 0o311);
    let mut watch = sandbox.as_stranger(&words).unwrap_or_else(|| sandbox.command(&words));
    let _watcher = Background(watch.stderr(Stdio::null()).spawn().unwrap());
    for number in 1..4 {
        sandbox.write("lib/b.hhy", format!("export fn b() {{ return {number} }}\n"));
        eventually("a new build", || sandbox.hhy(&["app.hhyc"]).stdout == format!("{number}\n"));
        // The watcher looks once more after a build, and the next change has to come later than that.
        std::thread::sleep(Duration::from_millis(200));
    }
    set_mode(&sandbox.path("lib"), 0o755);
}

#[test]
fn the_bytes_depend_on_the_sources_alone() {
    let sandbox = Sandbox::new();
    let imports: String = (0..12).map(|n| format!("import \"lib/m{n}.hhy\"\n")).collect();
    let entries: String = (0..500).map(|n| format!("key{n}: {n}, ")).collect();
    let builds: Vec<_> = (0..10)
        .map(|round| {
            let folder = format!("{}project-{round}", "deep/".repeat(round));
            sandbox.write(&format!("{folder}/app.hhy"), format!("{imports}print({{ {entries} }})\n"));
            (0..12).for_each(|n| sandbox.write(&format!("{folder}/lib/m{n}.hhy"), large_source(200 + n)));
            set_times(
                &sandbox.path(&format!("{folder}/app.hhy")),
                SystemTime::UNIX_EPOCH + Duration::from_secs(round as u64),
            );
            let (cwd, source) = if round % 2 == 0 {
                (folder.as_str(), "app.hhy".into())
            } else {
                ("", format!("{folder}/app.hhy"))
            };
            let mut build = sandbox.command(&["build", &source]);
            build
                .current_dir(sandbox.path(cwd))
                .env("TZ", format!("UTC+{round}"))
                .env("USER", &folder)
                .env("LC_ALL", ["C", "tr_TR.UTF-8"][round % 2]);
            build.ran().exits(0);
            sandbox.read(&format!("{folder}/app.hhyc"))
        })
        .collect();
    assert!(builds.iter().all(|bytes| *bytes == builds[0]));
}

#[test]
fn nothing_of_the_build_machine_is_inside() {
    let app = "# a telltale comment\nimport \"lib/a.hhy\"\nimport \"../shared.hhy\"\n";
    let sandbox = Sandbox::with(&[
        ("telltale/p/app.hhy", app),
        ("telltale/shared.hhy", "print(2)\n"),
        ("telltale-library/a.hhy", "print(1)\n"),
    ]);
    point(&sandbox.path("telltale/p/lib"), "../../telltale-library");
    let source = sandbox.path("telltale/p/app.hhy");
    sandbox
        .command(&["build", source.to_str().unwrap(), "-o", "app.hhyc"])
        .env("USER", "telltale")
        .ran()
        .exits(0);
    let bytes = sandbox.read("app.hhyc");
    let sources = hhy_format::artifact::Artifact::parse(&bytes).unwrap().sources().unwrap().concat();
    assert!(memchr::memmem::find(&[bytes, sources].concat(), b"telltale").is_none());
    fs::remove_dir_all(sandbox.path("telltale")).unwrap();
    sandbox.hhy(&["app.hhyc"]).prints("1\n2\n");
}

#[test]
fn versions_follow_the_sources_that_define_them() {
    let sandbox = Sandbox::new();
    for file in [
        "Cargo.lock",
        "Cargo.toml",
        "cli/main.rs",
        "compiler/a.rs",
        "format/src/code/a.rs",
        "loader/a.rs",
        "runtime/a.rs",
    ] {
        sandbox.write(file, "code\n");
    }
    let changes = |file, text| {
        let before = derive::versions(&sandbox.path("")).unwrap();
        sandbox.write(file, text);
        let after = derive::versions(&sandbox.path("")).unwrap();
        [before.compiler != after.compiler, before.bytecode != after.bytecode, before.kernel != after.kernel]
    };
    assert_eq!(changes("compiler/a.rs", "other\n"), [true, false, false]);
    assert_eq!(changes("Cargo.lock", "other\n"), [true, false, false]);
    assert_eq!(changes("format/src/code/a.rs", "// A comment.\ncode\n"), [true, false, false]);
    assert_eq!(changes("format/src/code/a.rs", "other\n"), [true, true, false]);
    assert_eq!(changes("loader/verify/src/a.rs", "new\n"), [true, true, false]);
    assert_eq!(changes("format/src/kernel.rs", "new\n"), [true, false, true]);
    assert_eq!(changes("compiler/.a.rs.swp", "new\n"), [false, false, false]);
}

#[test]
fn a_default_name_replaces_no_other_file() {
    let sandbox = Sandbox::with(&[("notes.hhy", "print(1)\n"), ("notes", "mine")]);
    sandbox.hhy(&["build", "--standalone", "notes.hhy"]).says("will not overwrite notes");
    assert_eq!(sandbox.text("notes"), "mine");
    for verb in ["built", "unchanged"] {
        sandbox.hhy(&["build", "--standalone", "notes.hhy", "-o", "new/bin/"]).exits(0).says(verb);
    }
}

#[test]
fn a_depfile_build_brings_an_unchanged_output_up_to_date() {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
    sandbox.hhy(&["build", "app.hhy"]).exits(0);
    sandbox.sh("touch -d 2001-01-01 app.hhyc; touch -d 2002-01-01 app.hhy");
    sandbox.hhy(&["build", "app.hhy", "--depfile", "app.d"]).exits(0).says("unchanged");
    assert_eq!(sandbox.sh("ls -t app.hhy*"), "app.hhyc\napp.hhy\n");
}
