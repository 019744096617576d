//! Artifacts, changed under a correct checksum. Whatever verifies is run.

use crate::{bytes, confine, invent, mutate, source};
use fastrand::Rng;
use hhy_format::artifact::{Artifact, Envelope, Section};
use hhy_store::Sources;

const INVENTED_SEEDS: u64 = 200;

pub fn seeds() -> Vec<Vec<u8>> {
    let built = source::programs().into_iter().filter_map(|files| source::build(files, true));
    let empty = source::build(vec![("main.hhy".into(), Vec::new())], true).expect("it compiles");
    let invented = (0..INVENTED_SEEDS).filter_map(|seed| {
        with_section(&empty, Section::Code, &invent::program(&mut Rng::with_seed(seed)).encode())
    });
    built.chain(invented).collect()
}

fn with_section(artifact: &[u8], section: Section, content: &[u8]) -> Option<Vec<u8>> {
    Envelope::parse(artifact).ok()?.with_section(section, content).ok()
}

pub fn mutate(artifact: &[u8], rng: &mut Rng) -> Vec<u8> {
    let section = if rng.u8(..16) == 0 { crate::pick(rng, &Section::ALL) } else { Section::Code };
    let changed = Envelope::parse(artifact).ok().and_then(|envelope| {
        let content = envelope.section(section)?;
        let change = if section == Section::Code { mutate::image } else { bytes::mutate };
        envelope.with_section(section, &change(content, rng)).ok()
    });
    changed.unwrap_or_else(|| sealed(bytes::mutate(artifact, rng)))
}

/// With the length and the checksum that its content calls for.
pub fn sealed(mut artifact: Vec<u8>) -> Vec<u8> {
    let len = artifact.len();
    if len >= 20 {
        artifact[12..16].copy_from_slice(&(len as u32).to_le_bytes());
        let checksum = crc32fast::hash(&artifact[..len - 4]);
        artifact[len - 4..].copy_from_slice(&checksum.to_le_bytes());
    }
    artifact
}

/// Decodes every section. What was parsed must encode to the same bytes.
pub fn read(input: &[u8]) -> Option<Artifact<'_>> {
    let artifact = Artifact::parse(input).ok()?;
    assert_eq!(Envelope::encode(artifact.envelope.sections()).as_deref(), Ok(input));
    _ = (artifact.manifest(), artifact.identity(), artifact.envelope.signature(), artifact.source(0));
    _ = Sources::carried_by(&artifact);
    Some(artifact)
}

/// Says whether it ran. `counters` are those of the fuzzer, which the run's own process has to hand back.
#[allow(unsafe_code)]
pub fn check(input: &[u8], counters: &mut [u8]) -> bool {
    // SAFETY: in this process, all that refers to it is dropped before this returns.
    let Some(artifact) = read(unsafe { confine::as_static(input) }) else { return false };
    match (hhy_store::load_code(&artifact), artifact.assets()) {
        (Ok(program), Ok(assets)) => confine::run(program, &assets, counters),
        _ => false,
    }
}
