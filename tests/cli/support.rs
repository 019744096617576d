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

/// Every file below `folder`, in order.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let items = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    items.filter(|item| !item.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

pub fn set_times(path: &Path, time: std::time::SystemTime) {
    fs::File::open(path)
        .unwrap()
        .set_times(fs::FileTimes::new().set_modified(time).set_accessed(time))
        .unwrap();
}

/// Makes a link, or switches one in a single step.
pub fn point(link: &Path, target: &str) {
    let next = link.with_added_extension("next");
    std::os::unix::fs::symlink(target, &next).unwrap();
    fs::rename(next, link).unwrap();
}

/// Waits for something that another process does.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// A process that is killed when this is dropped.
pub struct Background(pub std::process::Child);

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Three modules that print `1`: `app.hhy` imports `lib/a.hhy`, which imports `lib/b.hhy`.
pub fn three_modules() -> Sandbox {
    Sandbox::with(&[
        ("app.hhy", "import { a } from \"lib/a.hhy\"\nprint(a() + 0)\n"),
        ("lib/a.hhy", "import { b } from \"b.hhy\"\nexport fn a() { return b() }\n"),
        ("lib/b.hhy", "export fn b() { return 1 }\n"),
    ])
}

/// A source whose compiling takes far longer than its run. It prints `2`.
pub fn large_source(functions: usize) -> String {
    let definitions: String = (0..functions)
        .map(|n| format!("fn f{n}(x) {{\n    let y = x * {n} + 1\n    return y + x\n}}\n"))
        .collect();
    definitions + "print(f0(1))\n"
}

impl Sandbox {
    /// Builds `app.hhy` into `app.hhyc`, and gives its bytes.
    #[track_caller]
    pub fn build(&self, options: &[&str]) -> Vec<u8> {
        self.hhy(&[&["build", "app.hhy"], options].concat()).exits(0);
        self.read("app.hhyc")
    }

    /// A shell command, in which `$HHY` is the binary.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.program("sh");
        command.args(["-c", script]).env("HHY", HHY);
        command
    }

    /// Makes an executable. Another process writes it: a file that this one held open for writing could not be
    /// run while any other test is between `fork` and `exec`.
    pub fn install(&self, name: &str, bytes: &[u8]) -> PathBuf {
        self.shell(&format!("cat > {name} && chmod 755 {name}")).ran_with_input(bytes).exits(0);
        self.path(name)
    }

    /// The value of one line of `hhy --version`, such as `compiler`.
    pub fn version(&self, part: &str) -> String {
        let report = self.hhy(&["--version"]).stdout;
        report.lines().find_map(|line| line.strip_prefix(part)).unwrap().trim().into()
    }

    /// A copy of `hhy` that has the same version number, but another value for one line of `--version`.
    pub fn other_hhy(&self, part: &str) -> PathBuf {
        let (mut bytes, own) = (fs::read(HHY).unwrap(), self.version(part));
        for start in memchr::memmem::find_iter(&bytes, &own).collect::<Vec<_>>() {
            bytes[start] = b'z';
        }
        self.install(&format!("hhy-other-{part}"), &bytes)
    }

    /// `hhy` as a user who owns nothing here. Only root can become one.
    pub fn as_stranger(&self, args: &[&str]) -> Option<Command> {
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65534;
        rustix::process::geteuid().is_root().then(|| {
            let copy = self.root.path().join("hhy");
            if !copy.exists() {
                self.program("cp").arg(HHY).arg(&copy).ran().exits(0);
            }
            set_mode(self.root.path(), 0o755);
            let mut command = self.program(copy);
            command.args(args).uid(NOBODY).gid(NOBODY);
            command
        })
    }
}
