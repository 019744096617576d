//! Runs one program on the AST evaluator and as an artifact.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::program::{ENTRY, Program};

const ARTIFACT: &str = "main.hhyc";
/// The status of a source that does not parse.
const REFUSED: i32 = 2;

/// Variables to set for one run of the artifact.
pub type Environment = Vec<(String, String)>;

pub struct Engines {
    /// An absolute path.
    pub hhy: PathBuf,
    /// The artifact runs once in each.
    pub environments: Vec<Environment>,
    pub patience: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// None if a signal ended it, or it outlasted our patience.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug)]
pub enum Verdict {
    Agree(Outcome),
    /// The evaluator refused the program or did not finish, so there is nothing to compare with.
    Unusable(Outcome),
    Unbuilt(Outcome),
    Differ {
        environment: Environment,
        expected: Outcome,
        found: Outcome,
    },
}

impl Engines {
    pub fn compare(&self, program: &Program) -> io::Result<Verdict> {
        let folder = tempfile::tempdir()?;
        program.write_to(folder.path())?;
        let run = |words: &[&str], environment: &[_]| self.run(folder.path(), words, environment);
        let expected = run(&["run", "--engine", "ast", ENTRY], &[])?;
        if matches!(expected.status, None | Some(REFUSED)) {
            return Ok(Verdict::Unusable(expected));
        }
        let built = run(&["build", "--no-check", "-o", ARTIFACT, ENTRY], &[])?;
        if built.status != Some(0) {
            return Ok(Verdict::Unbuilt(built));
        }
        for environment in &self.environments {
            let found = run(&["run", "--engine", "bytecode", ARTIFACT], environment)?;
            if found != expected {
                return Ok(Verdict::Differ { environment: environment.clone(), expected, found });
            }
        }
        Ok(Verdict::Agree(expected))
    }

    fn run(&self, folder: &Path, words: &[&str], environment: &[(String, String)]) -> io::Result<Outcome> {
        let (stdout, stderr) = (folder.join("stdout"), folder.join("stderr"));
        let mut child = Command::new(&self.hhy)
            .args(words)
            .current_dir(folder)
            .env_clear()
            .env("HHY_CACHE", "off")
            .envs(environment.iter().cloned())
            .stdin(Stdio::null())
            .stdout(fs_err::File::create(&stdout)?.into_file())
            .stderr(fs_err::File::create(&stderr)?.into_file())
            .spawn()?;
        let started = Instant::now();
        while child.try_wait()?.is_none() {
            if started.elapsed() > self.patience {
                child.kill()?;
            }
            std::thread::sleep(started.elapsed() / 16 + Duration::from_micros(200));
        }
        let text = |path| fs_err::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        // Only a run from source has the checker at hand to give advice.
        let stderr =
            text(stderr)?.split_inclusive('\n').filter(|line| !line.starts_with("  help: ")).collect();
        Ok(Outcome { status: child.wait()?.code(), stdout: text(stdout)?, stderr })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Verdict::Agree(_) => write!(out, "the engines agree"),
            Verdict::Unusable(ran) => {
                write!(out, "the evaluator gave status {:?}\n{:.600}", ran.status, ran.stderr)
            }
            Verdict::Unbuilt(ran) => {
                write!(out, "the build gave status {:?}\n{:.600}", ran.status, ran.stderr)
            }
            Verdict::Differ { environment, expected, found } => {
                writeln!(
                    out,
                    "with {environment:?}: status {:?} became {:?}",
                    expected.status, found.status
                )?;
                first_difference(out, "stdout", &expected.stdout, &found.stdout)?;
                first_difference(out, "stderr", &expected.stderr, &found.stderr)
            }
        }
    }
}

fn first_difference(out: &mut fmt::Formatter, stream: &str, expected: &str, found: &str) -> fmt::Result {
    if expected == found {
        return Ok(());
    }
    let shared =
        expected.chars().zip(found.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let same: &str = &expected[..shared];
    // A long line is shown from shortly before the difference.
    let start =
        same.rfind('\n').map_or(0, |at| at + 1).max(same.floor_char_boundary(shared.saturating_sub(150)));
    writeln!(out, "{stream}, line {}:", same.matches('\n').count() + 1)?;
    for (engine, text) in [("ast", expected), ("artifact", found)] {
        let line = text[start..].trim_start_matches('\n').lines().next().unwrap_or("(ended)");
        writeln!(out, "  {engine:>8}: {line:.400}")?;
    }
    Ok(())
}
