//! Signatures: ECDSA on P-256 for accounts and relays (general.md, "Account signatures"), and Ed25519
//! for devices (accounts-and-devices.md, "DeviceCertificate").

use ecdsa::hazmat::sign_prehashed_rfc6979;
use ed25519_dalek::{Signer, Verifier};
use p256::{NistP256, elliptic_curve::sec1::ToSec1Point};
use ring::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use schemars::JsonSchema;
use serde::Deserialize;
use sha2::Sha256;

use super::{
    base64url::{self, Bytes},
    json::Object,
    network::Bound,
};
use crate::Invalid;

/// The one way in which vector files make account and relay signatures.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub enum SigningAlgorithm {
    #[serde(rename = "ECDSA-P256-SHA256-RFC6979")]
    Rfc6979,
}

pub trait PrivateKey {
    type Public: PublicKey;

    fn public_key(&self) -> Self::Public;

    /// The signature in base64url.
    fn sign(&self, input: &Bound) -> String;
}

pub trait PublicKey: Sized {
    fn parse(text: &str) -> Option<Self>;

    fn text(&self) -> String;

    fn verify(&self, input: &Bound, signature: &[u8; 64]) -> bool;

    /// Whether `signature` is the base64url of a signature of `input` by this key.
    fn signed(&self, input: &Bound, signature: &str) -> bool {
        base64url::decode_array(signature).is_some_and(|signature| self.verify(input, &signature))
    }

    /// Whether the signature in a member of `original` covers the input built from an edited copy, if
    /// one could be built. An unreadable signature is no answer, lest it satisfy a negative vector.
    fn covers(&self, edited: Option<Bound>, original: &Object, name: &str) -> Result<bool, Invalid> {
        let signature = base64url::decode_array(original.required_text(name)?)
            .ok_or_else(|| Invalid::new(format_args!("`{name}` is not 64 bytes in unpadded base64url")))?;
        Ok(edited.is_some_and(|input| self.verify(&input, &signature)))
    }

    /// The key in a member of `object`.
    fn of(object: &Object, name: &str) -> Result<Self, Invalid> {
        Self::parse(object.required_text(name)?)
            .ok_or_else(|| Invalid::new(format_args!("`{name}` is not a public key")))
    }
}

/// The signature that `key` makes of `input`. An object that lacks the member is given it, so that
/// `vecrun fill` can complete a vector from an unsigned object.
pub fn sign_object(object: &mut Object, name: &str, key: &impl PrivateKey, input: &Bound) -> String {
    let signature = key.sign(input);
    if !object.contains_key(name) {
        object.set_text(name, &signature);
    }
    signature
}

/// Like [`sign_object`], but without a key the signature is the one that `object` holds.
pub fn regenerate(
    object: &mut Object,
    name: &str,
    key: Option<impl PrivateKey>,
    input: &Bound,
) -> Option<String> {
    match key {
        Some(key) => Some(sign_object(object, name, &key, input)),
        None => object.text(name).map(str::to_owned),
    }
}

/// A P-256 private key: 32 big-endian bytes in base64url.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Bytes<32>")]
#[schemars(inline, with = "String")]
pub struct AccountPrivateKey(p256::SecretKey);

impl TryFrom<Bytes<32>> for AccountPrivateKey {
    type Error = &'static str;

    fn try_from(Bytes(scalar): Bytes<32>) -> Result<Self, Self::Error> {
        p256::SecretKey::from_slice(&scalar).map(Self).map_err(|_| "not a P-256 private key")
    }
}

impl PrivateKey for AccountPrivateKey {
    type Public = AccountPublicKey;

    fn public_key(&self) -> AccountPublicKey {
        AccountPublicKey(self.0.public_key())
    }

    /// With the RFC 6979 nonce, and S as computed (push guide).
    fn sign(&self, input: &Bound) -> String {
        // p256's `SigningKey` would first derive the public key, which costs as much as signing.
        let scalar = self.0.to_nonzero_scalar();
        let (signature, _) = sign_prehashed_rfc6979::<NistP256, Sha256>(&scalar, &input.sha256(), &[]);
        base64url::encode(signature.to_bytes())
    }
}

/// A P-256 public key: a compressed point of 33 bytes in base64url.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
pub struct AccountPublicKey(p256::PublicKey);

impl AccountPublicKey {
    pub fn compressed(&self) -> impl AsRef<[u8]> {
        self.0.to_sec1_point(true)
    }
}

impl TryFrom<String> for AccountPublicKey {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("expected a compressed P-256 point in unpadded base64url")
    }
}

impl PublicKey for AccountPublicKey {
    fn parse(text: &str) -> Option<Self> {
        // p256 would also read a "compact" point of this length, whose tag is 5.
        let point = base64url::decode_array::<33>(text).filter(|point| matches!(point[0], 2 | 3))?;
        p256::PublicKey::from_sec1_bytes(&point).ok().map(Self)
    }

    fn text(&self) -> String {
        base64url::encode(self.compressed())
    }

    /// High and low S alike (push guide). ring verifies several times faster than p256.
    fn verify(&self, input: &Bound, signature: &[u8; 64]) -> bool {
        UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, self.0.to_sec1_point(false))
            .verify(input.bytes(), signature)
            .is_ok()
    }
}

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
#[derive(Deserialize, JsonSchema)]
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
    fn parse(text: &str) -> Option<Self> {
        ed25519_dalek::VerifyingKey::from_bytes(&base64url::decode_array(text)?).ok().map(Self)
    }

    fn text(&self) -> String {
        base64url::encode(self.0)
    }

    fn verify(&self, input: &Bound, signature: &[u8; 64]) -> bool {
        self.0.verify(input.bytes(), &signature.into()).is_ok()
    }
}
