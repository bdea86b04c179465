//! What the judge says of one case.

use crate::{
    base::{FileError, Location},
    model::{Difference, Status},
};

#[derive(Debug)]
pub(crate) struct Verdict {
    pub status: Status,
    pub reason: Option<String>,
    pub differences: Vec<Difference>,
    pub unchecked: Vec<String>,
    /// Where the error is, if that is more exact than the case.
    pub location: Option<Location>,
}

impl Verdict {
    pub fn new(status: Status, reason: impl Into<Option<String>>) -> Self {
        Self { status, reason: reason.into(), differences: Vec::new(), unchecked: Vec::new(), location: None }
    }

    /// The verdict on a case that cannot be read.
    pub fn broken(errors: &[FileError]) -> Self {
        let placed = |error: &FileError| match &error.location {
            Some(location) => format!("{location}: {}", error.message),
            None => error.message.clone(),
        };
        let first = errors.first();
        let lines =
            first.map(|error| error.message.clone()).into_iter().chain(errors.iter().skip(1).map(placed));
        let reason = lines.collect::<Vec<_>>().join("\n");
        Self { location: first.and_then(|error| error.location.clone()), ..Self::new(Status::Error, reason) }
    }
}
