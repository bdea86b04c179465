//! Counts by implementation, and by file and implementation.

use indexmap::IndexMap;

use crate::{
    model::Status,
    report::{CaseResult, Report, Summary},
};

#[derive(Default)]
pub(super) struct Totals {
    pub implementations: IndexMap<String, Summary>,
    /// Every file that was read, and those with results that were not.
    pub files: IndexMap<String, FileTotals>,
}

#[derive(Default)]
pub(super) struct FileTotals {
    pub sha256: Option<String>,
    /// In the order of the implementations, up to the last with a result here.
    summaries: Vec<Summary>,
}

impl Totals {
    pub fn new(report: &Report) -> Self {
        let files = report.files.iter().map(|record| {
            (record.file.clone(), FileTotals { sha256: Some(record.sha256.clone()), summaries: Vec::new() })
        });
        Self {
            implementations: report
                .implementations
                .iter()
                .map(|name| (name.clone(), Summary::default()))
                .collect(),
            files: files.collect(),
        }
    }

    /// Counts a result, and returns the positions of its file and its implementation.
    pub fn add(&mut self, result: &CaseResult) -> (usize, usize) {
        let implementation = position(&mut self.implementations, &result.implementation);
        self.implementations[implementation].add(result.status);
        let file = position(&mut self.files, &result.file);
        let summaries = &mut self.files[file].summaries;
        summaries.resize(summaries.len().max(implementation + 1), Summary::default());
        summaries[implementation].add(result.status);
        (file, implementation)
    }

    /// The counts of one file for each implementation.
    pub fn across<'a>(&self, file: &'a FileTotals) -> impl Iterator<Item = Summary> + use<'a> {
        (0..self.implementations.len()).map(|implementation| file.of(implementation))
    }
}

impl FileTotals {
    pub fn of(&self, implementation: usize) -> Summary {
        self.summaries.get(implementation).copied().unwrap_or_default()
    }

    pub fn fails_run(&self) -> bool {
        self.summaries.iter().any(|summary| summary.has_failures())
    }
}

/// The statuses that occur, each with its count.
pub(super) fn occurring(summary: Summary) -> impl Iterator<Item = (Status, usize)> {
    Status::ALL.into_iter().map(move |status| (status, summary.count(status))).filter(|(_, count)| *count > 0)
}

/// Where `key` is, after adding it if it is new.
fn position<T: Default>(map: &mut IndexMap<String, T>, key: &str) -> usize {
    map.get_index_of(key).unwrap_or_else(|| map.insert_full(key.to_owned(), T::default()).0)
}
