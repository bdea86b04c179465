//! Tools for those who write vectors.

pub(crate) mod draft;
pub(crate) mod explore;
pub(crate) mod fill;
pub(crate) mod grow;
pub(crate) mod lint;
pub(crate) mod search;
mod vary;

use std::fmt;

use crate::{
    base::{FileError, Location},
    cases::Case,
};

/// A fault, with the case that it was met in.
#[derive(Debug, Clone)]
pub(crate) struct CaseError {
    pub case: String,
    pub location: Location,
    pub message: String,
}

impl CaseError {
    /// A fault with no place of its own, such as an unreadable file, is put at the start of the file.
    pub fn new(case: Case<'_>, FileError { location, message }: FileError) -> Self {
        let start = || Location { path: case.file.path.display().to_string(), line: 1, column: 1 };
        let location = location.or_else(|| case.location()).unwrap_or_else(start);
        Self { case: case.name().to_owned(), location, message }
    }

    /// A fault of the case as a whole.
    fn of_case(case: Case<'_>, message: String) -> Self {
        Self::new(case, FileError { location: None, message })
    }
}

impl fmt::Display for CaseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.location, self.message)
    }
}
