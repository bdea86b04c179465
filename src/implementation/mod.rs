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
    /// It offers the operation, so `unsupported` is a failure.
    Declared,
    /// It does not; the case is skipped without asking.
    NotOffered,
    /// Asking will tell; `unsupported` is a skip.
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
