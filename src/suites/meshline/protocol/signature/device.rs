//! Ed25519, with which devices sign (accounts-and-devices.md, "DeviceCertificate").

use ed25519_dalek::{Signer, Verifier};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{PrivateKey, PublicKey};
use crate::suites::meshline::protocol::{
    base64url::{self, Bytes},
    network::Bound,
};

/// An Ed25519 private key: the 32-byte seed in base64url.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "Bytes<32>")]
#[schemars(inline, with = "String")]
pub struct DevicePrivateKey(ed25519_dalek::SigningKey);

impl From<Bytes<32>> for DevicePrivateKey {
    fn from(Bytes(seed): Bytes<32>) -> Self {
        Self(seed.into())
    }
}

impl PrivateKey for DevicePrivateKey {
    type Public = DevicePublicKey;

    fn public_key(&self) -> DevicePublicKey {
        DevicePublicKey(self.0.verifying_key())
    }

    fn sign(&self, input: &Bound) -> String {
        base64url::encode(self.0.sign(input.bytes()).to_bytes())
    }
}

/// An Ed25519 public key: 32 bytes in base64url.
#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
pub struct DevicePublicKey(ed25519_dalek::VerifyingKey);

impl TryFrom<String> for DevicePublicKey {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("expected an Ed25519 public key in unpadded base64url")
    }
}

impl PublicKey for DevicePublicKey {
    /// RFC 8032 §5.1.3 gives a point one encoding. dalek would also read a y beyond the prime, and a
    /// negative zero for x.
    fn parse(text: &str) -> Option<Self> {
        let bytes = base64url::decode_array(text)?;
        let key = ed25519_dalek::VerifyingKey::from_bytes(&bytes).ok()?;
        (key.to_edwards().compress().0 == bytes).then_some(Self(key))
    }

    fn text(&self) -> String {
        base64url::encode(self.0)
    }

    fn verify(&self, input: &Bound, signature: &[u8; 64]) -> bool {
        self.0.verify(input.bytes(), &signature.into()).is_ok()
    }
}
