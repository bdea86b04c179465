//! One report file, checked against itself and taken apart by implementation.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::{
    base::{SetupError, text::excerpt},
    model::Status,
    report::{CaseResult, FORMAT, Report, Shard, Summary},
};

/// What one report says of one implementation.
pub(super) struct Part<'a> {
    pub path: &'a Path,
    pub shard: Option<Shard>,
    pub results: Vec<CaseResult>,
}

impl Part<'_> {
    /// Each result with a key by which shards interleave. Whole runs share one key, and so keep their order.
    pub fn into_placed(self) -> impl Iterator<Item = ((usize, usize), CaseResult)> {
        let index = self.shard.map(|shard| shard.index);
        let place = move |round| index.map_or((0, 0), |index| (round, index));
        self.results.into_iter().enumerate().map(move |(round, result)| (place(round), result))
    }
}

pub(super) fn read(path: &Path) -> Result<Report, SetupError> {
    let text = crate::base::files::read_text(path).map_err(|error| SetupError::in_file(path, error))?;
    parse(&text).map_err(|cause| SetupError::in_file(path, cause))
}

fn parse(text: &str) -> Result<Report, String> {
    /// All that a later format is sure to have in common with this one.
    #[derive(Deserialize)]
    #[serde(expecting = "a report")]
    struct Version {
        format: u32,
    }

    let foreign = |error| format!("not a report from `vecrun run --format json`: {error}");
    let Version { format } = serde_json::from_str(text).map_err(foreign)?;
    if format > FORMAT {
        return Err(format!(
            "the report has format {format}, which is newer than this vecrun's {FORMAT}; upgrade vecrun"
        ));
    }
    let report: Report = serde_json::from_str(text).map_err(foreign)?;
    let mut counted = Summary::default();
    report.cases.iter().for_each(|result| counted.add(result.status));
    for status in Status::ALL {
        let (claimed, found) = (report.summary.count(status), counted.count(status));
        if claimed != found {
            return Err(format!("the summary has {claimed} `{status}`, but the cases have {found}"));
        }
    }
    match &report.shard {
        Some(shard) if !shard.exists() => Err(format!("there can be no shard {shard}")),
        _ => Ok(report),
    }
}

pub(super) fn split(report: Report, path: &Path) -> Result<IndexMap<String, Part<'_>>, SetupError> {
    let empty = |name| (name, Part { path, shard: report.shard.clone(), results: Vec::new() });
    let mut parts: IndexMap<_, _> = report.implementations.into_iter().map(empty).collect();
    for result in report.cases {
        let Some(part) = parts.get_mut(&result.implementation) else {
            let name = excerpt(&result.implementation);
            return Err(SetupError::in_file(
                path,
                format!("`{name}` has results but is not in `implementations`"),
            ));
        };
        part.results.push(result);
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
