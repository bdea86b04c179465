//! Errors, and the places in files that they point at.

use std::{fmt, io, path::Path};

use serde::{Deserialize, Serialize};

/// A place in a file. Lines and columns count characters from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Location {
    /// The file, as it would be typed in the folder where vecrun ran.
    pub path: String,
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// An error in a vector file or a list. It fails a case, and the rest still runs.
#[derive(Debug, Clone)]
pub(crate) struct FileError {
    pub location: Option<Location>,
    pub message: String,
}

impl FileError {
    /// An error with no position of its own.
    pub fn new(message: impl Into<String>) -> Self {
        Self { location: None, message: message.into() }
    }
}

/// A wrong command line or configuration, for which nothing can run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SetupError {
    kind: SetupErrorKind,
    message: String,
}

/// What a [`SetupError`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetupErrorKind {
    /// A file that the run needs could not be read.
    Unreadable,
    /// Such a file says something that is wrong.
    Invalid,
    /// What was asked for does not exist, or does not go together.
    Usage,
}

impl SetupError {
    /// What the error is about.
    pub fn kind(&self) -> SetupErrorKind {
        self.kind
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { kind: SetupErrorKind::Usage, message: message.into() }
    }

    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self { kind: SetupErrorKind::Invalid, message: format!("{}: {cause}", path.display()) }
    }

    pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self { kind: SetupErrorKind::Unreadable, ..Self::in_file(path, cause) }
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SetupError {}
