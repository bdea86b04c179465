//! New entries, as few as the causes allow.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::Seen;
use crate::{
    base::text::excerpt,
    cases::Plan,
    judge::{Shortfall, known_failures::steady},
};

/// Fewer cases than this, with one cause in one file, keep an entry each, unless they are all of it.
const LEAST_GROUP: usize = 4;
/// More fields than this are listed by what holds them.
const MOST_FIELDS: usize = 8;

pub(super) struct NewEntry {
    /// `case`, `file` or `operation`, and its value.
    pub names: (&'static str, String),
    pub reason: String,
    pub expect: Shortfall,
    pub fields: Vec<String>,
    /// Empty for an operation that is not offered at all.
    pub pins: Vec<String>,
}

/// What tells one cause from another.
#[derive(PartialEq, Eq, Hash)]
struct Cause(Shortfall, Vec<String>);

impl Cause {
    fn of(case: &Seen) -> Self {
        let verdict = &case.observation.verdict;
        match verdict.shortfall.unwrap_or_default() {
            kind @ (Shortfall::Fail | Shortfall::Partial) => Self(kind, outermost(case)),
            kind => Self(kind, vec![steady(verdict.reason.as_deref().unwrap_or_default())]),
        }
    }
}

/// `is_whole` says that `plan` has all the cases of an operation. Otherwise every entry names its file, so
/// that another run can tell whether it is stale.
pub(super) fn entries(
    plan: &Plan<'_>,
    cases: &[&Seen],
    is_whole: bool,
    reason: Option<&str>,
) -> Vec<NewEntry> {
    let (mut of_operation, mut of_file) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for (case, operation) in plan.cases().filter_map(|case| Some((case, case.operation()?))) {
        *of_operation.entry(operation).or_default() += 1;
        *of_file.entry(case.file.label.as_str()).or_default() += 1;
    }
    let entry = |names, alike: &[&Seen], fields, pins| {
        let verdict = &alike[0].observation.verdict;
        let expect = verdict.shortfall.unwrap_or_default();
        let described = match expect {
            Shortfall::Fail => "The answer is wrong.".to_owned(),
            Shortfall::Partial => "The adapter cannot observe these fields.".to_owned(),
            _ => excerpt(
                verdict.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or("No answer."),
            ),
        };
        NewEntry { names, reason: reason.map_or(described, String::from), expect, fields, pins }
    };
    let bare_pins = |alike: &[&Seen]| {
        let pins: IndexSet<_> = alike.iter().filter_map(|case| case.observation.pin).collect();
        pins.iter().map(ToString::to_string).collect()
    };

    let (mut entries, mut rest) = (Vec::new(), Vec::new());
    for (operation, alike) in by(cases, |case| case.operation.as_str()) {
        let cause = Cause::of(alike[0]);
        let is_all = is_whole && of_operation.get(operation) == Some(&alike.len());
        let names = ("operation", operation.to_owned());
        if is_all && alike.iter().all(|case| case.observation.verdict.shortfall == Some(Shortfall::Skip)) {
            entries.push(entry(names, &alike, Vec::new(), Vec::new()));
        } else if is_all
            && alike.iter().any(|case| case.file != alike[0].file)
            && alike.iter().all(|case| Cause::of(case) == cause)
        {
            entries.push(entry(names, &alike, outermost(alike[0]), bare_pins(&alike)));
        } else {
            rest.extend(alike);
        }
    }
    let mut groups = by(&rest, |case| (case.file.as_str(), Cause::of(case)));
    groups.sort_by(|a, _, b, _| a.0.cmp(b.0));
    for ((file, _), alike) in groups {
        let names = ("file", file.to_owned());
        if alike.len() > 1 && of_file.get(file) == Some(&alike.len()) {
            entries.push(entry(names, &alike, outermost(alike[0]), bare_pins(&alike)));
        } else if alike.len() >= LEAST_GROUP {
            entries.push(entry(
                names,
                &alike,
                outermost(alike[0]),
                alike.iter().filter_map(|case| labelled_pin(case)).collect(),
            ));
        } else {
            entries.extend(
                alike
                    .chunks(1)
                    .map(|one| entry(("case", one[0].name.clone()), one, fields(one[0]), bare_pins(one))),
            );
        }
    }
    entries
}

fn by<'s, K: std::hash::Hash + Eq>(
    cases: &[&'s Seen],
    key: impl Fn(&'s Seen) -> K,
) -> IndexMap<K, Vec<&'s Seen>> {
    let mut groups = IndexMap::<K, Vec<_>>::new();
    cases.iter().for_each(|case| groups.entry(key(case)).or_default().push(*case));
    groups
}

/// A pin, and after it the case's name within its file.
pub(super) fn labelled_pin(case: &Seen) -> Option<String> {
    let label = case.name.strip_prefix(&case.file).unwrap_or(&case.name).trim_start_matches("::");
    Some(format!("{} {label}", case.observation.pin?))
}

/// What an entry for this case alone lists.
pub(super) fn fields(case: &Seen) -> Vec<String> {
    Some(places(case))
        .filter(|places| places.len() <= MOST_FIELDS)
        .map_or_else(|| outermost(case), |places| places.into_iter().map(String::from).collect())
}

fn places(case: &Seen) -> Vec<&str> {
    let verdict = &case.observation.verdict;
    match verdict.shortfall {
        Some(Shortfall::Fail) => {
            verdict.differences.iter().map(|difference| difference.pointer.as_str()).collect()
        }
        Some(Shortfall::Partial) => verdict.unchecked.iter().map(String::as_str).collect(),
        _ => Vec::new(),
    }
}

/// The top-level members that hold the places; none if those are many, or items of a list.
fn outermost(case: &Seen) -> Vec<String> {
    let mut members: Vec<_> = places(case)
        .into_iter()
        .map(|place| place.split('/').take(2).collect::<Vec<_>>().join("/"))
        .collect();
    members.sort_unstable();
    members.dedup();
    let is_named =
        |member: &String| !member.trim_start_matches('/').bytes().all(|byte| byte.is_ascii_digit());
    if members.len() <= MOST_FIELDS && members.iter().all(is_named) { members } else { Vec::new() }
}
