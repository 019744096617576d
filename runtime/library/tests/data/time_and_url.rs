use crate::{call, call_for_text, jumble, pick};
use fastrand::Rng;
use hhy_core::{DateTime, Value};
use hhy_format::Builtin::{DatetimeFormat, DatetimeParse, UrlResolve};
use jiff::tz::Offset;

#[test]
fn times_are_written_as_jiff_writes_them_and_read_back() {
    let formats =
        ["%F %T%z", "%A %e %B %Y, %l:%M:%S %p %z", "%Y%j%H%M%S%z", "%C%y-%h-%d %a %k %M %S %z", "%s"];
    let mut rng = Rng::with_seed(11);
    for _ in 0..10_000 {
        let (seconds, offset_minutes) = (rng.i64(-9_000_000_000..9_000_000_000), rng.i32(-1439..=1439));
        let (time, format) =
            (DateTime { nanos: seconds * 1_000_000_000, offset_minutes }, pick(&mut rng, &formats));
        let zone = Offset::from_seconds(offset_minutes * 60).unwrap().to_time_zone();
        let text = call_for_text(DatetimeFormat, [time.into(), format.into()]);
        assert_eq!(
            text,
            jiff::Timestamp::from_second(seconds).unwrap().to_zoned(zone).strftime(format).to_string()
        );
        let parsed = call(DatetimeParse, [text.as_str().into(), format.into(), "UTC".into()]).unwrap();
        assert_eq!(parsed.as_datetime(), Some(DateTime { offset_minutes: 0, ..time }), "{text}");
    }
}

#[test]
fn any_text_that_is_read_as_a_time_is_shown_in_its_zone() {
    let directives =
        ["%Y", "%C", "%y", "%m", "%b", "%d", "%j", "%I", "%p", "%S", "%z", "%Z", "%s", "%", "é", " "];
    let pieces = ["0", "1", "20", "31", "999", "+", "-", ":", "é", " ", "Feb", "pm", "Z"];
    let (mut rng, mut read) = (Rng::with_seed(12), 0);
    for _ in 0..30_000 {
        let (text, format) = (jumble(&mut rng, &pieces, 4), jumble(&mut rng, &directives, 3));
        if let Ok(time) = call(DatetimeParse, [text.into(), format.into(), "-01:30".into()]) {
            assert_eq!(time.as_datetime().unwrap().offset_minutes, -90);
            read += 1;
        }
    }
    assert!(read > 500, "{read}");
}

fn url_of(resolved: Value) -> String {
    resolved.as_map().unwrap().field("url").unwrap().as_str().unwrap().into()
}

#[test]
fn references_resolve_as_in_the_examples_of_rfc_3986() {
    let examples = [
        ("g", "/b/c/g"),
        ("./g", "/b/c/g"),
        ("g/", "/b/c/g/"),
        ("/g", "/g"),
        ("?y", "/b/c/d;p?y"),
        ("g?y#s", "/b/c/g?y"),
        ("#s", "/b/c/d;p?q"),
        (";x", "/b/c/;x"),
        ("", "/b/c/d;p?q"),
        (".", "/b/c/"),
        ("./", "/b/c/"),
        ("..", "/b/"),
        ("../g", "/b/g"),
        ("../..", "/"),
        ("../../../../g", "/g"),
        ("/./g", "/g"),
        ("/../g", "/g"),
        ("g.", "/b/c/g."),
        ("..g", "/b/c/..g"),
        ("./../g", "/b/g"),
        ("./g/.", "/b/c/g/"),
        ("g;x=1/../y", "/b/c/y"),
        ("g?y/../x", "/b/c/g?y/../x"),
        ("g#s/../x", "/b/c/g"),
    ];
    for (reference, expected) in examples {
        let resolved = call(UrlResolve, [reference.into(), "http://a/b/c/d;p?q".into()]).unwrap();
        assert_eq!(url_of(resolved), format!("http://a{expected}"));
    }
}

#[test]
fn a_resolved_url_resolves_to_itself() {
    let pieces = [
        "http://", "//", "/", ".", "..", "A", "0x1", "08", ":", "80", "?", "#", "@", "[::1]", "é", " ", "%2e",
    ];
    let mut rng = Rng::with_seed(13);
    for _ in 0..20_000 {
        let reference = jumble(&mut rng, &pieces, 7);
        if let Ok(resolved) = call(UrlResolve, [reference.as_str().into(), "https://h/a/b?q".into()]) {
            let url = url_of(resolved);
            assert_eq!(url_of(call(UrlResolve, [url.as_str().into()]).unwrap()), url, "{reference:?}");
        }
    }
}
