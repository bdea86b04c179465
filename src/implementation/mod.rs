//! Whatever answers requests. An implementation answers; it never judges.

mod adapter;
mod closures;
pub mod process;
pub(crate) mod protocol;
mod recorded;

pub(crate) use self::recorded::Recorded;
pub use self::{adapter::Adapter, closures::Closures, process::Launch};
pub use crate::model::{Answer, Outcome, Request};

/// What an implementation says of an operation before it is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    /// It offers the operation.
    Declared,
    /// It does not; the case is skipped without asking.
    NotOffered,
    /// Asking will tell.
    Unknown,
}

/// How the runner should feed an implementation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pace {
    /// The most calls of [`Implementation::answer`] under way at once.
    pub workers: usize,
    /// The most requests in one call.
    pub batch: usize,
}

/// Something that answers requests: evaluators, an adapter process, recorded answers or a live node.
pub trait Implementation: Send + Sync {
    /// The name that reports show.
    fn name(&self) -> &str;

    /// Whether `operation` is on offer. This must start no process.
    fn offers(&self, operation: &str) -> Offer;

    /// One answer for each request, in the same order.
    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer>;

    /// Like [`Implementation::answer`], but hands over each answer with its request's position as soon as it
    /// comes, so that they need not all be in memory. A later answer for a position replaces an earlier one.
    fn answer_each(&self, requests: &[Request<'_>], deliver: &mut dyn FnMut(usize, Answer)) {
        let mut answers = self.answer(requests);
        if answers.len() != requests.len() {
            let (given, asked) = (answers.len(), requests.len());
            answers =
                vec![
                    Outcome::Crash(format!("the implementation gave {given} answers to {asked} requests"))
                        .into();
                    asked
                ];
        }
        answers.into_iter().enumerate().for_each(|(position, answer)| deliver(position, answer));
    }

    /// What the implementation logs when it answers `request`, to be shown beside a wrong answer.
    fn log(&self, _request: &Request<'_>) -> Vec<String> {
        Vec::new()
    }

    /// Whether it runs the code under test in this process. Requests then come one a call, on a thread that
    /// is abandoned if it hangs.
    fn is_in_process(&self) -> bool {
        false
    }

    /// Called once all has been asked. An error says what was wrong since the last answer, and becomes
    /// that of the last case.
    fn finish(&self) -> Result<(), String> {
        Ok(())
    }

    /// Whether signatures are made with random nonces, and so must be verified instead of compared.
    fn signs_randomly(&self) -> bool {
        false
    }

    /// How to feed this implementation. By default: small batches, on every core.
    fn pace(&self) -> Pace {
        Pace { workers: crate::base::parallel::cores(), batch: 64 }
    }
}
