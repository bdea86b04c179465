//! Keys and signatures written as `ALGORITHM:BASE64URL` (NIP §4).

use base64::{
    Engine,
    alphabet::URL_SAFE,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use ed25519_dalek::{Signer, SigningKey, pkcs8::DecodePublicKey};
use p256::ecdsa::{self, signature::Verifier};

/// base64url. NPS does not say whether it is padded, so this writes no padding and reads either.
pub(crate) const BASE64URL: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// `key`'s signature over `message`, as a frame's `signature` member has it.
pub(crate) fn sign(key: &SigningKey, message: &str) -> String {
    format!("ed25519:{}", BASE64URL.encode(key.sign(message.as_bytes()).to_bytes()))
}

/// Whether `signature` is `public_key`'s over `message`. A malformed key or signature verifies nothing.
///
/// A key may be DER, as NIP §4 has it, or the bare bytes that the published vectors use.
pub(crate) fn verifies(public_key: &str, message: &[u8], signature: &str) -> bool {
    let verified = match (decode(public_key), decode(signature)) {
        (Some(("ed25519", key)), Some(("ed25519", signature))) => ed25519(&key, message, &signature),
        (Some(("ecdsa-p256", key)), Some(("ecdsa-p256", signature))) => ecdsa_p256(&key, message, &signature),
        _ => None,
    };
    verified.is_some()
}

fn decode(text: &str) -> Option<(&str, Vec<u8>)> {
    let (algorithm, encoded) = text.split_once(':')?;
    Some((algorithm, BASE64URL.decode(encoded).ok()?))
}

fn ed25519(key: &[u8], message: &[u8], signature: &[u8]) -> Option<()> {
    use ed25519_dalek::{Signature, VerifyingKey};
    let key = VerifyingKey::try_from(key).ok().or_else(|| VerifyingKey::from_public_key_der(key).ok())?;
    key.verify_strict(message, &Signature::from_slice(signature).ok()?).ok()
}

/// NIP does not say how the signature is encoded, so both DER and `r ‖ s` are read.
fn ecdsa_p256(key: &[u8], message: &[u8], signature: &[u8]) -> Option<()> {
    use ecdsa::{Signature, VerifyingKey};
    const UNCOMPRESSED_POINT: &[u8] = &[4];
    let bare = VerifyingKey::from_sec1_bytes(&[UNCOMPRESSED_POINT, key].concat()).ok();
    let key = bare.or_else(|| VerifyingKey::from_public_key_der(key).ok())?;
    let signature = Signature::from_der(signature).or_else(|_| Signature::from_slice(signature)).ok()?;
    key.verify(message, &signature).ok()
}
