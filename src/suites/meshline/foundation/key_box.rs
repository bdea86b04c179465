//! The boxes that carry a content key to one device (messages-and-content.md, "Device Key Box
//! Wrapping").

use std::collections::HashSet;

use base64::{Engine, engine::general_purpose::STANDARD};
use ring::hkdf::{HKDF_SHA256, Salt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

use super::payload::Message;
use crate::Invalid;
use crate::suites::meshline::protocol::{
    aead,
    base64url::Bytes,
    identity,
    json::{Unchecked, holds_null},
    network::{Bound, Network},
};

const MAX_BOXES: usize = 8;
const NONCE_BYTES: usize = 12;
const SEALED_KEY_BYTES: usize = NONCE_BYTES + 32 + aead::TAG_BYTES;

/// general.md, "X25519 shared-secret validation": the result is checked, as several keys give zero.
fn shared_secret(private_key: [u8; 32], public_key: [u8; 32]) -> Option<[u8; 32]> {
    Some(x25519(private_key, public_key)).filter(|secret| *secret != [0; 32])
}

fn salt() -> [u8; 32] {
    Sha256::digest("Meshline/keybox-salt/v1").into()
}

fn wrapping_key(secret: &[u8; 32], info: &Bound) -> [u8; 32] {
    let mut key = [0; 32];
    Salt::new(HKDF_SHA256, &salt())
        .extract(secret)
        .expand(&[info.bytes()], HKDF_SHA256)
        .and_then(|output| output.fill(&mut key))
        .expect("HKDF-SHA-256 can yield 32 bytes");
    key
}

/// Whom a box is for, and the message whose key it holds.
#[derive(Deserialize, JsonSchema)]
struct Scope {
    /// The trusted network context.
    network_context: Network,
    /// The message's envelope.
    envelope: Message,
    /// The account that may open the box: the target's, or for a sender's box the sender's.
    account: String,
}

impl Scope {
    /// Both the KDF info and the box's AAD.
    fn input(&self, device_id: &str, enc: &Bytes<32>) -> Result<Bound, Invalid> {
        let Message { header, payload } = &self.envelope;
        self.network_context.bind_local(&json!({
            "$type": "meshline.message.key_box.aad",
            "alg": Construction::X25519HkdfAes,
            "payload_alg": payload.alg,
            "message_id": header.message_id,
            "created_at": header.created_at,
            "from": header.from,
            "from_device_id": header.from_device_id,
            "account": self.account,
            "device_id": device_id,
            "enc": enc,
        }))
    }
}

/// A content key, wrapped for one device.
#[derive(Deserialize, Serialize, JsonSchema)]
struct KeyBox {
    /// The device's id.
    device_id: String,
    /// The construction.
    alg: Construction,
    /// The sender's ephemeral X25519 public key, in base64url.
    enc: Bytes<32>,
    /// The nonce, the encrypted key and the tag, in base64url.
    sealed_key: Bytes<SEALED_KEY_BYTES>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(inline)]
enum Construction {
    #[serde(rename = "X25519-HKDF-SHA256-AES256GCM")]
    X25519HkdfAes,
}

/// Checks the form of the key boxes that travel beside an envelope, without opening them.
#[derive(Deserialize, JsonSchema)]
pub struct Candidate {
    /// Any JSON value.
    key_boxes: Unchecked,
}

/// The verdict on the list.
#[derive(Serialize, JsonSchema)]
pub struct Format {
    /// Whether it is an array of 1 to 8 objects, each with a different well-formed `device_id`, the `alg`
    /// `X25519-HKDF-SHA256-AES256GCM`, an `enc` of 32 bytes, a `sealed_key` of 60, and no `null`.
    valid: bool,
}

/// messages-and-content.md, "MessageKeyBox" and "Recipient Message Key Boxes".
pub fn check_format(candidate: Candidate) -> Result<Format, Invalid> {
    let Some(Value::Array(boxes)) = candidate.key_boxes.value() else {
        return Ok(Format { valid: false });
    };
    let mut devices = HashSet::new();
    let is_for_a_new_device = |value: &Value| {
        // serde would also read a struct from an array, and an enum from an object.
        value["alg"].is_string()
            && !holds_null(value)
            && KeyBox::deserialize(value).is_ok_and(|KeyBox { device_id, .. }| {
                identity::is_prefixed_id("dev_", &device_id) && devices.insert(device_id)
            })
    };
    Ok(Format { valid: (1..=MAX_BOXES).contains(&boxes.len()) && boxes.iter().all(is_for_a_new_device) })
}

/// Performs X25519 and decides whether a key box may use the result.
#[derive(Deserialize, JsonSchema)]
pub struct Agreement {
    /// 32 bytes in base64url.
    private_key: Bytes<32>,
    /// 32 bytes in base64url.
    peer_public_key: Bytes<32>,
}

/// The result of the agreement.
#[derive(Serialize, JsonSchema)]
pub struct Agreed {
    /// The shared secret in base64url. Where a library itself refuses the agreement, 32 zero bytes.
    raw_shared_secret: Bytes<32>,
    /// Whether the secret is not all zero.
    accepted: bool,
}

pub fn agree(agreement: Agreement) -> Result<Agreed, Invalid> {
    let secret = shared_secret(agreement.private_key.0, agreement.peer_public_key.0);
    Ok(Agreed { raw_shared_secret: Bytes(secret.unwrap_or_default()), accepted: secret.is_some() })
}

/// Wraps a content key for one device, showing each step. Keys and nonces are in base64url.
#[derive(Deserialize, JsonSchema)]
pub struct Sealing {
    #[serde(flatten)]
    scope: Scope,
    /// The id of the device that the box is for.
    device_id: String,
    /// That device's X25519 private key, used only to derive its public key.
    recipient_private_key: Bytes<32>,
    /// The sender's X25519 private key for this box.
    ephemeral_private_key: Bytes<32>,
    /// The box's 12-byte nonce.
    nonce: Bytes<NONCE_BYTES>,
    /// The key to wrap.
    content_key: Bytes<32>,
}

/// The box and its making. Keys are in base64url.
#[derive(Serialize, JsonSchema)]
pub struct Sealed {
    /// The public key of `recipient_private_key`.
    recipient_public_key: Bytes<32>,
    /// The public key of `ephemeral_private_key`.
    ephemeral_public_key: Bytes<32>,
    /// The result of X25519.
    shared_secret: Bytes<32>,
    /// The SHA-256 of `Meshline/keybox-salt/v1`.
    hkdf_salt: Bytes<32>,
    /// The network-bound input whose `$type` is `meshline.message.key_box.aad`.
    hkdf_info: Spellings,
    /// The box's AAD.
    aad: Spellings,
    /// The output of HKDF-SHA-256.
    wrapping_key: Bytes<32>,
    /// The nonce, the encrypted key and the tag.
    sealed_key: Bytes<SEALED_KEY_BYTES>,
    /// The whole box.
    key_box: KeyBox,
}

/// The same bytes, two ways.
#[derive(Serialize, JsonSchema)]
struct Spellings {
    /// In ordinary, padded base64.
    utf8_base64: String,
    /// In lower-case hex.
    utf8_hex: String,
}

impl Spellings {
    fn of(input: &Bound) -> Self {
        Self { utf8_base64: STANDARD.encode(input.bytes()), utf8_hex: hex::encode(input.bytes()) }
    }
}

pub fn seal(sealing: Sealing) -> Result<Sealed, Invalid> {
    let Sealing { scope, device_id, nonce: Bytes(nonce), content_key: Bytes(content_key), .. } = sealing;
    let recipient_public_key = x25519(sealing.recipient_private_key.0, X25519_BASEPOINT_BYTES);
    let enc = Bytes(x25519(sealing.ephemeral_private_key.0, X25519_BASEPOINT_BYTES));
    let secret = shared_secret(sealing.ephemeral_private_key.0, recipient_public_key)
        .ok_or(Invalid::new("the shared secret is zero"))?;
    let input = scope.input(&device_id, &enc)?;
    let wrapping_key = wrapping_key(&secret, &input);
    let wrapped = aead::seal(&wrapping_key, nonce, input.bytes(), content_key.into())?;
    let sealed_key = Bytes([nonce.as_slice(), &wrapped].concat().as_slice().try_into()?);
    Ok(Sealed {
        recipient_public_key: Bytes(recipient_public_key),
        ephemeral_public_key: enc,
        shared_secret: Bytes(secret),
        hkdf_salt: Bytes(salt()),
        hkdf_info: Spellings::of(&input),
        aad: Spellings::of(&input),
        wrapping_key: Bytes(wrapping_key),
        sealed_key,
        key_box: KeyBox { device_id, alg: Construction::X25519HkdfAes, enc, sealed_key },
    })
}

/// Unwraps a key box, then decrypts the envelope's content with the key inside.
#[derive(Deserialize, JsonSchema)]
pub struct Opening {
    #[serde(flatten)]
    scope: Scope,
    /// The box.
    key_box: KeyBox,
    /// The X25519 private key of the device that the box is for, in base64url.
    private_key: Bytes<32>,
}

/// What the device recovers.
#[derive(Serialize, JsonSchema)]
pub struct Opened {
    /// The content key in base64url, or `null` if the shared secret is zero or the box's tag is wrong.
    content_key: Option<Bytes<32>>,
    /// The content in lower-case hex, or `null` if there is no key or the content's tag is wrong.
    plaintext_utf8_hex: Option<String>,
}

pub fn open(opening: Opening) -> Result<Opened, Invalid> {
    let Opening { scope, key_box, private_key } = opening;
    let input = scope.input(&key_box.device_id, &key_box.enc)?;
    let content_key = unwrap_key(&key_box, private_key.0, &input);
    let plaintext =
        content_key.map(|key| scope.envelope.decrypt(&scope.network_context, &key)).transpose()?;
    Ok(Opened { content_key: content_key.map(Bytes), plaintext_utf8_hex: plaintext.flatten() })
}

fn unwrap_key(key_box: &KeyBox, private_key: [u8; 32], input: &Bound) -> Option<[u8; 32]> {
    let wrapping_key = wrapping_key(&shared_secret(private_key, key_box.enc.0)?, input);
    let (nonce, wrapped) = key_box.sealed_key.0.split_first_chunk()?;
    aead::open(&wrapping_key, *nonce, input.bytes(), wrapped.into())?.try_into().ok()
}
