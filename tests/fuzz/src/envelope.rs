//! Changes to all of an artifact but its code: the header, the section table and the other sections.

use crate::{bytes, pick};
use fastrand::Rng;
use hhy_format::artifact::{
    Builder, Envelope, Graph, GraphModule, HEADER_BYTES, SIGNATURE_BYTES, Section, Stamp, Target, pack_source,
};
use hhy_format::limits::{MAX_FILES, MAX_SOURCE_BYTES};
use hhy_store::{Buffer, Content, Sources};

const PATHS: &[&str] = &["main.hhy", "lib/a.hhy", "../é.hhy", "/b.txt", ""];
const WORDS: &[&str] = &["é", "\n", "print(1)", "let a_longer_name = ", "                                "];
const POLICIES: &[&str] = &["[allow]\n", "[allow]\nread = [\"./a\"]\n[limits]\nmax_memory = \"1mib\"\n"];
const LABELS: &[&str] =
    &["0", "1.3.10", "any", "", "a-label-that-has-as-many-bytes-as-any-label-is-allowed-to-have--"];

/// A sound artifact around `code`, in which each optional part may be there.
pub fn around(code: &[u8], rng: &mut Rng) -> Vec<u8> {
    let graph = graph(rng);
    let mut files =
        |count| (0..count).map(|_| Content::new(Buffer::Heap(text(rng)), None)).collect::<Vec<_>>();
    let sources = Sources { modules: files(graph.modules.len()), assets: files(graph.assets.len()), graph };
    let packed: Vec<_> = sources.modules.iter().map(|module| pack_source(module.bytes())).collect();
    let [version, language, bytecode, kernel, target, compiler] = std::array::from_fn(|_| pick(rng, LABELS));
    let stamp = Stamp {
        builder: Builder { version, language, bytecode, kernel, target },
        compiler,
        policy: rng.bool().then(|| pick(rng, POLICIES)),
        recompiled_from: rng.bool().then_some([7; 32]),
    };
    let artifact = sources.to_artifact(stamp, code, (rng.u8(..4) != 0).then_some(&packed));
    let artifact = artifact.expect("it is small");
    let signature = [(); SIGNATURE_BYTES].map(|()| rng.u8(..));
    let signed = Envelope::parse(&artifact).and_then(|it| it.with_section(Section::Signature, &signature));
    if rng.u8(..4) == 0 { signed.expect("it is sound") } else { artifact }
}

/// Its repeats are near and far, short and long, as LZ4 encodes each differently.
fn text(rng: &mut Rng) -> Vec<u8> {
    (0..rng.usize(..40)).flat_map(|_| pick(rng, WORDS).bytes()).collect()
}

/// Each module imports the next, so that all are reached in order.
fn graph(rng: &mut Rng) -> Graph {
    use Target::*;
    let (mut graph, modules) = (Graph::default(), rng.u32(1..4));
    for id in 0..modules {
        let next = (id + 1 < modules).then_some(Module(id + 1));
        let other = pick(rng, &[NotFound, Unreadable, InvalidPath, Denied, Module(0)]);
        let imports =
            next.into_iter().chain([other]).map(|target| (pick(rng, PATHS).into(), target)).collect();
        let asset = rng.bool().then_some(graph.assets.len() as u32);
        graph.assets.extend(asset.map(|_| pick(rng, PATHS).into()));
        let assets = vec![(pick(rng, PATHS).into(), asset)];
        graph.modules.push(GraphModule { path: pick(rng, PATHS).into(), imports, assets });
    }
    graph
}

pub fn mutate(envelope: &Envelope, rng: &mut Rng) -> Vec<u8> {
    let mut sections = envelope.sections().to_vec();
    if sections.is_empty() || rng.u8(..6) == 0 {
        return spoil_frame(envelope.bytes().into(), rng);
    }
    let (at, other) = (rng.usize(..sections.len()), rng.usize(..sections.len()));
    let mut content = sections[at].1.to_vec();
    match rng.u8(..16) {
        0 => _ = sections.remove(at),
        1 => sections.swap(at, other),
        2 => sections[at].0 = rng.u32(..=Section::Signature as u32 + 1),
        _ => {
            match rng.u8(..5) {
                0 => content.truncate(rng.usize(..=content.len())),
                1..3 => change_number(&mut content, rng),
                _ => bytes::change(&mut content, rng),
            }
            sections[at].1 = &content;
        }
    }
    Envelope::encode(&sections).expect("it is small")
}

/// Changes the header, the section table or the length, and perhaps leaves the checksum as it was.
fn spoil_frame(mut artifact: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    let reach = artifact.len().min(pick(rng, &[HEADER_BYTES, HEADER_BYTES + 64, usize::MAX]));
    match rng.u8(..4) {
        0 => artifact.truncate(rng.usize(..reach)),
        1 => artifact.push(0),
        _ => artifact[rng.usize(..reach)] ^= 1 << rng.u8(..8),
    }
    if rng.bool() { sealed(artifact) } else { artifact }
}

/// Changes a count, a length or an index: four bytes that hold a small number.
fn change_number(content: &mut [u8], rng: &mut Rng) {
    let numbers = content.array_windows().map(|bytes| u32::from_le_bytes(*bytes)).enumerate();
    let small: Vec<_> = numbers.filter(|&(_, number)| number < 256).collect();
    let Some((at, old)) = rng.choice(small) else { return };
    let (files, source) = (MAX_FILES as u32, MAX_SOURCE_BYTES as u32);
    let new = pick(rng, &[0, old + 1, old + 2, old.wrapping_sub(1), files, files + 1, source + 1, u32::MAX]);
    content[at..at + 4].copy_from_slice(&new.to_le_bytes());
}

/// With the length and the checksum that its content calls for.
pub fn sealed(mut artifact: Vec<u8>) -> Vec<u8> {
    let len = artifact.len();
    if len >= HEADER_BYTES + 4 {
        artifact[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&(len as u32).to_le_bytes());
        let checksum = crc32fast::hash(&artifact[..len - 4]);
        artifact[len - 4..].copy_from_slice(&checksum.to_le_bytes());
    }
    artifact
}
