//! Runs every case under `tests/conformance` in every mode. `run.py` there describes the cases.

use crate::endpoints::Endpoints;
use crate::support::{Run, Sandbox, files_below};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Source,
    Ast,
    Artifact,
    Stripped,
    Warm,
    /// With this value of `HHY_JIT`.
    Jit(&'static str),
}

fn cases(folder: &Path) -> Vec<PathBuf> {
    if folder.join("main.hhy").is_file() {
        return vec![folder.join("main.hhy")];
    }
    let paths = fs::read_dir(folder).unwrap().map(|item| item.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { cases(&path) } else { vec![path] };
    paths
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|extension| extension == "hhy"))
        .collect()
}

/// The values of the leading comments that read `# key: value`.
fn header<'a>(source: &'a str, key: &str) -> Vec<&'a str> {
    let comments = source.trim_start_matches('\u{feff}').split(['\r', '\n']).filter(|line| !line.is_empty());
    let comments = comments.take_while(|line| line.starts_with('#'));
    comments.filter_map(|line| line.strip_prefix("# ")?.strip_prefix(key)?.strip_prefix(": ")).collect()
}

fn check(script: &Path, mode: Mode) -> Result<(), String> {
    let (sandbox, endpoints, folder) = (Sandbox::new(), Endpoints::start(), script.parent().unwrap());
    let name = script.file_name().unwrap().to_str().unwrap();
    for file in if name == "main.hhy" { files_below(folder) } else { vec![script.into()] } {
        sandbox.write(file.strip_prefix(folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    let source = String::from_utf8_lossy(&sandbox.read(name)).into_owned();
    let words = |key| header(&source, key).into_iter().flat_map(|line| shlex::split(line).unwrap());
    let beside = |extension| fs::read(script.with_extension(extension)).unwrap_or_default();
    let hhy = |args: &[&str]| {
        let mut command = sandbox.command(args);
        command.env("HHY_TEST_HTTP", endpoints.url());
        if let Mode::Jit(setting) = mode {
            command.env("HHY_JIT", setting);
        }
        command.envs(header(&source, "env").into_iter().filter_map(|pair| pair.split_once('=')));
        command
    };
    let run = |options: &[&str], program| {
        hhy(&["run"])
            .args(words("flags"))
            .args(options)
            .arg(program)
            .args(words("args"))
            .ran_with_input(beside("in"))
    };
    let ran = match mode {
        Mode::Source | Mode::Jit(_) => run(&[], name),
        Mode::Ast => run(&["--engine", "ast"], name),
        Mode::Warm => {
            // A syntax error fails here, and the run must then report it.
            if hhy(&["cache", "warm", name]).ran().status == 0 {
                assert!(
                    hhy(&["cache", "explain", name]).ran().stdout.starts_with("hit"),
                    "{}",
                    script.display()
                );
            }
            run(&[], name)
        }
        Mode::Artifact | Mode::Stripped => {
            let strip = (mode == Mode::Stripped).then_some("--strip");
            let built = hhy(&["build", "--no-check", name, "-o", "../app.hhyc"]).args(strip).ran();
            let sources = files_below(&sandbox.path(""))
                .into_iter()
                .filter(|path| path.extension().is_some_and(|end| end == "hhy"));
            sources.for_each(|path| fs::remove_file(path).unwrap());
            if built.status == 0 { run(&[], "../app.hhyc") } else { built }
        }
    };
    let status = header(&source, "exit").first().map_or(0, |status| status.parse().unwrap());
    let stdout = String::from_utf8_lossy(&beside("out")).into_owned();
    let stderr = header(&source, "stderr");
    if (ran.status, &ran.stdout) == (status, &stdout) && stderr.iter().all(|part| ran.stderr.contains(part)) {
        return Ok(());
    }
    Err(format!(
        "{}: expected status {status}, stdout {stdout:?} and stderr with {stderr:?}\n{ran:#?}",
        script.display()
    ))
}

fn check_all(mode: Mode) {
    let cases = cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance"));
    assert!(!cases.is_empty());
    let failures: Vec<_> = cases.iter().filter_map(|case| check(case, mode).err()).collect();
    assert!(
        failures.is_empty(),
        "{} of {} cases failed:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

#[test]
fn from_source() {
    check_all(Mode::Source);
}

#[test]
fn on_the_ast_engine() {
    check_all(Mode::Ast);
}

#[test]
fn from_an_artifact() {
    check_all(Mode::Artifact);
}

#[test]
fn from_a_stripped_artifact() {
    check_all(Mode::Stripped);
}

#[test]
fn on_a_cache_hit() {
    check_all(Mode::Warm);
}

#[test]
fn with_every_function_compiled_at_once() {
    check_all(Mode::Jit("eager"));
}

#[test]
fn with_guards_failing_at_random() {
    check_all(Mode::Jit("chaos"));
}
