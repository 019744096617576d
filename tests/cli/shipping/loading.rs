//! What an artifact carries, and which files are refused.

use crate::forge::{from_release, section, with_checksum_repaired, with_image, with_section};
use crate::support::{Run, Sandbox, three_modules};
use hhy_format::artifact::{Artifact, Section, pack_source};
use std::fs;

fn one_line() -> (Sandbox, Vec<u8>) {
    let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
    let bytes = sandbox.build(&[]);
    (sandbox, bytes)
}

#[test]
fn every_cut_flip_and_addition_is_refused() {
    let (sandbox, good) = one_line();
    for at in 0..good.len() {
        sandbox.run_bytes(&good[..at]).refused().says("given.hhyc");
        let mut flipped = good.clone();
        flipped[at] ^= 1 << (at % 8);
        sandbox.run_bytes(&flipped).refused().says("given.hhyc");
    }
    sandbox.run_bytes(&good[..100]).says(&format!("cut short at byte 100 of {}", good.len()));
    sandbox
        .run_bytes(&[&good[..], b"\n"].concat())
        .refused()
        .says(&format!("should end at byte {}", good.len()));
}

#[test]
fn unsound_code_is_refused_under_a_correct_checksum() {
    let (sandbox, good) = one_line();
    let in_uncalled_function = with_image(&good, |image| {
        image.code.push(*bytemuck::from_bytes(&[0xff; 8]));
        image.end_function(image.functions[0]);
    });
    sandbox.run_bytes(&in_uncalled_function).refused().says("fails verification").says("instruction 0");
    let mut huge_count = section(&good, Section::Code);
    huge_count[..4].fill(0xff);
    sandbox.run_bytes(&with_section(&good, Section::Code, &huge_count)).refused().says("fails verification");
    sandbox.run_bytes(&with_section(&good, Section::Assets, &[0xff; 8])).refused().says("assets section");
}

#[test]
fn no_change_under_a_correct_checksum_upsets_the_reader() {
    let sandbox = three_modules();
    sandbox.write("lib/b.hhy", "export fn b() { return length(asset(\"a.hhy\")) }\n");
    sandbox.write("policy.toml", "[allow]\n");
    let (good, mut random) = (sandbox.build(&["--policy", "policy.toml"]), fastrand::Rng::with_seed(1));
    let reads = |bytes: &[u8]| {
        let artifact = Artifact::parse(bytes).ok()?;
        let (manifest, sources) = (artifact.manifest(), hhy_store::Sources::carried_by(&artifact));
        manifest.ok().and(sources.ok())
    };
    let refusals = (0..20_000).filter(|_| {
        let mut bytes = good.clone();
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..good.len())] = [0, 0xff, 0xfd, random.u8(..)][random.usize(..4)];
        }
        reads(&with_checksum_repaired(bytes)).is_none()
    });
    assert!(reads(&good).is_some() && refusals.count() > 5000);
}

#[test]
fn what_is_past_a_limit_is_refused_in_little_memory() {
    let (sandbox, good) = one_line();
    let capped = |line| sandbox.shell(&format!("ulimit -d 262144; exec $HHY {line}")).ran();
    let grow = |name, start: &[u8]| {
        sandbox.write(name, start);
        fs::File::options().write(true).open(sandbox.path(name)).unwrap().set_len(1 << 30).unwrap();
    };
    grow("long.hhyc", &good);
    capped("long.hhyc").refused().says("should end at");
    grow("long.hhy", b"print(1)\n");
    capped("long.hhy").exits(4).says("limit of 256 MiB");

    sandbox.write("policy.hhyc", with_section(&good, Section::Policy, &vec![b'\n'; 2 << 20]));
    capped("policy.hhyc").refused().says("limit of 1 MiB");
    sandbox.write(
        "policy.hhyc",
        with_section(&good, Section::Policy, format!("a = {}", "[".repeat(500_000)).as_bytes()),
    );
    capped("policy.hhyc").refused().says("cannot enforce");

    let claim = |len: u32, count: u32| {
        let block = vec![0; 1 << 20];
        let module = [&len.to_le_bytes()[..], &(block.len() as u32).to_le_bytes(), &block].concat();
        sandbox.write(
            "bomb.hhyc",
            with_section(
                &good,
                Section::Sources,
                &[count.to_le_bytes().into(), module.repeat(count as usize)].concat(),
            ),
        );
        capped("run --engine ast bomb.hhyc").refused()
    };
    claim(250 << 20, 5).says("limit of 1024 MiB");
    claim(u32::MAX, 1).says("sources section");
    assert!(pack_source(&[b' '; 1 << 20]).len() > (1 << 20) / 255, "the bound on a block's growth must hold");
}

#[test]
fn an_error_reads_as_it_does_from_source() {
    let sandbox = three_modules();
    sandbox.write("lib/b.hhy", "fn deepest(x) {\n    return x[3]\n}\nexport fn b() { return deepest([]) }\n");
    let from_source = sandbox
        .hhy(&["app.hhy"])
        .exits(1)
        .says("lib/b.hhy:2:13: runtime error: IndexError")
        .says("in deepest");
    let (whole, stripped) = (sandbox.build(&[]), sandbox.build(&["--strip"]));
    fs::remove_dir_all(sandbox.path("lib")).unwrap();
    assert_eq!(sandbox.run_bytes(&whole), from_source);
    let places = |stderr: &str| {
        stderr.lines().filter(|line| line.contains(".hhy:")).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(places(&sandbox.run_bytes(&stripped).stderr), places(&from_source.stderr));
}

#[test]
fn an_error_gets_the_advice_that_it_does_from_source() {
    let sandbox = Sandbox::with(&[("app.hhy", "let total = 1\nprint(totl)\n")]);
    let from_source = sandbox.hhy(&["app.hhy"]).exits(1).says("help: did you mean `total`?");
    let built = sandbox.build(&["--no-check"]);
    assert_eq!(sandbox.run_bytes(&built), from_source);
    sandbox.write("old.hhyc", from_release(&built, "0.0.1"));
    for _ in 0..2 {
        assert_eq!(sandbox.hhy(&["run", "--cache", "always", "old.hhyc"]), from_source);
    }
}

#[test]
fn a_source_that_unpacks_to_another_length_is_refused() {
    let (sandbox, good) = one_line();
    for change in [-1, 1] {
        let mut sources = section(&good, Section::Sources);
        sources[4] = sources[4].wrapping_add_signed(change);
        sandbox.write("other.hhyc", with_section(&good, Section::Sources, &sources));
        sandbox.hhy(&["run", "--engine", "ast", "other.hhyc"]).refused().says("sources section");
    }
}

#[test]
fn modules_and_assets_are_inside_and_other_files_are_not() {
    let sandbox = Sandbox::with(&[
        ("src/app.hhy", "if length(args) > 0 { import \"lib/rare.hhy\" }\nread_text(path(\"data.txt\"))\n"),
        ("src/lib/rare.hhy", "print(asset(\"page.txt\"), byte_length(asset_bytes(\"../logo.bin\")))\n"),
        ("src/lib/page.txt", "page"),
        ("src/data.txt", "data"),
    ]);
    sandbox.write("src/logo.bin", [0xff, 0, 1]);
    sandbox.hhy(&["build", "src/app.hhy", "-o", "app.hhyc"]).exits(0).says("2 assets");
    fs::remove_dir_all(sandbox.path("src")).unwrap();
    for engine in ["bytecode", "ast"] {
        let ran = sandbox
            .hhy(&["run", "--engine", engine, "app.hhyc", "rare"])
            .exits(4)
            .says("cannot open")
            .says("data.txt");
        assert_eq!(ran.stdout, "page 3\n");
    }
}

#[test]
fn a_file_is_known_by_its_content() {
    let (sandbox, good) = one_line();
    for name in ["renamed", "renamed.hhy"] {
        sandbox.write(name, &good);
        sandbox.hhy(&[name]).prints("1\n");
        for command in ["build", "check", "fmt"] {
            sandbox.hhy(&[command, name]).refused().says("is a compiled artifact");
        }
    }
    sandbox.write("mangled", [&good[..5], &good[6..]].concat());
    sandbox.hhy(&["mangled"]).refused().says("is damaged");
    sandbox.run_bytes(b"print(1)\n").refused().says("is text, not an artifact");
    sandbox.run_bytes(b"").refused().says("is empty");
    sandbox.hhy(&["run", "."]).exits(4).says("Is a directory");
    sandbox.hhy(&["run", crate::support::HHY]).refused().says("native executable");
    sandbox.hhy(&["inspect", "app.hhy"]).refused().says("is not an artifact");
}

#[test]
fn an_import_has_to_be_a_regular_file() {
    let sandbox = Sandbox::with(&[("app.hhy", "import \"pipe\"\n")]);
    sandbox.shell("mkfifo pipe; $HHY app.hhy").ran().exits(4).says("cannot open module");
}

#[test]
fn a_pinned_target_is_enforced() {
    let (sandbox, _) = one_line();
    let here = sandbox.version("target");
    sandbox.run_bytes(&sandbox.build(&["--target", &here])).prints("1\n");
    sandbox
        .run_bytes(&sandbox.build(&["--target", "s390x-unknown-linux-gnu"]))
        .refused()
        .says("s390x-unknown-linux-gnu")
        .says(&here);
    sandbox.hhy(&["build", "--target", "linux", "app.hhy"]).exits(3);
}
