//! Each parser of data and settings. An input is a byte that chooses one, then its arguments with `\0` between.

use crate::{artifact, confine, envelope, invent};
use fastrand::Rng;
use hhy_core::equality::equal;
use hhy_core::{Context, Map, Result, Value};
use hhy_format::{Builtin, ChosenLimits};
use hhy_policy::PolicyFile;
use hhy_system::Glob;

/// Says whether the texts were accepted.
type Parser = fn(&mut Context, [&str; 3]) -> Result<bool>;

/// Each with its seeds.
const PARSERS: [(Parser, &[&str]); 8] = [
    (
        json,
        &[
            r#"{"a": [1, -2.5e3, true, null], "b": {"\u00e9\ud83d\ude00\n": ""}}"#,
            r#"[{"k":1},{"k":2,"l":[]}]"#,
        ],
    ),
    (csv, &["a,b\r\n1,\"x \"\"y\"\"\n z\"\n\n3,4", "\u{feff}a;b\n'1;';é\0;\0'"]),
    (url, &["../b/./c?q=1#f\0https://User@Example.com:443/a/x", "http://[::1]:80/%7e é"]),
    (
        time,
        &[
            "2024-02-29 23:59:60 +02:00\0%Y-%m-%d %H:%M:%S %z\0UTC",
            "Mon Jan 5 1:02 PM 99\0%a %b %e %I:%M %p %y\0-05:30",
            "1700000000 366\0%s %j\0UTC",
        ],
    ),
    (number, &["-9223372036854775808", "1.5e-308"]),
    (regex, &["(?<y>\\d{4})-(\\w+)\\b|[^é]\0on 2024-may é\0${y}$2$$"]),
    (glob, &["**/[!a-c[:digit:]]?*.l\\og\0x/y/dé.log", "a/**/**\0a/b"]),
    (
        settings,
        &[
            "max_memory\x001.5e3kb",
            "max_runtime\x002min",
            "[allow]\nread = [\"./a\"]\nnet = [\"[::1]:80\", \"*.a.test\"]\nenv = true\n[limits]\nmax_memory = \"1mib\"\n",
        ],
    ),
];

pub fn seeds() -> Vec<Vec<u8>> {
    let texts = (0..)
        .zip(PARSERS)
        .flat_map(|(choice, (_, seeds))| seeds.iter().map(move |seed| [&[choice], seed.as_bytes()].concat()));
    let compiled = (0..8)
        .map(Rng::with_seed)
        .flat_map(|mut rng| [artifact::invented(&mut rng), invent::program(&mut rng).encode()]);
    texts.chain(compiled.map(|bytes| [vec![PARSERS.len() as u8], bytes].concat())).collect()
}

pub fn check(input: &[u8]) -> bool {
    let Some((&choice, rest)) = input.split_first() else { return false };
    let Some((parser, _)) = PARSERS.get(usize::from(choice) % (PARSERS.len() + 1)) else {
        // libFuzzer's own changes to bytes, which the artifact target does without.
        return artifact::verifies(&envelope::sealed(rest.into())) || hhy_store::examine_code(rest).is_ok();
    };
    let text = String::from_utf8_lossy(rest);
    let mut texts = text.splitn(3, '\0');
    let mut cx = hhy_oracle::Session::new(hhy_host::settings(confine::options(&[]), Vec::new())).cx;
    parser(&mut cx, std::array::from_fn(|_| texts.next().unwrap_or_default())).unwrap_or(false)
}

/// It accepts no more than `serde_json` does, but for sizes, and what it reads survives being written.
fn json(cx: &mut Context, [text, ..]: [&str; 3]) -> Result<bool> {
    let value = cx.call_builtin(Builtin::ParseJson, &mut [text.into()])?;
    if let Err(error) = serde_json::from_str::<serde_json::Value>(text.trim_start_matches('\u{feff}')) {
        assert!(
            error.to_string().contains("recursion limit") || error.to_string().contains("out of range"),
            "{error}"
        );
    }
    let written = cx.call_builtin(Builtin::EncodeJson, &mut [value.clone()])?;
    let again = cx.call_builtin(Builtin::ParseJson, &mut [written]).expect("what was written parses");
    assert!(equal(&value, &again), "{value:?} became {again:?}");
    Ok(true)
}

fn csv(cx: &mut Context, [text, delimiter, quote]: [&str; 3]) -> Result<bool> {
    let chosen =
        [("delimiter", delimiter), ("quote", quote)].into_iter().filter(|option| !option.1.is_empty());
    let options = chosen.map(|(name, value)| (name.into(), value.into()));
    let options =
        Value::from(options.chain([("header".into(), (text.len() % 2 == 0).into())]).collect::<Map>());
    let rows = cx.call_builtin(Builtin::ParseCsv, &mut [text.into(), options.clone()])?;
    let lines = cx.call_builtin(Builtin::EncodeCsv, &mut [rows, options])?;
    cx.call_builtin(Builtin::Count, &mut [lines]).map(|_| true)
}

fn url(cx: &mut Context, [text, base, _]: [&str; 3]) -> Result<bool> {
    _ = cx.call_builtin(Builtin::HttpGet, &mut [text.into()]);
    let mut arguments = [text.into(), base.into()];
    cx.call_builtin(Builtin::UrlResolve, &mut arguments[..if base.is_empty() { 1 } else { 2 }]).map(|_| true)
}

fn time(cx: &mut Context, texts: [&str; 3]) -> Result<bool> {
    let time = cx.call_builtin(Builtin::DatetimeParse, &mut texts.map(Value::from))?;
    hhy_core::display::to_string(&time);
    cx.call_builtin(Builtin::DatetimeFormat, &mut [time, texts[1].into()]).map(|_| true)
}

fn number(cx: &mut Context, [text, ..]: [&str; 3]) -> Result<bool> {
    if let Ok(int) = cx.call_builtin(Builtin::ToInt, &mut [text.into()]) {
        assert_eq!(int.as_int(), text.trim().parse().ok());
    }
    cx.call_builtin(Builtin::ToFloat, &mut [text.into()]).map(|_| true)
}

fn regex(cx: &mut Context, [pattern, text, template]: [&str; 3]) -> Result<bool> {
    // Compiled patterns are kept by address for good, so the text has to stay.
    let regex =
        Value::regex(hhy_core::Regex { pattern: Box::leak(pattern.into()), flags: (text.len() % 16) as u8 });
    cx.call_builtin(Builtin::RegexFindAll, &mut [text.into(), regex.clone()])?;
    let replaced = cx.call_builtin(Builtin::RegexReplace, &mut [text.into(), regex, template.into()])?;
    assert!(str::from_utf8(replaced.as_str().expect("it is text").as_bytes()).is_ok());
    Ok(true)
}

fn glob(_: &mut Context, [pattern, path, _]: [&str; 3]) -> Result<bool> {
    let (glob, (folders, name)) = (Glob::new(pattern), path.rsplit_once('/').unwrap_or(("", path)));
    let inside =
        folders.split_terminator('/').fold(glob.start(), |positions, folder| glob.enter(&positions, folder));
    Ok(glob.matches(&inside, name))
}

fn settings(_: &mut Context, [name, value, _]: [&str; 3]) -> Result<bool> {
    let mut limits = ChosenLimits::default();
    let is_limit = limits.set(name, value).is_ok();
    assert!(limits.resolve().max_memory > 0 && limits.resolve().max_recursion > 0);
    Ok(is_limit | PolicyFile::parse(name.as_bytes()).is_ok())
}
