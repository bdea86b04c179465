//! The cases that one implementation is known to fail.

use std::{collections::HashMap, path::Path};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Verdict;
use crate::{
    base::SetupError,
    json,
    model::{Difference, Status, endings},
};

/// A case that is expected to fail. It still runs, and must fail as is said here.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnownFailure {
    /// The case's name, or its end from a `::` or `/` on, such as the vector's id.
    pub case: String,
    /// Why it fails.
    pub reason: String,
    /// Pointers to what differs. Without them, any difference will do.
    #[serde(default)]
    pub fields: Vec<String>,
}

/// A list of known failures in a TOML file of its own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "vecrun known failures")]
pub(crate) struct File {
    /// One entry a case.
    #[serde(default)]
    known_failures: Vec<KnownFailure>,
}

impl KnownFailure {
    /// Why `differences` are not those that this entry lists, if they are not.
    pub fn mismatch(&self, differences: &[Difference]) -> Option<String> {
        if self.fields.is_empty() {
            return None;
        }
        let covers = |field: &String, difference: &Difference| json::is_within(&difference.pointer, field);
        let unlisted =
            differences.iter().find(|difference| !self.fields.iter().any(|field| covers(field, difference)));
        let mended =
            self.fields.iter().find(|field| !differences.iter().any(|difference| covers(field, difference)));
        match (unlisted, mended) {
            (Some(difference), _) => {
                Some(format!("it does not list `{}`, which differs too", difference.pointer))
            }
            (None, Some(field)) => Some(format!("`{field}` no longer differs")),
            (None, None) => None,
        }
    }
}

/// Entries by the name that they give, each with the file that lists it.
#[derive(Debug, Default)]
pub(crate) struct KnownFailures(HashMap<String, (KnownFailure, String)>);

impl KnownFailures {
    pub fn read(&mut self, path: &Path) -> Result<(), SetupError> {
        crate::base::files::read_toml::<File>(path)?
            .known_failures
            .into_iter()
            .try_for_each(|entry| self.add(entry, path))
    }

    pub fn add(&mut self, mut entry: KnownFailure, listed_in: &Path) -> Result<(), SetupError> {
        let case = entry.case.clone();
        if entry.reason.trim().is_empty() {
            return Err(SetupError::in_file(listed_in, format!("the known failure `{case}` needs a reason")));
        }
        for field in entry.fields.iter_mut().filter(|field| !field.is_empty() && !field.starts_with('/')) {
            field.insert(0, '/');
        }
        match self.0.insert(case.clone(), (entry, listed_in.display().to_string())) {
            Some(_) => {
                Err(SetupError::in_file(listed_in, format!("the known failure `{case}` is listed twice")))
            }
            None => Ok(()),
        }
    }

    /// The entry that names most of `case`.
    pub fn get(&self, case: &str) -> Option<&KnownFailure> {
        if self.0.is_empty() {
            return None;
        }
        endings(case).find_map(|ending| self.0.get(ending)).map(|(entry, _)| entry)
    }

    /// The verdict on `case` once its entry, if it has one, is taken into account.
    pub fn apply(&self, case: &str, verdict: Verdict) -> Verdict {
        let Some(known) = self.get(case) else { return verdict };
        let stale = |cause: &str, verdict| {
            let KnownFailure { case, reason, .. } = known;
            let reason =
                format!("stale known failure `{case}` ({reason}): {cause}; correct or remove the entry");
            Verdict { status: Status::Fail, reason: Some(reason), ..verdict }
        };
        match verdict.status {
            Status::Error => verdict,
            Status::Fail if verdict.differences.is_empty() => verdict,
            Status::Fail => match known.mismatch(&verdict.differences) {
                None => {
                    Verdict { status: Status::KnownFailure, reason: Some(known.reason.clone()), ..verdict }
                }
                Some(mismatch) => stale(&mismatch, verdict),
            },
            Status::Pass | Status::Partial => stale("the case now passes", verdict),
            Status::KnownFailure => stale("an erratum already accounts for the difference", verdict),
            Status::Skip => stale("the case is skipped", verdict),
        }
    }

    /// The name that each entry gives, with the file that lists it.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, (_, file))| (name.as_str(), file.as_str()))
    }
}
