//! From a verdict to what a report holds of it.

use serde_json::value::RawValue;

use crate::{
    cases::Case,
    json::Raw,
    judge::{Shortfall, Verdict, errata},
    model::{Answer, Request, Status},
    report::{CaseResult, Quote, Unclaimed},
};

/// How much a result says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// No input, and nothing but the name and status of a pass.
    Brief,
    Full,
    /// With each case's digest too, which takes longer than judging it.
    Identified,
}

/// The result of `case` for `implementation`. `exchange` is absent if nothing was asked.
pub(crate) fn case_result(
    case: Case<'_>,
    implementation: &str,
    verdict: Verdict,
    exchange: Option<(&Request<'_>, Answer)>,
    detail: Detail,
) -> CaseResult {
    let Verdict { status, reason, differences, unchecked, location, shortfall } = verdict;
    let (request, answer) = exchange.unzip();
    let is_wrong =
        matches!(status, Status::Fail | Status::KnownFailure) && shortfall != Some(Shortfall::Skip);
    let output = answer
        .as_ref()
        .filter(|_| is_wrong)
        .and_then(|answer| Raw::checked(answer.outcome.output().ok()?).ok())
        .map(Raw::to_boxed);
    let seconds = answer.as_ref().and_then(|answer| Some(answer.time?.as_secs_f64()));
    let (notes, stderr, caveats, evidence) = answer
        .map(|answer| (answer.notes, answer.stderr, answer.caveats, answer.evidence))
        .unwrap_or_default();
    let is_full = detail != Detail::Brief;
    let described = Some(case).filter(|_| is_full || status != Status::Pass);
    let is_unread = status == Status::Error && request.is_none();
    let unclaimed = is_unread.then(|| case.unclaimed()).into_iter().flatten();
    CaseResult {
        name: case.name().to_owned(),
        file: case.file.label.clone(),
        implementation: implementation.to_owned(),
        status,
        reason,
        differences,
        unchecked,
        unclaimed: unclaimed
            .map(|error| Unclaimed { message: error.message, location: error.location })
            .collect(),
        output,
        stderr: if status.fails_run() || status == Status::KnownFailure { stderr } else { Vec::new() },
        seconds,
        notes,
        caveats,
        evidence,
        // The place is marked here, and its text filled in where results are delivered one by one.
        quote: location.as_ref().map(|_| Quote::default()),
        digest: (detail == Detail::Identified).then(|| digest(case)).flatten().map(String::from),
        location: location.or_else(|| described?.location()),
        description: described.and_then(Case::description),
        operation: described.and_then(Case::operation).map(String::from),
        input: request
            .filter(|_| is_full)
            .and_then(|request| RawValue::from_string(request.input.clone()).ok()),
        rerun: None,
    }
}

/// None if the case cannot be read.
pub(super) fn digest(case: Case<'_>) -> Option<&str> {
    let work_out = || {
        let resolved = case.resolve().ok()?;
        Some(errata::digest(&resolved.request, &resolved.expectation.ok()?).into())
    };
    case.slot.digest.get_or_init(work_out).as_deref()
}
