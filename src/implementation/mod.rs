//! Whatever answers requests. An implementation answers; it never judges.

mod adapter;
mod closures;
pub(crate) mod protocol;
mod recorded;

use std::borrow::Cow;

use sha2::{Digest, Sha256};

pub(crate) use self::recorded::Recorded;
pub use self::{adapter::Adapter, closures::Closures};

/// One question for an implementation. It has no place for a name or an expectation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request<'a> {
    /// The operation to perform.
    pub operation: Cow<'a, str>,
    /// The input, as JSON text on one line.
    pub input: String,
}

impl Request<'_> {
    /// The opaque id of the adapter protocol, which depends only on operation and input.
    pub fn id(&self) -> String {
        let digest = Sha256::new()
            .chain_update((self.operation.len() as u64).to_be_bytes())
            .chain_update(self.operation.as_bytes())
            .chain_update(&self.input)
            .finalize();
        hex::encode(&digest[..16])
    }
}

/// What an implementation made of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The output, as JSON text.
    Output(String),
    /// The implementation does not offer this, and why.
    Unsupported(String),
    /// There is no answer, and why. This never satisfies a vector.
    Error(String),
}

/// An outcome, with what the report should say beside it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    /// The answer proper.
    pub outcome: Outcome,
    /// Remarks for the report. They decide nothing.
    pub notes: Vec<String>,
    /// Pointers into the output that this way of asking cannot observe. A case that expects one is
    /// `partial` at best.
    pub unobservable: Vec<String>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, notes: Vec::new(), unobservable: Vec::new() }
    }
}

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
        Pace { workers: crate::parallel::cores(), batch: 64 }
    }
}
