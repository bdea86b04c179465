//! Which encoding tier a frame may use within a session (NCP §2.6, §8).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    errors,
    frame::{self, Byte, Flags, Tier},
};
use crate::{Invalid, suites::nps::common::Rejection};

/// Decides from its header whether a frame keeps to the session's encoding policy (NCP §2.6, §8).
///
/// Any frame may use the default encoding. Only a QueryFrame may use `binary_vector.v1`, and only where
/// that is enabled. A frame of an unregistered type is refused, whatever its encoding (NCP §6).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// What the handshake settled.
    policy: Policy,
    /// The frame's header.
    inbound_frame: InboundFrame,
}

/// A session's encodings.
#[derive(Deserialize, JsonSchema)]
struct Policy {
    /// `msgpack` or `json`.
    default_encoding: Tier,
    /// The default and the negotiated extensions.
    #[serde(default)]
    enabled_encodings: Vec<String>,
}

/// The part of a header that the policy looks at.
#[derive(Deserialize, JsonSchema)]
struct InboundFrame {
    /// The frame type.
    frame_type: Byte,
    /// The flags byte, whose two low bits are the tier.
    flags: Option<Byte>,
    /// The tier by name, used only without `flags`.
    tier: Option<Tier>,
}

/// The receiver's decision, with the error if it rejects.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// Whether the payload is decoded.
    decision: Decision,
    #[serde(flatten)]
    rejection: Option<Rejection>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Accept,
    Reject,
}

pub(super) fn evaluate(Input { policy, inbound_frame }: Input) -> Result<Output, Invalid> {
    if !Tier::STABLE.contains(&policy.default_encoding) {
        return Err(Invalid::new("policy.default_encoding: only `msgpack` or `json` can be the default"));
    }
    let tier = (inbound_frame.flags.map(|Byte(flags)| Flags::from_byte(flags).tier))
        .or(inbound_frame.tier)
        .ok_or_else(|| Invalid::new("inbound_frame: give `flags` or `tier`"))?;
    let enabled = policy.enabled_encodings.iter().any(|token| token == tier.token());
    let rejection = match (tier, inbound_frame.frame_type) {
        (_, Byte(frame_type)) if !frame::is_registered(frame_type) => Some(errors::UNKNOWN_TYPE),
        (Tier::Reserved, _) => Some(errors::FLAGS_INVALID),
        (Tier::BinaryVector, frame::QUERY) if enabled => None,
        _ if tier == policy.default_encoding => None,
        _ => Some(errors::ENCODING_UNSUPPORTED),
    };
    Ok(Output { decision: rejection.map_or(Decision::Accept, |_| Decision::Reject), rejection })
}
