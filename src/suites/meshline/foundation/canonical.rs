//! The canonical form of JSON text.

use base64::{Engine, engine::general_purpose::STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Invalid;
use crate::suites::meshline::protocol::{
    base64url,
    json::{self, Object},
    network::{Network, digest_text},
};

/// Reads JSON text strictly and writes its Canonical JSON. Repeated names, lone surrogates, trailing
/// data, nodes deeper than 16, and numbers other than plainly written safe integers are rejected.
#[derive(Deserialize, JsonSchema)]
pub struct Text {
    /// The trusted network context. Only `network_bound_json` needs it.
    network_context: Option<Network>,
    /// Which form to write.
    operation: Form,
    /// The exact text to read.
    input_json: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Form {
    /// The value as it is.
    CanonicalJson,
    /// With the trusted `$context` added. Rejects all but an object without that member.
    NetworkBoundJson,
}

/// What the text yields.
#[derive(Serialize, JsonSchema)]
pub struct Reading {
    /// The UTF-8 bytes of `input_json`, in lower-case hex.
    input_utf8_hex: String,
    /// The canonical form, or the string `reject`.
    result: Outcome,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Outcome {
    Accepted(Canonical),
    Rejected(&'static str),
}

/// Canonical JSON and its digest.
#[derive(Serialize, JsonSchema)]
struct Canonical {
    /// The text.
    canonical_json: String,
    /// Its UTF-8 bytes in lower-case hex.
    utf8_hex: String,
    /// The same bytes in ordinary, padded base64.
    utf8_base64: String,
    /// Their SHA-256 in lower-case hex.
    sha256_hex: String,
    /// The same digest in base64url.
    sha256_base64url: String,
    /// `sha256:` and that base64url. Only for `network_bound_json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    network_bound_json_hash: Option<String>,
}

/// general.md, "Canonical JSON" and "Network-bound JSON inputs".
pub fn canonicalize(text: Text) -> Result<Reading, Invalid> {
    let canonical = match text.operation {
        Form::CanonicalJson => json::parse(&text.input_json).as_ref().map(json::canonical).transpose()?,
        Form::NetworkBoundJson => {
            let network = text.network_context.ok_or(Invalid::new("binding needs a `network_context`"))?;
            Object::parse(&text.input_json)
                .and_then(|object| network.bind(&object, &[]).ok())
                .map(String::from)
        }
    };
    let result = canonical.map_or(Outcome::Rejected("reject"), |canonical_json| {
        let digest = Sha256::digest(&canonical_json);
        Outcome::Accepted(Canonical {
            utf8_hex: hex::encode(&canonical_json),
            utf8_base64: STANDARD.encode(&canonical_json),
            sha256_hex: hex::encode(digest),
            sha256_base64url: base64url::encode(digest),
            network_bound_json_hash: matches!(text.operation, Form::NetworkBoundJson)
                .then(|| digest_text(&digest)),
            canonical_json,
        })
    });
    Ok(Reading { input_utf8_hex: hex::encode(text.input_json), result })
}
