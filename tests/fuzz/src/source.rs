//! Source text through the parser, checker, compiler and formatter. Whatever compiles must verify.

use crate::{bytes, pick};
use fastrand::Rng;
use hhy_format::artifact::{Artifact, Builder, Graph, GraphModule, Stamp, Target};
use hhy_format::limits::COMPILER_STACK_BYTES;
use hhy_project::{BuildOptions, Program};
use hhy_store::{Buffer, Content, Sources};
use std::sync::LazyLock;

/// Each file's name and text. The first is the entry script.
pub type Files = Vec<(String, Vec<u8>)>;

const GENERATED_PROGRAMS: u64 = 60;
const LARGEST_SEED: usize = 8 << 10;

/// The conformance cases, each file by itself, and generated programs.
pub fn programs() -> Vec<Files> {
    let cases = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance"));
    let cases = (cases.sort_by_file_name().into_iter().flatten())
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "hhy"))
        .filter_map(|entry| fs_err::read(entry.path()).ok().filter(|text| text.len() <= LARGEST_SEED))
        .map(|text| vec![("main.hhy".into(), text)]);
    let generated = (0..GENERATED_PROGRAMS).map(|seed| {
        let mut files = hhy_generator::Program::generate(seed).files;
        files.sort_by_key(|(name, _)| name != "main.hhy");
        files.into_iter().map(|(name, lines)| (name, (lines.join("\n") + "\n").into_bytes())).collect()
    });
    cases.chain(generated).collect()
}

pub fn seeds() -> Vec<Vec<u8>> {
    programs().into_iter().flatten().map(|(_, text)| text).collect()
}

/// Any file can import any other, by its name.
fn program(files: Files) -> Program {
    let targets = (0..).zip(&files).flat_map(|(id, (name, _))| {
        [name.clone(), format!("./{name}")].map(|literal| (literal, Target::Module(id)))
    });
    let imports: Vec<_> = targets.collect();
    let module = |(path, _): &(String, _)| GraphModule {
        path: path.clone(),
        imports: imports.clone(),
        assets: Vec::new(),
    };
    Program::from_sources(Sources {
        graph: Graph { modules: files.iter().map(module).collect(), assets: Vec::new() },
        modules: files.into_iter().map(|(_, text)| Content::new(Buffer::Heap(text), None)).collect(),
        assets: Vec::new(),
    })
}

/// The artifact, unless the entry script does not compile.
pub fn build(files: Files, strip: bool) -> Option<Vec<u8>> {
    let builder = Builder { version: "0", language: "0", bytecode: "0", kernel: "0", target: "any" };
    let stamp = Stamp { builder, compiler: "0", policy: None, recompiled_from: None };
    let build = || program(files).build(BuildOptions { stamp, check: false, strip });
    hhy_host::with_stack(COMPILER_STACK_BYTES, build).ok().map(|built| built.artifact)
}

/// Moves lines and words about, within the text or from a seed, since most changes to bytes end in the lexer.
pub fn mutate(text: &[u8], rng: &mut Rng) -> Vec<u8> {
    static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(seeds);
    let separators = pick(rng, &[&b"\n"[..], b"\n", b" ", b" ,()[]{}", b""]);
    let donor = if rng.bool() { text } else { &SEEDS[rng.usize(..SEEDS.len())] };
    let [mut pieces, donated] =
        [text, donor].map(|text| text.split_inclusive(|byte| separators.contains(byte)).collect::<Vec<_>>());
    if pieces.len() < 2 || donated.is_empty() {
        return bytes::mutate(text, rng);
    }
    let (at, from) = (rng.usize(..pieces.len()), rng.usize(..donated.len()));
    let taken = &donated[from..donated.len().min(from + rng.usize(..4))];
    pieces.splice(at..at + rng.usize(..2), taken.iter().copied());
    pieces.concat()
}

/// Says whether it compiled.
pub fn check(text: &[u8]) -> bool {
    hhy_host::with_stack(COMPILER_STACK_BYTES, || {
        let alone = |text: &[u8]| vec![("main.hhy".to_owned(), text.to_vec())];
        hhy_syntax::check(&program(alone(text)).project);
        let parses = hhy_syntax::parse(text).is_ok();
        if let Ok(Some(formatted)) = hhy_syntax::format(text) {
            assert!(
                matches!(hhy_syntax::format(formatted.as_bytes()), Ok(None)),
                "formatting twice changes it"
            );
            assert_eq!(
                hhy_syntax::parse(formatted.as_bytes()).is_ok(),
                parses,
                "formatting changes the syntax"
            );
        }
        let Some(artifact) = build(alone(text), false) else { return false };
        let artifact = Artifact::parse(&artifact).expect("what was built can be read");
        let code = artifact.code().expect("it has code");
        hhy_store::examine_code(code).expect("what compiles verifies");
        let carried = Program::from_sources(Sources::carried_by(&artifact).expect("it has sources"));
        assert!(carried.compile().is_ok_and(|again| again == code), "the carried sources give other code");
        true
    })
}
