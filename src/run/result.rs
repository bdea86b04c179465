//! From a verdict to what a report holds of it.

use serde_json::value::RawValue;

use crate::{
    cases::Case,
    judge::Verdict,
    model::{Answer, Request, Status},
    report::CaseResult,
};

/// How much a result says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// No input, and nothing but the name and status of a pass.
    Brief,
    Full,
}

/// The result of `case` for `implementation`. `exchange` is absent if nothing was asked.
pub(crate) fn case_result(
    case: Case<'_>,
    implementation: &str,
    verdict: Verdict,
    exchange: Option<(Request<'_>, Answer)>,
    detail: Detail,
) -> CaseResult {
    let Verdict { status, reason, differences, unchecked, location, .. } = verdict;
    let (input, notes) = exchange.map(|(request, answer)| (request.input, answer.notes)).unzip();
    let is_full = detail == Detail::Full;
    let described = Some(case).filter(|_| is_full || status != Status::Pass);
    CaseResult {
        name: case.name().to_owned(),
        file: case.file.label.clone(),
        implementation: implementation.to_owned(),
        status,
        reason,
        differences,
        unchecked,
        notes: notes.unwrap_or_default(),
        location: location.or_else(|| described?.location()),
        description: described.and_then(Case::description),
        operation: described.and_then(Case::operation).map(String::from),
        input: input.filter(|_| is_full).and_then(|input| RawValue::from_string(input).ok()),
        rerun: None,
    }
}
