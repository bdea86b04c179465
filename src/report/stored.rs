//! Reading a JSON report without copying its cases, which may be most of the memory that there is.

use std::path::Path;

use serde::Deserialize;

use super::{FORMAT, FileRecord, Shard, Status, Summary};
use crate::base::{SetupError, files::read_text, text::excerpt};

/// A [`Report`](super::Report) with as much of each case as its reader needs.
#[derive(Deserialize)]
#[serde(expecting = "a report")]
pub(super) struct Stored<Case> {
    format: u32,
    #[serde(rename = "vecrun")]
    _version: String,
    pub implementations: Vec<String>,
    pub shard: Option<Shard>,
    pub files: Vec<FileRecord>,
    summary: Summary,
    pub cases: Vec<Case>,
}

/// The text of a report file.
pub(crate) fn read(path: &Path) -> Result<String, SetupError> {
    read_text(path).map_err(|error| SetupError::in_file(path, error))
}

pub(super) fn foreign(cause: impl std::fmt::Display) -> String {
    format!("not a report from `vecrun run --format json`: {cause}")
}

impl<'a, Case: Deserialize<'a>> Stored<Case> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        /// All that a later format is sure to have in common with this one.
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let parsed = serde_json::from_str::<Self>(text);
        let format = match &parsed {
            Ok(report) => report.format,
            Err(_) => serde_json::from_str(text).map_or(FORMAT, |version: Version| version.format),
        };
        if format > FORMAT {
            return Err(format!(
                "the report has format {format}, which is newer than this vecrun's {FORMAT}; upgrade vecrun"
            ));
        }
        parsed.map_err(foreign)
    }

    /// Refuses a report that disagrees with the implementations and statuses of its results.
    pub fn check<'r>(&self, results: impl Iterator<Item = (&'r str, Status)>) -> Result<(), String> {
        let mut counted = Summary::default();
        for (implementation, status) in results {
            if !self.implementations.iter().any(|name| name == implementation) {
                return Err(format!(
                    "`{}` has results but is not in `implementations`",
                    excerpt(implementation)
                ));
            }
            counted.add(status);
        }
        for status in Status::ALL {
            let (claimed, found) = (self.summary.count(status), counted.count(status));
            if claimed != found {
                return Err(format!("the summary has {claimed} `{status}`, but the cases have {found}"));
            }
        }
        match &self.shard {
            Some(shard) if !shard.exists() => Err(format!("there can be no shard {shard}")),
            _ => Ok(()),
        }
    }
}
