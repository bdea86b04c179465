//! Whether a relay may push a message (push guide, "Sending conditions").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;

/// Decides whether an accepted message may be pushed.
#[derive(Deserialize, JsonSchema)]
pub struct Message {
    /// Some members of its envelope.
    envelope_fields: EnvelopeFields,
    /// Whether every other condition for pushing holds.
    other_requirements_met: bool,
}

/// The members of an envelope that matter. Others are ignored.
#[derive(Deserialize, JsonSchema)]
struct EnvelopeFields {
    /// Both kinds of envelope follow the same rule.
    #[serde(rename = "$type")]
    _kind: EnvelopeType,
    /// Whether the sender asks for a push.
    #[serde(default)]
    notify: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
enum EnvelopeType {
    #[serde(rename = "meshline.message.envelope")]
    Account,
    #[serde(rename = "meshline.group.message")]
    Group,
}

/// The decision.
#[derive(Serialize, JsonSchema)]
pub struct Eligibility {
    /// Whether the envelope's `notify` is `true`.
    allows_push: bool,
    /// Whether the envelope allows a push and the other requirements are met.
    eligible: bool,
}

pub fn decide(message: Message) -> Result<Eligibility, Invalid> {
    let allows_push = message.envelope_fields.notify;
    Ok(Eligibility { allows_push, eligible: allows_push && message.other_requirements_met })
}
