//! Our own limits, for work or output that is the product of two sizes in an input.
//!
//! They are no rule of a protocol, so past one there is no answer: it is [`Invalid`], not a rejection.

use serde::Serialize;

use super::Rejection;
use crate::Invalid;

/// The most steps that matching may take, reckoned as the size of one side times that of the other.
const MAX_STEPS: usize = 50_000_000;
/// The most JSON that one evaluation may build out of parts of its input.
const MAX_COPIED_BYTES: usize = 4 << 20;

/// Why an evaluation ends early.
pub(crate) enum Halt {
    Rejected(Rejection),
    Invalid(Invalid),
}

impl Halt {
    /// The rejection, which is an answer, unless there is no answer.
    pub(crate) fn rejection(self) -> Result<Rejection, Invalid> {
        match self {
            Self::Rejected(rejection) => Ok(rejection),
            Self::Invalid(cause) => Err(cause),
        }
    }
}

impl From<Rejection> for Halt {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl From<Invalid> for Halt {
    fn from(cause: Invalid) -> Self {
        Self::Invalid(cause)
    }
}

/// Refuses an `amount` of `what` that is over `limit`.
pub(crate) fn at_most(limit: usize, amount: usize, what: &str) -> Result<(), Invalid> {
    if amount > limit {
        return Err(Invalid::new(format_args!("past the evaluator's limit of {limit} {what}")));
    }
    Ok(())
}

/// Refuses to match two things if the product of their sizes, which `what` names, is too great.
pub(crate) fn check_product(left: usize, right: usize, what: &str) -> Result<(), Invalid> {
    at_most(MAX_STEPS, left.saturating_mul(right), &format!("for {what}"))
}

/// The length of `value` as compact JSON.
pub(crate) fn json_bytes(value: &impl Serialize) -> Result<usize, Invalid> {
    Ok(serde_json::to_vec(value)?.len())
}

/// Counts what an evaluation copies, where a short input can name one value many times over.
pub(crate) struct Copies {
    what: &'static str,
    bytes: usize,
}

impl Copies {
    /// `what` follows the number in the refusal, as in "bytes of rows".
    pub(crate) fn new(what: &'static str) -> Self {
        Self { what, bytes: 0 }
    }

    pub(crate) fn count(&mut self, value: &impl Serialize) -> Result<(), Invalid> {
        self.bytes += json_bytes(value)?;
        at_most(MAX_COPIED_BYTES, self.bytes, self.what)
    }
}
