//! What changed between two reports.

mod matching;
mod seen;

use std::{collections::HashSet, fmt, path::Path};

use serde::Serialize;

pub(crate) use self::seen::Seen;
use super::{
    Status,
    stored::{self, Stored},
};
use crate::base::{SetupError, parallel};

/// What became of a case, in the order in which changes are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Regressed,
    Fixed,
    ChangedAnswer,
    /// The same answer has another verdict, as after `vecrun accept`.
    ChangedStatus,
    Added,
    Removed,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Regressed, Self::Fixed, Self::ChangedAnswer, Self::ChangedStatus, Self::Added, Self::Removed];

    fn between(old: &Seen<'_>, new: &Seen<'_>) -> Option<Self> {
        let rightness = |seen: &Seen<'_>| match seen.status_of_answer() {
            Status::Pass => 2,
            Status::Partial => 1,
            _ => 0,
        };
        let (before, after) = (rightness(old), rightness(new));
        if before != after {
            Some(if after < before { Self::Regressed } else { Self::Fixed })
        } else if after == 0 && !old.has_same_answer(new) {
            let turns_red = new.status.fails_run() && !old.status.fails_run();
            Some(if turns_red { Self::Regressed } else { Self::ChangedAnswer })
        } else {
            (old.status != new.status).then_some(Self::ChangedStatus)
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Regressed => "regressed",
            Self::Fixed => "fixed",
            Self::ChangedAnswer => "changed answer",
            Self::ChangedStatus => "changed status",
            Self::Added => "added",
            Self::Removed => "removed",
        })
    }
}

/// One case, on at least one side.
#[derive(Serialize)]
pub(crate) struct Change<'a> {
    #[serde(rename = "change")]
    pub kind: Kind,
    pub old: Option<&'a Seen<'a>>,
    pub new: Option<&'a Seen<'a>>,
    pub vector_changed: bool,
}

#[derive(Default)]
pub(crate) struct Diff<'a> {
    /// By kind, and then in the order of the cases.
    pub changes: Vec<Change<'a>>,
    pub unchanged: usize,
    /// How many of the cases in both reports have another name in the new one.
    pub renamed: usize,
    pub has_several_implementations: bool,
}

/// One of the two reports.
pub(crate) struct Side<'a>(Stored<Seen<'a>>);

/// Reads two reports side by side, and gives them to `then`.
pub(crate) fn read<T>(
    paths: [&Path; 2],
    then: impl FnOnce(&Side<'_>, &Side<'_>) -> T,
) -> Result<T, SetupError> {
    fn both<'a, I: Sync, R: Send>(
        items: &'a [I],
        work: impl Fn(&'a I) -> Result<R, SetupError> + Sync,
    ) -> Result<Vec<R>, SetupError> {
        let mut results = Vec::new();
        parallel::each_in_order(items, work, |result| results.push(result));
        results.into_iter().collect()
    }
    let texts = both(&paths, |path| Ok((*path, stored::read(path)?)))?;
    let sides =
        both(&texts, |(path, text)| Side::parse(text).map_err(|cause| SetupError::in_file(path, cause)))?;
    Ok(then(&sides[0], &sides[1]))
}

impl<'a> Side<'a> {
    fn parse(text: &'a str) -> Result<Self, String> {
        let report = Stored::<Seen<'_>>::parse(text)?;
        report.check(report.cases.iter().map(|seen| (&*seen.implementation, seen.status)))?;
        Ok(Self(report))
    }

    fn results_of(&self, implementation: Option<&str>) -> Vec<&Seen<'a>> {
        self.0.cases.iter().filter(|seen| Some(&*seen.implementation) == implementation).collect()
    }
}

/// Fails if no case is in both reports, as nothing could then have regressed.
pub(crate) fn compare<'a>(old: &'a Side<'a>, new: &'a Side<'a>) -> Result<Diff<'a>, SetupError> {
    let implementations = implementation_pairs(&old.0.implementations, &new.0.implementations);
    let mut diff = Diff { has_several_implementations: implementations.len() > 1, ..Diff::default() };
    let mut compared = 0;
    for (before, after) in implementations {
        for (old, new) in matching::pairs(&old.results_of(before), &new.results_of(after)) {
            let both = old.zip(new);
            compared += usize::from(both.is_some());
            diff.renamed += usize::from(both.is_some_and(|(old, new)| old.name != new.name));
            let kind = match both {
                Some((old, new)) => Kind::between(old, new),
                None => Some(if new.is_some() { Kind::Added } else { Kind::Removed }),
            };
            let Some(kind) = kind else {
                diff.unchanged += 1;
                continue;
            };
            let vector_changed = both.is_some_and(|(old, new)| old.is_of_another_vector(new));
            diff.changes.push(Change { kind, old, new, vector_changed });
        }
    }
    if compared == 0 {
        return Err(SetupError::new(
            "nothing was compared: the reports have no case of one implementation in common",
        ));
    }
    diff.changes.sort_by_key(|change| change.kind);
    Ok(diff)
}

/// By name. If that leaves one on each side, it has been renamed, as for a new version.
fn implementation_pairs<'a>(old: &'a [String], new: &'a [String]) -> Vec<(Option<&'a str>, Option<&'a str>)> {
    let only_in = |these: &'a [String], those: &[String]| -> Vec<_> {
        let those: HashSet<_> = those.iter().collect();
        these.iter().filter(|name| !those.contains(name)).map(|name| Some(name.as_str())).collect()
    };
    let mut pairs: Vec<_> =
        new.iter().filter(|name| old.contains(name)).map(|name| (Some(&**name), Some(&**name))).collect();
    match (&only_in(old, new)[..], &only_in(new, old)[..]) {
        ([gone], [come]) => pairs.push((*gone, *come)),
        (gone, come) => {
            pairs.extend(gone.iter().map(|name| (*name, None)).chain(come.iter().map(|name| (None, *name))))
        }
    }
    pairs
}

impl<'a> Diff<'a> {
    pub fn of_kind(&self, kind: Kind) -> &[Change<'a>] {
        let start = self.changes.partition_point(|change| change.kind < kind);
        &self.changes[start..self.changes.partition_point(|change| change.kind <= kind)]
    }

    pub fn has_regressions(&self) -> bool {
        !self.of_kind(Kind::Regressed).is_empty()
    }
}
