//! Keeps an adapter answering: finds the request behind a fault, and restarts within bounds.

use std::collections::VecDeque;

use super::exchange::{Breach, Outcomes, exchange};
use crate::{
    Launch,
    implementation::Outcome,
    problem::excerpt,
    process::{Process, interrupt},
};

/// Faults in one run, after which the adapter is not restarted.
const MOST_FAULTS: usize = 500;
/// The same, for requests that fail one after another.
const MOST_FAULTS_IN_A_ROW: usize = 32;
/// A time-out counts as this many faults, for what it costs in waiting.
const TIME_OUT_WEIGHT: usize = 8;

pub(super) struct Question<'a> {
    pub id: &'a str,
    pub line: String,
}

pub(super) struct Session {
    launch: Launch,
    process: Option<Process>,
    faults: usize,
    faults_in_a_row: usize,
    /// Why no more is asked.
    abandoned: Option<String>,
}

impl Session {
    pub fn new(launch: Launch) -> Self {
        Self { launch, process: None, faults: 0, faults_in_a_row: 0, abandoned: None }
    }

    /// An outcome for each question.
    ///
    /// Questions are pipelined. A fault with several in flight could be any one's, so those are then
    /// asked one at a time until it comes again.
    pub fn ask<'a>(&mut self, questions: &[Question<'a>]) -> Outcomes<'a> {
        let mut outcomes = Outcomes::with_capacity(questions.len());
        let mut waiting: VecDeque<_> = questions.iter().collect();
        let mut unexplained = None;
        while let Some(first) = waiting.front().map(|question| question.id) {
            if interrupt::is_requested() {
                self.abandoned = Some(interrupt::REASON.to_owned());
            }
            if let Some(reason) = &self.abandoned {
                outcomes.extend(waiting.iter().map(|question| (question.id, Outcome::Error(reason.clone()))));
                break;
            }
            let alone = waiting.len() == 1 || unexplained.is_some() || self.faults_in_a_row > 0;
            let asked: Vec<_> = waiting.drain(..if alone { 1 } else { waiting.len() }).collect();
            match self.round(&asked, &mut outcomes) {
                Ok(()) => self.faults_in_a_row = 0,
                Err(_) if interrupt::is_requested() => {}
                Err((message, weight)) if alone => {
                    self.count_fault(&message, weight, true);
                    outcomes.insert(first, Outcome::Error(message));
                    unexplained = None;
                }
                Err((message, weight)) => {
                    self.count_fault(&message, weight, false);
                    let oldest = asked.iter().find(|question| !outcomes.contains_key(question.id));
                    unexplained = oldest.map(|question| (question.id, message));
                }
            }
            for question in asked.into_iter().rev().filter(|question| !outcomes.contains_key(question.id)) {
                waiting.push_front(question);
            }
        }
        // A fault that does not come again is still a fault, and most likely the oldest request's.
        if let Some((id, message)) = unexplained.filter(|_| self.abandoned.is_none()) {
            let remark = "This did not recur when the requests in flight were sent one at a time, so it may be \
                          the doing of the request before.";
            outcomes.insert(id, Outcome::Error(format!("{message}\n{remark}")));
        }
        outcomes
    }

    /// Stops the process, which must have no more to say.
    pub fn finish(&mut self) -> Result<(), String> {
        self.process.take().and_then(Process::stop).map_or(Ok(()), |line| {
            Err(format!("the adapter wrote a line after its last reply: {}\nhint: reply once to each request, and log to standard error", excerpt(&line)))
        })
    }

    /// One exchange. After a fault the process is gone, and the error is its message and weight.
    fn round<'a>(
        &mut self,
        questions: &[&Question<'a>],
        outcomes: &mut Outcomes<'a>,
    ) -> Result<(), (String, usize)> {
        let mut process =
            self.process.take().map_or_else(|| Process::spawn(&self.launch), Ok).map_err(|error| {
                let folder = self.launch.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
                let command = self.launch.arguments.join(" ");
                (
                    format!("could not start the adapter `{command}`{}: {error}", folder.unwrap_or_default()),
                    MOST_FAULTS,
                )
            })?;
        let Err(Breach { deed, hint, timed_out }) =
            exchange(&mut process, self.launch.timeout, questions, outcomes)
        else {
            self.process = Some(process);
            return Ok(());
        };
        let mut message = format!("the adapter {deed}\nhint: {hint}");
        for line in process.kill() {
            message.push_str("\nstderr: ");
            message.push_str(&line);
        }
        Err((message, if timed_out { TIME_OUT_WEIGHT } else { 1 }))
    }

    fn count_fault(&mut self, message: &str, weight: usize, explained: bool) {
        self.faults += weight;
        self.faults_in_a_row += if explained { weight } else { 0 };
        if self.faults >= MOST_FAULTS || self.faults_in_a_row >= MOST_FAULTS_IN_A_ROW {
            self.abandoned = Some(format!("not asked, as the adapter keeps failing; last, {message}"));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.finish().ok();
    }
}
