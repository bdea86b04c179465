//! Several JSON reports as one, unless that would hide an unchecked case or count one twice.

mod files;
mod part;

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

use indexmap::IndexMap;

use self::{
    files::Files,
    part::{Entry, Part},
};
use super::{CaseResult, Report, Shard};
use crate::base::{SetupError, parallel, text::excerpt};

/// The most missing shards that a message names.
const MOST_NAMED: usize = 10;

/// The results of a merged report.
pub(crate) struct Results<'a>(Vec<Entry<'a>>);

impl Results<'_> {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn each(&self, mut deliver: impl FnMut(CaseResult)) {
        // Parsing is quicker than writing, and must not run far ahead of it.
        for entries in self.0.chunks(4096) {
            parallel::each_in_order(entries, Entry::result, &mut deliver);
        }
    }
}

/// Merges the reports with these paths and texts into one that has no results yet, and the results.
///
/// Implementations keep the order in which they first appear, and shards give their cases back in
/// the order of a run that was not split.
pub(crate) fn merge<'a>(
    paths: &'a [PathBuf],
    texts: &'a [String],
) -> Result<(Report, Results<'a>), SetupError> {
    let mut files = Files::default();
    let mut by_implementation = IndexMap::<String, Vec<Part<'_>>>::new();
    for (path, text) in paths.iter().zip(texts) {
        let mut report = part::open(text).map_err(|cause| SetupError::in_file(path, cause))?;
        files.adopt(&mut report, path)?;
        for (implementation, part) in part::split(report, path)? {
            by_implementation.entry(implementation).or_default().push(part);
        }
    }
    let mut entries = Vec::new();
    let merged = Report::of_files(files.into_records(), by_implementation.keys().cloned().collect());
    for (implementation, parts) in by_implementation {
        check_shards(&parts)
            .and_then(|()| check_repeats(&parts))
            .map_err(|cause| SetupError::new(format!("cannot merge `{implementation}`: {cause}")))?;
        let mut results: Vec<_> = parts.into_iter().flat_map(Part::into_placed).collect();
        results.sort_by_key(|(place, _)| *place);
        entries.extend(results.into_iter().map(|(_, entry)| entry));
    }
    Ok((merged, Results(entries)))
}

/// The shards among one implementation's parts must be those of one run, each once.
fn check_shards(parts: &[Part<'_>]) -> Result<(), String> {
    let mut shards = parts.iter().filter_map(|part| Some((part.shard.as_ref()?, part.path.display())));
    let Some((first, first_path)) = shards.next() else { return Ok(()) };
    let mut paths = BTreeMap::from([(first.index, first_path.to_string())]);
    for (shard, path) in shards {
        if shard.count != first.count {
            return Err(format!(
                "{first_path} is shard {first} and {path} is shard {shard}; give every shard the same N"
            ));
        }
        if (shard.selected, &shard.selection) != (first.selected, &first.selection) {
            return Err(format!(
                "{first_path} and {path} are shards of different selections ({} and {} cases); give every \
                 shard the same paths and filters",
                first.selected, shard.selected
            ));
        }
        if let Some(earlier) = paths.insert(shard.index, path.to_string()) {
            return Err(format!("shard {shard} is repeated, in {earlier} and {path}"));
        }
    }
    let Shard { count, .. } = *first;
    let missing = (1..=count).filter(|index| !paths.contains_key(index));
    let named: Vec<_> = missing.take(MOST_NAMED).map(|index| format!("{index}/{count}")).collect();
    match count - paths.len() {
        0 => Ok(()),
        1 => Err(format!("shard {} is missing", named.join(", "))),
        2..=MOST_NAMED => Err(format!("shards {} are missing", named.join(", "))),
        many => Err(format!("shards {} and {} more are missing", named.join(", "), many - MOST_NAMED)),
    }
}

fn check_repeats(parts: &[Part<'_>]) -> Result<(), String> {
    let mut paths = HashMap::new();
    for part in parts {
        for result in &part.results {
            if let Some(earlier) = paths.insert(&result.name, part.path) {
                return Err(format!(
                    "the case `{}` is repeated, in {} and {}; to compare two runs, give each its own name",
                    excerpt(&result.name),
                    earlier.display(),
                    part.path.display()
                ));
            }
        }
    }
    Ok(())
}
