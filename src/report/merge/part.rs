//! One report file, checked against itself and taken apart by implementation.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::{
    base::{SetupError, parallel},
    model::Status,
    report::{
        CaseResult, FileRecord, Shard,
        stored::{self, Stored},
    },
};

/// A result that stays text until it is needed.
pub(super) struct Entry<'a> {
    pub name: String,
    pub file: String,
    implementation: String,
    status: Status,
    text: &'a RawValue,
}

impl<'a> Entry<'a> {
    fn parse(text: &'a RawValue) -> serde_json::Result<Self> {
        let CaseResult { name, file, implementation, status, .. } = serde_json::from_str(text.get())?;
        Ok(Self { name, file, implementation, status, text })
    }

    pub fn result(&self) -> CaseResult {
        let result = serde_json::from_str(self.text.get()).expect("the text has been parsed before");
        CaseResult { name: self.name.clone(), file: self.file.clone(), ..result }
    }
}

/// One report file.
pub(super) struct Opened<'a> {
    implementations: Vec<String>,
    shard: Option<Shard>,
    pub files: Vec<FileRecord>,
    pub cases: Vec<Entry<'a>>,
}

/// What one report says of one implementation.
pub(super) struct Part<'a> {
    pub path: &'a Path,
    pub shard: Option<Shard>,
    pub results: Vec<Entry<'a>>,
}

impl<'a> Part<'a> {
    /// Each result with a key by which shards interleave. Whole runs share one key, and so keep their order.
    pub fn into_placed(self) -> impl Iterator<Item = ((usize, usize), Entry<'a>)> {
        let index = self.shard.map(|shard| shard.index);
        let place = move |round| index.map_or((0, 0), |index| (round, index));
        self.results.into_iter().enumerate().map(move |(round, result)| (place(round), result))
    }
}

pub(super) fn open(text: &str) -> Result<Opened<'_>, String> {
    let stored = Stored::<&RawValue>::parse(text)?;
    let mut parsed = Vec::with_capacity(stored.cases.len());
    parallel::each_in_order(&stored.cases, |case| Entry::parse(case), |entry| parsed.push(entry));
    let numbered = |(position, entry): (usize, serde_json::Result<_>)| {
        entry.map_err(|error| {
            stored::foreign(format!("result {}: {}", position + 1, crate::json::without_position(&error)))
        })
    };
    let cases: Vec<Entry<'_>> = parsed.into_iter().enumerate().map(numbered).collect::<Result<_, _>>()?;
    stored.check(cases.iter().map(|entry| (&*entry.implementation, entry.status)))?;
    Ok(Opened { implementations: stored.implementations, shard: stored.shard, files: stored.files, cases })
}

pub(super) fn split<'a>(
    report: Opened<'a>,
    path: &'a Path,
) -> Result<IndexMap<String, Part<'a>>, SetupError> {
    let empty = |name| (name, Part { path, shard: report.shard.clone(), results: Vec::new() });
    let mut parts: IndexMap<_, _> = report.implementations.into_iter().map(empty).collect();
    for result in report.cases {
        parts[&result.implementation].results.push(result);
    }
    let Some(shard) = report.shard else { return Ok(parts) };
    let share = shard.share();
    for (name, part) in &parts {
        let found = part.results.len();
        if found < share || (found > share && shard.index > 1) {
            let cause = format!("shard {shard} should have {share} results of `{name}`, but has {found}");
            return Err(SetupError::in_file(path, cause));
        }
    }
    Ok(parts)
}
