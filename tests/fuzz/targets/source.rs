#![no_main]

use hhy_fuzz::source;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    source::check(input);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    match seed % 2 {
        0 => libfuzzer_sys::fuzzer_mutate(data, size, most),
        _ => hhy_fuzz::mutate_in_place(source::mutate, data, size, seed).min(most),
    }
});
