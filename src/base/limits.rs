//! Sizes past which input is refused. docs/reference/limits.md states them for users.

const MIB: usize = 1 << 20;

/// Any file that vecrun reads. Offsets into a file are kept in 32 bits, even after UTF-16 is decoded.
pub const FILE_BYTES: usize = 1024 * MIB;
/// The cases of one file. Each takes about 200 bytes of memory, however short its text is.
pub const CASES: usize = 5_000_000;
/// Arrays and objects inside one another, in a case or an answer.
pub const NESTING: usize = 100;
/// One case's input and expectation, with its references resolved.
pub const CASE_BYTES: usize = 16 * MIB;
/// One line from an adapter or launcher.
pub const REPLY_BYTES: usize = 16 * MIB;
/// Standard error of an adapter or launcher, between two lines of its output.
pub const STDERR_BYTES: usize = 64 * MIB;
/// A case's own part of its name. A longer one is shortened, and a longer operation refused.
pub const NAME_CHARS: usize = 200;

/// A size limit as messages state it.
pub fn mebibytes(bytes: usize) -> String {
    format!("{} MiB", bytes / MIB)
}
