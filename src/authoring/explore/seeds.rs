//! The vectors that exploration starts from.

use indexmap::IndexMap;

use super::{
    change::{self, Change},
    relevance::Expected,
    variations::Variation,
};
use crate::{
    authoring::CaseError,
    cases::{Case, NoRequest},
    json::{self, Raw},
    model::{Request, Strictness},
    run::Project,
};

pub(super) struct Seed<'a> {
    /// The case's name within its file.
    name: &'a str,
    pub operation: &'a str,
    pub input: String,
    pub strictness: Strictness,
    pub expected: Expected,
    /// Whether an `also_accept` of the layout applies.
    pub has_alternatives: bool,
    /// The baseline's output.
    pub output: String,
    /// Places in the output that tell nothing new: several answers are right, or the two differ already.
    pub excused: Vec<String>,
    pub sites: Vec<Site>,
}

/// One place of a seed, with the variations of it that both implementations answered alike.
#[derive(Default)]
pub(super) struct Site {
    /// Those that change the baseline's output.
    pub telling: Vec<Variation>,
    /// Those that leave it as it was.
    pub silent: Vec<Variation>,
}

impl<'a> Seed<'a> {
    /// None for a case that is disabled.
    pub fn of(project: &Project, case: Case<'a>) -> Result<Option<Self>, Vec<CaseError>> {
        let (mut resolved, (place, _)) = match (case.resolve(), case.place()) {
            (Ok(resolved), Some(place)) => (resolved, place),
            (Err(NoRequest::Broken(faults)), _) => {
                return Err(faults.into_iter().map(|fault| CaseError::new(case, fault)).collect());
            }
            _ => return Ok(None),
        };
        let (mut expected, mut has_alternatives) = (Expected::default(), false);
        if let Ok(expectation) = resolved.expectation {
            let erratum = project.errata.apply(&mut resolved.request, &expectation);
            let unchecked = erratum.map_or(&[][..], |erratum| &erratum.unchecked);
            has_alternatives = !expectation.alternatives.is_empty();
            expected = Expected::of(expectation.value);
            expected.values.retain(|value| !unchecked.iter().any(|pointer| json::is_within(value, pointer)));
        }
        Ok(Some(Self {
            name: case.name().split_once("::").map_or(case.name(), |(_, name)| name),
            operation: &place.operation,
            input: resolved.request.input,
            strictness: place.section.comparison.strictness,
            output: String::new(),
            excused: expected.choices.clone(),
            expected,
            has_alternatives,
            sites: Vec::new(),
        }))
    }

    pub fn request(&self, changes: &[Change]) -> Request<'a> {
        Request { operation: self.operation.into(), input: change::apply(&self.input, changes) }
    }

    pub fn describe(&self, changes: &[Change]) -> String {
        let changes: Vec<_> =
            changes.iter().map(|change| change.describe(Raw::trusted(&self.input))).collect();
        if changes.is_empty() {
            format!("{}, unchanged", self.name)
        } else {
            format!("{} with {}", self.name, changes.join("; "))
        }
    }
}

/// The cases in the order in which to explore them: the operations take turns, so that a short run on
/// many vectors reaches each. Live scenarios are left out, as a changed one could do anything.
pub(super) fn in_turns<'a>(
    project: &Project,
    cases: &[Case<'a>],
    cohort: usize,
    rng: &mut fastrand::Rng,
) -> Vec<Case<'a>> {
    let mut by_operation = IndexMap::<_, Vec<_>>::new();
    cases.iter().for_each(|case| by_operation.entry(case.operation()).or_default().push(*case));
    by_operation.retain(|operation, _| !operation.is_some_and(|operation| project.is_live(operation)));
    let mut turns = Vec::new();
    for mut alike in by_operation.into_values() {
        if cases.len() > cohort {
            rng.shuffle(&mut alike);
        }
        turns.extend(alike.into_iter().enumerate());
    }
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, case)| case).collect()
}
