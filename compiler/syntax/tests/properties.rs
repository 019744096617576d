//! What holds for any input, tried on seeded token soup and on damaged programs.

use fastrand::Rng;
use hhy_format::limits::{COMPILER_STACK_BYTES, MAX_SYNTAX_DEPTH, MAX_SYNTAX_ERRORS};
use hhy_syntax::token::Kind;
use hhy_syntax::{Module, Project, check, explain, format, outline, parse, strip_comments};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "{", "}", "\n", "\n", "\n", "\r\n", "\r", " ", "  ", "\t", ",", ":", ";", ".", "..",
    "+", "-", "/", "%", "=", "==", "|>", "|> map", "->", "??", "x", "it", "f", "let x =", "let mut", "fn f(a)", "if",
    "else", "for x in", "while", "try", "catch e", "attempt", "return", "break", "import", "export", "from", "as",
    "1", "2.5", "3kb", "0x", "\"s\"", "\"{ #\"", "\"a\rb \"", "\"水\\n\"", "/[/(]/", "/a\\\n b/i", "# ({ \" ", "#",
];
const HARMFUL: &[&str] = &["\"", "\\", "!", "é", "\0", "\u{feff}", "'"];

const PROGRAM: &str = r#"import { a as b } from "m.hhy"
import "m.hhy" as m
export fn f(x, y) {
    let mut t = { k: [1, -2.5, 3kb], "q": /a+/i } # note
    for n in 0..x |> stream |> map { v -> v * 2 } { if n > y { break } else if (not b) { t = t.k[0] } else { } }
    try { return attempt { m.g(t) ?? null } } catch e { while true { continue } }
}
((f))(1, -9223372036854775808) |> parallel(2) { asset("x") } |> on_error { it }
"#;

fn samples() -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(1);
    (0..30_000).map(move |turn| {
        let piece = |rng: &mut Rng| {
            let pieces = if rng.u8(..40) == 0 { HARMFUL } else { PIECES };
            pieces[rng.usize(..pieces.len())]
        };
        if turn % 2 == 0 {
            return (0..rng.usize(..25)).map(|_| piece(&mut rng)).collect();
        }
        let mut text = PROGRAM.to_string();
        for _ in 0..rng.usize(..3) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            text.replace_range(start..text.floor_char_boundary(start + rng.usize(..4)), piece(&mut rng));
        }
        text
    })
}

/// Kinds and texts, with all line breaks alike and none at the end.
fn tokens_of(text: &str) -> Vec<(Kind, &str)> {
    let tokens = outline::tokens(text).0.into_iter().filter(|token| token.kind != Kind::Eof);
    let mut tokens: Vec<_> =
        tokens.map(|it| (it.kind, if it.kind == Kind::Newline { "" } else { &text[it.range()] })).collect();
    while tokens.pop_if(|(kind, _)| *kind == Kind::Newline).is_some() {}
    tokens
}

fn project_of(text: &str) -> Project {
    let syntax = parse(text.as_bytes());
    Project {
        modules: vec![Module {
            path: "t.hhy".into(),
            syntax,
            imports: <_>::default(),
            assets: <_>::default(),
        }],
    }
}

#[test]
fn formatting_keeps_every_token_and_comment_and_is_idempotent() {
    let mut changed = 0;
    for text in samples() {
        let Ok(formatted) = format(text.as_bytes()) else {
            assert!(!outline::tokens(&text).1.is_empty(), "{text:?} lexes");
            continue;
        };
        let Some(formatted) = formatted else { continue };
        let ink = |text: &str| text.replace([' ', '\t', '\r', '\n'], "");
        assert_ne!(formatted, text);
        assert_eq!(tokens_of(&formatted), tokens_of(&text), "{text:?}");
        assert_eq!(ink(&formatted), ink(&text));
        assert_eq!(format(formatted.as_bytes()), Ok(None), "{text:?}");
        changed += 1;
    }
    assert!(changed > 10_000, "{changed}");
}

#[test]
fn stripping_comments_keeps_every_token_in_place() {
    for text in samples() {
        let stripped = String::from_utf8(strip_comments(text.as_bytes())).unwrap();
        assert_eq!(outline::tokens(&stripped).0, outline::tokens(&text).0, "{text:?}");
        assert_eq!(tokens_of(&stripped), tokens_of(&text), "{text:?}");
    }
}

#[test]
fn any_text_gives_a_tree_or_placed_errors() {
    let mut trees = 0;
    for text in samples() {
        let project = project_of(&text);
        let findings = check(&project);
        let lines = hhy_syntax::lexer::line_starts(text.as_bytes()).len() as u32;
        for (_, found) in &findings {
            assert!((1..=lines).contains(&found.pos.line) && found.pos.column > 0, "{text:?}: {found:?}");
            explain(&project, 0, found.pos, &[]);
        }
        match &project.modules[0].syntax {
            Ok(ast) => trees += outline::write_tree(&mut std::io::sink(), &text, ast).map(|()| 1).unwrap(),
            Err(_) => assert!(!findings.is_empty(), "{text:?}"),
        }
    }
    assert!(trees > 5_000, "{trees}");
}

#[test]
fn nesting_is_accepted_to_4096_levels_and_refused_past_the_limit() {
    const SHAPES: [(&str, &str, &str); 9] = [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("-", "1", ""),
        ("", "1", " + 1"),
        ("", "1", " |> abs"),
        ("{ a: ", "1", "}"),
        ("if true { ", "1", "}"),
        ("fn f() { ", "1", "}"),
        ("1 |> map { ", "1", "}"),
    ];
    // The levels of the tree that one repetition adds.
    const LEVELS: [usize; 9] = [1, 1, 1, 1, 1, 2, 2, 2, 3];
    let test = || {
        for ((open, core, close), levels) in SHAPES.into_iter().zip(LEVELS) {
            let errors = |times: usize| {
                let findings =
                    check(&project_of(&[&open.repeat(times), core, &close.repeat(times)].concat()));
                findings
                    .into_iter()
                    .map(|(_, found)| found)
                    .filter(|found| found.is_error())
                    .collect::<Vec<_>>()
            };
            assert_eq!(errors(4096 / levels), [], "{open}{core}{close}");
            let refused = errors(10 * MAX_SYNTAX_DEPTH as usize);
            assert!(refused.len() == 1 && refused[0].message.contains("nested more than"), "{refused:?}");
        }
    };
    std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for piece in ["\0", "1 1;", "\"\\q\"\n"] {
        let errors = parse(piece.repeat(5 * MAX_SYNTAX_ERRORS).as_bytes()).unwrap_err();
        assert_eq!(errors.len(), MAX_SYNTAX_ERRORS + 1);
        assert!(errors[MAX_SYNTAX_ERRORS].message.contains("the rest are not reported"));
    }
}
