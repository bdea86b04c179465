//! The two implementations, asked the same questions.

use std::time::{Duration, Instant};

use serde_json::value::RawValue;

use crate::{
    compare,
    implementation::{Answer, Outcome, Request, protocol},
    json::{self, Raw, Tree},
    judge,
    layout::Strictness,
    process::interrupt,
    project::Project,
    report::Difference,
    resolve::Expectation,
    subject::Subject,
};

/// The bounds on the wait for a reply, once the seeds have shown how long one takes.
const PATIENCE: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(10));

/// Makes the baseline and the other implementation anew, with this time-out.
pub(crate) type Renew<'a> = &'a mut dyn FnMut(Duration) -> Option<[Subject; 2]>;

pub(super) struct Pair<'a> {
    project: &'a Project,
    subjects: [Subject; 2],
    renew: Renew<'a>,
    /// Set once the seeds have been answered.
    patience: Option<Duration>,
}

/// What came of one input.
pub(super) enum Trial {
    /// There is nothing to compare, and why.
    Dropped(Cause),
    /// The baseline answered, and the other erred.
    Erred(Cause),
    /// The baseline's output, and how the other's differs from it.
    Compared(String, Vec<Difference>),
}

/// Why one side has no output.
pub(super) struct Cause {
    pub message: String,
    /// Whether an adapter crashed, hung or broke the protocol.
    is_fault: bool,
}

impl Cause {
    fn bad_output(cause: &str) -> Self {
        Self { message: format!("bad output: {cause}"), is_fault: false }
    }
}

impl Trial {
    /// Whether an adapter had to be restarted.
    pub fn was_costly(&self) -> bool {
        matches!(self, Self::Dropped(why) | Self::Erred(why) if why.is_fault)
    }
}

impl<'a> Pair<'a> {
    pub fn new(project: &'a Project, subjects: [Subject; 2], renew: Renew<'a>) -> Self {
        Self { project, subjects, renew, patience: None }
    }

    /// Like [`Pair::ask`]. The first call also shortens the time-out to suit the implementations, so that
    /// an input on which one hangs costs little.
    pub fn ask_seeds(&mut self, requests: &[Request<'_>], strictness: &[Strictness]) -> Vec<Trial> {
        let started = Instant::now();
        let trials = self.ask(requests, strictness);
        if self.patience.is_none() && trials.iter().any(|trial| matches!(trial, Trial::Compared(..))) {
            // In tenths of a second, since messages show it.
            let tenths = (started.elapsed() * 4).clamp(PATIENCE.0, PATIENCE.1).as_millis().div_ceil(100);
            self.patience = Some(Duration::from_millis(100) * tenths as u32);
            self.restart();
        }
        trials
    }

    /// One trial for each request, which is compared with the strictness beside it.
    pub fn ask(&mut self, requests: &[Request<'_>], strictness: &[Strictness]) -> Vec<Trial> {
        let baselines = self.answers(0, requests);
        let is_answered = |answer: &Answer| matches!(answer.outcome, Outcome::Output(_));
        let sound = requests.iter().zip(&baselines).filter(|(_, baseline)| is_answered(baseline));
        let sound: Vec<_> = sound.map(|(request, _)| request.clone()).collect();
        let mut others = self.answers(1, &sound).into_iter();
        let trial = |((request, strictness), baseline): ((_, &Strictness), Answer)| {
            let other = if is_answered(&baseline) { others.next() } else { None };
            let unobservable =
                other.iter().flat_map(|other| &other.unobservable).chain(&baseline.unobservable);
            let unobservable: Vec<_> = unobservable.cloned().collect();
            let is_fault =
                self.is_fault(0, &baseline) || other.as_ref().is_some_and(|other| self.is_fault(1, other));
            match (baseline.outcome, other.map(|other| other.outcome)) {
                (Outcome::Output(expected), Some(Outcome::Output(actual))) => {
                    self.compare(request, *strictness, expected, &actual, &unobservable)
                }
                (_, Some(Outcome::Error(message))) if message != interrupt::REASON => {
                    Trial::Erred(Cause { message, is_fault })
                }
                (Outcome::Error(why) | Outcome::Unsupported(why), _)
                | (_, Some(Outcome::Error(why) | Outcome::Unsupported(why))) => {
                    Trial::Dropped(Cause { message: why, is_fault })
                }
                (Outcome::Output(_), None) => unreachable!("each request has an answer"),
            }
        };
        requests.iter().zip(strictness).zip(baselines).map(trial).collect()
    }

    fn compare(
        &self,
        request: &Request<'_>,
        strictness: Strictness,
        expected: String,
        actual: &str,
        unobservable: &[String],
    ) -> Trial {
        let mut differences = match (judge::checked(&expected), judge::checked(actual)) {
            (Ok(value), Ok(actual)) => {
                compare::differences(&Expectation::new(Tree::Text(value), strictness), actual)
            }
            (Err(cause), _) => return Trial::Dropped(Cause::bad_output(&cause)),
            (_, Err(cause)) => return Trial::Erred(Cause::bad_output(&cause)),
        };
        differences.retain(|difference| {
            !self.is_only_the_nonce(request, difference)
                && !unobservable.iter().any(|pointer| json::is_within(&difference.pointer, pointer))
        });
        Trial::Compared(expected, differences)
    }

    /// Two random signatures differ only if the baseline's verifies and the other's does not. A varied
    /// input may hold keys that do not match, and then neither can.
    fn is_only_the_nonce(
        &self,
        request: &Request<'_>,
        Difference { pointer, expected, actual }: &Difference,
    ) -> bool {
        let is_random = self.subjects.iter().any(|subject| subject.random_signatures);
        let signer = self
            .project
            .reference
            .get(&request.operation)
            .filter(|operation| is_random && operation.has_signature(pointer));
        let verifies = |value: &Option<Box<RawValue>>| {
            let signature = Raw::trusted(value.as_ref()?.get()).string()?;
            Some(signer?.verifies(pointer, &request.input, &signature))
        };
        matches!((verifies(expected), verifies(actual)), (Some(false), Some(_)) | (Some(true), Some(true)))
    }

    /// An adapter is given up after a few faults, so only the first is sure to be its request's own. The
    /// others are asked again one by one, and no adapter is kept after a fault.
    fn answers(&mut self, side: usize, requests: &[Request<'_>]) -> Vec<Answer> {
        let mut answers = crate::authoring::ask(&self.subjects[side], requests);
        let faults: Vec<_> = (0..answers.len()).filter(|at| self.is_fault(side, &answers[*at])).collect();
        if faults.is_empty() || !self.restart() {
            return answers;
        }
        for &at in &faults[1..] {
            answers[at] = crate::authoring::ask(&self.subjects[side], &requests[at..=at]).remove(0);
            if self.is_fault(side, &answers[at]) && !self.restart() {
                break;
            }
        }
        answers
    }

    fn is_fault(&self, side: usize, answer: &Answer) -> bool {
        !self.subjects[side].is_reference()
            && protocol::is_fault(&answer.outcome)
            && !interrupt::is_requested()
    }

    /// The name of an implementation that is known to fail `case`.
    pub fn known_to_fail(&self, case: &str) -> Option<&str> {
        let subject = self.subjects.iter().find(|subject| subject.known_failures.get(case).is_some())?;
        Some(&subject.name)
    }

    /// An implementation that has yet to answer a seed is not worth it.
    fn restart(&mut self) -> bool {
        self.patience.and_then(&mut self.renew).map(|subjects| self.subjects = subjects).is_some()
    }
}
