use crate::{call, jumble, pick};
use fastrand::Rng;
use hhy_core::{Regex, Value};
use hhy_format::Builtin::{RegexCaptures, RegexMatch, RegexReplace};
use hhy_format::regex_flag::{IGNORE_CASE, UNICODE};

fn mark_matches(subject: &str, pattern: &str, flags: u8) -> Option<String> {
    let regex = Value::regex(Regex { pattern: pattern.to_owned().leak(), flags });
    call(RegexReplace, [subject.into(), regex, "<$0>".into()])
        .ok()
        .map(|marked| marked.as_str().unwrap().into())
}

/// Folding ASCII alone is the same as folding everything, once the other letters are swapped for caseless ones.
#[test]
fn without_u_letters_outside_ascii_behave_as_if_they_had_no_case() {
    let pieces = [
        "a",
        "A",
        "é",
        "é",
        "É",
        "\\é",
        ".",
        "*",
        "?",
        "+",
        "{2}",
        "|",
        "^",
        "$",
        " ",
        "#",
        "\n",
        "(",
        "(",
        ")",
        ")",
        "(?:",
        "(?i)",
        "(?-i)",
        "(?i:",
        "(?^)",
        "(?x)",
        "(?n)",
        "(?|",
        "(?=",
        "(?<=",
        "(?<n>",
        "(?#",
        "(.)",
        "(.)",
        "(?1)",
        "(?(1)",
        "\\1",
        "\\1",
        "\\g{-1}",
        "\\k<n>",
        "\\Q",
        "\\E",
        "[",
        "[^",
        "]",
        "[aé]",
        "[^É]",
        "[[:digit:]é]",
        "\\\\",
    ];
    let caseless = |text: &str| text.replace('é', "中").replace('É', "文");
    let (mut rng, mut valid) = (Rng::with_seed(9), 0);
    for _ in 0..30_000 {
        let (pattern, flags) = (jumble(&mut rng, &pieces, 6), pick(&mut rng, &[0, IGNORE_CASE]));
        let subject = jumble(&mut rng, &["a", "A", "é", "É", "]", " "], 10);
        let expected = mark_matches(&caseless(&subject), &caseless(&pattern), flags | UNICODE);
        valid += usize::from(expected.is_some());
        let marked = mark_matches(&subject, &pattern, flags);
        assert_eq!(marked.as_deref().map(caseless), expected, "/{pattern}/ {flags} on {subject:?}");
    }
    assert!(valid > 5000, "{valid}");
}

#[test]
fn regex_match_agrees_with_regex_captures_on_words_and_near_words() {
    let pieces =
        ["a", "a", "b", "é", "|", "|", "(", "(?:", ")", "\\|", "\\)", "\\\\", "\\b", "]", "}", " ", "?", "."];
    let mut rng = Rng::with_seed(14);
    for _ in 0..20_000 {
        let pattern = jumble(&mut rng, &pieces, 6).leak();
        let subject = jumble(&mut rng, &["a", "A", "b", "é", "|", ")", "\\", "]", "}", " "], 6);
        let args = [subject.as_str().into(), Value::regex(Regex { pattern, flags: rng.u8(..16) })];
        let expected = call(RegexCaptures, args.clone()).ok().map(|found| !found.is_null());
        assert_eq!(
            call(RegexMatch, args).ok().and_then(|found| found.as_bool()),
            expected,
            "/{pattern}/ {subject:?}"
        );
    }
}

#[test]
fn a_long_subject_has_the_matches_of_its_lines() {
    let mut rng = Rng::with_seed(10);
    for pattern in ["ab+é", "(?<=é)b", "(?m)^.*bb$", "\\bb\\b", "(?i)(.)\\1é"] {
        let lines: Vec<_> =
            (0..300).map(|_| jumble(&mut rng, &["a", "b", "é", " ", "0123456789012345678"], 20)).collect();
        let marked: Vec<_> = lines.iter().map(|line| mark_matches(line, pattern, 0).unwrap()).collect();
        assert_ne!(marked, lines);
        assert_eq!(mark_matches(&lines.join("\n"), pattern, 0).unwrap(), marked.join("\n"));
    }
}
