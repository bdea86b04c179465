//! Encrypted message content (messages-and-content.md, "EncryptedPayload" and "Message Content
//! Encryption").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Invalid;
use crate::suites::meshline::protocol::{
    aead,
    base64url::{self, Bytes},
    json::{self, Object, Unchecked},
    network::{Bound, Network},
};

/// A ciphertext container.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Payload {
    /// The cipher.
    pub alg: Cipher,
    /// 12 bytes in base64url.
    nonce: Bytes<12>,
    /// The ciphertext and its 16-byte tag, in base64url.
    ciphertext: Ciphertext,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(inline)]
pub enum Cipher {
    #[serde(rename = "AES-256-GCM")]
    Aes256Gcm,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
struct Ciphertext(Vec<u8>);

impl TryFrom<String> for Ciphertext {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = base64url::decode(&text).filter(|bytes| bytes.len() >= aead::TAG_BYTES);
        bytes.map(Self).ok_or("expected at least a 16-byte tag in unpadded base64url")
    }
}

impl From<Ciphertext> for String {
    fn from(ciphertext: Ciphertext) -> Self {
        base64url::encode(ciphertext.0)
    }
}

impl Payload {
    pub fn is_well_formed(value: &Value) -> bool {
        // serde would also read a struct from an array, and an enum from an object.
        value["alg"].is_string() && !json::holds_null(value) && Self::deserialize(value).is_ok()
    }

    fn open(self, content_key: &[u8; 32], aad: &[u8]) -> Option<Vec<u8>> {
        aead::open(content_key, self.nonce.0, aad, self.ciphertext.0)
    }
}

/// The members of an envelope that the encryption of its content authenticates.
#[derive(Deserialize, JsonSchema)]
pub struct Header {
    /// The message's id.
    pub message_id: String,
    /// When it was made, in Unix seconds.
    pub created_at: i64,
    /// The sending account.
    pub from: String,
    /// The sending device.
    pub from_device_id: String,
    /// The target account.
    to: String,
}

impl Header {
    fn aad(&self, network: &Network) -> Result<Bound, Invalid> {
        network.bind_local(&json!({
            "$type": "meshline.message.aad",
            "message_id": self.message_id,
            "created_at": self.created_at,
            "from": self.from,
            "from_device_id": self.from_device_id,
            "to": self.to,
        }))
    }
}

/// A message envelope. Its signature and other members play no part.
#[derive(Deserialize, JsonSchema)]
pub struct Message {
    #[serde(flatten)]
    pub header: Header,
    /// The encrypted content.
    pub payload: Payload,
}

impl Message {
    /// The content in hex, or `None` if authentication fails.
    pub fn decrypt(self, network: &Network, content_key: &[u8; 32]) -> Result<Option<String>, Invalid> {
        Ok(self.payload.open(content_key, self.header.aad(network)?.bytes()).map(hex::encode))
    }
}

/// Checks the structure of a ciphertext container, without decrypting it.
#[derive(Deserialize, JsonSchema)]
pub struct Candidate {
    /// Any JSON value, or absent.
    payload: Option<Unchecked>,
}

/// The verdict on the container.
#[derive(Serialize, JsonSchema)]
pub struct Format {
    /// Whether it is an object with the `alg` `AES-256-GCM`, a `nonce` of 12 bytes and a `ciphertext` of
    /// at least 16, both in base64url, and with no `null` in any other member.
    valid: bool,
}

pub fn check_format(candidate: Candidate) -> Result<Format, Invalid> {
    let payload = candidate.payload.as_ref().and_then(Unchecked::value);
    Ok(Format { valid: payload.as_ref().is_some_and(Payload::is_well_formed) })
}

/// Encrypts a message's content, authenticating the header of its envelope.
#[derive(Deserialize, JsonSchema)]
pub struct Content {
    /// The trusted network context.
    network_context: Network,
    /// What the message AAD is built from.
    header: Header,
    /// 32 bytes in base64url.
    content_key: Bytes<32>,
    /// 12 bytes in base64url.
    nonce: Bytes<12>,
    /// The content in hex.
    plaintext_utf8_hex: String,
}

/// The encrypted content.
#[derive(Serialize, JsonSchema)]
pub struct Encrypted {
    /// The network-bound header with the `$type` `meshline.message.aad`, in lower-case hex.
    aad_utf8_hex: String,
    /// The ciphertext and its tag, in base64url.
    ciphertext: Ciphertext,
    /// The envelope's `payload`.
    payload: Payload,
}

pub fn encrypt(content: Content) -> Result<Encrypted, Invalid> {
    let Content { content_key: Bytes(key), nonce, .. } = content;
    let aad = content.header.aad(&content.network_context)?;
    let ciphertext =
        Ciphertext(aead::seal(&key, nonce.0, aad.bytes(), hex::decode(content.plaintext_utf8_hex)?)?);
    Ok(Encrypted {
        aad_utf8_hex: hex::encode(aad.bytes()),
        ciphertext: ciphertext.clone(),
        payload: Payload { alg: Cipher::Aes256Gcm, nonce, ciphertext },
    })
}

/// Decrypts a message's content, with the AAD rebuilt from its envelope.
#[derive(Deserialize, JsonSchema)]
pub struct Received {
    /// The trusted network context.
    network_context: Network,
    /// The envelope.
    envelope: Message,
    /// 32 bytes in base64url.
    content_key: Bytes<32>,
}

/// The result of decryption.
#[derive(Serialize, JsonSchema)]
pub struct Decrypted {
    /// Whether the tag is right.
    authenticated: bool,
    /// The content in lower-case hex. Only if it is authenticated.
    #[serde(skip_serializing_if = "Option::is_none")]
    plaintext_utf8_hex: Option<String>,
}

pub fn decrypt(received: Received) -> Result<Decrypted, Invalid> {
    let plaintext = received.envelope.decrypt(&received.network_context, &received.content_key.0)?;
    Ok(Decrypted { authenticated: plaintext.is_some(), plaintext_utf8_hex: plaintext })
}

/// Tries to decrypt a message's content with a given, possibly edited, AAD.
#[derive(Deserialize, JsonSchema)]
pub struct EditedAad {
    /// 32 bytes in base64url.
    content_key: Bytes<32>,
    /// The encrypted content.
    payload: Payload,
    /// The object whose Canonical JSON is the AAD. It already holds its `$context`.
    aad: Object,
}

/// The result of the attempt.
#[derive(Serialize, JsonSchema)]
pub struct Authentication {
    /// Whether decryption succeeds. If not, no plaintext may be delivered.
    authenticated: bool,
}

pub fn authenticate(input: EditedAad) -> Result<Authentication, Invalid> {
    let aad = json::canonical(&input.aad)?;
    Ok(Authentication { authenticated: input.payload.open(&input.content_key.0, aad.as_bytes()).is_some() })
}
