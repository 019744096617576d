use super::{Running, eventually};
use crate::support::Sandbox;

/// A script that logs each event of a watch.
struct Watcher<'a> {
    sandbox: &'a Sandbox,
    running: Running,
    lines_seen: usize,
}

impl<'a> Watcher<'a> {
    /// Changes the file `probe` until the watch has seen it, and then removes it.
    fn start(sandbox: &'a Sandbox, events: &str, probe: &str) -> Watcher<'a> {
        sandbox.write("../log", "");
        sandbox.write(probe, "");
        let log = r#"append_text(path("../log"), join([it.kind, to_string(it.path), to_string(it.old_path)], " ") + "\n")"#;
        let running = Running::start(&mut sandbox.script(&[], &format!("{events} |> for_each {{ {log} }}")));
        eventually("the first event", || {
            sandbox.sh(&format!("echo >> {probe}"));
            !sandbox.text("../log").is_empty()
        });
        sandbox.sh(&format!("rm {probe}"));
        eventually("the probe's removal", || sandbox.text("../log").contains("removed"));
        Watcher { sandbox, running, lines_seen: sandbox.text("../log").lines().count() }
    }

    #[track_caller]
    fn expect(&mut self, commands: &str, events: &[&str]) {
        self.sandbox.sh(commands);
        eventually(commands, || {
            self.sandbox.text("../log").lines().count() >= self.lines_seen + events.len()
        });
        let log = self.sandbox.text("../log");
        assert_eq!(log.lines().skip(self.lines_seen).collect::<Vec<_>>(), events, "after `{commands}`");
        self.lines_seen += events.len();
    }
}

#[test]
fn each_kind_of_change_gives_its_event() {
    let sandbox = Sandbox::with(&[("old", "")]);
    let mut watcher = Watcher::start(&sandbox, r#"watch(path("."))"#, "probe");
    watcher.expect("echo 1 > ../new; mv ../new a", &["created a null"]);
    watcher.expect("chmod 600 old; mkdir sub; touch sub/x y.hhy-tmp-1; echo 2 >> a", &["modified a null"]);
    watcher.expect("mv a b", &["renamed b a"]);
    watcher.expect("echo 3 > ../new; mv ../new b", &["modified b null"]);
    watcher.expect("rm b; : > c", &["removed b null", "created c null"]);
    watcher.expect("mv c ..", &["removed c null"]);
}

#[test]
fn a_recursive_watch_follows_its_root_and_new_or_renamed_directories() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir real; ln -s real root");
    let mut watcher = Watcher::start(&sandbox, r#"watch(path("root"), {recursive: true})"#, "real/probe");
    watcher.expect("mkdir -p real/a/b; : > real/a/b/f", &["created root/a/b/f null"]);
    watcher.expect("mv real/a real/z", &["renamed root/z/b/f root/a/b/f"]);
    watcher.expect("sleep 0.1; echo >> real/z/b/f", &["modified root/z/b/f null"]);
    watcher.expect("rm -r real/z", &["removed root/z/b/f null"]);
    sandbox.sh("rmdir real");
    watcher.running.end().exits(4).says("IoError");
}

#[test]
fn a_single_file_is_watched_through_its_removal_and_return() {
    let sandbox = Sandbox::new();
    let mut watcher = Watcher::start(&sandbox, r#"watch(path("etc/config"))"#, "etc/config");
    watcher.expect("rmdir etc; sleep 0.1; mkdir etc; : > etc/config", &["created etc/config null"]);
    watcher.expect("touch etc/other; echo 1 > new; mv new etc/config", &["modified etc/config null"]);
    watcher.expect("sleep 0.1; echo 2 >> etc/config", &["modified etc/config null"]);
}

#[test]
fn a_directory_that_is_renamed_and_put_back_is_still_watched() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir a");
    let mut watcher = Watcher::start(&sandbox, r#"watch(path("."), {recursive: true})"#, "probe");
    for (from, to) in [("a", "b"), ("b", "a")] {
        std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    }
    watcher.expect("sleep 0.1; : > a/f", &["created a/f null"]);
}

#[test]
fn a_watch_follows_a_link_on_its_way_that_is_switched() {
    for target in ["current", "current/config"] {
        let sandbox = Sandbox::with(&[("v2/config", "")]);
        sandbox.sh("mkdir v1; ln -s v1 current");
        let mut watcher = Watcher::start(&sandbox, &format!("watch(path({target:?}))"), "v1/config");
        sandbox.sh("sleep 0.1");
        crate::support::point(&sandbox.path("current"), "v2");
        watcher.expect("", &["created current/config null"]);
        watcher.expect("sleep 0.1; echo >> v2/config", &["modified current/config null"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_single_file_is_seen_to_change_under_another_name() {
    let sandbox = Sandbox::with(&[("other/name", "")]);
    let mut watcher = Watcher::start(&sandbox, r#"watch(path("etc/config"))"#, "etc/config");
    watcher.expect("ln other/name etc/config", &["created etc/config null"]);
    watcher.expect("sleep 0.1; echo >> other/name", &["modified etc/config null"]);
}

#[test]
fn debounce_merges_the_events_of_one_file() {
    let sandbox = Sandbox::with(&[("a", "")]);
    let mut watcher = Watcher::start(&sandbox, r#"watch(path(".")) |> debounce(1h)"#, "probe");
    watcher.expect("echo >> a", &["modified a null"]);
    watcher.expect("echo >> a; sleep 0.1; echo >> a; sleep 0.1; rm a", &["removed a null"]);
}

#[test]
fn a_missing_target_is_reported_at_the_first_pull() {
    let script = "let events = watch(path(\"none\"))\nprint(type(events))\nshow(attempt { first(events) })";
    super::eval(script).prints("Stream\nHHY_IO\n");
}
