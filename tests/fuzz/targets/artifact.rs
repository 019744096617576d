#![no_main]
#![allow(unsafe_code)]

use hhy_fuzz::{Sentry, artifact};

#[global_allocator]
static ALLOCATOR: Sentry = Sentry;

unsafe extern "C" {
    static mut __start___sancov_cntrs: u8;
    static mut __stop___sancov_cntrs: u8;
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (start, end) = (&raw mut __start___sancov_cntrs, &raw mut __stop___sancov_cntrs);
    // SAFETY: the linker puts these symbols around the coverage counters.
    artifact::check(input, unsafe { std::slice::from_raw_parts_mut(start, end as usize - start as usize) });
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    hhy_fuzz::mutate_in_place(artifact::mutate, data, size, seed).min(most)
});
