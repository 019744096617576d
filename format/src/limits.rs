//! Every bound on the size, nesting and count of what `hhy` reads. `docs/limits.md` explains them.

/// Bytes in one source file.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// Levels in a syntax tree. Each link of a chain of operators or stages is one.
pub const MAX_SYNTAX_DEPTH: u32 = 10_000;
/// Nodes in one file's syntax tree.
pub const MAX_SYNTAX_NODES: u32 = 30_000_000;
/// Stack that the compiler needs for the deepest tree.
pub const COMPILER_STACK_BYTES: usize = 64 << 20;
/// Registers in one function: its variables in scope at once, and its pending operands.
pub const MAX_REGISTERS: usize = 60_000;
/// Bytes in a code image.
pub const MAX_IMAGE_BYTES: usize = 1 << 30;
