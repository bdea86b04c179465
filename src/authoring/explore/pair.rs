//! The two implementations, asked the same questions.

use std::time::{Duration, Instant};

use serde_json::value::RawValue;

use crate::{
    compare,
    implementation::{Answer, Outcome, Request},
    json::{self, Raw, Tree},
    judge,
    layout::Strictness,
    process::interrupt,
    project::Project,
    report::Difference,
    resolve::Expectation,
    subject::Subject,
};

/// How an adapter's own messages begin, for a fault that cost a restart and for a request that was not
/// sent after too many of those.
const FAULT: &str = "the adapter ";
const ABANDONED: &str = "not asked";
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
    Dropped(String),
    /// The baseline answered, and the other erred.
    Erred(String),
    /// The baseline's output, and how the other's differs from it.
    Compared(String, Vec<Difference>),
}

impl Trial {
    /// Whether an adapter had to be restarted.
    pub fn was_costly(&self) -> bool {
        matches!(self, Self::Dropped(why) | Self::Erred(why) if why.starts_with(FAULT))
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
            self.patience = Some((started.elapsed() * 4).clamp(PATIENCE.0, PATIENCE.1));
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
            match (baseline.outcome, other.map(|other| other.outcome)) {
                (Outcome::Output(expected), Some(Outcome::Output(actual))) => {
                    self.compare(request, *strictness, expected, &actual, &unobservable)
                }
                (_, Some(Outcome::Error(why))) if why != interrupt::REASON => Trial::Erred(why),
                (Outcome::Error(why) | Outcome::Unsupported(why), _)
                | (_, Some(Outcome::Error(why) | Outcome::Unsupported(why))) => Trial::Dropped(why),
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
            (Err(cause), _) => return Trial::Dropped(format!("bad output: {cause}")),
            (_, Err(cause)) => return Trial::Erred(format!("bad output: {cause}")),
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

    /// An adapter that has given up is replaced, and asked the rest.
    fn answers(&mut self, side: usize, requests: &[Request<'_>]) -> Vec<Answer> {
        let is_unasked =
            |answer: &Answer| matches!(&answer.outcome, Outcome::Error(why) if why.starts_with(ABANDONED));
        let mut answers = crate::authoring::ask(&self.subjects[side], requests);
        let mut waiting = usize::MAX;
        loop {
            let unasked: Vec<_> = (0..requests.len()).filter(|at| is_unasked(&answers[*at])).collect();
            let has_progressed = unasked.len() < std::mem::replace(&mut waiting, unasked.len());
            if unasked.is_empty() || !has_progressed || !self.restart() {
                return answers;
            }
            let again: Vec<_> = unasked.iter().map(|at| requests[*at].clone()).collect();
            for (at, answer) in unasked.into_iter().zip(crate::authoring::ask(&self.subjects[side], &again)) {
                answers[at] = answer;
            }
        }
    }

    /// An implementation that has yet to answer a seed is not worth it.
    fn restart(&mut self) -> bool {
        self.patience.and_then(&mut self.renew).map(|subjects| self.subjects = subjects).is_some()
    }
}
