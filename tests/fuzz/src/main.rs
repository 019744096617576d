//! Writes a target's seeds, checks saved inputs, or checks seeded mutants without coverage to guide it.

use fastrand::Rng;
use hhy_fuzz::{Sentry, TARGETS, Target};
// Instrumented code calls into it.
#[cfg(feature = "libfuzzer")]
use libfuzzer_sys as _;
use std::error::Error;
use std::path::Path;

#[global_allocator]
static ALLOCATOR: Sentry = Sentry;

const USAGE: &str =
    "usage: hhy-fuzz artifact|source|parsers (seeds FOLDER | check FILE... | try FIRST_SEED COUNT)";

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let target = TARGETS.iter().find(|target| words.first() == Some(&target.name)).ok_or(USAGE)?;
    match words[1..] {
        ["seeds", folder] => {
            fs_err::create_dir_all(folder)?;
            for (index, seed) in (target.seeds)().iter().enumerate() {
                fs_err::write(Path::new(folder).join(format!("seed-{index}")), seed)?;
            }
        }
        ["check", ref files @ ..] => {
            for file in files {
                println!(
                    "{file}: {}",
                    if (target.check)(&fs_err::read(file)?) { "accepted" } else { "refused" }
                );
            }
        }
        ["try", first, count] => try_mutants(target, first.parse()?, count.parse()?)?,
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

/// Prints how many were accepted. Each that fails is saved in the temporary folder.
fn try_mutants(target: &Target, first: u64, count: u64) -> Result<(), Box<dyn Error>> {
    let (seeds, mut accepted, mut failed) = ((target.seeds)(), 0, 0);
    for seed in first..first + count {
        let mut rng = Rng::with_seed(seed);
        let input = (target.mutate)(&seeds[rng.usize(..seeds.len())], &mut rng);
        match std::panic::catch_unwind(|| (target.check)(&input)) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => {
                let path = std::env::temp_dir().join(format!("hhy-fuzz-{}-{seed}", target.name));
                fs_err::write(&path, input)?;
                eprintln!("saved as {}", path.display());
                failed += 1;
            }
        }
    }
    println!("{accepted}");
    if failed == 0 { Ok(()) } else { Err(format!("{failed} of {count} inputs failed").into()) }
}
