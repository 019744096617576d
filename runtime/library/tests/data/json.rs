use crate::{call, call_for_text, context, jumble, map, pick};
use fastrand::Rng;
use hhy_core::equality::equal;
use hhy_core::fault::Reason;
use hhy_core::{Code, List, Map, Value, View};
use hhy_format::Builtin::{EncodeJson, ParseJson};
use serde_json::Value as Reference;

/// Few enough that predictions are often right, and alike enough that a wrong one could pass.
const KEYS: [&str; 11] = [
    "",
    "a",
    "ab",
    "a\":",
    "a\\",
    "é",
    "thirteen keys",
    "fourteen keys.",
    "a key of many more bytes",
    "\n",
    "\0",
];

fn random_value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => pick(rng, &[None, Some(true), Some(false)]).into(),
        1 => (rng.i64(..) >> rng.u8(..64)).into(),
        2 => ((rng.i64(..) >> rng.u8(11..64)) as f64 / 10f64.powi(rng.i32(0..18))).into(),
        3 => (f64::from_bits(rng.u64(..0x7ff << 52)) * pick(rng, &[1.0, -1.0])).into(),
        4 | 5 => jumble(rng, &["a", "word ", "\"", "\\", "\n", "\u{1}", "é", "😀", "/", "\u{7f}"], 12).into(),
        6 => (0..rng.u8(..5)).map(|_| random_value(rng, depth - 1)).collect::<List>().into(),
        _ => (0..rng.u8(..5))
            .map(|_| (pick(rng, &KEYS).into(), random_value(rng, depth - 1)))
            .collect::<Map>()
            .into(),
    }
}

/// Floats are compared loosely, as `serde_json` does not round them correctly by default.
fn agrees(ours: &Value, theirs: &Reference) -> bool {
    match (ours.view(), theirs) {
        (View::Null, Reference::Null) => true,
        (View::Bool(ours), Reference::Bool(theirs)) => ours == *theirs,
        (View::Int(ours), Reference::Number(theirs)) => {
            theirs.as_i64() == Some(ours) || ours == 0 && theirs.as_f64() == Some(0.0)
        }
        (View::Float(ours), Reference::Number(theirs)) => {
            theirs.is_f64() && theirs.as_f64().unwrap().to_bits().abs_diff(ours.to_bits()) < 4
        }
        (View::Str(ours), Reference::String(theirs)) => ours == theirs,
        (View::List(ours), Reference::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| agrees(&ours, theirs))
        }
        (View::Map(ours), Reference::Object(theirs)) => {
            ours.len() == theirs.len() && ours.iter().all(|(key, ours)| agrees(ours, &theirs[key.as_str()]))
        }
        _ => false,
    }
}

#[test]
fn what_is_encoded_reads_back_the_same_here_and_elsewhere() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let value = random_value(&mut rng, 3);
        let text = call_for_text(EncodeJson, [value.clone(), map([("pretty", rng.bool().into())])]);
        let parsed = call(ParseJson, [text.as_str().into()]).unwrap();
        assert!(equal(&parsed, &value), "{text}");
        assert_eq!(format!("{parsed:?}"), format!("{value:?}"), "{text}");
        assert!(agrees(&parsed, &serde_json::from_str(&text).unwrap()), "{text}");
    }
}

#[test]
fn damaged_text_is_accepted_exactly_when_serde_json_accepts_it() {
    let pieces = [
        "",
        "\"",
        "\\",
        ",",
        ":",
        " ",
        "\t",
        "\0",
        "[",
        "]",
        "{",
        "}",
        "0",
        "-",
        ".",
        "e",
        "E+",
        "é",
        "null",
        "\\u00e9",
        "\\ud83d",
        "\\uDE00",
        "\\ud83d\\ude00",
    ];
    let (mut rng, mut accepted) = (Rng::with_seed(2), 0);
    for _ in 0..30_000 {
        let mut text = call_for_text(EncodeJson, [random_value(&mut rng, 2)]);
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        text.replace_range(start..text.ceil_char_boundary(start + rng.usize(..2)), pick(&mut rng, &pieces));
        match (call(ParseJson, [text.as_str().into()]), serde_json::from_str::<Reference>(&text)) {
            (Ok(ours), theirs) => {
                assert!(theirs.is_ok_and(|theirs| agrees(&ours, &theirs)), "{text}");
                accepted += 1;
            }
            (Err(fault), theirs) => {
                let Reason::Error(Code::JsonParse, message) = fault.into_details().reason else {
                    panic!("{text}")
                };
                let is_our_rule = message.contains("is repeated") || message.contains("64 bits");
                assert!(theirs.is_err() || is_our_rule, "{text}: {message}");
            }
        }
    }
    assert!((5000..25_000).contains(&accepted), "{accepted}");
}

#[test]
fn objects_past_the_bounds_of_prediction_keep_their_keys_and_refuse_repeats() {
    let object = |id: usize, keys: usize| -> String {
        (0..keys).map(|key| format!("\"{id}.{key}\": {key}")).collect::<Vec<_>>().join(", ")
    };
    for keys in [1, 127, 128, 129, 3000] {
        let objects: Vec<_> = (0..40_000 / keys).map(|id| format!("{{{}}}", object(id / 2, keys))).collect();
        let text = format!("[{}]", objects.join(", "));
        assert!(call_for_text(EncodeJson, [call(ParseJson, [text.as_str().into()]).unwrap()]) == text);
        assert!(call(ParseJson, [format!("{{{}, \"0.0\": 0}}", object(0, keys)).into()]).is_err());
    }
}

#[test]
fn a_blank_line_is_named_as_such() {
    let reason = call(ParseJson, [" \r".into()]).unwrap_err().into_details().reason;
    assert!(matches!(reason, Reason::Error(Code::JsonParse, message) if message.contains("a blank text")));
}

#[test]
fn a_long_string_with_escapes_leaves_no_buffer_behind() {
    let (mut cx, text) = (context(), format!("\"{}\\n\"", "a".repeat(1 << 20)));
    hhy_library::callable(ParseJson).unwrap()(&mut cx, &mut [text.into()]).unwrap();
    assert!(cx.scratch.capacity() < 1 << 20);
}
