//! The six verdicts, and counts of them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Every expected value was checked and matched.
    Pass,
    /// All matched but fields that are declared uncheckable.
    Partial,
    /// It differed just as a known failure or erratum says.
    KnownFailure,
    /// The operation is not on offer, or nothing in the vector can be checked.
    Skip,
    /// An expected value differs, or a known failure is stale.
    Fail,
    /// No verdict is possible.
    Error,
}

impl Status {
    /// Every status, in the order in which reports list them.
    pub const ALL: [Self; 6] =
        [Self::Pass, Self::Partial, Self::KnownFailure, Self::Skip, Self::Fail, Self::Error];

    /// Whether one case with this status fails the whole run.
    pub fn fails_run(self) -> bool {
        matches!(self, Self::Fail | Self::Error)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// How many results have each status.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "each field is the count of the status with its name")]
pub struct Summary {
    pub pass: usize,
    pub partial: usize,
    pub known_failure: usize,
    pub skip: usize,
    pub fail: usize,
    pub error: usize,
    /// How many implementations have no result but skips. One is enough to make a run red.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unchecked_implementations: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Summary {
    pub(crate) fn add(&mut self, status: Status) {
        *self.counter(status) += 1;
    }

    /// How many results have `status`.
    pub fn count(mut self, status: Status) -> usize {
        *self.counter(status)
    }

    /// How many results there are.
    pub fn total(self) -> usize {
        Status::ALL.into_iter().map(|status| self.count(status)).sum()
    }

    /// Whether the run is green: nothing failed, and something was checked of each implementation.
    pub fn is_green(self) -> bool {
        !self.has_failures() && !self.checked_nothing() && self.unchecked_implementations == 0
    }

    pub(crate) fn has_failures(self) -> bool {
        self.fail + self.error > 0
    }

    pub(crate) fn checked_nothing(self) -> bool {
        self.total() == self.skip
    }

    fn counter(&mut self, status: Status) -> &mut usize {
        match status {
            Status::Pass => &mut self.pass,
            Status::Partial => &mut self.partial,
            Status::KnownFailure => &mut self.known_failure,
            Status::Skip => &mut self.skip,
            Status::Fail => &mut self.fail,
            Status::Error => &mut self.error,
        }
    }
}
