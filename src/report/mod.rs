//! Verdicts, and the ways to show them. Reports decide nothing.

#[cfg(feature = "cli")]
pub(crate) mod diff;
mod mark;
#[cfg(feature = "cli")]
pub(crate) mod merge;
mod quote;
#[cfg(feature = "cli")]
pub(crate) mod render;
mod shard;
mod sides;
#[cfg(feature = "cli")]
pub(crate) mod stored;
pub(crate) mod text;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(crate) use self::quote::Quoter;
pub use self::{quote::Quote, shard::Shard};
pub use crate::model::{Caveat, CaveatKind, Difference, Evidence, Status, Summary};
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
    /// The counts of each implementation, while the report is being made.
    #[serde(skip)]
    totals: Vec<Summary>,
    /// The start that the names of all cases share, if it is long enough to be worth leaving out.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    common_folder: String,
}

impl Report {
    /// A report on the files of `plan`, with no results yet.
    pub(crate) fn new(plan: &Plan<'_>, implementations: Vec<String>) -> Self {
        let files = plan.files.iter().flat_map(|file| &file.hashes).map(|hash| FileRecord {
            file: hash.label.clone(),
            sha256: hash.sha256.clone(),
            lf_sha256: hash.lf_sha256.clone(),
        });
        let common_folder = common_folder(plan.files.iter().map(|file| file.label.as_str()));
        Self { common_folder, ..Self::of_files(files.collect(), implementations) }
    }

    fn of_files(files: Vec<FileRecord>, implementations: Vec<String>) -> Self {
        Self {
            format: FORMAT,
            vecrun: env!("CARGO_PKG_VERSION").to_owned(),
            shard: None,
            summary: Summary { unchecked_implementations: implementations.len(), ..Summary::default() },
            cases: Vec::new(),
            totals: vec![Summary::default(); implementations.len()],
            common_folder: common_folder(files.iter().map(|record| record.file.as_str())),
            implementations,
            files,
        }
    }

    pub(crate) fn add(&mut self, result: CaseResult) {
        self.count(&result);
        self.cases.push(result);
    }

    /// Counts a result without keeping it.
    pub(crate) fn count(&mut self, result: &CaseResult) {
        self.summary.add(result.status);
        if let Some(position) = self.implementations.iter().position(|name| *name == result.implementation) {
            self.totals[position].add(result.status);
        }
        self.summary.unchecked_implementations = self.unchecked().count();
    }

    fn totals(&self) -> impl Iterator<Item = (&str, Summary)> {
        self.implementations.iter().map(String::as_str).zip(self.totals.iter().copied())
    }

    /// The implementations that make the run red by having checked nothing.
    fn unchecked(&self) -> impl Iterator<Item = &str> {
        let is_whole = !self.is_part();
        self.totals().filter(move |(_, summary)| is_whole && summary.checked_nothing()).map(|(name, _)| name)
    }

    /// Whether other shards hold cases of this run. Only their merged report can tell that nothing was checked.
    fn is_part(&self) -> bool {
        self.shard.as_ref().is_some_and(|shard| shard.share() < shard.selected)
    }
}

#[cfg(feature = "cli")]
impl Report {
    pub(crate) fn with_shard(mut self, shard: Option<Shard>) -> Self {
        self.shard = shard;
        self.summary.unchecked_implementations = self.unchecked().count();
        self
    }

    pub(crate) fn is_green(&self) -> bool {
        if self.is_part() { !self.summary.has_failures() } else { self.summary.is_green() }
    }

    /// The outcome in a word or a few.
    fn outcome(&self) -> String {
        if self.is_green() {
            "ok".to_owned()
        } else if self.summary.has_failures() {
            "FAILED".to_owned()
        } else if self.summary.checked_nothing() {
            "FAILED: nothing was checked".to_owned()
        } else {
            let count = crate::base::text::counted(self.summary.unchecked_implementations, "implementation");
            format!("FAILED: nothing was checked for {count}")
        }
    }
}

/// The folders that all of `labels` start with, unless that is only one.
fn common_folder<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    let folders = labels.map(|label| label.split_inclusive('/').filter(|part| part.ends_with('/')).collect());
    let shared = folders.reduce(|shared: Vec<_>, folders| {
        shared.into_iter().zip(folders).map_while(|(a, b)| (a == b).then_some(a)).collect()
    });
    shared.filter(|shared| shared.len() > 1).unwrap_or_default().concat()
}

/// A vector file as it was when it ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileRecord {
    /// The file, as results name it.
    pub file: String,
    /// The SHA-256 of its bytes, in hex.
    pub sha256: String,
    /// The SHA-256 that it would have with LF in place of each CRLF, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lf_sha256: Option<String>,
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
    /// Those parts of the reason that are fields which the layout does not claim.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unclaimed: Vec<Unclaimed>,
    /// Remarks that decide nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What a reader must know to weigh the verdict: warnings, steps left out, and what the case rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<Caveat>,
    /// For the differences of a live case: what was wanted, what came, and the exchange.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// Where the case, or the fault in it, is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The text there, if the fault is in a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    /// What the vector says of itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The operation that it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The request's input, if a request was made.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub input: Option<Box<RawValue>>,
    /// Identifies the vector by what it asks and expects. Only the command's JSON report has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The whole answer, if there was one and the case failed or is a known failure.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub output: Option<Box<RawValue>>,
    /// What an adapter wrote to standard error beside a wrong answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stderr: Vec<String>,
    /// How long the answer took. A JSON report has it only with `--times`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// The command that runs just this case, if it failed the run or is a known failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
}

/// A field of a vector file that its layout does not claim.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unclaimed {
    /// What is wrong, in the same words for each case that has the field.
    pub message: String,
    /// Where this case has it.
    pub location: Option<Location>,
}
