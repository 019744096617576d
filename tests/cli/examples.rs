//! The programs of `examples/`, from source and from an artifact.

use crate::support::{Ran, Run, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn source(example: &str) -> String {
    format!("{ROOT}/examples/{example}/main.hhy")
}

/// The example, built as `tool.hhyc` beside a user's own files.
fn built(example: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.hhy(&["build", "-o", "tool.hhyc", &source(example)]).exits(0);
    sandbox
}

fn tool(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.hhy(&[&["run", "tool.hhyc"], args].concat())
}

#[test]
fn each_reports_on_its_sample_and_explains_itself() {
    for example in ["access-log", "reconcile", "disk-audit"] {
        let sandbox = built(example, &[]);
        let expected = std::fs::read_to_string(format!("{ROOT}/examples/{example}/sample.out")).unwrap();
        let (source, artifact) = (source(example), sandbox.path("tool.hhyc"));
        for args in [
            &["run", &source][..],
            &["run", "--engine", "ast", &source],
            &["run", artifact.to_str().unwrap()],
        ] {
            sandbox.command(args).current_dir(ROOT).ran().prints(&expected);
        }
        assert!(tool(&sandbox, &["--help"]).exits(0).stdout.contains("usage:"));
        tool(&sandbox, &["--tpo"]).exits(2).says("no option --tpo");
    }
}

const LOG: &str = concat!(
    "\u{feff}192.0.2.1 - - [01/May/2026:09:00:00 +0000] \"GET /a?x=1 HTTP/1.1\" 200 100\r\n",
    "\r\n",
    "a line that was cut sh\r\n",
    "192.0.2.2 - ann [01/May/2026:10:00:00 +0000] \"GET /a HTTP/2\" 304 - \"-\" \"say \\\"hi\\\"\"\r\n",
    "192.0.2.1 - - [01/May/2026:10:30:00 +0000] \"-\" 400 23",
);

#[test]
fn access_log_totals_files_and_standard_input() {
    let sandbox =
        built("access-log", &[("my.log", LOG), ("other.log", "May  1 09:00:00 host cron: started\n")]);
    let ran = sandbox.command(&["run", "tool.hhyc", "--json", "my.log", "-"]).ran_with_input(LOG);
    let summary = ran.exits(0).says("2 such as `a line that was cut sh`").json();
    assert_eq!((&summary["requests"], &summary["bytes"]), (&6.into(), &246.into()));
    assert_eq!(summary["pages"], serde_json::json!({"/a": 4, "(no request)": 2}));
    assert_eq!(summary["hours"], serde_json::json!({"09": 2, "10": 4}));
    assert_eq!(summary["clients"], serde_json::json!({"192.0.2.1": 4, "192.0.2.2": 2}));
    tool(&sandbox, &["other.log"]).exits(2).says("Common or Combined Log Format");
    tool(&sandbox, &["--top", "many"]).exits(2).says("--top needs a whole number");
    tool(&sandbox, &["absent.log"]).exits(4).says("absent.log");
}

#[test]
fn reconcile_saves_differences_as_text_and_overwrites_nothing() {
    let left = "\u{feff}Invoice,Total\r\n=1+1,\"$1,000.5\"\r\n,\r\nb,(0.07)\r\nc,0.10\r\nc,0.20";
    let sandbox = built("reconcile", &[("l.csv", left), ("r.csv", "paid,id\n0.3, C\n-0.08,b\n")]);
    let args = [
        "--key",
        "invoice,id",
        "--amount",
        "total,paid",
        "--strict",
        "--output",
        "out.csv",
        "l.csv",
        "r.csv",
    ];
    assert!(tool(&sandbox, &args).exits(1).stdout.contains("1 keys agree, 2 do not"));
    assert_eq!(
        sandbox.read("out.csv"),
        b"key,left,right,gap\n'=1+1,1000.50,,-1000.50\nB,-0.07,-0.08,-0.01\n"
    );
    tool(&sandbox, &args).exits(2).says("out.csv exists already");
}

#[test]
fn reconcile_names_the_option_for_another_dialect() {
    let sandbox = built("reconcile", &[("eu.csv", "reference;amount\na;1.234,5 €\nb;1.234\n")]);
    tool(&sandbox, &["eu.csv", "eu.csv"]).exits(2).says("--delimiter");
    tool(&sandbox, &["--delimiter", ";", "eu.csv", "eu.csv"])
        .exits(2)
        .says("eu.csv, row 2")
        .says("--decimal-comma");
    let ran = tool(&sandbox, &["--delimiter", ";", "--decimal-comma", "--strict", "eu.csv", "eu.csv"]);
    assert!(ran.exits(0).stdout.contains("2 rows, total 2468.50"));
}

#[test]
fn disk_audit_tells_copies_from_files_of_one_size() {
    let files = [("d/é/a.TXT", "same"), ("d/b.txt", "same"), ("d/c.txt", "else"), ("d/e", ""), ("d/f", "")];
    let sandbox = built("disk-audit", &files);
    std::os::unix::fs::symlink("b.txt", sandbox.path("d/link.txt")).unwrap();
    let report = tool(&sandbox, &["d/"]).exits(0).stdout;
    let inside = sandbox.command(&["run", "../tool.hhyc", "."]).current_dir(sandbox.path("d")).ran().exits(0);
    assert_eq!(inside.stdout[1..], report[1..]);
    for line in ["d: 5 files, 12 B", "  4 B  33.3%  é/", "  12 B  100.0%  .txt", "  4 B  b.txt = é/a.TXT"] {
        assert!(report.lines().any(|each| each == line), "{line:?} is not in:\n{report}");
    }
    assert!(!tool(&sandbox, &["--no-copies", "d"]).exits(0).stdout.contains("Copies"));
}
