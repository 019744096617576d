//! Artifacts, changed with knowledge of their structure. Whatever verifies is run.

use crate::confine::{self, Verdict};
use crate::draft::Draft;
use crate::{bytes, envelope, invent, mutate, source, spoil};
use fastrand::Rng;
use hhy_format::Builtin;
use hhy_format::artifact::{Artifact, Envelope, FormatError, Section, is_artifact};
use hhy_policy::PolicyFile;
use hhy_store::{LoadError, Sources, signature};
use hhy_verify::Verified;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const INVENTED_SEEDS: u64 = 200;

thread_local! {
    /// By a hash of what was run. A change to another section then costs no second run.
    static VERDICTS: RefCell<HashMap<u64, Verdict>> = RefCell::default();
}

pub fn seeds() -> Vec<Vec<u8>> {
    let built = source::programs().into_iter().filter_map(|files| source::build(files, true));
    built.chain((0..INVENTED_SEEDS).map(|seed| invented(&mut Rng::with_seed(seed)))).collect()
}

pub fn invented(rng: &mut Rng) -> Vec<u8> {
    envelope::around(&invent::program(rng).encode(), rng)
}

/// A run costs as much as a hundred refusals, so most mutants can be for the loader and still take little of the time.
pub fn mutate(artifact: &[u8], rng: &mut Rng) -> Vec<u8> {
    let parsed = Envelope::parse(artifact).ok();
    let Some((envelope, code)) = parsed.as_ref().and_then(|it| Some((it, it.section(Section::Code)?))) else {
        let changed = bytes::mutate(artifact, rng);
        return if rng.bool() { envelope::sealed(changed) } else { changed };
    };
    let draft =
        |rng: &mut Rng| Draft::of(code).filter(|_| rng.u8(..8) != 0).unwrap_or_else(|| invent::program(rng));
    let code = match rng.u8(..16) {
        0..4 => mutate::image(draft(rng), rng),
        4..8 => spoil::image(draft(rng), rng),
        8 => bytes::mutate(code, rng),
        9 => return envelope::around(code, rng),
        _ => return envelope::mutate(envelope, rng),
    };
    envelope.with_section(Section::Code, &code).expect("it is small")
}

/// Decodes every section, and gives each complaint. What was decoded must encode to the same bytes.
pub fn complaints(input: &[u8]) -> Vec<FormatError> {
    let is_meant_as_one = is_artifact(input);
    let artifact = match Artifact::parse(input) {
        Ok(artifact) => artifact,
        Err(error) => return vec![error],
    };
    let envelope = &artifact.envelope;
    assert!(is_meant_as_one);
    assert_eq!(Envelope::encode(envelope.sections()).as_deref(), Ok(input));
    assert_eq!(envelope.section(Section::Builder), Some(&artifact.builder.encode()[..]));
    if let Ok(graph) = artifact.graph() {
        assert_eq!(envelope.section(Section::Imports), Some(&graph.encode()[..]));
    }
    if let Some((_, signed)) = envelope.signature() {
        assert_eq!(envelope.digest_to_sign(), Ok(signed));
    }
    let sources = [artifact.source(0), artifact.source(1)];
    if let Ok(all) = artifact.sources() {
        assert_eq!(sources, [all.first().cloned(), all.get(1).cloned()]);
    }
    _ = (artifact.identity(), signature::signer_of(envelope));
    _ = artifact.policy.map(|policy| PolicyFile::parse(policy.as_bytes()));
    let carried = if artifact.has_sources() { Sources::carried_by(&artifact).err() } else { None };
    let errors = [
        artifact.code().err(),
        artifact.manifest().err(),
        artifact.graph().err(),
        artifact.assets().err(),
        carried,
    ];
    errors.into_iter().flatten().collect()
}

/// Takes `input` through the whole loader, its messages included.
pub fn verifies(input: &[u8]) -> bool {
    complaints(input).iter().for_each(|error| assert_ne!(error.to_string(), ""));
    let code = Artifact::parse(input).and_then(|artifact| artifact.code());
    let examined = code.map_err(LoadError::from).and_then(hhy_store::examine_code);
    examined.inspect_err(|error| assert_ne!(error.to_string(), "")).is_ok()
}

/// `counters` are those of the fuzzer, which the run's own process has to hand back.
#[allow(unsafe_code)]
pub fn check(input: &[u8], counters: &mut [u8]) -> Verdict {
    if !verifies(input) {
        return Verdict::Refused;
    }
    // SAFETY: in this process, all that refers to it is dropped before this returns.
    let artifact = Artifact::parse(unsafe { confine::as_static(input) }).expect("it verified");
    let (Ok(code), Ok(assets)) = (artifact.code(), artifact.assets()) else { return Verdict::Refused };
    run_once(hhy_store::load_code(&artifact).expect("it verified"), code, &assets, counters)
}

fn run_once(program: Verified, code: &[u8], assets: &[&'static [u8]], counters: &mut [u8]) -> Verdict {
    let reads_assets =
        program.callables().iter().any(|it| matches!(it, Builtin::Asset | Builtin::AssetBytes));
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((code, reads_assets.then_some(assets)));
    VERDICTS
        .with_borrow_mut(|known| *known.entry(key).or_insert_with(|| confine::run(program, assets, counters)))
}

/// How many different programs have verified so far.
pub fn programs_verified() -> usize {
    VERDICTS.with_borrow(HashMap::len)
}
