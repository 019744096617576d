#![no_main]

use hhy_fuzz::{Sentry, parsers};

#[global_allocator]
static ALLOCATOR: Sentry = Sentry;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    parsers::check(input);
});
