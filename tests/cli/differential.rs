//! The AST evaluator and the optimized artifact agree on random programs.

use std::ops::Range;
use std::time::Duration;

use hhy_generator::{Engines, Program, Verdict};

use crate::support::HHY;

fn agree_on(seeds: Range<u64>) {
    let environments = ["off", "eager", "chaos"].map(|mode| vec![("HHY_JIT".into(), mode.into())]).into();
    let engines = Engines { hhy: HHY.into(), environments, patience: Duration::from_secs(120) };
    let (programs, mut completed, mut lines) = (seeds.clone().count(), 0, 0);
    for seed in seeds {
        match engines.compare(&Program::generate(seed)).unwrap() {
            Verdict::Agree(outcome) => {
                completed += usize::from(outcome.status == Some(0));
                lines += outcome.stdout.lines().count();
            }
            verdict => panic!("seed {seed}: {verdict}\ntests/generator/README.md shows how to shrink it"),
        }
    }
    // Programs that stopped at once would agree too.
    assert!(completed * 4 >= programs * 3 && lines >= programs * 30, "{completed} completed, {lines} lines");
}

#[test]
fn the_first_hundred_seeds() {
    agree_on(0..100);
}

#[test]
fn the_second_hundred_seeds() {
    agree_on(100..200);
}

#[test]
fn a_seed_fixes_its_program() {
    assert_eq!(Program::generate(7), Program::generate(7));
    assert_ne!(Program::generate(7), Program::generate(8));
}

#[test]
fn a_difference_is_noticed() {
    let program = Program { files: vec![("main.hhy".into(), vec!["print(env.MARK)".into()])] };
    let environments = vec![vec![], vec![("MARK".into(), "set".into())]];
    let engines = Engines { hhy: HHY.into(), environments, patience: Duration::from_secs(120) };
    let verdict = engines.compare(&program).unwrap().to_string();
    assert!(verdict.contains("ast: null") && verdict.contains("artifact: set"), "{verdict}");
}
