//! Device certificates (accounts-and-devices.md, "DeviceCertificate").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Invalid;
use crate::suites::meshline::protocol::{
    fields::{Fields, InvalidFields},
    identity::{self, DeviceIdentity},
    json::{Object, Unchecked, not_null},
    network::{Bound, Network, SigningInput},
    signature::{
        self, AccountPrivateKey, AccountPublicKey, DevicePrivateKey, DevicePublicKey, PublicKey,
        SigningAlgorithm,
    },
    url,
};

const MAX_BYTES: usize = 4096;
const MAX_LIFETIME_SECONDS: i64 = 720 * 24 * 60 * 60;

const DEVICE_SIGNATURE: &str = "device_signature";
const ACCOUNT_SIGNATURE: &str = "account_signature";

/// Validates a device certificate, derives its device id, and both verifies and regenerates its two
/// signatures. A signature that the certificate lacks is first made with the private key and added.
#[derive(Deserialize, JsonSchema)]
pub struct Certificate {
    /// The trusted network context.
    network_context: Network,
    /// How the account signs.
    #[serde(rename = "signing_algorithm", default, deserialize_with = "not_null")]
    _signing_algorithm: Option<SigningAlgorithm>,
    /// The account's P-256 key: 32 big-endian bytes in base64url.
    #[serde(default, deserialize_with = "not_null")]
    account_private_key: Option<AccountPrivateKey>,
    /// The device's Ed25519 seed, in base64url.
    #[serde(default, deserialize_with = "not_null")]
    device_private_key: Option<DevicePrivateKey>,
    /// The certificate, with any unknown members.
    certificate: Object,
    /// The first certificate of the file, whose device all the others must share.
    first_certificate: Option<Object>,
}

/// What a certificate yields.
#[derive(Serialize, JsonSchema)]
pub struct Checked {
    /// The members that are missing or break their rules, sorted by code point. A wrong binding counts
    /// against `account`, a wrong validity period against `expires_at`, and a `null` at any depth against
    /// the member that holds it, even an unknown one.
    invalid_fields: InvalidFields,
    /// Whether the certificate's Canonical JSON has at most 4096 bytes.
    within_size_limit: bool,
    /// The identity built from the certificate. Absent unless its three members are strings.
    #[serde(skip_serializing_if = "Option::is_none")]
    device_identity: Option<DeviceIdentity>,
    /// The id of that identity.
    #[serde(skip_serializing_if = "Option::is_none")]
    device_id: Option<String>,
    /// Whether `first_certificate` has the same identity. Absent without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_device: Option<bool>,
    /// The certificate without either signature.
    device_signing_input: SigningInput,
    /// The signature made with `device_private_key`; without that key, the certificate's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    device_signature: Option<String>,
    /// Whether the certificate's own device signature verifies under its `signing_public_key`.
    device_signature_valid: bool,
    /// The certificate with its own device signature and without the account's.
    account_signing_input: SigningInput,
    /// The signature made with `account_private_key` (RFC 6979, S as computed); without that key, the
    /// certificate's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    account_signature: Option<String>,
    /// Whether the certificate's own account signature verifies under its `account_public_key`.
    account_signature_valid: bool,
}

pub fn check(input: Certificate) -> Result<Checked, Invalid> {
    let Certificate { network_context: network, mut certificate, .. } = input;
    let (network, certificate) = (&network, &mut certificate);
    let device_key = device_key(certificate).ok();
    let account_key = account_key(certificate).ok();
    let device_input = device_input(network, certificate)?;
    let device = signature::review(
        certificate,
        DEVICE_SIGNATURE,
        &device_input,
        device_key.as_ref(),
        input.device_private_key.as_ref(),
    );
    let account_input = account_input(network, certificate)?;
    let account = signature::review(
        certificate,
        ACCOUNT_SIGNATURE,
        &account_input,
        account_key.as_ref(),
        input.account_private_key.as_ref(),
    );
    let identity = DeviceIdentity::of(certificate).ok();
    Ok(Checked {
        invalid_fields: invalid_fields(network, certificate, account_key.as_ref()),
        within_size_limit: certificate.canonical_size()? <= MAX_BYTES,
        device_id: identity.as_ref().map(|identity| identity.id(network)).transpose()?,
        same_device: input.first_certificate.map(|first| DeviceIdentity::of(&first).ok() == identity),
        device_identity: identity,
        device_signing_input: device_input.into(),
        device_signature: device.regenerated,
        device_signature_valid: device.valid,
        account_signing_input: account_input.into(),
        account_signature: account.regenerated,
        account_signature_valid: account.valid,
    })
}

pub fn is_account_signature(input: Certificate, signature: &str) -> bool {
    let key = account_key(&input.certificate);
    // The account's input holds the device signature, which may have to be made first.
    let checked = check(Certificate { account_private_key: None, ..input });
    key.is_ok_and(|key| {
        checked.is_ok_and(|checked| key.signed(&checked.account_signing_input.into(), signature))
    })
}

fn invalid_fields(network: &Network, certificate: &Object, key: Option<&AccountPublicKey>) -> InvalidFields {
    let not_before = certificate.get("not_before").and_then(Value::as_i64);
    let ends_in_time =
        |end: i64| not_before.is_none_or(|start| (1..=MAX_LIFETIME_SECONDS).contains(&(end - start)));
    Fields::of(certificate)
        .text("$type", |kind| kind == "meshline.device.certificate")
        .text("account", |account| key.is_some_and(|key| identity::account_id(network, key) == account))
        .required("account_public_key", |_| key.is_some())
        .bytes::<32>("signing_public_key")
        .bytes::<32>("encryption_public_key")
        .required("not_before", Value::is_i64)
        .required("expires_at", |end| end.as_i64().is_some_and(ends_in_time))
        .optional("push_gateway", |gateway| gateway.as_str().is_some_and(url::is_gateway))
        .bytes::<64>(DEVICE_SIGNATURE)
        .bytes::<64>(ACCOUNT_SIGNATURE)
        .invalid()
}

fn device_input(network: &Network, certificate: &Object) -> Result<Bound, Invalid> {
    network.bind(certificate, &[DEVICE_SIGNATURE, ACCOUNT_SIGNATURE])
}

fn account_input(network: &Network, certificate: &Object) -> Result<Bound, Invalid> {
    network.bind(certificate, &[ACCOUNT_SIGNATURE])
}

fn device_key(certificate: &Object) -> Result<DevicePublicKey, Invalid> {
    DevicePublicKey::of(certificate, "signing_public_key")
}

fn account_key(certificate: &Object) -> Result<AccountPublicKey, Invalid> {
    AccountPublicKey::of(certificate, "account_public_key")
}

/// Verifies a certificate's original signatures, with its original keys, over an edited copy. Fields
/// are not validated, but nothing verifies over a copy with a `$context` or with JSON that Meshline
/// refuses.
#[derive(Deserialize, JsonSchema)]
pub struct EditedCertificate {
    /// The trusted network context.
    network_context: Network,
    /// The certificate as it was signed.
    original: Object,
    /// The edited copy, from which both signing inputs are built.
    certificate: Unchecked,
}

/// One verdict for each signature.
#[derive(Serialize, JsonSchema)]
pub struct Verdicts {
    /// Whether the device's signature verifies.
    device_signature_valid: bool,
    /// Whether the account's signature verifies.
    account_signature_valid: bool,
}

pub fn verify_edited(input: EditedCertificate) -> Result<Verdicts, Invalid> {
    let EditedCertificate { network_context: network, original, certificate } = input;
    let edited = certificate.object();
    let device_input = edited.as_ref().and_then(|edited| device_input(&network, edited).ok());
    let account_input = edited.as_ref().and_then(|edited| account_input(&network, edited).ok());
    Ok(Verdicts {
        device_signature_valid: device_key(&original)?.covers(device_input, &original, DEVICE_SIGNATURE)?,
        account_signature_valid: account_key(&original)?.covers(
            account_input,
            &original,
            ACCOUNT_SIGNATURE,
        )?,
    })
}
