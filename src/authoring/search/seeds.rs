//! The vectors that a search starts from.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::relevance::Expected;
use crate::{
    authoring::{CaseError, vary::change},
    cases::{Case, NoRequest, resolve},
    json::{self, Raw},
    judge::{Signatures, compare},
    model::{Comparison, Request},
    run::Project,
};

pub(crate) struct Seed<'a> {
    pub case: Case<'a>,
    /// The case's name within its file.
    pub name: &'a str,
    pub operation: &'a str,
    pub input: String,
    pub comparison: Cow<'a, Comparison>,
    pub expected: Expected,
    /// Whether the layout accepts other outputs too.
    pub has_alternatives: bool,
    /// Places in the output that tell nothing new: several answers are right, or implementations differ already.
    pub excused: Vec<String>,
}

impl<'a> Seed<'a> {
    /// None for a case that is disabled.
    pub fn of(project: &Project, case: Case<'a>) -> Result<Option<Self>, Vec<CaseError>> {
        let (mut resolved, (place, scope)) = match (case.resolve(), case.place()) {
            (Ok(resolved), Some(place)) => (resolved, place),
            (Err(NoRequest::Broken(faults)), _) => {
                return Err(faults.into_iter().map(|fault| CaseError::new(case, fault)).collect());
            }
            _ => return Ok(None),
        };
        let comparison = resolve::comparison(&scope, place.section)
            .map_err(|problem| vec![CaseError::new(case, case.error_at(&problem))])?;
        let (mut expected, mut has_alternatives) = (Expected::default(), false);
        if let Ok(expectation) = resolved.expectation {
            let erratum = project.errata.apply(&mut resolved.request, &expectation);
            let unchecked = erratum.map_or(&[][..], |erratum| &erratum.unchecked);
            has_alternatives = !expectation.alternatives.is_empty();
            expected = Expected::of(expectation.value);
            expected.values.retain(|value| !unchecked.iter().any(|pointer| json::is_within(value, pointer)));
        }
        Ok(Some(Self {
            case,
            name: case.name().split_once("::").map_or(case.name(), |(_, name)| name),
            operation: &place.operation,
            input: resolved.request.input,
            comparison,
            excused: expected.choices.clone(),
            expected,
            has_alternatives,
        }))
    }

    /// Whether `output` is not what the vector expects. A vector with an erratum settles nothing.
    pub fn is_failed_by(&self, project: &Project, output: &str, signatures: Signatures<'_>) -> bool {
        let Ok(mut resolved) = self.case.resolve() else { return false };
        resolved.expectation.is_ok_and(|expectation| {
            project.errata.apply(&mut resolved.request, &expectation).is_none()
                && !compare::answer(&resolved.request, &expectation, Raw::trusted(output), &[], signatures)
                    .is_empty()
        })
    }

    pub fn request(&self, input: String) -> Request<'a> {
        Request { operation: self.operation.into(), input }
    }

    /// How `input` comes from this seed, in words.
    pub fn describe(&self, input: &str) -> String {
        let seed = Raw::trusted(&self.input);
        let changes = change::between(seed, Raw::trusted(input));
        let changes: Vec<_> = changes.iter().map(|change| change.describe(seed)).collect();
        if changes.is_empty() {
            format!("{}, unchanged", self.name)
        } else {
            format!("{} with {}", self.name, changes.join("; "))
        }
    }
}

/// The cases in the order in which to take them up: the operations take turns, so that a short run on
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
