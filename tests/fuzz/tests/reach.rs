//! The artifact mutator must be able to provoke each of the loader's refusals.

use fastrand::Rng;
use hhy_format::artifact::{Artifact, FormatError, Section};
use hhy_fuzz::artifact;
use hhy_store::LoadError;
use hhy_verify::Rule;

#[test]
fn mutants_break_every_rule_section_and_header_field() {
    let mut rules = Rule::ALL.to_vec();
    // A signature is judged by the section table, and by who made it.
    let sections = Section::ALL.into_iter().filter(|&section| section != Section::Signature);
    let mut errors: Vec<_> = sections.map(FormatError::Section).collect();
    let length = FormatError::Length { declared: None, found: 0 };
    let version = FormatError::UnknownEnvelope { version: 0, builder: None };
    errors.extend([FormatError::Foreign, version, length, FormatError::Checksum, FormatError::SectionTable]);

    let mut rng = Rng::with_seed(0);
    let seeds: Vec<_> = (0..50).map(|_| artifact::invented(&mut rng)).collect();
    for seed in seeds.iter().cycle().take(200_000) {
        let mutant = artifact::mutate(seed, &mut rng);
        for found in artifact::complaints(&mutant) {
            errors.retain(|error| match error {
                FormatError::Section(_) => *error != found,
                _ => std::mem::discriminant(error) != std::mem::discriminant(&found),
            });
        }
        let code = Artifact::parse(&mutant).and_then(|artifact| artifact.code());
        if let Ok(Err(LoadError::Verify(error))) = code.map(hhy_store::examine_code) {
            rules.retain(|&rule| rule != error.rule);
        }
        if rules.is_empty() && errors.is_empty() {
            return;
        }
    }
    panic!("no mutant gave {rules:?} or {errors:?}");
}
