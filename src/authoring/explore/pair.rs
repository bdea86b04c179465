//! The two implementations, asked the same questions.

use std::time::{Duration, Instant};

use crate::{
    base::interrupt,
    cases::Case,
    json::Tree,
    judge::{self, Signatures, compare},
    model::{Answer, Comparison, Difference, Expectation, Outcome, Request, Strictness},
    run::{ImplementationUnderTest, Project, ask},
};

/// The bounds on the wait for a reply, once the seeds have shown how long one takes.
const TIMEOUT: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(10));

/// Makes the baseline and the other implementation anew, with this time-out.
pub(crate) type Renew<'a> = &'a mut dyn FnMut(Duration) -> Option<[ImplementationUnderTest; 2]>;

pub(super) struct Pair<'a> {
    project: &'a Project,
    under_test: [ImplementationUnderTest; 2],
    renew: Renew<'a>,
    /// Set once the seeds have been answered.
    timeout: Option<Duration>,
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
    pub fn new(project: &'a Project, under_test: [ImplementationUnderTest; 2], renew: Renew<'a>) -> Self {
        Self { project, under_test, renew, timeout: None }
    }

    /// Like [`Pair::ask`]. The first call also shortens the time-out to suit the implementations, so that
    /// an input on which one hangs costs little.
    pub fn ask_seeds(&mut self, requests: &[Request<'_>], strictness: &[Strictness]) -> Vec<Trial> {
        let started = Instant::now();
        let trials = self.ask(requests, strictness);
        if self.timeout.is_none() && trials.iter().any(|trial| matches!(trial, Trial::Compared(..))) {
            // In tenths of a second, since messages show it.
            let tenths = (started.elapsed() * 4).clamp(TIMEOUT.0, TIMEOUT.1).as_millis().div_ceil(100);
            self.timeout = Some(Duration::from_millis(100) * tenths as u32);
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
            let cause = |why: &str| Cause { message: why.to_owned(), is_fault };
            match (baseline.outcome.output(), other.as_ref().map(|other| &other.outcome)) {
                (Err(why), _) => Trial::Dropped(cause(why)),
                (Ok(_), None) => unreachable!("each request has an answer"),
                (Ok(_), Some(Outcome::Unsupported(why) | Outcome::NotOffered(why))) => {
                    Trial::Dropped(cause(why))
                }
                (Ok(_), Some(Outcome::NotAsked(why))) if interrupt::is_requested() => {
                    Trial::Dropped(cause(why))
                }
                (Ok(expected), Some(other)) => match other.output() {
                    Ok(actual) => {
                        self.compare(request, *strictness, expected.to_owned(), actual, &unobservable)
                    }
                    Err(why) => Trial::Erred(cause(why)),
                },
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
        let is_random = self.under_test.iter().any(|tested| tested.random_signatures);
        let signer = self.project.reference.get(&request.operation).filter(|_| is_random);
        let signatures = signer.map_or(Signatures::Fixed, Signatures::RandomBesideBaseline);
        let differences = match (judge::checked(&expected), judge::checked(actual)) {
            (Ok(value), Ok(actual)) => compare::answer(
                request,
                &Expectation::new(Tree::Text(value), &Comparison { strictness, ..Comparison::default() }),
                actual,
                unobservable,
                signatures,
            ),
            (Err(cause), _) => return Trial::Dropped(Cause::bad_output(&cause)),
            (_, Err(cause)) => return Trial::Erred(Cause::bad_output(&cause)),
        };
        Trial::Compared(expected, differences)
    }

    /// An adapter is given up after a few faults, so the requests that it was not asked
    /// are asked again one by one, and no adapter is kept after a fault.
    fn answers(&mut self, side: usize, requests: &[Request<'_>]) -> Vec<Answer> {
        let mut answers = ask::all(&self.under_test[side], requests);
        let faults: Vec<_> = (0..answers.len()).filter(|at| self.is_fault(side, &answers[*at])).collect();
        if faults.is_empty() || !self.restart() {
            return answers;
        }
        for at in faults {
            if matches!(answers[at].outcome, Outcome::Crash(_)) {
                continue;
            }
            answers[at] = ask::all(&self.under_test[side], &requests[at..=at]).remove(0);
            if self.is_fault(side, &answers[at]) && !self.restart() {
                break;
            }
        }
        answers
    }

    fn is_fault(&self, side: usize, answer: &Answer) -> bool {
        !self.under_test[side].is_reference()
            && matches!(answer.outcome, Outcome::Crash(_) | Outcome::NotAsked(_))
            && !interrupt::is_requested()
    }

    /// The name of an implementation that is known to fail `case`.
    pub fn known_to_fail(&self, case: Case<'_>) -> Option<&str> {
        let tested = self.under_test.iter().find(|tested| !tested.entries_for(case).is_empty())?;
        Some(&tested.name)
    }

    /// An implementation that has yet to answer a seed is not worth it.
    fn restart(&mut self) -> bool {
        self.timeout.and_then(&mut self.renew).map(|under_test| self.under_test = under_test).is_some()
    }
}
