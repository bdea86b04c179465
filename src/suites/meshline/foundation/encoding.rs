//! Binary values in text, and lengths on the wire.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::suites::meshline::protocol::{base64url, json::not_null};

const MAX_PREFIX_BYTES: usize = 9;
const CONTINUES: u8 = 0x80;

/// Decodes canonical base64url: no padding, no other alphabet, and unused bits zero.
#[derive(Deserialize, JsonSchema)]
pub struct Encoded {
    /// The text.
    input: String,
    /// What the text must begin with, before the base64url.
    #[serde(default)]
    prefix: String,
    /// How many bytes it must hold.
    #[serde(default, deserialize_with = "not_null")]
    decoded_length: Option<usize>,
}

/// The verdict on the text.
#[derive(Serialize, JsonSchema)]
pub struct Decoded {
    /// Whether it is accepted.
    accepted: bool,
    /// The bytes of accepted text, in lower-case hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    decoded_hex: Option<String>,
}

pub fn decode_base64url(encoded: Encoded) -> Result<Decoded, Invalid> {
    let bytes = encoded
        .input
        .strip_prefix(&encoded.prefix)
        .and_then(base64url::decode)
        .filter(|bytes| encoded.decoded_length.is_none_or(|length| length == bytes.len()));
    Ok(Decoded { accepted: bytes.is_some(), decoded_hex: bytes.map(hex::encode) })
}

/// Decodes a message's length prefix: an unsigned varint of at most nine bytes, in its shortest form.
#[derive(Deserialize, JsonSchema)]
pub struct Prefix {
    /// The bytes in hex. They must be exactly one prefix.
    input_hex: String,
}

/// The verdict on the prefix.
#[derive(Serialize, JsonSchema)]
pub struct Length {
    /// Whether it is accepted, in which case encoding its value gives the same bytes.
    accepted: bool,
    /// The value of an accepted prefix in decimal, as it may exceed 2^53.
    #[serde(skip_serializing_if = "Option::is_none")]
    decoded_value_decimal: Option<String>,
}

pub fn decode_prefix(prefix: Prefix) -> Result<Length, Invalid> {
    let length = declared_length(&hex::decode(prefix.input_hex)?);
    Ok(Length { accepted: length.is_some(), decoded_value_decimal: length.map(|length| length.to_string()) })
}

/// Compares the length that a valid prefix declares with a transport's limit.
#[derive(Deserialize, JsonSchema)]
pub struct LimitedPrefix {
    /// The prefix in hex.
    input_hex: String,
    /// The largest payload allowed.
    max_payload_bytes: u64,
}

/// The result of the comparison.
#[derive(Serialize, JsonSchema)]
pub struct Fit {
    /// Whether the declared length is at most the limit.
    within_limit: bool,
}

pub fn compare_length(prefix: LimitedPrefix) -> Result<Fit, Invalid> {
    let length = declared_length(&hex::decode(prefix.input_hex)?)
        .ok_or(Invalid::new("`input_hex` is not a valid length prefix"))?;
    Ok(Fit { within_limit: length <= prefix.max_payload_bytes })
}

/// general.md, "Message length-prefix encoding".
fn declared_length(prefix: &[u8]) -> Option<u64> {
    let (&last, leading) = prefix.split_last()?;
    let complete = last < CONTINUES && leading.iter().all(|&byte| byte >= CONTINUES);
    let shortest = last != 0 || leading.is_empty();
    (complete && shortest && prefix.len() <= MAX_PREFIX_BYTES)
        .then(|| prefix.iter().rev().fold(0, |value, byte| (value << 7) + u64::from(byte & !CONTINUES)))
}
