//! The bounds on restarting an adapter.

use std::collections::HashMap;

/// Faults in one run, after which nothing more is asked.
const MOST_FAULTS: usize = 512;
/// The same, for requests that fail one after another.
const MOST_IN_A_ROW: usize = 128;
/// Faults in a row of one operation, after which only the others are asked.
const MOST_OF_AN_OPERATION: usize = 64;

/// How many faults one counts as.
#[derive(Clone, Copy)]
pub(super) enum Weight {
    Quick = 1,
    /// It costs a long wait.
    TimeOut = 8,
    /// The adapter cannot be started.
    Fatal = MOST_FAULTS as isize,
}

#[derive(Default)]
pub(super) struct RestartBudget {
    faults: usize,
    /// By operation, since the last success.
    in_a_row: HashMap<String, usize>,
    /// Why nothing more is asked.
    refusal: Option<String>,
    /// Why no more is asked of an operation.
    refusals: HashMap<String, String>,
}

impl RestartBudget {
    /// Why `operation` is no longer asked, if it is not.
    pub fn refusal(&self, operation: &str) -> Option<&str> {
        self.refusal.as_deref().or_else(|| self.refusals.get(operation).map(String::as_str))
    }

    /// Whether the latest request failed.
    pub fn is_wary(&self) -> bool {
        !self.in_a_row.is_empty()
    }

    pub fn note_success(&mut self) {
        self.in_a_row.clear();
    }

    /// Counts a fault, which is of `operation` if the request behind it is known.
    pub fn note_fault(&mut self, operation: Option<&str>, message: &str, weight: Weight) {
        self.faults += weight as usize;
        if let Some(operation) = operation {
            let in_a_row = self.in_a_row.entry(operation.to_owned()).or_default();
            *in_a_row += weight as usize;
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
