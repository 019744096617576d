//! Cuts a program down while it goes on failing.

use crate::program::{Program, opened_by};

/// Removes statements and unwraps blocks until no single such change leaves `fails` true.
pub fn shrink(mut program: Program, mut fails: impl FnMut(&Program) -> bool) -> Program {
    loop {
        let before = program.clone();
        for file in (0..program.files.len()).rev() {
            // Whole top-level statements go first, and the last first, since nothing depends on them.
            for outermost_only in [true, false] {
                for line in (0..program.files[file].1.len()).rev() {
                    let lines = &program.files[file].1;
                    if outermost_only
                        && lines.iter().take(line).map(|each| opened_by(each)).sum::<isize>() != 0
                    {
                        continue;
                    }
                    for smaller in reductions(lines, line) {
                        let mut candidate = program.clone();
                        candidate.files[file].1 = smaller;
                        if fails(&candidate) {
                            program = candidate;
                            break;
                        }
                    }
                }
            }
        }
        if program == before {
            program.files.retain(|(_, lines)| !lines.is_empty());
            return if fails(&program) { program } else { before };
        }
    }
}

/// The lines without the statement that starts at `start`, and with its first block in its place.
fn reductions(lines: &[String], start: usize) -> Vec<Vec<String>> {
    if lines.get(start).is_none_or(|line| line.starts_with('}') || opened_by(line) < 0) {
        return Vec::new();
    }
    let (mut depth, mut block_end) = (0, None);
    for (at, line) in lines.iter().enumerate().skip(start) {
        if depth == 1 && line.starts_with('}') {
            block_end = block_end.or(Some(at));
        }
        depth += opened_by(line);
        if depth <= 0 {
            let replaced = |middle: &[String]| [&lines[..start], middle, &lines[at + 1..]].concat();
            return [replaced(&[])]
                .into_iter()
                .chain(block_end.map(|end| replaced(&lines[start + 1..end])))
                .collect();
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_what_the_failure_needs() {
        let text = "a\nif x {\nb\ntry {\nculprit\nc\n} catch e {\nd\n}\n}\nfor i in y {\ne\n}\naccomplice";
        let files = vec![
            ("lib.hhy".into(), vec!["f".into()]),
            ("main.hhy".into(), text.lines().map(Into::into).collect()),
        ];
        let fails = |program: &Program| {
            ["culprit", "accomplice"].iter().all(|word| program.to_string().contains(word))
        };
        assert_eq!(shrink(Program { files }, fails).to_string(), "# main.hhy\nculprit\naccomplice\n");
    }
}
