//! Calls code under test in this process, so that a hang or a dying process costs a named case.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::last_words::LastWords;
use crate::{
    base::interrupt,
    implementation::Implementation,
    model::{Answer, Outcome, Request},
};

/// How often a wait looks up to see whether the thread has moved on.
const GLANCE: Duration = Duration::from_millis(50);
/// As a program's main thread has.
const STACK_BYTES: usize = 8 << 20;
/// A thread that hangs cannot be stopped and may keep a core busy, so only this many are put up with.
const MOST_ABANDONED: usize = 8;

pub(super) struct Guard {
    implementation: Arc<dyn Implementation>,
    timeout: Duration,
    idle: Mutex<Vec<Caller>>,
    started: AtomicUsize,
    abandoned: AtomicUsize,
}

/// A thread that makes the calls.
struct Caller {
    name: String,
    batches: Sender<Arc<Batch>>,
    done: Receiver<()>,
    last_words: Option<Arc<LastWords>>,
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.last_words.iter().for_each(|last_words| last_words.withdraw());
    }
}

struct Batch {
    /// Each with the offset of its last words.
    requests: Vec<(Request<'static>, usize)>,
    /// The answers so far. None once nobody waits for more.
    answers: Mutex<Option<Vec<Answer>>>,
}

impl Batch {
    fn answers(&self) -> MutexGuard<'_, Option<Vec<Answer>>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Guard {
    pub fn new(implementation: Arc<dyn Implementation>, timeout: Duration) -> Self {
        Self { implementation, timeout, idle: Mutex::default(), started: 0.into(), abandoned: 0.into() }
    }

    /// One answer for each request. `names` are for the message if the process dies, and go nowhere else.
    pub fn answer(&self, requests: &[Request<'_>], names: &[&str]) -> Vec<Answer> {
        let mut answers = Vec::with_capacity(requests.len());
        while answers.len() < requests.len() {
            let refusal = match self.abandoned.load(Ordering::Relaxed) {
                _ if interrupt::is_requested() => interrupt::REASON,
                MOST_ABANDONED.. => "not asked, as the evaluators keep timing out",
                _ => {
                    answers.extend(self.until_hang(&requests[answers.len()..], &names[answers.len()..]));
                    continue;
                }
            };
            answers.resize(requests.len(), Outcome::NotAsked(refusal.into()).into());
        }
        answers
    }

    /// The answers up to and with the first that does not come.
    fn until_hang(&self, requests: &[Request<'_>], names: &[&str]) -> Vec<Answer> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let caller = idle.unwrap_or_else(|| self.start());
        let mut lines = String::new();
        let own = |(request, name): (&Request<'_>, &&str)| {
            let offset = lines.len();
            lines.extend(["error: the process died while thread '", &caller.name, "' ran ", name, "\n"]);
            (
                Request { operation: request.operation.to_string().into(), input: request.input.clone() },
                offset,
            )
        };
        let answers = Mutex::new(Some(Vec::with_capacity(requests.len())));
        let batch = Arc::new(Batch { requests: requests.iter().zip(names).map(own).collect(), answers });
        caller.last_words.iter().for_each(|last_words| last_words.offer(&lines));
        caller.batches.send(Arc::clone(&batch)).ok();
        let (mut seen, mut since) = (0, Instant::now());
        let outcome = loop {
            match caller.done.recv_timeout(GLANCE) {
                Ok(()) => {
                    self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(caller);
                    return batch.answers().take().unwrap_or_default();
                }
                Err(RecvTimeoutError::Disconnected) => {
                    break Outcome::Crash("the evaluator's thread ended".into());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let count = batch.answers().as_ref().map_or(0, Vec::len);
            if interrupt::is_requested() {
                break Outcome::NotAsked(interrupt::REASON.into());
            } else if count > seen {
                (seen, since) = (count, Instant::now());
            } else if since.elapsed() > self.timeout {
                self.abandoned.fetch_add(1, Ordering::Relaxed);
                break Outcome::Crash(format!(
                    "the evaluator timed out after {:?}\nhint: if it is only slow, raise the implementation's `timeout` in runner.toml",
                    self.timeout
                ));
            }
        };
        let mut answers = batch.answers().take().unwrap_or_default();
        answers.push(Answer { time: Some(since.elapsed()), ..outcome.into() });
        answers.truncate(requests.len());
        answers
    }

    fn start(&self) -> Caller {
        let number = self.started.fetch_add(1, Ordering::Relaxed);
        let ((batches, work), (finished, done)) = (mpsc::channel::<Arc<Batch>>(), mpsc::channel());
        let implementation = Arc::clone(&self.implementation);
        let (name, last_words) = (format!("evaluator-{number}"), LastWords::start().map(Arc::new));
        let (thread, own_words) =
            (thread::Builder::new().name(name.clone()).stack_size(STACK_BYTES), last_words.clone());
        let call = move || {
            let choose = |offset| own_words.iter().for_each(|last_words| last_words.choose(offset));
            for batch in work {
                for (request, offset) in &batch.requests {
                    choose(Some(*offset));
                    let (mut answer, started) = (None, Instant::now());
                    implementation.answer_each(std::slice::from_ref(request), &mut |_, given| {
                        answer = Some(Answer { time: Some(started.elapsed()), ..given })
                    });
                    let Some(answers) = &mut *batch.answers() else { return };
                    answers.push(answer.unwrap_or_else(|| Outcome::Crash("no answer".into()).into()));
                }
                choose(None);
                finished.send(()).ok();
            }
        };
        // If there is no thread, the caller finds it gone.
        thread.spawn(call).ok();
        Caller { name, batches, done, last_words }
    }
}
