//! One round with an adapter: requests out, a reply to each back.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use super::session::Question;
use crate::{
    base::text::excerpt,
    implementation::{
        process::{NoLine, Process},
        protocol,
    },
    model::Outcome,
};

/// How long held-back replies get to appear once the input has ended.
const FLUSH_PROBE: Duration = Duration::from_millis(500);

pub(super) type Outcomes<'a> = HashMap<&'a str, Outcome>;

/// Why an exchange was cut short.
pub(super) struct ProtocolError {
    /// What the adapter did, to follow "the adapter".
    pub what: String,
    pub hint: &'static str,
    pub timed_out: bool,
}

/// Sends all of `questions` at once, and adds each reply to `outcomes`.
pub(super) fn exchange<'a>(
    process: &mut Process,
    timeout: Duration,
    questions: &[&Question<'a>],
    outcomes: &mut Outcomes<'a>,
) -> Result<(), ProtocolError> {
    process.send(questions.iter().map(|question| question.line.as_str()).collect::<Vec<_>>().join("\n"));
    let mut awaited: HashSet<_> = questions.iter().map(|question| question.id).collect();
    // A second reply is either that request's fault, or another's reply under the wrong id. Which it
    // is shows in whether every request gets one.
    let mut disputed = HashSet::new();
    let mut deadline = Instant::now() + timeout;
    let error = loop {
        if awaited.is_empty() {
            let twice = || Outcome::Crash("the adapter replied twice to this request".to_owned());
            outcomes.extend(disputed.into_iter().map(|id| (id, twice())));
            return Ok(());
        }
        let line = match process.receive(deadline) {
            Ok(line) => line,
            Err(NoLine::Silence) if !disputed.is_empty() => break wrong_id("an earlier request's id"),
            Err(fault) => break explain(&fault, process, timeout),
        };
        let (id, outcome) = match protocol::parse_reply(&line) {
            Ok(reply) => reply,
            Err(what) => {
                let hint =
                    "standard output is for replies only, one JSON object a line; log to standard error";
                break ProtocolError {
                    what: format!("wrote a line that is {what}: {}", excerpt(&line)),
                    hint,
                    timed_out: false,
                };
            }
        };
        if let Some(id) = awaited.take(id.as_str()) {
            outcomes.insert(id, outcome);
            deadline = Instant::now() + timeout;
        } else if !outcomes.get_key_value(id.as_str()).is_some_and(|(id, _)| disputed.insert(*id)) {
            break wrong_id(&format!("the id `{}`, which no open request has", excerpt(&id)));
        }
    };
    for question in questions.iter().filter(|question| disputed.contains(question.id)) {
        outcomes.remove(question.id);
    }
    Err(error)
}

fn wrong_id(which: &str) -> ProtocolError {
    ProtocolError {
        what: format!("replied with {which}"),
        hint: "copy each request's `id` into its one reply",
        timed_out: false,
    }
}

fn explain(fault: &NoLine, process: &mut Process, timeout: Duration) -> ProtocolError {
    let timed_out = *fault == NoLine::Silence;
    let hint = match fault {
        NoLine::Silence => {
            process.close_input();
            match process.receive(Instant::now() + FLUSH_PROBE) {
                Ok(_) => {
                    "it replied once its input ended, so answer each line as it is read, and flush after each reply"
                }
                Err(_) => {
                    "reply to every request and flush after each; if it is only slow, raise the timeout"
                }
            }
        }
        NoLine::Closed(_) => {
            "check the command, and reply {\"id\": …, \"error\": \"why\"} instead of exiting"
        }
        NoLine::Oversized => "end each reply with a line break",
        NoLine::NotText => "write replies in UTF-8",
        NoLine::Flood => "look for a loop that logs and never replies",
        NoLine::Interrupted => "",
    };
    let what = if timed_out { format!("{fault} after {timeout:?}") } else { fault.to_string() };
    ProtocolError { what, hint, timed_out }
}
