//! What an answer says beside its output. None of it decides a verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that a reader must know to weigh a verdict.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Caveat {
    /// What sort of thing it is.
    pub kind: CaveatKind,
    /// The thing itself, in a sentence.
    pub text: String,
}

/// The sorts of [`Caveat`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CaveatKind {
    /// The implementation did something wrong that the case does not forbid.
    Warning,
    /// A step was not taken.
    LeftOut,
    /// The case rests on a choice of the suite's binding, where the specification is silent.
    Binding,
    /// The case takes the launcher's word for something that cannot be seen from outside.
    SelfReported,
    /// The implementation declined something optional, so the case was not played to its end.
    Declined,
}

/// Why one place in the output is as it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// The place.
    pub pointer: String,
    /// What was wanted, what came, and the exchange, laid out for reading.
    pub lines: Vec<String>,
}
