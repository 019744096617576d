use crate::{call, call_for_text, jumble, pick};
use fastrand::Rng;
use hhy_core::fault::Reason;
use hhy_core::{Regex, Value, display};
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

fn captures(subject: &str, pattern: &'static str) -> Result<String, String> {
    let found = call(RegexCaptures, [subject.into(), Value::regex(Regex { pattern, flags: 0 })]);
    found.map(|found| display::to_string(&found)).map_err(|fault| match fault.into_details().reason {
        Reason::Error(code, message) => format!("{}: {message}", code.name()),
        _ => unreachable!(),
    })
}

/// A pattern is compiled to machine code after enough calls, or after a failure.
#[test]
fn no_outcome_depends_on_earlier_searches() {
    let own_limit = "HHY_REGEX_EXECUTION_LIMIT: the search needs more than the pattern's own";
    for (pattern, expected) in [
        ("(*LIMIT_DEPTH=1)(?:a|c)+b", r#"{"match": "aaaaaaaab""#),
        ("(*LIMIT_MATCH=2)(?:a+)+\\d", own_limit),
        ("(*NO_JIT)(*LIMIT_DEPTH=1)(?:a|c)+b", own_limit),
        ("((?1))b", "HHY_REGEX_EXECUTION: "),
    ] {
        for _ in 0..3 {
            let outcome = captures("aaaaaaaab", pattern).unwrap_or_else(|error| error);
            assert!(outcome.starts_with(expected), "/{pattern}/ gave {outcome}");
        }
    }
}

#[test]
fn a_match_may_not_reach_back_into_the_one_before() {
    for pattern in [r"(?(DEFINE)(\Kaa))(?<=(?1))a", r"(?(DEFINE)(\Ka))(?<=(?1))"] {
        assert!(captures("aaaa", pattern).is_ok());
        assert_eq!(mark_matches("aaaa", pattern, 0), None);
    }
}

#[test]
fn a_repeated_name_stands_for_the_group_that_took_part() {
    let pattern = "(?J)(?<n>a)|(?<n>b)";
    assert!(captures("b", pattern).unwrap().contains(r#""named": {"n": {"match": "b""#));
    let regex = Value::regex(Regex { pattern, flags: 0 });
    assert_eq!(call_for_text(RegexReplace, ["ab".into(), regex, "[${n}$1]".into()]), "[aa][b]");
}

#[test]
fn an_extended_class_folds_only_ascii() {
    let pattern = r"(?[ ([é] + [a)]) - [\]] ])+";
    assert_eq!(mark_matches("éAÉ)", pattern, IGNORE_CASE).unwrap(), "<éA>É<)>");
}

#[test]
fn one_code_unit_is_refused_with_a_remedy() {
    assert!(captures("é", r"\C").unwrap_err().contains("write `(?s:.)`"));
}
