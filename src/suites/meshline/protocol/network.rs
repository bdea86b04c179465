//! Network contexts, and the inputs that are bound to one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    base64url,
    json::{self, Object},
};
use crate::Invalid;

/// The reserved member that carries the context in cryptographic inputs.
pub const CONTEXT: &str = "$context";

/// A network context, `neo:<magic>:0x<registry>`.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
pub struct Network {
    context: String,
    magic: u32,
}

impl Network {
    /// general.md, "Network context": nothing is normalised first.
    pub fn parse(context: &str) -> Option<Self> {
        let (digits, registry) = context.strip_prefix("neo:")?.split_once(':')?;
        let magic: u32 = digits.parse().ok()?;
        let canonical = magic.to_string() == digits && is_script_hash(registry);
        canonical.then(|| Self { context: context.to_owned(), magic })
    }

    pub fn context(&self) -> &str {
        &self.context
    }

    /// What every account id of this network begins with.
    pub fn account_prefix(&self) -> String {
        format!("neo:{}:", self.magic)
    }

    /// general.md, "Network-bound JSON inputs": the object with this context, less the root members
    /// named in `without`. An object that brings a context of its own is refused.
    pub fn bind(&self, object: &Object, without: &[&str]) -> Result<Bound, Invalid> {
        let context = Value::from(self.context());
        let mut members: BTreeMap<&str, &Value> = object
            .iter()
            .map(|(name, value)| (name.as_str(), value))
            .filter(|(name, _)| !without.contains(name))
            .collect();
        if members.insert(CONTEXT, &context).is_some() {
            return Err(Invalid::new("a transmitted object must not have a `$context` member"));
        }
        json::canonical(&members).map(Bound)
    }

    /// Binds an input that is built locally, such as an identity.
    pub fn bind_local(&self, input: &impl Serialize) -> Result<Bound, Invalid> {
        self.bind(&Object::of(input)?, &[])
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(context: String) -> Result<Self, Self::Error> {
        Self::parse(&context).ok_or("expected a network context, `neo:<magic>:0x<40 lower-case hex digits>`")
    }
}

/// The text of a Neo script hash, as registries and relays are named.
pub fn is_script_hash(text: &str) -> bool {
    text.strip_prefix("0x").is_some_and(|digits| {
        digits.len() == 40 && digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    })
}

/// The Canonical JSON of a network-bound object: what is signed, hashed or authenticated.
pub struct Bound(String);

impl Bound {
    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub fn sha256(&self) -> [u8; 32] {
        Sha256::digest(self.bytes()).into()
    }
}

impl From<Bound> for String {
    fn from(bound: Bound) -> Self {
        bound.0
    }
}

/// The bytes of a network-bound object, three ways.
#[derive(Serialize, JsonSchema)]
pub struct SigningInput {
    /// The Canonical JSON of the object with the trusted context as its `$context`.
    canonical_json: String,
    /// Its UTF-8 bytes in lower-case hex.
    utf8_hex: String,
    /// `sha256:` and the base64url of their SHA-256.
    sha256: String,
}

impl From<Bound> for SigningInput {
    fn from(bound: Bound) -> Self {
        Self {
            utf8_hex: hex::encode(bound.bytes()),
            sha256: digest_text(&bound.sha256()),
            canonical_json: bound.0,
        }
    }
}

impl From<SigningInput> for Bound {
    fn from(input: SigningInput) -> Self {
        Self(input.canonical_json)
    }
}

/// general.md, "SHA-256 digest representation".
pub fn digest_text(digest: &[u8]) -> String {
    format!("sha256:{}", base64url::encode(digest))
}
