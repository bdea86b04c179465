//! Keeps an adapter answering: finds the request behind a fault, and restarts within bounds.

use std::collections::VecDeque;

use super::{
    exchange::{Outcomes, ProtocolError, exchange},
    restarts::{RestartBudget, Weight},
};
use crate::{
    base::{interrupt, text::excerpt},
    implementation::{Launch, process::Process},
    model::Outcome,
};

pub(super) struct Question<'a> {
    pub id: &'a str,
    pub operation: &'a str,
    pub line: String,
}

pub(super) struct Session {
    launch: Launch,
    process: Option<Process>,
    restarts: RestartBudget,
}

impl Session {
    pub fn new(launch: Launch) -> Self {
        Self { launch, process: None, restarts: RestartBudget::default() }
    }

    /// An outcome for each question.
    ///
    /// Questions are pipelined. A fault with several in flight could be any one's, so those are then
    /// asked one at a time until it comes again.
    pub fn ask<'a>(&mut self, questions: &[Question<'a>]) -> Outcomes<'a> {
        let mut outcomes = Outcomes::with_capacity(questions.len());
        let mut waiting: VecDeque<_> = questions.iter().collect();
        let mut unexplained = None;
        while let Some(&first) = waiting.front() {
            let interruption = interrupt::is_requested().then_some(interrupt::REASON);
            if let Some(reason) = interruption.or(self.restarts.refusal(first.operation)) {
                outcomes.insert(first.id, Outcome::NotAsked(reason.to_owned()));
                waiting.pop_front();
                continue;
            }
            let alone = waiting.len() == 1 || unexplained.is_some() || self.restarts.is_wary();
            let is_asked = |question: &&&Question<'_>| self.restarts.refusal(question.operation).is_none();
            let count = if alone { 1 } else { waiting.iter().take_while(is_asked).count() };
            let asked: Vec<_> = waiting.drain(..count).collect();
            match self.round(&asked, &mut outcomes) {
                Ok(()) => self.restarts.note_success(),
                Err(_) if interrupt::is_requested() => {}
                Err((message, weight)) if alone => {
                    self.restarts.note_fault(Some(first.operation), &message, weight);
                    outcomes.insert(first.id, Outcome::Crash(message));
                    unexplained = None;
                }
                Err((message, weight)) => {
                    self.restarts.note_fault(None, &message, weight);
                    let oldest = asked.iter().find(|question| !outcomes.contains_key(question.id));
                    unexplained = oldest.map(|question| (question.id, message));
                }
            }
            for question in asked.into_iter().rev().filter(|question| !outcomes.contains_key(question.id)) {
                waiting.push_front(question);
            }
        }
        // A fault that does not come again is still a fault, and most likely the oldest request's.
        if let Some((id, message)) = unexplained {
            let remark = "This did not recur when the requests in flight were sent one at a time, so it may be \
                          the doing of the request before.";
            let was_answered =
                |outcome: &&mut Outcome| matches!(outcome, Outcome::Output(_) | Outcome::Unsupported(_));
            if let Some(outcome) = outcomes.get_mut(id).filter(was_answered) {
                *outcome = Outcome::Crash(format!("{message}\n{remark}"));
            }
        }
        outcomes
    }

    /// Stops the process, which must have no more to say.
    pub fn finish(&mut self) -> Result<(), String> {
        let what = match self.process.take().and_then(Process::stop) {
            None => return Ok(()),
            Some(Ok(line)) => format!("wrote a line after its last reply: {}", excerpt(&line)),
            Some(Err(fault)) => format!("{fault}, after its last reply"),
        };
        Err(format!("the adapter {what}\nhint: reply once to each request, and log to standard error"))
    }

    /// One exchange. After a fault the process is gone, and the error is its message and weight.
    fn round<'a>(
        &mut self,
        questions: &[&Question<'a>],
        outcomes: &mut Outcomes<'a>,
    ) -> Result<(), (String, Weight)> {
        let mut process =
            self.process.take().map_or_else(|| Process::spawn(&self.launch), Ok).map_err(|error| {
                let folder = self.launch.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
                let command = self.launch.arguments.join(" ");
                (
                    format!("could not start the adapter `{command}`{}: {error}", folder.unwrap_or_default()),
                    Weight::Fatal,
                )
            })?;
        let Err(ProtocolError { what, hint, timed_out }) =
            exchange(&mut process, self.launch.timeout, questions, outcomes)
        else {
            self.process = Some(process);
            return Ok(());
        };
        let mut message = format!("the adapter {what}\nhint: {hint}");
        for line in process.kill() {
            message.push_str("\nstderr: ");
            message.push_str(&line);
        }
        Err((message, if timed_out { Weight::TimeOut } else { Weight::Quick }))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.finish().ok();
    }
}
