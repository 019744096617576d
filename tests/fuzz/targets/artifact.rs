#![no_main]
#![allow(unsafe_code)]

use hhy_fuzz::{Sentry, Verdict, artifact, edges};
use libfuzzer_sys::Corpus;

#[global_allocator]
static ALLOCATOR: Sentry = Sentry;

const PROGRAMS_PER_NOTE: usize = 1000;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    // SAFETY: this is the only use.
    let counters = unsafe { edges::counters() };
    let (before, verdict, after) =
        (artifact::programs_verified(), artifact::check(input, counters), artifact::programs_verified());
    if after > before && after % PROGRAMS_PER_NOTE == 0 {
        eprintln!("{after} different programs have verified");
    }
    // Where a timeout falls differs each time, which looks like new coverage. Such inputs would soon fill the corpus.
    if verdict == Verdict::TimedOut { Corpus::Reject } else { Corpus::Keep }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    hhy_fuzz::mutate_in_place(artifact::mutate, data, size, seed).min(most)
});
