//! Generators of odd inputs, and the checks that `hhy` must pass on them. A check fails by panicking.
//!
//! The libFuzzer targets, the `hhy-fuzz` command and the quick tests are all glue around [`Target`].

pub mod artifact;
mod bytes;
mod confine;
mod draft;
#[cfg(feature = "libfuzzer")]
pub mod edges;
mod envelope;
mod instructions;
mod invent;
mod kernels;
mod mutate;
pub mod parsers;
mod sentry;
pub mod source;
mod spoil;

pub use confine::Verdict;
pub use sentry::Sentry;

use fastrand::Rng;

pub struct Target {
    pub name: &'static str,
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub mutate: fn(&[u8], &mut Rng) -> Vec<u8>,
    /// Says whether the input was accepted.
    pub check: fn(&[u8]) -> bool,
}

pub const TARGETS: [Target; 3] = [
    Target {
        name: "artifact",
        seeds: artifact::seeds,
        mutate: artifact::mutate,
        check: |input| artifact::check(input, &mut []) != Verdict::Refused,
    },
    Target { name: "source", seeds: source::seeds, mutate: source::mutate, check: source::check },
    Target { name: "parsers", seeds: parsers::seeds, mutate: bytes::mutate, check: parsers::check },
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Replaces the first `size` bytes of `data` as libFuzzer asks, and gives the new size.
pub fn mutate_in_place(
    mutate: fn(&[u8], &mut Rng) -> Vec<u8>,
    data: &mut [u8],
    size: usize,
    seed: u32,
) -> usize {
    let mutant = mutate(&data[..size], &mut Rng::with_seed(seed.into()));
    data.get_mut(..mutant.len()).map_or(size, |room| {
        room.copy_from_slice(&mutant);
        mutant.len()
    })
}
