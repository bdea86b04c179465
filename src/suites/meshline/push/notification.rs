//! Notifications and their relay signatures (push guide, "Notification fields and relay signature").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Invalid;
use crate::suites::meshline::protocol::{
    fields::{Fields, InvalidFields},
    identity,
    json::{Object, Unchecked, not_null},
    network::{Bound, Network, SigningInput},
    signature::{self, AccountPrivateKey, AccountPublicKey, PublicKey, SigningAlgorithm},
    url,
};

const MAX_REQUEST_BYTES: usize = 4096;
const SIGNATURE: &str = "relay_signature";

/// Validates a push notification, and both verifies and regenerates its relay signature. A
/// notification without a signature is first signed with the private key.
#[derive(Deserialize, JsonSchema)]
pub struct Notification {
    /// The trusted network context.
    network_context: Network,
    /// How the relay signs.
    #[serde(rename = "signing_algorithm", default, deserialize_with = "not_null")]
    _signing_algorithm: Option<SigningAlgorithm>,
    /// The relay's P-256 key: 32 big-endian bytes in base64url.
    #[serde(default, deserialize_with = "not_null")]
    relay_private_key: Option<AccountPrivateKey>,
    /// The notification, with any unknown members.
    notification: Object,
}

/// What a notification yields.
#[derive(Serialize, JsonSchema)]
pub struct Checked {
    /// The members that are missing or break their rules, sorted by code point. A `relay_id` is wrong
    /// unless `public_key` yields it. A `null` at any depth counts against the member that holds it, even
    /// an unknown one.
    invalid_fields: InvalidFields,
    /// The notification without `relay_signature`.
    signing_input: SigningInput,
    /// The signature made with `relay_private_key` (RFC 6979, S as computed); without that key, the
    /// notification's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    relay_signature: Option<String>,
    /// Whether the notification's own signature verifies under its `public_key`.
    signature_valid: bool,
    /// The length of the notification's Canonical JSON, with its signature and without `$context`.
    request_utf8_bytes: usize,
    /// Whether that length is at most 4096.
    within_size_limit: bool,
}

pub fn check(input: Notification) -> Result<Checked, Invalid> {
    let Notification { network_context: network, relay_private_key, mut notification, .. } = input;
    let input = signing_input(&network, &notification)?;
    let key = relay_key(&notification).ok();
    let relay =
        signature::review(&mut notification, SIGNATURE, &input, key.as_ref(), relay_private_key.as_ref());
    let request_utf8_bytes = notification.canonical_size()?;
    Ok(Checked {
        invalid_fields: invalid_fields(&network, &notification, key.as_ref()),
        signing_input: input.into(),
        relay_signature: relay.regenerated,
        signature_valid: relay.valid,
        request_utf8_bytes,
        within_size_limit: request_utf8_bytes <= MAX_REQUEST_BYTES,
    })
}

pub fn is_relay_signature(input: Notification, signature: &str) -> bool {
    let Notification { network_context: network, notification, .. } = input;
    relay_key(&notification).is_ok_and(|key| {
        signing_input(&network, &notification).is_ok_and(|input| key.signed(&input, signature))
    })
}

fn invalid_fields(network: &Network, notification: &Object, key: Option<&AccountPublicKey>) -> InvalidFields {
    let is_account = |id: &str| identity::is_account_id(network, id);
    Fields::of(notification)
        .text("$type", |kind| kind == "meshline.push.notification")
        .text("network", |context| context == network.context())
        .required("public_key", |_| key.is_some())
        .text("relay_id", |id| key.is_some_and(|key| identity::relay_id(key) == id))
        .text("push_gateway", url::is_gateway)
        .text("to", is_account)
        .text("from", is_account)
        .text("to_device_id", |id| identity::is_prefixed_id("dev_", id))
        .text("message_id", |id| identity::is_prefixed_id("msg_", id))
        .required("issued_at", Value::is_u64)
        .required("accepted_at", Value::is_u64)
        .required("sequence", Value::is_u64)
        // The guide forbids limiting the type to known ones, and the subject to groups.
        .text("message_type", |kind| !kind.is_empty())
        .optional("subject_id", Value::is_string)
        .optional("subject_name", Value::is_string)
        .optional("sender_nickname", Value::is_string)
        .bytes::<64>(SIGNATURE)
        .invalid()
}

fn signing_input(network: &Network, notification: &Object) -> Result<Bound, Invalid> {
    network.bind(notification, &[SIGNATURE])
}

fn relay_key(notification: &Object) -> Result<AccountPublicKey, Invalid> {
    AccountPublicKey::of(notification, "public_key")
}

/// Verifies a notification's original signature, with its original key, over an edited copy. Fields
/// are not validated, but nothing verifies over a copy with a `$context` or with JSON that Meshline
/// refuses.
#[derive(Deserialize, JsonSchema)]
pub struct EditedNotification {
    /// The trusted network context, which need not be the one in the notification's `network`.
    network_context: Network,
    /// The notification as it was signed.
    original: Object,
    /// The edited copy, from which the signing input is built.
    notification: Unchecked,
}

/// The verdict on the signature.
#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether it verifies.
    signature_valid: bool,
}

pub fn verify_edited(input: EditedNotification) -> Result<Verdict, Invalid> {
    let EditedNotification { network_context: network, original, notification } = input;
    let edited = notification.object().and_then(|edited| signing_input(&network, &edited).ok());
    Ok(Verdict { signature_valid: relay_key(&original)?.covers(edited, &original, SIGNATURE)? })
}
