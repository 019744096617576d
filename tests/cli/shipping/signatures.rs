//! Signing and trusting, with keys and an agent from OpenSSH.

use crate::forge::{from_release, with_checksum_repaired, with_section};
use crate::support::{Background, Run, Sandbox, eventually};
use hhy_format::artifact::{Envelope, Section};
use std::process::Stdio;

/// With the keys `mine` and `theirs`.
fn with_keys() -> Sandbox {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n"), ("policy.toml", "[allow]\n")]);
    sandbox.shell("for key in mine theirs; do ssh-keygen -q -t ed25519 -N '' -f $key; done").ran().exits(0);
    sandbox
}

#[test]
fn only_what_a_trusted_key_signed_runs() {
    let sandbox = with_keys();
    let run = |key, file| sandbox.hhy(&["run", "--trust", key, file]);
    sandbox.build(&[]);
    run("mine.pub", "app.hhyc").refused().says("is not signed");
    run("mine.pub", "app.hhy").refused().says("a source file is not signed");
    sandbox.hhy(&["sign", "--key", "mine", "app.hhyc"]).exits(0);
    assert_eq!(sandbox.read("app.hhyc"), sandbox.build(&["--sign", "mine"]));
    sandbox.hhy(&["build", "--check", "app.hhy"]).exits(0);
    sandbox.hhy(&["build", "--check", "--sign", "theirs.pub", "app.hhy"]).exits(2);

    let fingerprint = sandbox.shell("ssh-keygen -lf mine.pub | cut -d' ' -f2").ran().stdout;
    let [mine, theirs] = ["mine.pub", "theirs.pub"].map(|key| String::from_utf8(sandbox.read(key)).unwrap());
    sandbox.write("team", format!("\u{feff}# the team\n{theirs}\n{mine}").replace('\n', "\r\n"));
    for trusted in ["mine.pub", "team", mine.trim()] {
        sandbox.hhy(&["run", "--trust", trusted, "app.hhyc"]).prints("1\n");
    }
    run("theirs.pub", "app.hhyc").refused().says(fingerprint.trim());
    sandbox.command(&["app.hhyc"]).env("HHY_TRUST", "theirs.pub").ran().refused();
    run("mine", "app.hhyc").refused().says("private key");
    run("policy.toml", "app.hhyc").refused().says("line 1");
    assert!(sandbox.hhy(&["inspect", "app.hhyc"]).stdout.contains(&fingerprint));
}

#[test]
fn a_trust_file_is_read_as_openssh_writes_keys() {
    let sandbox = with_keys();
    sandbox.build(&["--sign", "mine"]);
    let run = |keys: &str| {
        sandbox.sh(&format!("{{ {keys}; }} > team"));
        sandbox.hhy(&["run", "--trust", "team", "app.hhyc"])
    };
    run("ssh-keygen -q -t ecdsa -N '' -f curve; cat curve.pub mine.pub").prints("1\n");
    run("cat curve.pub").refused().says("no Ed25519");
    run("tr ' ' '\\t' < mine.pub").prints("1\n");
    run("cut -c 1-40 mine.pub").refused().says("line 1 is not a public key");
    for before in ["ada@example.test", "ada@example.test namespaces=\"git\"", "cert-authority"] {
        run(&format!("echo '{before}' $(cat mine.pub)")).refused().says("line 1 has names or options");
    }
}

#[test]
fn a_rebuild_keeps_a_signature_that_holds_and_warns_of_one_that_does_not() {
    let sandbox = with_keys();
    let signed = sandbox.build(&["--sign", "mine"]);
    sandbox.hhy(&["build", "app.hhy"]).exits(0).says("unchanged").says("signed by");
    assert_eq!(sandbox.read("app.hhyc"), signed);
    sandbox.write("app.hhy", "print(2)\n");
    sandbox.hhy(&["build", "app.hhy"]).exits(0).says("warning: app.hhyc is no longer signed");
    sandbox.hhy(&["run", "--trust", "mine.pub", "app.hhyc"]).refused().says("is not signed");
}

#[test]
fn the_signature_covers_every_byte() {
    let sandbox = with_keys();
    let good = sandbox.build(&["--sign", "mine", "--policy", "policy.toml"]);
    let mut trust = hhy_store::signature::Trust::default();
    trust.add(&sandbox.read("mine.pub")).unwrap();
    let is_trusted =
        |bytes: &[u8]| Envelope::parse(bytes).is_ok_and(|envelope| trust.check(&envelope).is_ok());
    assert!(is_trusted(&good));
    for at in 0..good.len() - 4 {
        let mut altered = good.clone();
        altered[at] ^= 1;
        assert!(!is_trusted(&with_checksum_repaired(altered)), "byte {at}");
    }
    for altered in
        [with_section(&good, Section::Policy, b"[allow]\nread = true\n"), from_release(&good, "0.0.1")]
    {
        sandbox.write("altered.hhyc", altered);
        sandbox.hhy(&["run", "--trust", "mine.pub", "altered.hhyc"]).refused().says("altered after signing");
        sandbox.hhy(&["verify", "altered.hhyc"]).refused();
    }
}

#[test]
fn openssh_makes_the_same_signature() {
    let sandbox = with_keys();
    let signed = sandbox.build(&["--sign", "mine"]);
    let (section, digest) = Envelope::parse(&signed).unwrap().signature().unwrap();
    sandbox.write("digest", digest);
    sandbox
        .shell(
            "ssh-keygen -Y sign -n hhy-artifact -f mine digest && grep -v '^-' digest.sig | base64 -d > raw",
        )
        .ran()
        .exits(0);
    assert!(sandbox.read("raw").ends_with(&section[32..]));
}

#[test]
fn an_agent_signs_for_a_public_key() {
    let sandbox = with_keys();
    let socket = sandbox.path("agent");
    let _agent = Background(
        sandbox.program("ssh-agent").args(["-D", "-a"]).arg(&socket).stdout(Stdio::null()).spawn().unwrap(),
    );
    eventually("the agent takes the key", || {
        sandbox.shell("ssh-add mine").env("SSH_AUTH_SOCK", &socket).ran().status == 0
    });
    let sign =
        |key| sandbox.command(&["build", "--sign", key, "app.hhy"]).env("SSH_AUTH_SOCK", &socket).ran();
    sign("theirs.pub").refused().says("ssh-add");
    sandbox.hhy(&["build", "--sign", "mine.pub", "app.hhy"]).refused().says("SSH_AUTH_SOCK");
    sign("mine.pub").exits(0);
    sandbox.hhy(&["run", "--trust", "mine.pub", "app.hhyc"]).prints("1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_passphrase_is_asked_for_on_the_terminal() {
    use std::io::Write;
    let sandbox = with_keys();
    sandbox.shell("ssh-keygen -q -t ed25519 -a 1 -N sesame -f locked").ran().exits(0);
    sandbox.shell("setsid -w $HHY build --sign locked app.hhy").ran().refused().says("no terminal");
    for (passphrase, status) in [("wrong", 2), ("sesame", 0)] {
        let mut script =
            sandbox.shell("exec script -qec \"$HHY build --sign locked app.hhy\" /dev/null > screen");
        let mut terminal = Background(script.stdin(Stdio::piped()).spawn().unwrap());
        let screen = || std::fs::read_to_string(sandbox.path("screen")).unwrap_or_default();
        eventually("the prompt", || screen().contains("Passphrase for locked"));
        let mut keyboard = terminal.0.stdin.take().unwrap();
        writeln!(keyboard, "{passphrase}").unwrap();
        assert_eq!(terminal.0.wait().unwrap().code(), Some(status), "{}", screen());
        std::fs::remove_file(sandbox.path("screen")).unwrap();
    }
    sandbox.hhy(&["run", "--trust", "locked.pub", "app.hhyc"]).prints("1\n");
}

#[test]
fn a_standalone_program_can_be_signed() {
    let sandbox = with_keys();
    sandbox.hhy(&["build", "--standalone", "app.hhy"]).exits(0);
    sandbox.hhy(&["sign", "--key", "mine", "app"]).exits(0);
    sandbox.program(sandbox.path("app")).env("HHY_TRUST", "mine.pub").ran().prints("1\n");
    sandbox.hhy(&["verify", "--trust", "theirs.pub", "app"]).refused();
}
