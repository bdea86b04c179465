//! An implementation in other processes, which speak JSON lines.

mod exchange;
mod restarts;
mod session;

use std::{
    num::NonZeroUsize,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use indexmap::IndexMap;

use self::{
    restarts::RestartBudget,
    session::{Question, Session},
};
use super::{Answer, Implementation, Launch, Offer, Outcome, Pace, Request};

/// Long-lived adapter processes, each started when it is first needed and restarted after a fault.
pub struct Adapter {
    name: String,
    launch: Launch,
    processes: usize,
    idle: Mutex<Vec<Session>>,
    released: Condvar,
    restarts: Mutex<RestartBudget>,
    has_logged: AtomicBool,
}

impl Adapter {
    /// An adapter of one process, which has not been started.
    pub fn new(name: impl Into<String>, launch: Launch) -> Self {
        Self {
            name: name.into(),
            launch,
            processes: 1,
            idle: Mutex::new(vec![Session::default()]),
            released: Condvar::new(),
            restarts: Mutex::default(),
            has_logged: AtomicBool::new(false),
        }
    }

    /// Shares the requests out among this many processes.
    #[must_use]
    pub fn jobs(mut self, processes: NonZeroUsize) -> Self {
        self.processes = processes.get();
        self.idle = Mutex::new((0..self.processes).map(|_| Session::default()).collect());
        self
    }

    /// Lets this many crashes pass before any counts towards giving the adapter up.
    pub(crate) fn expecting_crashes(self, count: usize) -> Self {
        self.restarts().expect(count);
        self
    }

    /// Prepares for made-up inputs, any number of which may crash or hang it. Each hang then costs one `timeout`.
    #[cfg(feature = "cli")]
    pub(crate) fn begin_search(&self, timeout: std::time::Duration) {
        self.restarts().begin_search(timeout);
    }

    fn restarts(&self) -> MutexGuard<'_, RestartBudget> {
        self.restarts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Session>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lends the session that was used last, so that no more processes start than there is work for.
    fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> T) -> T {
        let free = self.released.wait_while(self.idle(), |idle| idle.is_empty());
        let mut session = free.unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        let result = work(&mut session);
        self.idle().push(session);
        self.released.notify_one();
        result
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
        let mut answers = vec![Outcome::Crash("no reply".into()).into(); requests.len()];
        self.answer_each(requests, &mut |position, answer| answers[position] = answer);
        answers
    }

    fn answer_each(&self, requests: &[Request<'_>], deliver: &mut dyn FnMut(usize, Answer)) {
        // Equal requests have one id, so their replies could not be told apart.
        let mut positions = IndexMap::<_, Vec<_>>::with_capacity(requests.len());
        requests
            .iter()
            .enumerate()
            .for_each(|(position, request)| positions.entry(request.id()).or_default().push(position));
        let questions: Vec<_> =
            positions.iter().map(|(id, positions)| Question::new(id, &requests[positions[0]])).collect();
        self.with_session(|session| {
            session.ask(self, &questions, &mut |id, answer| {
                if !answer.stderr.is_empty() {
                    self.has_logged.store(true, Ordering::Relaxed);
                }
                let Some((last, others)) = positions[id].split_last() else { return };
                others.iter().for_each(|position| deliver(*position, answer.clone()));
                deliver(*last, answer);
            });
            if !session.take_stderr().is_empty() {
                self.has_logged.store(true, Ordering::Relaxed);
            }
        });
    }

    /// With many requests in flight, nothing says which of them a line of the log is about. So this one is
    /// asked again, alone.
    fn log(&self, request: &Request<'_>) -> Vec<String> {
        let is_worth_asking = self.has_logged.load(Ordering::Relaxed);
        let answer = is_worth_asking.then(|| self.answer(std::slice::from_ref(request)).swap_remove(0));
        answer.map(|answer| answer.stderr).unwrap_or_default()
    }

    fn finish(&self) -> Result<(), String> {
        let mut sessions = self.idle();
        // All at once, or their times to exit would add up.
        sessions.iter_mut().for_each(Session::close_input);
        sessions.iter_mut().map(|session| session.finish(&self.launch)).fold(Ok(()), Result::and)
    }

    fn pace(&self) -> Pace {
        Pace { workers: self.processes, batch: 1024 }
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        self.finish().ok();
    }
}
