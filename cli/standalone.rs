//! Makes a copy of `hhy` into a standalone program, and starts one.
//!
//! Each `hhy` holds a mark with a switch in it. The copy has the switch turned on, so an ordinary `hhy` need not
//! open its own file to learn that it carries nothing.

use crate::failure::{Failure, Status};
use crate::run::{Launch, Request};
use hhy_store::Input;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const SWITCH_AT: usize = "hhy runtime mark:".len();
const ON: u8 = b'1';

#[inline(never)]
fn mark() -> &'static [u8] {
    const MARK: &str = concat!(
        "hhy runtime mark:0 ",
        env!("HHY_TARGET"),
        " ",
        env!("HHY_BYTECODE_VERSION"),
        " ",
        env!("HHY_KERNEL_VERSION"),
        "\0"
    );
    // The switch has to be read from the file as it is, and not folded into the code.
    std::hint::black_box(MARK.as_bytes())
}

pub fn is_standalone() -> bool {
    mark()[SWITCH_AT] == ON
}

/// This executable, even if its file has been replaced since it started.
pub fn own_executable() -> Result<PathBuf, Failure> {
    if cfg!(target_os = "linux") && Path::new("/proc/self/exe").exists() {
        return Ok("/proc/self/exe".into());
    }
    std::env::current_exe()
        .map_err(|error| Failure::io(format!("cannot find this program's own file: {error}")))
}

/// Runs the program that this executable carries. Every argument is the script's.
pub fn run(file: PathBuf, args: Vec<OsString>) -> Status {
    let input = Input::open(&own_executable()?).map_err(|error| error.about(&file))?;
    Ok(Launch::prepare_opened(Request { file, args, ..Request::default() }, input)?.run())
}

/// An `hhy` executable with its switch turned on, ready for a payload.
pub struct Runtime {
    pub bytes: Vec<u8>,
    pub target: String,
    /// Whether it runs this compiler's bytecode without recompiling.
    pub shares_bytecode: bool,
}

impl Runtime {
    pub fn read(path: &Path) -> Result<Runtime, Failure> {
        let refuse =
            |why| Failure::refused(format!("{} {why}; --runtime needs an `hhy` executable", path.display()));
        if !fs_err::metadata(path).map_err(Failure::io)?.is_file() {
            return Err(refuse("is not a file"));
        }
        let mut bytes = fs_err::read(path).map_err(Failure::io)?;
        let marks: Vec<_> = memchr::memmem::find_iter(&bytes, &mark()[..=SWITCH_AT]).collect();
        let first = marks.first().filter(|_| hhy_store::standalone::is_executable(&bytes));
        let theirs = fields(
            &bytes[*first.ok_or_else(|| refuse("is another kind of file, or holds a program already"))?..],
        );
        let (target, shares_bytecode) =
            (theirs.first().cloned().unwrap_or_default(), theirs.get(1..) == fields(mark()).get(1..));
        marks.iter().for_each(|start| bytes[start + SWITCH_AT] = ON);
        Ok(Runtime { bytes, target, shares_bytecode })
    }
}

/// The target, the bytecode version and the kernel version.
fn fields(mark: &[u8]) -> Vec<String> {
    let text = mark[SWITCH_AT + 1..].split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).split_whitespace().map(String::from).collect()
}
