//! The implementations, asked the same questions. The first is the baseline.

use std::time::{Duration, Instant};

use indexmap::IndexSet;

use crate::{
    base::interrupt,
    json::Raw,
    model::{Answer, Outcome, Request},
    run::{ImplementationUnderTest, ask},
};

/// The bounds on the wait for a reply, once the seeds have shown how long one takes.
const TIMEOUT: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(10));

/// Makes all the implementations anew, with this time-out unless the user chose one.
pub(crate) type Renew<'a> = &'a mut dyn FnMut(Duration) -> Option<Vec<ImplementationUnderTest>>;

pub(crate) struct Panel<'a> {
    pub members: Vec<ImplementationUnderTest>,
    renew: Renew<'a>,
    /// Set once the seeds have been answered.
    timeout: Option<Duration>,
    is_timeout_chosen: bool,
    /// What adapters did wrong that is no input's doing, each with the adapter's name.
    pub misconduct: IndexSet<String>,
}

/// What came of one input.
pub(crate) struct Replies {
    /// One for each implementation; only the baseline's if that has no output. Each output has been checked.
    pub answers: Vec<Answer>,
    /// Whether an adapter had to be restarted.
    pub was_costly: bool,
}

impl<'a> Panel<'a> {
    pub fn new(members: Vec<ImplementationUnderTest>, renew: Renew<'a>, is_timeout_chosen: bool) -> Self {
        Self { members, renew, timeout: None, is_timeout_chosen, misconduct: IndexSet::new() }
    }

    /// Like [`Panel::ask`]. The first call also shortens the time-out to suit the implementations, so that
    /// an input on which one hangs costs little.
    pub(super) fn ask_seeds(&mut self, requests: &[Request<'_>]) -> Vec<Replies> {
        let started = Instant::now();
        let replies = self.ask(requests);
        let is_answered =
            |replies: &Replies| replies.answers.iter().all(|answer| answer.outcome.output().is_ok());
        if self.timeout.is_none() && replies.iter().any(is_answered) {
            // In whole seconds, since messages show it.
            let seconds = (started.elapsed() * 4).clamp(TIMEOUT.0, TIMEOUT.1).as_secs();
            self.timeout = Some(Duration::from_secs(seconds));
            if !self.is_timeout_chosen || replies.iter().any(|replies| replies.was_costly) {
                for side in 0..self.members.len() {
                    self.restart(side);
                }
            }
        }
        replies
    }

    pub fn ask(&mut self, requests: &[Request<'_>]) -> Vec<Replies> {
        let baseline = self.answers(0, requests).into_iter();
        let first = |answer| Replies { was_costly: self.is_fault(0, &answer), answers: vec![answer] };
        let mut all: Vec<_> = baseline.map(first).collect();
        if self.members.len() == 1 {
            return all;
        }
        let is_sound = |(_, replies): &(_, &mut Replies)| replies.answers[0].outcome.output().is_ok();
        let (sound, mut replies): (Vec<_>, Vec<_>) =
            requests.iter().cloned().zip(&mut all).filter(is_sound).unzip();
        for side in 1..self.members.len() {
            for (answer, replies) in self.answers(side, &sound).into_iter().zip(&mut replies) {
                replies.was_costly |= self.is_fault(side, &answer);
                replies.answers.push(answer);
            }
        }
        all
    }

    /// An adapter is given up after a few faults, so the requests that it was not asked are asked again one
    /// by one, and no adapter is kept after a fault.
    fn answers(&mut self, side: usize, requests: &[Request<'_>]) -> Vec<Answer> {
        let mut answers = ask::all(&self.members[side], requests);
        let faults: Vec<_> = (0..answers.len()).filter(|at| self.is_fault(side, &answers[*at])).collect();
        if !faults.is_empty() && self.restart(side) {
            for at in faults {
                if matches!(answers[at].outcome, Outcome::Crash(_)) {
                    continue;
                }
                answers[at] = ask::all(&self.members[side], &requests[at..=at]).remove(0);
                if self.is_fault(side, &answers[at]) && !self.restart(side) {
                    break;
                }
            }
        }
        for answer in &mut answers {
            if let Outcome::Output(text) = &mut answer.outcome {
                match Raw::checked(text).map(|output| output.text().len()) {
                    Ok(length) if length == text.len() => {}
                    Ok(_) => *text = text.trim_ascii().to_owned(),
                    Err(cause) => answer.outcome = Outcome::Error(format!("bad output: {cause}")),
                }
            }
        }
        answers
    }

    fn is_fault(&self, side: usize, answer: &Answer) -> bool {
        !self.members[side].is_reference()
            && matches!(answer.outcome, Outcome::Crash(_) | Outcome::NotAsked(_))
            && !interrupt::is_requested()
    }

    /// An implementation that has yet to answer a seed is not worth it.
    fn restart(&mut self, side: usize) -> bool {
        let Some(mut members) = self.timeout.and_then(&mut self.renew) else { return false };
        self.finish(side);
        self.members[side] = members.swap_remove(side);
        true
    }

    /// Stops an implementation, which must have no more to say.
    pub(super) fn finish(&mut self, side: usize) {
        if let Err(what) = self.members[side].finish() {
            self.misconduct.insert(format!("`{}`: {what}", self.members[side].name));
        }
    }
}
