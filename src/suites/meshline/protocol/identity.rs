//! The ids of accounts, relays, devices and groups.

use ripemd::Ripemd160;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    base64url,
    json::Object,
    network::{Network, is_script_hash},
    signature::AccountPublicKey,
};
use crate::Invalid;

const ADDRESS_VERSION: u8 = 0x35;
const ADDRESS_LENGTH: usize = 34;
const ID_BYTES: usize = 16;

/// The hash of Neo N3's single-signature script: push the key, then call `System.Crypto.CheckSig`.
fn script_hash(key: &AccountPublicKey) -> [u8; 20] {
    let script = Sha256::new()
        .chain_update([0x0c, 0x21])
        .chain_update(key.compressed())
        .chain_update([0x41, 0x56, 0xe7, 0xb3, 0x27]);
    Ripemd160::digest(script.finalize()).into()
}

/// registry/core-objects.md, "Relay ID". Neo writes a script hash last byte first.
pub fn relay_id(key: &AccountPublicKey) -> String {
    let mut hash = script_hash(key);
    hash.reverse();
    format!("0x{}", hex::encode(hash))
}

/// accounts-and-devices.md, "Account ID".
pub fn account_id(network: &Network, key: &AccountPublicKey) -> String {
    let address = bs58::encode(script_hash(key)).with_check_version(ADDRESS_VERSION).into_string();
    network.account_prefix() + &address
}

/// Whether `id` is a well-formed account id of this network.
pub fn is_account_id(network: &Network, id: &str) -> bool {
    // Every address has the same length, and checking it first bounds Base58's quadratic decoding.
    id.strip_prefix(&network.account_prefix()).is_some_and(|address| {
        address.len() == ADDRESS_LENGTH
            && bs58::decode(address).with_check(Some(ADDRESS_VERSION)).into_vec().is_ok()
    })
}

/// Whether `id` has the form of device and message ids: `prefix` and 16 bytes.
pub fn is_prefixed_id(prefix: &str, id: &str) -> bool {
    id.strip_prefix(prefix).and_then(base64url::decode_array::<ID_BYTES>).is_some()
}

fn derived_id(prefix: &str, network: &Network, identity: &impl Serialize) -> Result<String, Invalid> {
    Ok(prefix.to_owned() + &base64url::encode(&network.bind_local(identity)?.sha256()[..ID_BYTES]))
}

/// What a device id is derived from (accounts-and-devices.md, "Device ID").
#[derive(Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct DeviceIdentity {
    /// The type of this input.
    #[serde(rename = "$type")]
    kind: DeviceIdentityType,
    /// The account id.
    pub account: String,
    /// The device's Ed25519 key.
    signing_public_key: String,
    /// The device's X25519 key.
    encryption_public_key: String,
}

#[derive(Deserialize, Serialize, JsonSchema, PartialEq)]
#[schemars(inline)]
enum DeviceIdentityType {
    #[serde(rename = "meshline.device.identity")]
    Device,
}

impl DeviceIdentity {
    /// Neither the gateway, the dates nor unknown members of a certificate belong to the identity.
    pub fn of(certificate: &Object) -> Result<Self, Invalid> {
        let member = |name| certificate.required_text(name).map(str::to_owned);
        Ok(Self {
            kind: DeviceIdentityType::Device,
            account: member("account")?,
            signing_public_key: member("signing_public_key")?,
            encryption_public_key: member("encryption_public_key")?,
        })
    }

    pub fn id(&self, network: &Network) -> Result<String, Invalid> {
        derived_id("dev_", network, self)
    }
}

/// What a group id is derived from (groups/core-objects.md).
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupIdentity {
    /// The type of this input.
    #[serde(rename = "$type")]
    kind: GroupIdentityType,
    /// The creator's account id.
    creator: String,
    /// 16 bytes in base64url.
    nonce: String,
    /// The hosting relay's id.
    relay_id: String,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(inline)]
enum GroupIdentityType {
    #[serde(rename = "meshline.group.identity")]
    Group,
}

impl GroupIdentity {
    pub fn id(&self, network: &Network) -> Result<String, Invalid> {
        if base64url::decode_array::<16>(&self.nonce).is_none() || !is_script_hash(&self.relay_id) {
            return Err(Invalid::new(
                "a group identity needs a 16-byte `nonce` and a well-formed `relay_id`",
            ));
        }
        derived_id("grp_", network, self)
    }
}
