//! The one judge: from an answer, whoever gave it, to a verdict.

pub(crate) mod compare;
pub(crate) mod errata;
pub(crate) mod known_failures;
mod verdict;

use self::errata::Erratum;
pub(crate) use self::{
    compare::Signatures,
    verdict::{Shortfall, Verdict},
};
use crate::{
    json::{self, Raw, Tree},
    model::{Answer, Expectation, Outcome, Request, Status},
};

/// Decides on the answer to one case.
pub(crate) struct Judge<'a> {
    pub expectation: Expectation<'a>,
    pub erratum: Option<&'a Erratum>,
    /// Pointers to the output values that the implementation copies from the specification.
    pub stipulated: &'static [&'static str],
    /// Whether what the implementation cannot observe is the suite's own word, and so needs no entry.
    pub is_of_suite: bool,
    pub signatures: Signatures<'a>,
}

impl Judge<'_> {
    pub fn decide(&self, request: &Request<'_>, answer: &Answer) -> Verdict {
        match &answer.outcome {
            Outcome::NotAsked(why) => Verdict::new(Status::Error, why.clone()),
            Outcome::NotOffered(why) => Verdict::new(Status::Skip, why.clone()),
            Outcome::Error(why) | Outcome::Crash(why) => Verdict::short(Shortfall::Error, why.clone()),
            Outcome::Unsupported(why) => Verdict::short(Shortfall::Skip, format!("unsupported: {why}")),
            Outcome::Output(text) => match checked_beside(&self.expectation, text) {
                Ok(output) => self.qualify(self.compare(request, output, &answer.unobservable)),
                Err(cause) => Verdict::short(Shortfall::Error, format!("bad output: {cause}")),
            },
        }
    }

    /// Makes a match `partial` where it proves less than it seems to.
    fn qualify(&self, mut verdict: Verdict) -> Verdict {
        if !matches!(verdict.status, Status::Pass | Status::Partial) {
            return verdict;
        }
        if let Some(erratum) =
            self.erratum.filter(|erratum| erratum.partial && verdict.status == Status::Pass)
        {
            verdict = Verdict::new(Status::Partial, erratum.reason.clone());
        }
        let stipulated = Vec::from_iter(self.stipulated.iter().map(ToString::to_string));
        let stipulated = expected_among(&self.expectation, &stipulated);
        if !stipulated.is_empty() {
            const WHY: &str = "The reference copies part of its answer from the specification.";
            verdict.status = Status::Partial;
            verdict.reason = Some(verdict.reason.map_or(WHY.to_owned(), |reason| format!("{reason} {WHY}")));
            verdict.unchecked.extend(stipulated);
        }
        verdict
    }

    fn compare(&self, request: &Request<'_>, output: Raw<'_>, unobservable: &[String]) -> Verdict {
        let Self { expectation, erratum, .. } = self;
        let mut unchecked = erratum.map(|erratum| erratum.unchecked.clone()).unwrap_or_default();
        let mut reasons =
            Vec::from_iter(erratum.filter(|_| !unchecked.is_empty()).map(|erratum| erratum.reason.as_str()));
        let unseen = expected_among(expectation, unobservable);
        let needs_entry = !unseen.is_empty() && !self.is_of_suite;
        let short = |shortfall, verdict| Verdict { shortfall: needs_entry.then_some(shortfall), ..verdict };
        if !unseen.is_empty() {
            unchecked.extend(unseen);
            reasons.push("Not all that is expected can be seen from outside.");
            if !leaves_something(expectation, &unchecked) {
                return short(
                    Shortfall::Skip,
                    Verdict::new(
                        Status::Skip,
                        "nothing that is expected can be seen from outside".to_owned(),
                    ),
                );
            }
        }
        let differences_from = |expectation: &Expectation<'_>| {
            compare::answer(request, expectation, output, &unchecked, self.signatures)
        };
        let differences = differences_from(expectation);
        let sides_with_specification = |erratum: &&Erratum| {
            erratum.corrected.as_ref().is_some_and(|corrected| {
                let corrected = expectation.with_value(Tree::Text(Raw::trusted(corrected.get())));
                // A correction of which nothing is checked would accept any answer.
                leaves_something(&corrected, &unchecked) && differences_from(&corrected).is_empty()
            })
        };
        let verdict = if differences.is_empty() && unchecked.is_empty() {
            Verdict::new(Status::Pass, None)
        } else if differences.is_empty() {
            short(Shortfall::Partial, Verdict::new(Status::Partial, reasons.join(" ")))
        } else if let Some(erratum) = erratum.filter(sides_with_specification) {
            short(
                Shortfall::Partial,
                Verdict::new(Status::KnownFailure, format!("erratum: {}", erratum.reason)),
            )
        } else {
            Verdict::short(Shortfall::Fail, "the output is not as expected".to_owned())
        };
        Verdict { differences, unchecked, ..verdict }
    }
}

/// Like [`Raw::checked`]. Most outputs are the expected text but for its spaces, which has been checked already.
fn checked_beside<'a>(expectation: &Expectation<'a>, text: &'a str) -> Result<Raw<'a>, String> {
    match expectation.value {
        Tree::Text(expected) if expected.text() == text || expected.compact() == text => Ok(expected),
        _ => Raw::checked(text),
    }
}

/// Those of `pointers` at which something is expected.
fn expected_among(expectation: &Expectation<'_>, pointers: &[String]) -> Vec<String> {
    if pointers.is_empty() {
        return Vec::new();
    }
    let expected = expectation.value.compact();
    pointers.iter().filter(|pointer| Raw::trusted(&expected).at(pointer).is_some()).cloned().collect()
}

/// Whether some expected value lies outside all of `unchecked`.
pub(crate) fn leaves_something(expectation: &Expectation<'_>, unchecked: &[String]) -> bool {
    fn has_checked_leaf(value: Raw<'_>, pointer: &str, unchecked: &[String]) -> bool {
        let mut children = value.children().peekable();
        !unchecked.iter().any(|unchecked| unchecked == pointer)
            && (children.peek().is_none()
                || children.any(|child| {
                    has_checked_leaf(child.value, &json::below(pointer, &child.key.token()), unchecked)
                }))
    }
    has_checked_leaf(Raw::trusted(&expectation.value.compact()), "", unchecked)
}
