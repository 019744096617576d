//! Loads each artifact in a folder without running it. Prints each edge's offset, and 1 if it was taken or else 0.
#![allow(unsafe_code)]

use hhy_fuzz::{artifact, edges};
// Instrumented code calls into it.
use libfuzzer_sys as _;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut taken = vec![0; edges::offsets().count()];
    for file in fs_err::read_dir(std::env::args_os().nth(1).ok_or("usage: loader-edges FOLDER")?)? {
        artifact::verifies(&fs_err::read(file?.path())?);
        // SAFETY: this is the only use.
        let counters = unsafe { edges::counters() };
        taken.iter_mut().zip(counters).for_each(|(taken, count)| *taken |= std::mem::take(count).min(1));
    }
    edges::offsets().zip(taken).for_each(|(offset, taken)| println!("{offset:#x} {taken}"));
    Ok(())
}
