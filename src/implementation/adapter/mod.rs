//! An implementation in another process, which speaks JSON lines.

mod exchange;
mod restarts;
mod session;

use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
};

use self::session::{Question, Session};
use super::{Answer, Implementation, Offer, Outcome, Pace, Request, protocol};
use crate::implementation::Launch;

/// One long-lived adapter process, started when it is first asked and restarted after a fault.
pub struct Adapter {
    name: String,
    session: Mutex<Session>,
}

impl Adapter {
    /// An adapter that has not been started.
    pub fn new(name: impl Into<String>, launch: Launch) -> Self {
        Self { name: name.into(), session: Mutex::new(Session::new(launch)) }
    }
}

impl Implementation for Adapter {
    fn name(&self) -> &str {
        &self.name
    }

    fn offers(&self, _: &str) -> Offer {
        Offer::Unknown
    }

    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer> {
        let ids: Vec<_> = requests.iter().map(Request::id).collect();
        // Equal requests have one id, so their replies could not be told apart.
        let mut seen = HashSet::new();
        let distinct = ids.iter().zip(requests).filter(|(id, _)| seen.insert(*id));
        let questions: Vec<_> = distinct
            .map(|(id, request)| Question {
                id,
                operation: &request.operation,
                line: protocol::request_line(id, request),
            })
            .collect();
        let outcomes = self.session.lock().unwrap_or_else(PoisonError::into_inner).ask(&questions);
        let outcome =
            |id: &String| outcomes.get(id.as_str()).cloned().unwrap_or(Outcome::Crash("no reply".into()));
        ids.iter().map(|id| outcome(id).into()).collect()
    }

    fn finish(&self) -> Result<(), String> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner).finish()
    }

    /// One worker prepares and judges a batch while the process answers the other's.
    fn pace(&self) -> Pace {
        Pace { workers: 2, batch: 1024 }
    }
}
