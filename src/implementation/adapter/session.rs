//! Keeps one adapter process answering: finds the request behind a fault, and restarts it.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    Adapter,
    exchange::{Replies, exchange},
    restarts::FaultKind,
};
use crate::{
    base::{interrupt, text::excerpt},
    implementation::{
        Launch,
        process::{NoLine, Process},
        protocol,
    },
    model::{Answer, Outcome, Request},
};

/// The longest wait for a process to exit once its input has ended. A sanitiser may report only then.
const EXIT_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Question<'a> {
    pub id: &'a str,
    pub operation: &'a str,
    pub line: String,
}

impl<'a> Question<'a> {
    pub fn new(id: &'a str, request: &'a Request<'_>) -> Self {
        Self { id, operation: &request.operation, line: protocol::request_line(id, request) }
    }
}

#[derive(Default)]
pub(super) struct Session {
    process: Option<Process>,
    /// Whether the latest request failed.
    has_just_failed: bool,
}

impl Session {
    /// Delivers an answer for each question, by its id. A later one for an id replaces an earlier one.
    ///
    /// Questions are pipelined. A fault with several in flight could be any one's, so those are then
    /// asked one at a time until it comes again.
    pub fn ask<'a>(
        &mut self,
        adapter: &Adapter,
        questions: &[Question<'a>],
        deliver: &mut dyn FnMut(&'a str, Answer),
    ) {
        let mut replies = Replies::new(deliver);
        let mut waiting: VecDeque<_> = questions.iter().collect();
        let (mut unexplained, mut probes) = (None, 0);
        while let Some(&first) = waiting.front() {
            let restarts = adapter.restarts();
            let interruption = interrupt::is_requested().then_some(interrupt::REASON);
            if let Some(reason) = interruption.or(restarts.refusal(first.operation)).map(String::from) {
                drop(restarts);
                replies.add(first.id, Outcome::NotAsked(reason).into());
                waiting.pop_front();
                continue;
            }
            let alone = waiting.len() == 1 || unexplained.is_some() || self.has_just_failed;
            let is_asked = |question: &&&Question<'_>| restarts.refusal(question.operation).is_none();
            let count = if alone { 1 } else { waiting.iter().take_while(is_asked).count() };
            drop(restarts);
            let asked: Vec<_> = waiting.drain(..count).collect();
            match self.round(adapter, &asked, questions.len() == 1, &mut replies) {
                Ok(()) => {
                    adapter.restarts().note_success();
                    self.has_just_failed = false;
                }
                Err(_) if interrupt::is_requested() => {}
                Err((message, kind)) if alone => {
                    adapter.restarts().note_fault(Some(first.operation), &message, kind);
                    let outcome =
                        if kind == FaultKind::CannotStart { Outcome::NotAsked } else { Outcome::Crash };
                    replies.add(first.id, outcome(message).into());
                    (unexplained, self.has_just_failed) = (None, true);
                }
                Err((message, kind)) => {
                    adapter.restarts().note_fault(None, &message, kind);
                    let oldest = asked.iter().find(|question| !replies.has(question.id));
                    unexplained = oldest.map(|question| (question.id, message));
                    // A search asks again by itself about a time-out that matters.
                    if kind == FaultKind::TimeOut
                        && adapter.restarts().search_timeout().is_some()
                        && let Some((id, message)) = unexplained.take()
                    {
                        replies.add(id, Outcome::Crash(message).into());
                    }
                }
            }
            for question in asked.into_iter().rev().filter(|question| !replies.has(question.id)) {
                waiting.push_front(question);
            }
            // Neighbouring cases are alike, so one from elsewhere shows best whether the adapter works at all.
            if !adapter.restarts().has_replied() {
                probes += 1;
                if let Some(probe) = waiting.remove(waiting.len().saturating_sub(1) / probes) {
                    waiting.push_front(probe);
                }
            }
        }
        // A fault that does not come again is still a fault, and most likely the oldest request's.
        if let Some((id, message)) = unexplained.filter(|(id, _)| replies.is_sound(id)) {
            let remark = "This did not recur when the requests in flight were sent one at a time, so it may be \
                          the doing of the request before.";
            replies.add(id, Outcome::Crash(format!("{message}\n{remark}")).into());
        }
    }

    /// What the process has written to standard error since this was last called.
    pub fn take_stderr(&self) -> Vec<String> {
        self.process.as_ref().map(Process::take_stderr).unwrap_or_default()
    }

    pub fn close_input(&mut self) {
        self.process.iter_mut().for_each(Process::close_input);
    }

    /// Stops the process, which must have no more to say and must exit well.
    pub fn finish(&mut self, launch: &Launch) -> Result<(), String> {
        let Some(mut process) = self.process.take() else { return Ok(()) };
        let noise = "reply once to each request, and log to standard error";
        let (what, hint) = match process.finish(EXIT_WAIT.min(launch.timeout.max(Duration::from_secs(1)))) {
            Ok(line) => (format!("wrote a line after its last reply: {}", excerpt(&line)), noise),
            Err(NoLine::Closed(Some(status))) if !status.success() => (
                format!("failed after its last reply ({status})"),
                "it must exit with status 0 when its input ends; any of its cases may be the cause",
            ),
            Err(NoLine::Closed(_) | NoLine::Silence | NoLine::Interrupted) => return Ok(()),
            Err(fault) => (format!("{fault}, after its last reply"), noise),
        };
        Err(describe(&what, hint, process))
    }

    /// One exchange. After a fault the process is gone, and the error is its message and kind.
    fn round<'a>(
        &mut self,
        adapter: &Adapter,
        questions: &[&Question<'a>],
        keeps_log: bool,
        replies: &mut Replies<'a, '_>,
    ) -> Result<(), (String, FaultKind)> {
        let launch = &adapter.launch;
        let started = self.process.is_none().then(Instant::now);
        let mut process =
            self.process.take().map_or_else(|| Process::spawn(launch), Ok).map_err(|error| {
                let folder = launch.folder.as_ref().map(|folder| format!(" in {}", folder.display()));
                let command = launch.arguments.join(" ");
                (
                    format!("could not start the adapter `{command}`{}: {error}", folder.unwrap_or_default()),
                    FaultKind::CannotStart,
                )
            })?;
        match exchange(adapter, &mut process, started, questions, keeps_log, replies) {
            Ok(()) => {
                self.process = Some(process);
                Ok(())
            }
            Err(error) => Err((describe(&error.what, error.hint, process), error.kind)),
        }
    }
}

/// Kills the process, and says what it did.
fn describe(what: &str, hint: &str, process: Process) -> String {
    let stderr: String = process.kill().iter().map(|line| format!("\nstderr: {line}")).collect();
    format!("the adapter {what}\nhint: {hint}{stderr}")
}
