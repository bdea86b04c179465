//! The one judge: from an answer, whoever gave it, to a verdict.

use crate::{
    compare,
    errata::Erratum,
    implementation::{Answer, Offer, Outcome, Request},
    json::{self, Raw, Tree},
    known_failures::KnownFailure,
    plan::{Entry, Fault, NoRequest},
    problem::{Location, did_you_mean},
    project::Project,
    report::{Difference, Status},
    resolve::Expectation,
    subject::Subject,
};

#[derive(Debug)]
pub(crate) struct Verdict {
    pub status: Status,
    pub reason: Option<String>,
    pub differences: Vec<Difference>,
    pub unchecked: Vec<String>,
    /// Where the fault is, if that is more exact than the case.
    pub location: Option<Location>,
}

impl Verdict {
    pub fn new(status: Status, reason: impl Into<Option<String>>) -> Self {
        Self { status, reason: reason.into(), differences: Vec::new(), unchecked: Vec::new(), location: None }
    }

    fn broken(faults: &[Fault]) -> Self {
        let placed = |fault: &Fault| match &fault.location {
            Some(location) => format!("{location}: {}", fault.message),
            None => fault.message.clone(),
        };
        let first = faults.first();
        let lines =
            first.map(|fault| fault.message.clone()).into_iter().chain(faults.iter().skip(1).map(placed));
        let reason = lines.collect::<Vec<_>>().join("\n");
        Self { location: first.and_then(|fault| fault.location.clone()), ..Self::new(Status::Error, reason) }
    }
}

/// What an answer will be held against.
pub(crate) struct Standard<'a> {
    expectation: Expectation<'a>,
    erratum: Option<&'a Erratum>,
    offer: Offer,
}

pub(crate) struct Judge<'a> {
    pub project: &'a Project,
    pub subject: &'a Subject,
}

impl<'a> Judge<'a> {
    /// The request to make, or the verdict if asking would tell nothing.
    pub fn prepare(&self, entry: Entry<'a>) -> Result<(Request<'a>, Standard<'a>), Verdict> {
        let resolved = entry.resolve().map_err(|cause| match cause {
            NoRequest::Disabled(reason) => Verdict::new(Status::Skip, reason),
            NoRequest::Broken(faults) => Verdict::broken(&faults),
        })?;
        let request = resolved.request;
        let expectation =
            resolved.expectation.map_err(|problem| Verdict::broken(&[entry.fault(&problem)]))?;
        let Some((_, offer)) = self.subject.route(&request.operation) else {
            return Err(self.not_offered(&request.operation));
        };
        let erratum = self.project.errata.get(&request, &expectation);
        if let Some(erratum) = erratum
            && !leaves_something(&expectation, &erratum.unchecked)
        {
            return Err(Verdict::new(Status::Skip, erratum.reason.clone()));
        }
        Ok((request, Standard { expectation, erratum, offer }))
    }

    fn not_offered(&self, operation: &str) -> Verdict {
        let is_known = self.project.reference.get(operation).is_some() || crate::suites::is_live(operation);
        if !self.subject.is_reference() || is_known {
            return Verdict::new(
                Status::Skip,
                format!("`{}` does not offer `{operation}`", self.subject.name),
            );
        }
        let mut advice = did_you_mean(operation, self.project.reference.names());
        if advice.is_empty() {
            advice = "; to judge an implementation of your own, give `--impl-cmd` or name one in runner.toml"
                .to_owned();
        }
        Verdict::new(Status::Error, format!("unknown operation `{operation}`{advice}"))
    }

    pub fn decide(&self, request: &Request<'_>, standard: &Standard<'_>, answer: &Answer) -> Verdict {
        match &answer.outcome {
            Outcome::Error(reason) => Verdict::new(Status::Error, reason.clone()),
            Outcome::Unsupported(why) if standard.offer == Offer::Declared => Verdict::new(
                Status::Fail,
                format!("`{}` is declared, but the answer was `unsupported`: {why}", request.operation),
            ),
            Outcome::Unsupported(why) => Verdict::new(Status::Skip, format!("unsupported: {why}")),
            Outcome::Output(text) => match checked_beside(&standard.expectation, text) {
                Ok(output) => self.compare(request, standard, output, &answer.unobservable),
                Err(cause) => Verdict::new(Status::Error, format!("bad output: {cause}")),
            },
        }
    }

    fn compare(
        &self,
        request: &Request<'_>,
        standard: &Standard<'_>,
        output: Raw<'_>,
        unobservable: &[String],
    ) -> Verdict {
        let Standard { expectation, erratum, .. } = standard;
        let mut unchecked = erratum.map(|erratum| erratum.unchecked.clone()).unwrap_or_default();
        let mut reasons =
            Vec::from_iter(erratum.filter(|_| !unchecked.is_empty()).map(|erratum| erratum.reason.as_str()));
        let unseen = expected_among(expectation, unobservable);
        if !unseen.is_empty() {
            unchecked.extend(unseen);
            reasons.push("Not all that is expected can be seen from outside.");
            if !leaves_something(expectation, &unchecked) {
                return Verdict::new(
                    Status::Skip,
                    "nothing that is expected can be seen from outside".to_owned(),
                );
            }
        }
        let differences_from = |expectation: &Expectation<'_>| {
            let mut differences = compare::differences(expectation, output);
            differences.retain(|difference| {
                !unchecked.iter().any(|pointer| json::is_within(&difference.pointer, pointer))
                    && !self.is_another_valid_signature(request, difference)
            });
            differences
        };
        let differences = differences_from(expectation);
        let sides_with_specification = |erratum: &&Erratum| {
            erratum.corrected.as_ref().is_some_and(|corrected| {
                let value = Tree::Text(Raw::trusted(corrected.get()));
                differences_from(&Expectation::new(value, expectation.strictness)).is_empty()
            })
        };
        let verdict = if differences.is_empty() && unchecked.is_empty() {
            Verdict::new(Status::Pass, None)
        } else if differences.is_empty() {
            Verdict::new(Status::Partial, reasons.join(" "))
        } else if let Some(erratum) = erratum.filter(sides_with_specification) {
            Verdict::new(Status::KnownFailure, format!("erratum: {}", erratum.reason))
        } else {
            Verdict::new(Status::Fail, "the output is not as expected".to_owned())
        };
        Verdict { differences, unchecked, ..verdict }
    }

    /// The vector's own signature must verify too, or a corrupt one would go unnoticed.
    fn is_another_valid_signature(&self, request: &Request<'_>, difference: &Difference) -> bool {
        let operation =
            self.project.reference.get(&request.operation).filter(|_| self.subject.random_signatures);
        operation.is_some_and(|operation| {
            [&difference.expected, &difference.actual].into_iter().all(|value| {
                let signature = value.as_ref().and_then(|value| Raw::trusted(value.get()).string());
                signature.is_some_and(|signature| {
                    operation.verifies(&difference.pointer, &request.input, &signature)
                })
            })
        })
    }

    /// The verdict once the implementation's known failures are taken into account.
    pub fn waive(&self, case: &str, verdict: Verdict) -> Verdict {
        let Some(known) = self.subject.known_failures.get(case) else { return verdict };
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
}

/// An output that is safe to compare.
pub(crate) fn checked(text: &str) -> Result<Raw<'_>, String> {
    let output = Raw::parse(text).map_err(|error| error.to_string())?;
    output.check().map(|()| output).map_err(|problem| problem.message)
}

/// Like [`checked`]. Most outputs are the expected text but for its spaces, which has been checked already.
fn checked_beside<'a>(expectation: &Expectation<'a>, text: &'a str) -> Result<Raw<'a>, String> {
    match expectation.value {
        Tree::Text(expected) if expected.text() == text || expected.compact() == text => Ok(expected),
        _ => checked(text),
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
