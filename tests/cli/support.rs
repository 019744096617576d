//! A folder of its own for each test, and ways to run `hhy` in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub const HHY: &str = env!("CARGO_BIN_EXE_hhy");

/// A working directory, with a cache folder beside it. Both go when it is dropped.
pub struct Sandbox {
    root: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let root = tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
        fs::create_dir(root.path().join("work")).unwrap();
        Sandbox { root }
    }

    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.root.path().join("cache")
    }

    /// Makes the folders on the way too.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Any program, in the working directory, with none of the caller's settings for `hhy`.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("HHY_") || text.to_lowercase().contains("proxy") || text == "SSH_AUTH_SOCK" {
                command.env_remove(name);
            }
        }
        command.current_dir(self.path("")).env("HHY_CACHE_DIR", self.cache()).stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(HHY);
        command.args(args);
        command
    }

    pub fn hhy(&self, args: &[&str]) -> Ran {
        self.command(args).ran()
    }
}

pub trait Run {
    fn ran(&mut self) -> Ran;
    fn ran_with_input(&mut self, input: impl AsRef<[u8]>) -> Ran;
}

impl Run for Command {
    fn ran(&mut self) -> Ran {
        self.output().unwrap().into()
    }

    fn ran_with_input(&mut self, input: impl AsRef<[u8]>) -> Ran {
        let mut child =
            self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        // The program need not read all of it.
        std::thread::spawn(move || _ = stdin.write_all(&input));
        child.wait_with_output().unwrap().into()
    }
}

/// A process that has ended. The status is -1 if a signal ended it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    /// It succeeded, with exactly this output and nothing on stderr.
    #[track_caller]
    pub fn prints(self, stdout: &str) -> Ran {
        assert_eq!((self.status, self.stdout.as_str(), self.stderr.as_str()), (0, stdout, ""));
        self
    }

    /// Its stderr holds `part`.
    #[track_caller]
    pub fn says(self, part: &str) -> Ran {
        assert!(self.stderr.contains(part), "stderr lacks {part:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
