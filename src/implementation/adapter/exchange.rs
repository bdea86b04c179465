//! One round with an adapter: requests out, a reply to each back.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use super::{Adapter, restarts::FaultKind, session::Question};
use crate::{
    base::text::excerpt,
    implementation::{
        process::{NoLine, Process},
        protocol,
    },
    model::{Answer, Outcome},
};

/// How long held-back replies get to appear once the input has ended.
const FLUSH_PROBE: Duration = Duration::from_millis(500);

/// Passes answers on, and remembers only which requests have one.
pub(super) struct Replies<'a, 'd> {
    /// Whether each is a reply in good form, and not an error.
    given: HashMap<&'a str, bool>,
    deliver: &'d mut dyn FnMut(&'a str, Answer),
}

impl<'a, 'd> Replies<'a, 'd> {
    pub fn new(deliver: &'d mut dyn FnMut(&'a str, Answer)) -> Self {
        Self { given: HashMap::new(), deliver }
    }

    pub fn add(&mut self, id: &'a str, answer: Answer) {
        self.given.insert(id, matches!(answer.outcome, Outcome::Output(_) | Outcome::Unsupported(_)));
        (self.deliver)(id, answer);
    }

    pub fn has(&self, id: &str) -> bool {
        self.given.contains_key(id)
    }

    pub fn is_sound(&self, id: &str) -> bool {
        self.given.get(id) == Some(&true)
    }
}

/// Why an exchange was cut short.
pub(super) struct ProtocolError {
    /// What the adapter did, to follow "the adapter".
    pub what: String,
    pub hint: &'static str,
    pub kind: FaultKind,
}

impl ProtocolError {
    fn new(what: String, hint: &'static str) -> Self {
        Self { what, hint, kind: FaultKind::Crash }
    }

    fn wrong_id(which: &str) -> Self {
        Self::new(format!("replied with {which}"), "copy each request's `id` into its one reply")
    }
}

/// Sends all of `questions` at once, and adds each reply to `replies`: with standard error, if it `keeps_log`.
///
/// `started` is when the process was, if it has yet to reply to anything.
pub(super) fn exchange<'a>(
    adapter: &Adapter,
    process: &mut Process,
    mut started: Option<Instant>,
    questions: &[&Question<'a>],
    keeps_log: bool,
    replies: &mut Replies<'a, '_>,
) -> Result<(), ProtocolError> {
    process.send(questions.iter().map(|question| question.line.as_str()).collect::<Vec<_>>().join("\n"));
    let mut awaited: HashSet<_> = questions.iter().map(|question| question.id).collect();
    // A second reply is either that request's fault, or another's reply under the wrong id. Which it
    // is shows in whether every request gets one.
    let mut disputed = HashSet::new();
    let timeout = adapter.restarts().search_timeout().unwrap_or(adapter.launch.timeout);
    let error = loop {
        if awaited.is_empty() {
            for id in disputed {
                replies
                    .add(id, Outcome::Crash("the adapter replied twice to this request".to_owned()).into());
            }
            return Ok(());
        }
        let allowance = started.map(|_| adapter.restarts().start_allowance(adapter.launch.start_timeout));
        let line = match process.receive(Instant::now() + timeout + allowance.unwrap_or_default()) {
            Ok(line) => line,
            Err(NoLine::Silence) if !disputed.is_empty() => {
                break ProtocolError::wrong_id("an earlier request's id");
            }
            Err(cause) => break explain(&cause, process, adapter, timeout),
        };
        let (id, mut answer) = match protocol::parse_reply(&line) {
            Ok(reply) => reply,
            Err(what) => {
                let hint =
                    "standard output is for replies only, one JSON object a line; log to standard error";
                break ProtocolError::new(format!("wrote a line that is {what}: {}", excerpt(&line)), hint);
            }
        };
        if let Some(id) = awaited.take(id.as_str()) {
            if let Some(started) = started.take() {
                adapter.restarts().note_first_reply(started.elapsed());
            }
            if keeps_log {
                answer.stderr = process.take_stderr();
            }
            replies.add(id, answer);
        } else if !replies.given.get_key_value(id.as_str()).is_some_and(|(id, _)| disputed.insert(*id)) {
            break ProtocolError::wrong_id(&format!("the id `{}`, which no open request has", excerpt(&id)));
        }
    };
    for question in questions.iter().filter(|question| disputed.contains(question.id)) {
        replies.given.remove(question.id);
    }
    Err(error)
}

fn explain(cause: &NoLine, process: &mut Process, adapter: &Adapter, timeout: Duration) -> ProtocolError {
    let hint = match cause {
        NoLine::Silence => {
            process.close_input();
            // In a search, the seeds have shown that it flushes.
            let wait =
                if adapter.restarts().search_timeout().is_some() { Duration::ZERO } else { FLUSH_PROBE };
            let hint = match process.receive(Instant::now() + wait) {
                Ok(_) => {
                    "it replied once its input ended, so answer each line as it is read, and flush after each reply"
                }
                Err(_) if adapter.restarts().has_replied() => {
                    "reply to every request and flush after each; if it is only slow, raise the timeout"
                }
                Err(_) => {
                    "reply to every request and flush after each; if it is only slow to start, raise `start_timeout`"
                }
            };
            return ProtocolError {
                what: format!("{cause} after {timeout:?}"),
                hint,
                kind: FaultKind::TimeOut,
            };
        }
        NoLine::Closed(_) => {
            "check the command, and reply {\"id\": …, \"error\": \"why\"} instead of exiting"
        }
        NoLine::Oversized => "end each reply with a line break",
        NoLine::NotText => "write replies in UTF-8",
        NoLine::Flood => "look for a loop that logs and never replies",
        NoLine::Interrupted => "",
    };
    ProtocolError::new(cause.to_string(), hint)
}
