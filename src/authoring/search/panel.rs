//! The implementations, asked the same questions. The first is the baseline.

use std::time::{Duration, Instant};

use crate::{
    base::interrupt,
    json::Raw,
    model::{Answer, Outcome, Request},
    run::{ImplementationUnderTest, ask},
};

/// The bounds on the wait for a reply, once the seeds have shown how long one takes.
const TIMEOUT: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(10));
/// The same for the baseline, where time bounds the search. An input that is slow there is only dropped.
const HURRIED: Duration = Duration::from_millis(100);

pub(crate) struct Panel {
    pub members: Vec<ImplementationUnderTest>,
    /// Whether a seed has been answered.
    has_begun: bool,
}

/// What came of one input.
pub(crate) struct Replies {
    /// One for each implementation; only the baseline's if that has no output. Each output has been checked.
    pub answers: Vec<Answer>,
    /// Whether an adapter had to be restarted.
    pub was_costly: bool,
}

impl Panel {
    pub fn new(members: Vec<ImplementationUnderTest>) -> Self {
        Self { members, has_begun: false }
    }

    /// Like [`Panel::ask`]. The first call also shortens the time-outs to suit the implementations, so that
    /// an input on which one hangs costs little.
    pub(super) fn ask_seeds(&mut self, requests: &[Request<'_>], minds_time: bool) -> Vec<Replies> {
        let started = Instant::now();
        let replies = self.ask(requests);
        let is_answered =
            |replies: &Replies| replies.answers.iter().all(|answer| answer.outcome.output().is_ok());
        if !self.has_begun && replies.iter().any(is_answered) {
            self.has_begun = true;
            // Rounded, since messages show them.
            let usual = Duration::from_secs((started.elapsed() * 4).clamp(TIMEOUT.0, TIMEOUT.1).as_secs());
            let hurried = HURRIED * started.elapsed().div_duration_f32(HURRIED).ceil() as u32;
            for (side, member) in self.members.iter().enumerate() {
                member.begin_search(if side == 0 && minds_time {
                    hurried.clamp(HURRIED, usual)
                } else {
                    usual
                });
            }
        }
        replies
    }

    pub fn ask(&self, requests: &[Request<'_>]) -> Vec<Replies> {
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

    fn answers(&self, side: usize, requests: &[Request<'_>]) -> Vec<Answer> {
        let mut answers = ask::all(&self.members[side], requests);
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

    /// Stops the implementations, which must have no more to say. Returns what each did wrong, with its name.
    pub(super) fn finish(&self) -> Vec<String> {
        let fault = |member: &ImplementationUnderTest| {
            member.finish().err().map(|what| format!("`{}`: {what}", member.name))
        };
        self.members.iter().filter_map(fault).collect()
    }
}
