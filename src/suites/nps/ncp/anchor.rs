//! The identifier of a schema, and the check of an AnchorFrame against it (NCP §4.1).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::errors;
use crate::{
    Invalid,
    suites::nps::common::{Rejection, canonical_json},
};

const FIELD_TYPES: [&str; 9] =
    ["string", "uint64", "int64", "decimal", "bool", "timestamp", "bytes", "object", "array"];

/// Derives the `anchor_id` of `schema`, or checks the one that `anchor_frame` claims (NCP §4.1).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// A schema. All its members are hashed, known or not.
    schema: Option<Value>,
    /// A received AnchorFrame, in place of `schema`.
    anchor_frame: Option<AnchorFrame>,
}

/// The part of an AnchorFrame that is checked.
#[derive(Deserialize, JsonSchema)]
struct AnchorFrame {
    /// The identifier that the sender claims.
    anchor_id: String,
    /// The schema.
    #[serde(default)]
    schema: Value,
}

/// The schema's identifier, and the error if the schema is malformed or the claim is false.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// The schema in the canonical form of RFC 8785.
    canonical_jcs: String,
    /// `sha256:` and the digest of that text, in lower-case hex.
    anchor_id: String,
    /// Whether there is no error.
    accepted: bool,
    #[serde(flatten)]
    rejection: Option<Rejection>,
}

pub(super) fn evaluate(input: Input) -> Result<Output, Invalid> {
    let (schema, claimed) = match (input.schema, input.anchor_frame) {
        (Some(schema), None) => (schema, None),
        (None, Some(frame)) => (frame.schema, Some(frame.anchor_id)),
        _ => return Err(Invalid::new("give either `schema` or `anchor_frame`")),
    };
    let canonical_jcs = canonical_json(&schema)?;
    let anchor_id = format!("sha256:{}", hex::encode(Sha256::digest(&canonical_jcs)));
    let rejection = if schema["fields"].as_array().is_some_and(|fields| fields.iter().all(is_field)) {
        claimed.filter(|claimed| *claimed != anchor_id).map(|_| errors::ANCHOR_ID_MISMATCH)
    } else {
        Some(errors::ANCHOR_SCHEMA_INVALID)
    };
    Ok(Output { canonical_jcs, anchor_id, accepted: rejection.is_none(), rejection })
}

fn is_field(field: &Value) -> bool {
    field["name"].is_string()
        && field["type"].as_str().is_some_and(|name| FIELD_TYPES.contains(&name))
        && matches!(field["semantic"], Value::Null | Value::String(_))
        && matches!(field["nullable"], Value::Null | Value::Bool(_))
}
