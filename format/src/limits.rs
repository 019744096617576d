//! Every bound on the size, nesting and count of what `hhy` reads. `docs/limits.md` explains them.

/// Bytes in one source file.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// Levels in a syntax tree. Each link of a chain of operators or stages is one.
pub const MAX_SYNTAX_DEPTH: u32 = 10_000;
/// Tokens in one file, not counting comments and line breaks.
pub const MAX_TOKENS: usize = 30_000_000;
/// Lexical or syntax errors that are reported for one file.
pub const MAX_SYNTAX_ERRORS: usize = 1000;
/// Stack that the compiler needs for the deepest tree.
pub const COMPILER_STACK_BYTES: usize = 64 << 20;
/// Registers in one function: its variables in scope at once, and its pending operands.
pub const MAX_REGISTERS: usize = 60_000;
/// Steps from uses of names to their variables, in one file, beyond one for each node. A step leads through a
/// function that must capture the variable, or past a declaration that may not have run.
pub const MAX_EXTRA_NAME_STEPS: usize = 200_000;
/// Bytes in a code image.
pub const MAX_IMAGE_BYTES: usize = 1 << 30;
/// Modules in one program, and also its assets.
pub const MAX_FILES: usize = 100_000;
/// Bytes in one asset.
pub const MAX_ASSET_BYTES: usize = 256 << 20;
/// Bytes in all the sources and assets of one program.
pub const MAX_PROGRAM_BYTES: usize = 1 << 30;
/// Bytes in an artifact.
pub const MAX_ARTIFACT_BYTES: usize = 2 << 30;
/// Bytes in an artifact's manifest.
pub const MAX_MANIFEST_BYTES: usize = 8 << 20;
/// Bytes in a policy, a key or a file of trusted keys.
pub const MAX_SETTINGS_BYTES: usize = 1 << 20;
/// Containers around a value in JSON text.
pub const MAX_JSON_DEPTH: usize = 128;
/// Bytes in a Regex's pattern.
pub const MAX_REGEX_PATTERN_BYTES: usize = 64 << 10;
/// Bytes in the String that a Regex searches.
pub const MAX_REGEX_SUBJECT_BYTES: usize = 16 << 20;
/// Capture groups in a Regex.
pub const MAX_REGEX_GROUPS: usize = 128;
/// Bytes that one search may use for backtracking.
pub const MAX_REGEX_BACKTRACKING_BYTES: usize = 16 << 20;
