//! What one implementation is known to get wrong, crash on, skip or not observe.

mod entry;
mod pin;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use globset::{Glob, GlobMatcher};

#[cfg(feature = "accept")]
pub(crate) use self::pin::steady;
pub(crate) use self::{
    entry::{File, KnownFailure},
    pin::Pin,
};
use super::{Shortfall, Verdict};
use crate::{
    base::{SetupError, files},
    model::{Status, endings},
};

/// The entries of all of an implementation's lists.
#[derive(Debug, Default)]
pub(crate) struct KnownFailures {
    pub entries: Vec<Listed>,
    by_name: HashMap<String, usize>,
    by_vector: HashMap<u64, Vec<Match>>,
    open_groups: Vec<(usize, Option<GlobMatcher>)>,
}

/// An entry, and where it stands.
#[derive(Debug)]
pub(crate) struct Listed {
    pub entry: KnownFailure,
    pub file: PathBuf,
    /// Among that file's `known_failures`.
    #[cfg_attr(not(feature = "accept"), expect(dead_code, reason = "only `accept` edits entries"))]
    pub position: usize,
}

/// What entries know a case by.
pub(crate) struct Identity<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub operation: Option<&'a str>,
    /// Needed only if [`KnownFailures::has_tags`].
    pub tags: Vec<String>,
    /// Its part of a pin. Needed only if [`KnownFailures::has_pins`].
    pub vector: Option<u64>,
}

/// An entry that covers a case, and the pin by which it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Match {
    pub entry: usize,
    pub pin: Option<Pin>,
}

/// How a verdict stands to the list.
#[derive(Debug, Clone)]
pub(crate) enum Standing {
    Unlisted,
    Expected(Match),
    /// With why the entry does not fit.
    Stale(Match, String),
}

impl KnownFailures {
    pub fn read(&mut self, path: &Path) -> Result<(), SetupError> {
        let entries = files::read_toml::<File>(path)?.known_failures;
        entries.into_iter().enumerate().try_for_each(|(position, entry)| self.add(entry, path, position))
    }

    pub fn add(&mut self, mut entry: KnownFailure, file: &Path, position: usize) -> Result<(), SetupError> {
        let (index, title) = (self.entries.len(), entry.title());
        let wrong =
            |what: &str| Err(SetupError::in_file(file, format!("the known failure `{title}` {what}")));
        let is_group =
            [&entry.file, &entry.glob, &entry.operation, &entry.tag].iter().any(|key| key.is_some());
        if is_group == entry.case.is_some() {
            return wrong("needs either `case`, or some of `file`, `glob`, `operation` and `tag`");
        } else if entry.reason.trim().is_empty() {
            return wrong("needs a reason");
        }
        for field in entry.fields.iter_mut().filter(|field| !field.is_empty() && !field.starts_with('/')) {
            field.insert(0, '/');
        }
        match (&entry.pins, &entry.case) {
            (Some(pins), _) if pins.is_empty() => return wrong("has no pins left; remove it"),
            (Some(pins), _) => {
                for pin in pins {
                    self.by_vector
                        .entry(pin.vector)
                        .or_default()
                        .push(Match { entry: index, pin: Some(*pin) });
                }
            }
            (None, Some(case)) if self.by_name.insert(case.clone(), index).is_some() => {
                return wrong("is listed twice");
            }
            (None, Some(_)) => {}
            (None, None) => match entry.glob.as_deref().map(Glob::new).transpose() {
                Ok(glob) => self.open_groups.push((index, glob.map(|glob| glob.compile_matcher()))),
                Err(error) => return wrong(&format!("has a wrong glob: {error}")),
            },
        }
        self.entries.push(Listed { entry, file: file.to_owned(), position });
        Ok(())
    }

    pub fn has_pins(&self) -> bool {
        !self.by_vector.is_empty()
    }

    pub fn has_tags(&self) -> bool {
        self.open_groups.iter().any(|(index, _)| self.entries[*index].entry.tag.is_some())
    }

    /// How many cases may crash. An open group sets no bound.
    pub fn expected_crashes(&self) -> usize {
        let crashing =
            self.entries.iter().map(|listed| &listed.entry).filter(|entry| entry.expect == Shortfall::Error);
        let count = |entry: &KnownFailure| {
            if entry.is_open_group() { usize::MAX } else { entry.pins.as_ref().map_or(1, Vec::len) }
        };
        crashing.map(count).fold(0, usize::saturating_add)
    }

    /// The entries that cover a case: by pin, by its longest name, and then as one of a group.
    pub fn matches(&self, case: &Identity<'_>) -> Vec<Match> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let pinned =
            case.vector.and_then(|vector| self.by_vector.get(&vector)).into_iter().flatten().copied();
        let named = endings(case.name).find_map(|ending| self.by_name.get(ending));
        let groups = self.open_groups.iter().filter(|(index, glob)| {
            let KnownFailure { file, operation, tag, .. } = &self.entries[*index].entry;
            file.as_ref().is_none_or(|file| endings(case.file).any(|ending| ending == file))
                && glob.as_ref().is_none_or(|glob| endings(case.name).any(|ending| glob.is_match(ending)))
                && operation.as_deref().is_none_or(|operation| case.operation == Some(operation))
                && tag.as_ref().is_none_or(|tag| case.tags.contains(tag))
        });
        let unpinned = named.into_iter().chain(groups.map(|(index, _)| index));
        pinned.chain(unpinned.map(|index| Match { entry: *index, pin: None })).collect()
    }

    /// Whether one of `matches` expects `verdict`. `answer` gives the answer's part of a pin.
    pub fn standing(
        &self,
        matches: &[Match],
        verdict: &Verdict,
        answer: impl Fn() -> Option<u64>,
    ) -> Standing {
        let mut standing = Standing::Unlisted;
        // An entry for the case itself speaks before a group that it is in.
        let has_own = matches.first().is_some_and(|first| !self.entries[first.entry].entry.is_open_group());
        for found in matches {
            let entry = &self.entries[found.entry].entry;
            let pinned = found.pin.and_then(|pin| pin.answer).filter(|_| !entry.flaky);
            let cause = match verdict.status {
                _ if has_own && entry.is_open_group() => continue,
                _ if verdict.shortfall.is_some() => entry.mismatch(verdict).or_else(|| {
                    (pinned.is_some() && pinned != answer())
                        .then(|| "the case now has another wrong answer".into())
                }),
                Status::Error | Status::Fail => continue,
                _ if entry.flaky => None,
                Status::Pass | Status::Partial => Some("the case now passes".into()),
                // A group may hold cases that something else accounts for.
                _ if entry.is_open_group()
                    || (verdict.status == Status::Skip && entry.expect == Shortfall::Skip) =>
                {
                    continue;
                }
                Status::KnownFailure => Some("an erratum already accounts for the difference".into()),
                Status::Skip => Some("the case is skipped".into()),
            };
            match cause {
                None => return Standing::Expected(*found),
                Some(cause) if matches!(standing, Standing::Unlisted) => {
                    standing = Standing::Stale(*found, cause)
                }
                Some(_) => {}
            }
        }
        standing
    }

    /// The verdict once the list is taken into account.
    pub fn apply(&self, standing: &Standing, verdict: Verdict) -> Verdict {
        let said = verdict.reason.as_deref().unwrap_or_default();
        let (status, reason) = match (standing, verdict.shortfall) {
            (Standing::Unlisted, Some(Shortfall::Skip)) => (
                Status::Fail,
                format!(
                    "{said}\nhint: nothing accounts for this skip; if it is meant, `vecrun accept` records it, or list the implementation's `operations`"
                ),
            ),
            (Standing::Unlisted, Some(Shortfall::Partial)) => (
                Status::Fail,
                format!(
                    "{said}\nhint: nothing accounts for the unchecked fields; if that is meant, `vecrun accept` records it"
                ),
            ),
            (Standing::Unlisted, _) | (Standing::Expected(_), None) => return verdict,
            (Standing::Expected(found), Some(shortfall)) => {
                let is_wrong = matches!(shortfall, Shortfall::Fail | Shortfall::Error);
                (
                    if is_wrong { Status::KnownFailure } else { verdict.status },
                    self.entries[found.entry].entry.reason.clone(),
                )
            }
            (Standing::Stale(found, cause), shortfall) => {
                let entry = &self.entries[found.entry].entry;
                let stale = format!(
                    "stale known failure `{}` ({}): {cause}; correct or remove the entry, or run `vecrun accept`",
                    entry.title(),
                    entry.reason
                );
                match shortfall {
                    Some(Shortfall::Error) => (Status::Error, format!("{said}\n{stale}")),
                    Some(Shortfall::Skip) => (Status::Fail, format!("{said}\n{stale}")),
                    _ => (Status::Fail, stale),
                }
            }
        };
        Verdict { status, reason: Some(reason), ..verdict }
    }
}
