use super::{Running, eval};
use crate::support::{Run, Sandbox};
use std::os::unix::ffi::OsStrExt;

const LINES: &str = r#"print(read_lines(path("in")) |> collect)"#;

#[test]
fn text_as_people_save_it_gives_the_same_lines() {
    let sandbox = Sandbox::new();
    for saved in ["é,1\n\nb\n", "\u{feff}é,1\r\n\r\nb\r\n", "é,1\r\r\n\nb", "\u{feff}é,1\n\nb\r"] {
        sandbox.write("in", saved);
        sandbox.eval(LINES).prints("[\"é,1\", \"\", \"b\"]\n");
        let from_stdin = &mut sandbox.script(&[], "print(stdin_lines() |> collect)");
        from_stdin.ran_with_input(saved).prints("[\"é,1\", \"\", \"b\"]\n");
        sandbox.eval(r#"write_text(path("out"), read_text(path("in")))"#).prints("");
        assert_eq!(sandbox.text("out"), saved);
    }
    sandbox.write("in", "\u{feff}");
    sandbox.eval(LINES).prints("[]\n");
}

#[test]
fn lines_and_characters_may_cross_any_block() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(3));
    let mut line =
        |longest| (0..random.usize(..longest)).map(|_| ['a', 'é', '€', '😀'][random.usize(..4)]).collect();
    let lines: Vec<String> =
        (0..4000).map(|index| line(if index % 1000 == 7 { 200_000 } else { 200 })).collect();
    let text = lines.join("\n") + "\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (saved, encoding) in [(text.as_bytes(), "null"), (&utf16, "\"utf-16le\"")] {
        sandbox.write("in", saved);
        let script = r#"read_lines(path("in"), {encoding: E}) |> save_lines(path("lines"))
            write_text(path("whole"), read_text(path("in"), {encoding: E}))"#;
        sandbox.eval(&script.replace('E', encoding)).prints("");
        assert!(sandbox.text("lines") == text && sandbox.text("whole") == text, "{encoding}");
    }
}

#[test]
fn a_bad_byte_is_reported_at_its_line_with_the_option_to_use() {
    let sandbox = Sandbox::new();
    for ending in [&b"caf\xe9\nlater\n"[..], b"cut \xe2\x82"] {
        sandbox.write("in", ["good\n".repeat(30_000).as_bytes(), ending].concat());
        let script = r#"let mut seen = 0
            show(attempt { for line in read_lines(path("in")) { seen = seen + 1 } })
            print(seen)
            read_text(path("in"))"#;
        let ran = sandbox.eval(script).exits(1).says("EncodingError: line 30001 of in").says("encoding:");
        assert_eq!(ran.stdout, "HHY_UTF8\n30000\n");
        sandbox.eval(LINES).exits(1).says("line 30001 of in");
    }
    let from_stdin = &mut sandbox.script(&[], "stdin_lines() |> count");
    from_stdin.ran_with_input(b"a\n\xff\n").exits(1).says("line 2 of standard input");
}

#[test]
fn the_encoding_option_takes_whatwg_labels() {
    let sandbox = Sandbox::new();
    sandbox.write("gbk", b"\xd6\xd0\xce\xc4\r\n");
    sandbox.write("wide", b"\xff\xfeh\0i\0");
    sandbox.write("cut", b"ok\n\xd6");
    let script = r#"print(read_lines(path("gbk"), {encoding: "GBK"}) |> collect)
        print(read_text(path("wide"), {encoding: "utf-16"}))
        show(attempt { read_text(path("wide")) })
        show(attempt { read_lines(path("cut"), {encoding: "gbk"}) |> count })
        show(attempt { read_lines(path("gbk"), {encoding: "klingon"}) })
        show(attempt { read_text(path("gbk"), {encoding: 8}) })"#;
    sandbox.eval(script).prints("[\"中文\"]\nhi\nHHY_UTF8\nHHY_UTF8\nHHY_VALUE\nHHY_TYPE\n");
}

#[test]
fn reads_go_to_the_end_whatever_the_reported_size() {
    let sandbox = Sandbox::new();
    let from_pipe = &mut sandbox.script(&[], r#"print(byte_length(read_bytes(path("/dev/stdin"))))"#);
    from_pipe.ran_with_input([0; 200_000]).prints("200000\n");
    sandbox.sh("mkfifo pipe");
    let reader = Running::start(&mut sandbox.script(&[], r#"print(read_text(path("pipe")))"#));
    sandbox.write("pipe", "sent");
    reader.end().prints("sent\n");
    if cfg!(target_os = "linux") {
        eval(r#"print(contains(read_text(path("/proc/self/status")), "Pid:"))"#).prints("true\n");
    }
}

#[test]
fn a_directory_or_a_huge_file_is_refused() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    let script = r#"show(attempt { read_text(path(".")) })
        show(attempt { read_bytes(path(".")) })
        show(attempt { read_lines(path(".")) |> count })
        show(attempt { read_bytes(path("huge")) })"#;
    sandbox.eval(script).prints("HHY_IO\nHHY_IO\nHHY_IO\nHHY_FILE_SIZE\n");
}

#[test]
fn standard_input_carries_on_between_streams() {
    let script =
        "print(stdin_lines() |> first)\nprint(stdin_lines() |> collect)\nprint(stdin_lines() |> count)";
    Sandbox::new().script(&[], script).ran_with_input("a\nb\nc").prints("a\n[\"b\", \"c\"]\n0\n");
}

#[test]
fn a_variable_that_is_not_utf8_troubles_only_the_script_that_requires_it() {
    let script = r#"print(has_key(env, "ODD"), trim(shell("printf %s \"$ODD\" | wc -c").stdout))
        show(attempt { require_env("ODD") })"#;
    let odd = std::ffi::OsStr::from_bytes(b"a\xff");
    Sandbox::new().script(&[], script).env("ODD", odd).ran().prints("false 2\nHHY_ENV_UTF8\n");
}

#[test]
fn assets_are_read_by_literal_only() {
    let sandbox = Sandbox::with(&[("../page.html", "<p>é</p>")]);
    sandbox.write("../logo.bin", [0xff, 0, 1]);
    let script = r#"print(asset("page.html"), asset_bytes("logo.bin"))
        show(attempt { asset("logo.bin") })
        show(attempt { ["page.html"] |> stream |> map(asset) |> first })"#;
    sandbox.eval(script).prints("<p>é</p> <BytesBuffer 3>\nHHY_UTF8\nHHY_CHECK\n");
}

#[test]
fn open_files_are_counted_and_given_back() {
    let script = r#"let name = path("in")
        show(attempt { read_lines(name) |> map { read_text(name) } |> save_text(path("out")) })
        show(attempt { read_lines(name) |> map { run(["true"]) } |> count })
        show(attempt { read_lines(name) |> save_text(path("out")) })
        show(attempt { copy(name, path("copy")) })"#;
    let ran = Sandbox::with(&[("in", "x")]).script(&["--limit", "max_open_files=2"], script).ran();
    ran.prints("HHY_OPEN_FILE_LIMIT\nHHY_OPEN_FILE_LIMIT\nout\ncopy\n");
}
