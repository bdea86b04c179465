//! The part of an AnnounceFrame that its signature covers (NDP §7.4).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::errors;
use crate::{Invalid, suites::nps::common::verifies};

const UNSIGNED: [&str; 4] = ["frame", "signature", "health", "last_seen"];
const DEFAULT_HEARTBEAT_INTERVAL_MS: u32 = 60_000;

/// Builds an AnnounceFrame's canonical body and verifies a signature over it (NDP §7.4).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The publisher's key: `ed25519:` and its 32 bytes in base64url.
    public_key: String,
    /// The signature to verify, written likewise. Default: the frame's own.
    signature: Option<String>,
    /// The frame. Members that NDP does not define are signed too.
    frame: Map<String, Value>,
}

/// The body, and whether the signature is over it.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// The frame less `frame`, `signature`, `health`, `last_seen` and null members, with a missing
    /// `heartbeat_interval_ms` as 60000, keys in code-point order and no white space.
    canonical_json: String,
    /// Whether the signature verifies.
    signature_valid: bool,
    /// The error code if it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'static str>,
}

pub(super) fn evaluate(Input { public_key, signature, frame }: Input) -> Result<Output, Invalid> {
    let canonical_json = signed_body(&frame);
    let signature_valid = (signature.as_deref().or_else(|| frame.get("signature")?.as_str()))
        .is_some_and(|signature| verifies(&public_key, canonical_json.as_bytes(), signature));
    Ok(Output {
        canonical_json,
        signature_valid,
        error: (!signature_valid).then_some(errors::SIGNATURE_INVALID),
    })
}

/// The canonical body. This is not RFC 8785, which sorts keys by UTF-16 code unit.
pub(crate) fn signed_body(frame: &Map<String, Value>) -> String {
    let mut body = frame.clone();
    body.retain(|name, _| !UNSIGNED.contains(&name.as_str()));
    let mut body = Value::Object(body);
    if body["heartbeat_interval_ms"].is_null() {
        body["heartbeat_interval_ms"] = DEFAULT_HEARTBEAT_INTERVAL_MS.into();
    }
    drop_null_members(&mut body);
    // Maps are sorted already, unless the crate under test turns on serde_json's `preserve_order`.
    body.sort_all_objects();
    body.to_string()
}

fn drop_null_members(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_null_members);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_null_members),
        _ => {}
    }
}
