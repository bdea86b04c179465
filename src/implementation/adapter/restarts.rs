//! When an adapter that keeps failing is given up, and how long its start may take.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

/// Faults in one run, after which nothing more is asked.
const MOST_FAULTS: usize = 512;
/// The same, for requests that fail one after another.
const MOST_IN_A_ROW: usize = 128;
/// Faults in a row of one operation, after which only the others are asked.
const MOST_OF_AN_OPERATION: usize = 64;
/// A time-out counts as this many faults, as it costs a long wait.
const TIME_OUT_WEIGHT: usize = 8;
/// Until the adapter has replied to something it is probably just broken, so three faults end an operation.
const UNPROVEN_WEIGHT: usize = 22;
/// What a second start is allowed, after one that never led to a reply.
const SECOND_START: Duration = Duration::from_secs(5);
/// The least that a restart is allowed.
const QUICK_START: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FaultKind {
    /// It exited, or broke the protocol.
    Crash,
    TimeOut,
    CannotStart,
}

#[derive(Default)]
pub(super) struct RestartBudget {
    /// The longest time from a start to its first reply. None until there has been one.
    start: Option<Duration>,
    /// Starts that timed out before there was any reply.
    silent_starts: usize,
    /// Faults that the user expects, and that are therefore free.
    expected: usize,
    first_fault: Option<Instant>,
    faults: usize,
    /// By operation, since the last success.
    in_a_row: HashMap<String, usize>,
    /// Set once a search has begun: its longest wait for a reply.
    search_timeout: Option<Duration>,
    /// Why nothing more is asked.
    refusal: Option<String>,
    /// Why no more is asked of an operation.
    refusals: HashMap<String, String>,
}

impl RestartBudget {
    pub fn expect(&mut self, crashes: usize) {
        // Each may come twice: among other requests, and then alone.
        self.expected = crashes.saturating_mul(2);
    }

    /// Forgets the faults so far, and counts no more.
    #[cfg(feature = "cli")]
    pub fn begin_search(&mut self, timeout: Duration) {
        *self = Self {
            start: self.start,
            expected: usize::MAX,
            search_timeout: Some(timeout),
            ..Self::default()
        };
    }

    pub fn search_timeout(&self) -> Option<Duration> {
        self.search_timeout
    }

    /// Why `operation` is no longer asked, if it is not.
    pub fn refusal(&self, operation: &str) -> Option<&str> {
        self.refusal.as_deref().or_else(|| self.refusals.get(operation).map(String::as_str))
    }

    pub fn has_replied(&self) -> bool {
        self.start.is_some()
    }

    /// How much longer than others the first reply of a process may take.
    ///
    /// Once the usual time is known it is used instead of `limit`, or each hang would cost all of that.
    pub fn start_allowance(&self, limit: Duration) -> Duration {
        match self.start {
            Some(start) => (start * 3).max(QUICK_START).min(limit),
            None if self.silent_starts > 0 => SECOND_START.min(limit),
            None => limit,
        }
    }

    pub fn note_first_reply(&mut self, after: Duration) {
        self.start = self.start.max(Some(after));
    }

    pub fn note_success(&mut self) {
        self.in_a_row.clear();
    }

    /// Counts a fault, which is of `operation` if the request behind it is known.
    pub fn note_fault(&mut self, operation: Option<&str>, message: &str, kind: FaultKind) {
        let is_silent_start = kind == FaultKind::TimeOut && !self.has_replied();
        self.silent_starts += usize::from(is_silent_start);
        // One request may be what hangs, so a second gets its chance.
        if kind == FaultKind::CannotStart
            || (is_silent_start && self.silent_starts > 1 && operation.is_some())
        {
            self.refusal = Some(format!("not asked, as the adapter has never replied; last, {message}"));
            return;
        }
        let may_work =
            self.has_replied() || self.first_fault.get_or_insert_with(Instant::now).elapsed() < SECOND_START;
        if let Some(left) = self.expected.checked_sub(1).filter(|_| may_work) {
            self.expected = left;
            return;
        }
        let weight = match kind {
            _ if !self.has_replied() => UNPROVEN_WEIGHT,
            FaultKind::TimeOut => TIME_OUT_WEIGHT,
            _ => 1,
        };
        self.faults += weight;
        if let Some(operation) = operation {
            let in_a_row = self.in_a_row.entry(operation.to_owned()).or_default();
            *in_a_row += weight;
            if *in_a_row >= MOST_OF_AN_OPERATION {
                let refusal =
                    format!("not asked, as the adapter keeps failing at `{operation}`; last, {message}");
                self.refusals.insert(operation.to_owned(), refusal);
            }
        }
        if self.faults >= MOST_FAULTS || self.in_a_row.values().sum::<usize>() >= MOST_IN_A_ROW {
            self.refusal = Some(format!("not asked, as the adapter keeps failing; last, {message}"));
        }
    }
}
