//! What the judge says of one case.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    base::{FileError, Location},
    model::{Difference, Status},
};

#[derive(Debug, Clone)]
pub(crate) struct Verdict {
    pub status: Status,
    pub reason: Option<String>,
    pub differences: Vec<Difference>,
    pub unchecked: Vec<String>,
    /// Where the error is, if that is more exact than the case.
    pub location: Option<Location>,
    /// How the implementation fell short, if an entry among its known failures could account for it.
    pub shortfall: Option<Shortfall>,
}

/// What an entry among the known failures expects of a case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shortfall {
    /// A wrong answer.
    #[default]
    Fail,
    /// No answer: an `error` reply, a crash, a panic or a time-out.
    #[serde(alias = "crash")]
    Error,
    /// `unsupported`, or an operation that nothing knows.
    Skip,
    /// A right answer, with expected fields that the adapter cannot observe.
    Partial,
}

impl Verdict {
    pub fn new(status: Status, reason: impl Into<Option<String>>) -> Self {
        Self {
            status,
            reason: reason.into(),
            differences: Vec::new(),
            unchecked: Vec::new(),
            location: None,
            shortfall: None,
        }
    }

    /// A verdict that fails the run unless an entry accounts for it.
    pub fn short(shortfall: Shortfall, reason: String) -> Self {
        let status = match shortfall {
            Shortfall::Fail => Status::Fail,
            Shortfall::Error => Status::Error,
            Shortfall::Skip => Status::Skip,
            Shortfall::Partial => Status::Partial,
        };
        Self { shortfall: Some(shortfall), ..Self::new(status, reason) }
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
