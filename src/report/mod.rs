//! Verdicts, and the ways to show them. Reports decide nothing.

#[cfg(feature = "cli")]
pub(crate) mod merge;
#[cfg(feature = "cli")]
pub(crate) mod render;
mod shard;
pub(crate) mod text;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::shard::Shard;
pub use crate::model::{Difference, Status, Summary};
use crate::{base::Location, cases::Plan, json::present};

/// The version of the JSON report's format that this release writes.
pub(crate) const FORMAT: u32 = 1;

/// The results of a run.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "vecrun report")]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub format: u32,
    /// The version of vecrun that made the report.
    pub vecrun: String,
    /// The names of the implementations that were judged.
    pub implementations: Vec<String>,
    /// The part of the run that this is, if it was split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The vector files that could be read.
    pub files: Vec<FileRecord>,
    /// How many results have each status.
    pub summary: Summary,
    /// One result for each case and implementation.
    pub cases: Vec<CaseResult>,
}

impl Report {
    /// A report on the files of `plan`, with no results yet.
    pub(crate) fn new(plan: &Plan<'_>, implementations: Vec<String>) -> Self {
        let files = plan
            .files
            .iter()
            .filter_map(|file| Some(FileRecord { file: file.label.clone(), sha256: file.sha256.clone()? }));
        Self::of_files(files.collect(), implementations)
    }

    fn of_files(files: Vec<FileRecord>, implementations: Vec<String>) -> Self {
        Self {
            format: FORMAT,
            vecrun: env!("CARGO_PKG_VERSION").to_owned(),
            implementations,
            shard: None,
            files,
            summary: Summary::default(),
            cases: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, result: CaseResult) {
        self.summary.add(result.status);
        self.cases.push(result);
    }
}

/// A vector file as it was when it ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileRecord {
    /// The file, as results name it.
    pub file: String,
    /// The SHA-256 of its bytes, in hex.
    pub sha256: String,
}

/// The verdict on one case for one implementation.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case's name, which is the same for every implementation.
    pub name: String,
    /// The file that it is in.
    pub file: String,
    /// Who answered.
    pub implementation: String,
    /// The verdict.
    pub status: Status,
    /// Why, for all but a pass.
    pub reason: Option<String>,
    /// Each place where the output was not as expected.
    #[serde(default)]
    pub differences: Vec<Difference>,
    /// Pointers to the expected values that could not be checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
    /// Remarks that decide nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Where the case, or the fault in it, is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// What the vector says of itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The operation that it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The request's input, if a request was made.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub input: Option<Box<RawValue>>,
    /// The command that runs just this case, if it failed the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
}
