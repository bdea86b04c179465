//! The messages that arrive on a channel. Transports write them as they come, and steps read them.

use std::{
    sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use serde_json::Value;

use super::stop::{Stop, Try};
use crate::base::limits;

/// The time that messages are stamped with, in milliseconds from an arbitrary start.
pub(super) fn clock_ms() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
}

/// The messages of one channel. Its clones share them.
#[derive(Clone, Default)]
pub struct Inbox {
    shared: Arc<(Mutex<Log>, Condvar)>,
    copy_to: Option<Box<Inbox>>,
}

#[derive(Default)]
struct Log {
    messages: Vec<Value>,
    bytes: usize,
    has_ended: bool,
}

impl Log {
    fn is_flooded(&self) -> bool {
        self.bytes > limits::CASE_BYTES
    }

    /// The messages, unless some were dropped: one of those could be what a scenario forbids.
    fn complete(&self) -> Try<&[Value]> {
        if self.is_flooded() {
            let limit = limits::mebibytes(limits::CASE_BYTES);
            return Err(Stop::error(format_args!("the implementation sent more than the limit of {limit}")));
        }
        Ok(&self.messages)
    }
}

impl Inbox {
    /// A new inbox that copies each of its messages to this one.
    pub(super) fn branch(&self) -> Self {
        Self { shared: Arc::default(), copy_to: Some(Box::new(self.clone())) }
    }

    /// Adds a message, and gives it back with its `number` and `at_ms`.
    pub fn push(&self, mut message: Value) -> Value {
        if let Some(inbox) = &self.copy_to {
            inbox.push(message.clone());
        }
        let mut log = self.log();
        message["number"] = log.messages.len().into();
        message["at_ms"] = clock_ms().into();
        log.bytes = log.bytes.saturating_add(message.to_string().len());
        if !log.is_flooded() {
            log.messages.push(message.clone());
        }
        self.shared.1.notify_all();
        message
    }

    /// Adds the last message, which says that the connection closed and has the members of `why`.
    pub fn end(&self, mut why: Value) {
        if self.log().has_ended {
            return;
        }
        why["closed"] = true.into();
        self.push(why);
        self.log().has_ended = true;
        self.shared.1.notify_all();
    }

    /// Every message so far.
    pub(super) fn seen(&self) -> Try<Value> {
        Ok(self.log().complete()?.into())
    }

    /// The message at `position`, unless the channel ends or the deadline passes first.
    pub(super) fn wait(&self, position: usize, deadline: Instant) -> Try<Option<Value>> {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let is_pending =
            |log: &mut Log| log.messages.len() <= position && !log.has_ended && !log.is_flooded();
        let (log, _) = self
            .shared
            .1
            .wait_timeout_while(self.log(), timeout, is_pending)
            .unwrap_or_else(PoisonError::into_inner);
        Ok(log.complete()?.get(position).cloned())
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
