//! Public keys and ids, derived from a file's test keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::suites::meshline::protocol::{
    identity::{self, DeviceIdentity, GroupIdentity},
    json::not_null,
    network::Network,
    signature::{
        AccountPrivateKey, AccountPublicKey, DevicePrivateKey, PrivateKey, PublicKey, SigningAlgorithm,
    },
};

/// Derives public keys and ids. An output is absent when what it is derived from is absent.
#[derive(Deserialize, JsonSchema)]
pub struct Keys {
    /// The trusted network context.
    network_context: Network,
    /// Names the curve of the account and relay keys.
    #[serde(rename = "signing_algorithm", default, deserialize_with = "not_null")]
    _signing_algorithm: Option<SigningAlgorithm>,
    /// The P-256 key of the account that signs certificates: 32 big-endian bytes in base64url.
    #[serde(default, deserialize_with = "not_null")]
    certificate_account_private_key: Option<AccountPrivateKey>,
    /// The Ed25519 seed of the device that signs certificates, in base64url.
    #[serde(default, deserialize_with = "not_null")]
    certificate_device_private_key: Option<DevicePrivateKey>,
    /// The relay's P-256 key.
    #[serde(default, deserialize_with = "not_null")]
    relay_private_key: Option<AccountPrivateKey>,
    /// The recipient account's compressed P-256 point, in base64url.
    #[serde(default, deserialize_with = "not_null")]
    recipient_account_public_key: Option<AccountPublicKey>,
    /// The identity of the recipient's device.
    #[serde(default, deserialize_with = "not_null")]
    recipient_device_identity: Option<DeviceIdentity>,
    /// The identity of a group.
    #[serde(default, deserialize_with = "not_null")]
    group_identity: Option<GroupIdentity>,
}

/// What the keys and identities yield. Public keys are in base64url, those of P-256 compressed.
#[derive(Serialize, JsonSchema)]
pub struct Derived {
    /// The public key of `certificate_account_private_key`.
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate_account_public_key: Option<String>,
    /// The account id of that key.
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate_account: Option<String>,
    /// The public key of `certificate_device_private_key`.
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate_device_public_key: Option<String>,
    /// The public key of `relay_private_key`.
    #[serde(skip_serializing_if = "Option::is_none")]
    relay_public_key: Option<String>,
    /// The relay id of that key.
    #[serde(skip_serializing_if = "Option::is_none")]
    relay_id: Option<String>,
    /// The account id of `recipient_account_public_key`.
    #[serde(skip_serializing_if = "Option::is_none")]
    recipient_account: Option<String>,
    /// The device id of `recipient_device_identity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    recipient_device_id: Option<String>,
    /// The group id of `group_identity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    group_id: Option<String>,
}

pub fn derive(keys: Keys) -> Result<Derived, Invalid> {
    let network = &keys.network_context;
    let account_id = |key| identity::account_id(network, key);
    let account_key = keys.certificate_account_private_key.map(|key| key.public_key());
    let relay_key = keys.relay_private_key.map(|key| key.public_key());
    let recipient = keys.recipient_device_identity.as_ref();
    Ok(Derived {
        certificate_account_public_key: account_key.as_ref().map(AccountPublicKey::text),
        certificate_account: account_key.as_ref().map(account_id),
        certificate_device_public_key: keys.certificate_device_private_key.map(|key| key.public_key().text()),
        relay_public_key: relay_key.as_ref().map(AccountPublicKey::text),
        relay_id: relay_key.as_ref().map(identity::relay_id),
        recipient_account: keys.recipient_account_public_key.as_ref().map(account_id),
        recipient_device_id: recipient.map(|device| device.id(network)).transpose()?,
        group_id: keys.group_identity.map(|group| group.id(network)).transpose()?,
    })
}
