//! What the three signed frames have in common (NIP §5).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Invalid,
    suites::nps::common::{canonical_json_without, verifies},
};

/// A frame as it arrived. Its signature covers unknown members too.
pub(super) type Frame = Map<String, Value>;

/// The part of a frame that its signature covers.
#[derive(Serialize, JsonSchema)]
pub(super) struct Signed {
    /// The RFC 8785 text that is signed.
    canonical_for_signing: String,
    /// The top-level members of that text, in its order.
    keys_in_canonical_order: Vec<String>,
    /// Whether that text lacks `signature`.
    signature_field_excluded: bool,
    /// Whether the frame's signature verifies under the given key. `false` if no key is given.
    pub(super) signature_valid: bool,
    /// Whether the signature is missing, or fails under the given key. Without a key, one that is there
    /// is neither refuted nor valid.
    #[serde(skip)]
    pub(super) refuted: bool,
}

impl Signed {
    pub(super) fn new(frame: &Frame, unsigned: &[&str], public_key: Option<&str>) -> Result<Self, Invalid> {
        let canonical = canonical_json_without(frame, unsigned)?;
        let mut keys = canonical_keys(frame);
        keys.retain(|key| !unsigned.contains(&key.as_str()));
        let signature = frame.get("signature").and_then(Value::as_str);
        let signature_valid = public_key
            .zip(signature)
            .is_some_and(|(key, signature)| verifies(key, canonical.as_bytes(), signature));
        Ok(Self {
            signature_valid,
            refuted: !signature_valid && (public_key.is_some() || signature.is_none()),
            signature_field_excluded: !keys.iter().any(|key| key == "signature"),
            canonical_for_signing: canonical,
            keys_in_canonical_order: keys,
        })
    }

    pub(super) fn includes(&self, member: &str) -> bool {
        self.keys_in_canonical_order.iter().any(|key| key == member)
    }
}

/// RFC 8785 §3.2.3 orders names by their UTF-16 code units.
pub(super) fn canonical_keys(object: &Frame) -> Vec<String> {
    let mut keys: Vec<_> = object.keys().cloned().collect();
    keys.sort_by(|left, right| left.encode_utf16().cmp(right.encode_utf16()));
    keys
}

/// The `frame` member: a number by the field tables, but `"0x20"` in every example.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum FrameType {
    Number(u8),
    Hex(String),
}

impl FrameType {
    pub(super) fn is(&self, code: u8) -> bool {
        match self {
            Self::Number(number) => *number == code,
            Self::Hex(text) => *text == format!("{code:#04x}"),
        }
    }
}

/// A certificate's serial number in hexadecimal. `0x`, leading zeros and case make no difference.
#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(super) struct Serial(String);

impl TryFrom<String> for Serial {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let digits = text.strip_prefix("0x").unwrap_or(&text);
        if !is_hex(digits) {
            return Err(Invalid::new(format_args!("the serial {text:?} is not hexadecimal")));
        }
        Ok(Self(digits.trim_start_matches('0').to_ascii_lowercase()))
    }
}

pub(super) fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The standing of a certificate.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Standing {
    #[default]
    #[serde(alias = "valid", alias = "active")]
    Good,
    Revoked,
    Expired,
}
