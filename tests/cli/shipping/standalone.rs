//! Programs that carry their own runtime.

use crate::support::{Run, Sandbox};

#[test]
fn it_takes_every_argument_and_keeps_its_policy() {
    let app = "print(args)\nread_text(path(\"policy.toml\"))\n";
    let sandbox = Sandbox::with(&[("tool.hhy", app), ("policy.toml", "[allow]\nread = [\"data\"]\n")]);
    sandbox
        .hhy(&["build", "--standalone", "--policy", "policy.toml", "tool.hhy"])
        .exits(0)
        .says("standalone");
    let ran = sandbox.program(sandbox.path("tool")).env_clear().args(["--", "--help", "run"]).ran();
    assert_eq!(ran.exits(4).says("PermissionError").stdout, "[\"--\", \"--help\", \"run\"]\n");
    assert_eq!(sandbox.hhy(&["inspect", "--format", "json", "tool"]).json()["standalone"], true);
    sandbox.hhy(&["verify", "--rebuild", "tool"]).exits(0);

    let mut bytes = sandbox.read("tool");
    let in_payload = bytes.len() - 30;
    bytes[in_payload] ^= 1;
    sandbox.program(sandbox.install("altered", &bytes)).ran().refused().says("checksum");
    sandbox.program(sandbox.install("cut", &bytes[..in_payload])).ran().refused().says("cut short");
}

#[test]
fn another_platform_needs_its_own_runtime() {
    let sandbox = Sandbox::with(&[("tool.hhy", "print(1)\n")]);
    let (runtime, target) = (sandbox.other_hhy("target"), format!("z{}", &sandbox.version("target")[1..]));
    let build = |options: &[&str]| {
        sandbox.hhy(&[&["build", "--standalone", "--target", &target, "tool.hhy"], options].concat())
    };
    build(&[]).refused().says("--runtime");
    build(&["--runtime", "tool.hhy"]).refused().says("needs an `hhy` executable");
    build(&["--runtime", runtime.to_str().unwrap()]).exits(0).says(&target);
    sandbox.hhy(&["verify", "tool"]).exits(0);
    sandbox
        .hhy(&["build", "--standalone", "--runtime", runtime.to_str().unwrap(), "tool.hhy"])
        .exits(0)
        .says(&target);
    sandbox.program(sandbox.path("tool")).ran().prints("1\n");
    build(&["--runtime", "tool", "-o", "second"]).refused().says("holds a program already");
}
