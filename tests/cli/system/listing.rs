use super::eval;
use crate::support::Sandbox;

fn list(sandbox: &Sandbox, arguments: &str) -> String {
    let script = format!("files({arguments}) |> sort_by({{}}) {{ it.path }} |> map {{ it.path }} |> print");
    sandbox.eval(&script).exits(0).stdout.trim_end().replace('\n', " ")
}

fn tree() -> Sandbox {
    Sandbox::with(&[("top.log", ""), ("a/one.log", ""), ("a/b/c/deep.log", ""), ("a/b/note.txt", "")])
}

#[test]
fn a_double_star_matches_any_number_of_levels() {
    let sandbox = tree();
    assert_eq!(list(&sandbox, r#"path("."), "**/*.log""#), "a/b/c/deep.log a/one.log top.log");
    assert_eq!(list(&sandbox, r#"path("."), "a/**/c""#), "a/b/c");
    assert_eq!(list(&sandbox, r#"path("a"), "b/**""#), "a/b/c a/b/c/deep.log a/b/note.txt");
}

#[test]
fn a_directory_comes_before_its_contents() {
    let script = r#"files(path("."), "**") |> map { [type(it), it.path] } |> print"#;
    Sandbox::with(&[("a/b/c", "")])
        .eval(script)
        .prints("[\"Directory\", \"a\"]\n[\"Directory\", \"a/b\"]\n[\"File\", \"a/b/c\"]\n");
}

#[test]
fn listed_paths_are_normal_and_leave_out_the_save_in_progress() {
    let sandbox = Sandbox::with(&[("a", ""), (".hhy-tmp-other", "")]);
    sandbox.eval(r#"print((files(path("."), "a") |> first).path == path("a"))"#).prints("true\n");
    sandbox
        .eval(
            r#"files(path("."), "*") |> map { it.name } |> sort_by({}) { it } |> save_lines(path("index"))"#,
        )
        .prints("");
    assert_eq!(sandbox.text("index"), ".hhy-tmp-other\na\n");
}

#[test]
fn a_root_that_is_a_link_is_followed_and_other_links_only_on_request() {
    let sandbox = Sandbox::with(&[("real/file", "12345"), ("other/inner", "")]);
    sandbox.sh(
        "ln -s real root; cd real; ln -s ../other side; ln -s . back; ln -s nowhere dangling; mkfifo pipe",
    );
    assert_eq!(list(&sandbox, r#"path("root"), "**""#), "root/back root/dangling root/file root/side");
    let followed = list(&sandbox, r#"path("root"), "**", {follow_symlinks: true}"#);
    assert_eq!(followed, "root/file root/side root/side/inner");
    let kinds = r#"for follow in [false, true] {
        let side = files(path("root"), "side", {follow_symlinks: follow}) |> first
        print(type(side), side.is_file, side.is_dir, side.is_symlink)
    }"#;
    sandbox.eval(kinds).prints("File false false true\nDirectory false true false\n");
}

#[test]
fn a_deep_tree_needs_few_descriptors() {
    let sandbox = Sandbox::with(&[(&format!("{}leaf", "d/".repeat(200)), "")]);
    let script = sandbox.script(&[], r#"files(path("."), "**") |> count |> print"#);
    super::faults::after_shell(&sandbox, "ulimit -n 20", &script).prints("201\n");
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_matching_name_must_be_utf8() {
    let sandbox = Sandbox::with(&[("fine.txt", "")]);
    sandbox.sh(r#"touch "$(printf 'bad\377.bin')""#);
    assert_eq!(list(&sandbox, r#"path("."), "*.txt""#), "fine.txt");
    sandbox.eval(r#"show(attempt { files(path("."), "*.bin") |> count })"#).prints("HHY_PATH_UTF8\n");
}

#[test]
fn the_parent_of_dot_dot_is_further_up() {
    eval(r#"print([path("..").parent, path("..").extension])"#).prints("[\"../..\", \"\"]\n");
}
