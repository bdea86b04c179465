//! AnnounceFrame signatures (NPS-4 §7.4).

use base64::Engine;
use ed25519_dalek::{Signer, SigningKey, pkcs8::EncodePublicKey};

use crate::{Invalid, suites::nps::common::BASE64URL};

/// `key`'s signature over `text`, as a frame's `signature` member has it.
pub(crate) fn signature(key: &SigningKey, text: &str) -> String {
    format!("ed25519:{}", BASE64URL.encode(key.sign(text.as_bytes()).to_bytes()))
}

/// The public half of `key`, as `member_keys` and an IdentFrame have it.
pub(crate) fn public_key(key: &SigningKey) -> Result<String, Invalid> {
    Ok(format!("ed25519:{}", BASE64URL.encode(key.verifying_key().to_public_key_der()?)))
}
