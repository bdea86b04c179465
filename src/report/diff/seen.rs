//! What comparing reports needs of a result, borrowed from the report's text.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    json::{Raw, present},
    model::{Difference, Status},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Seen<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow, skip_serializing)]
    pub file: Cow<'a, str>,
    #[serde(borrow)]
    pub implementation: Cow<'a, str>,
    pub status: Status,
    pub reason: Option<String>,
    #[serde(default)]
    pub differences: Vec<Difference>,
    #[serde(default, skip_serializing)]
    unchecked: Vec<String>,
    #[serde(borrow, default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub output: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    description: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    operation: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present", skip_serializing)]
    input: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    digest: Option<&'a RawValue>,
}

impl<'a> Seen<'a> {
    pub(super) fn digest(&self) -> Option<&'a str> {
        self.digest.map(RawValue::get)
    }

    /// The operation and the input, if a request was made.
    pub(super) fn request(&self) -> Option<(&'a str, &'a str)> {
        Some((self.operation?.get(), self.input?.get()))
    }

    pub(super) fn description(&self) -> Option<(&'a str, &'a str)> {
        Some((self.operation?.get(), self.description?.get()))
    }

    /// Whether the two are known to ask or expect different things.
    pub(super) fn is_of_another_vector(&self, other: &Self) -> bool {
        match (self.digest().zip(other.digest()), self.request().zip(other.request())) {
            (Some((own, other)), _) => own != other,
            (None, Some((own, other))) => own.0 != other.0 || !are_equal(own.1, other.1),
            (None, None) => false,
        }
    }

    /// The status, but for a right answer that fails the run because the list of known failures is out of date.
    pub fn status_of_answer(&self) -> Status {
        // Reports from before `output` was added hold no other sign of this.
        let says_so =
            |reason: &String| reason.ends_with(": the case now passes; correct or remove the entry");
        let was_answered = self.output.is_some() || self.reason.as_ref().is_some_and(says_so);
        match self.status {
            Status::Fail if was_answered && self.differences.is_empty() => {
                if self.unchecked.is_empty() {
                    Status::Pass
                } else {
                    Status::Partial
                }
            }
            status => status,
        }
    }

    /// Whether two results that are not right are wrong in the same way.
    pub(super) fn has_same_answer(&self, other: &Self) -> bool {
        if let Some((own, other)) = self.output.zip(other.output) {
            return are_equal(own.get(), other.get());
        }
        match [self.status, other.status] {
            [Status::Error, Status::Error] => return self.first_line() == other.first_line(),
            [Status::Error, Status::Skip] | [Status::Skip, Status::Error] => return false,
            _ => {}
        }
        let is_same = |(own, other): (&Difference, &Difference)| {
            own.pointer == other.pointer
                && match (&own.actual, &other.actual) {
                    (Some(own), Some(other)) => are_equal(own.get(), other.get()),
                    (own, other) => own.is_none() && other.is_none(),
                }
        };
        self.differences.len() == other.differences.len()
            && self.differences.iter().zip(&other.differences).all(is_same)
    }

    /// Of the reason. The rest may be a log, which differs from run to run.
    pub fn first_line(&self) -> &str {
        self.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or_default()
    }
}

fn are_equal(left: &str, right: &str) -> bool {
    left == right || canonical(left) == canonical(right)
}

/// A text that equal JSON values share.
pub(super) fn canonical(text: &str) -> String {
    let value = Raw::trusted(text);
    value.check().map_or_else(|_| text.to_owned(), |()| value.canonical())
}
