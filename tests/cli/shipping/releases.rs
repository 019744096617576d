//! Artifacts from other releases.

use crate::forge::{from_release, with_checksum_repaired};
use crate::support::{Run, Sandbox, files_below, three_modules};
use std::path::Path;

#[test]
fn other_bytecode_is_compiled_again_through_the_cache() {
    let sandbox = three_modules();
    let own = sandbox.build(&[]);
    for version in ["0.0.1", "9.0.0"] {
        sandbox.write("old.hhyc", from_release(&own, version));
        let explain = || sandbox.hhy(&["cache", "explain", "old.hhyc"]).stdout;
        assert!(explain().starts_with("miss"));
        for _ in 0..2 {
            sandbox.hhy(&["run", "--cache", "always", "old.hhyc"]).prints("1\n");
            assert!(explain().starts_with("hit"));
        }
        assert_eq!(sandbox.hhy(&["inspect", "--format", "json", "old.hhyc"]).json()["runs"], "sources");
    }
    assert!(sandbox.hhy(&["cache", "audit", "--rebuild"]).exits(0).stdout.ends_with("1 sound, 1 stale\n"));
}

#[test]
fn a_later_hhy_runs_what_this_one_builds() {
    let sandbox = three_modules();
    let later = sandbox.other_hhy("bytecode");
    sandbox.build(&[]);
    sandbox.program(&later).arg("app.hhyc").ran().prints("1\n");
    sandbox.build(&["--strip"]);
    sandbox.program(&later).arg("app.hhyc").ran().refused().says("--strip");
    sandbox.program(sandbox.other_hhy("compiler")).arg("app.hhyc").ran().prints("1\n");
}

#[test]
fn what_cannot_be_compiled_again_is_refused_but_not_as_damage() {
    let sandbox = three_modules();
    let stripped = from_release(&sandbox.build(&["--strip"]), "9.0.0");
    let mut later_envelope = stripped.clone();
    later_envelope[8] = 2;
    for bytes in [stripped, with_checksum_repaired(later_envelope)] {
        let ran =
            sandbox.run_bytes(&bytes).refused().says("given.hhyc").says("hhy 9.0.0").says("build it again");
        assert!(!ran.says(concat!("this is hhy ", env!("CARGO_PKG_VERSION"))).stderr.contains("damaged"));
    }
}

/// Each folder holds what a release built, and is never rebuilt.
#[test]
fn released_artifacts_still_run() {
    let (sandbox, fixtures) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    let artifacts: Vec<_> = files_below(&fixtures)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "hhyc"))
        .collect();
    assert!(!artifacts.is_empty());
    for artifact in artifacts {
        let signer = Some(artifact.with_extension("pub")).filter(|key| key.exists());
        let hhy = |command| {
            sandbox.command(&[command]).envs(signer.iter().map(|key| ("HHY_TRUST", key))).arg(&artifact).ran()
        };
        hhy("run").prints(&std::fs::read_to_string(artifact.with_extension("out")).unwrap());
        hhy("verify").exits(0);
    }
}
