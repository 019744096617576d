//! Derives versions from the sources that define them, so that nobody has to remember to raise a number.

use std::io;
use std::path::Path;
use walkdir::WalkDir;

/// All that the binary is built from.
pub const INPUTS: [&str; 7] = ["Cargo.lock", "Cargo.toml", "cli", "compiler", "format", "loader", "runtime"];
/// The instruction set, the tables that an image refers to, and the verifier.
const BYTECODE: &[&str] = &[
    "format/src/code/",
    "format/src/callables.rs",
    "format/src/contract.rs",
    "format/src/error_code.rs",
    "format/src/language.rs",
    "format/src/artifact/identity.rs",
    "loader/verify/src/",
];
const KERNEL: &[&str] = &["format/src/kernel", "format/src/code/kernel", "loader/verify/src/kernel"];

#[derive(Debug, PartialEq, Eq)]
pub struct Versions {
    pub bytecode: String,
    pub kernel: String,
    pub compiler: String,
}

pub fn versions(root: &Path) -> io::Result<Versions> {
    let [mut bytecode, mut kernel, mut compiler] = [(); 3].map(|()| blake3::Hasher::new());
    for input in INPUTS {
        let walk = WalkDir::new(root.join(input)).sort_by_file_name().into_iter();
        for item in walk.filter_entry(|item| is_built(&item.file_name().to_string_lossy())) {
            let item = item?;
            if !item.file_type().is_file() {
                continue;
            }
            let name = item.path().strip_prefix(root).map_err(io::Error::other)?.to_string_lossy();
            let content = std::fs::read(item.path())?;
            compiler.update(format!("{name} {}\n", content.len()).as_bytes()).update(&content);
            for (hasher, prefixes) in [(&mut bytecode, BYTECODE), (&mut kernel, KERNEL)] {
                if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                    hasher.update(without_comments(&String::from_utf8_lossy(&content)).as_bytes());
                }
            }
        }
    }
    let digits = |hasher: blake3::Hasher, count: usize| hasher.finalize().to_hex()[..count].to_owned();
    Ok(Versions {
        bytecode: digits(bytecode, 12),
        kernel: digits(kernel, 12),
        compiler: digits(compiler, 32),
    })
}

/// Leaves out tests, and what editors leave behind.
fn is_built(name: &str) -> bool {
    !(name.starts_with(['.', '#']) || name.ends_with('~') || ["tests", "tests.rs", "target"].contains(&name))
}

/// Rewording a comment should not orphan stripped artifacts.
fn without_comments(source: &str) -> String {
    let code = source.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    code.flat_map(|line| [line, "\n"]).collect()
}
