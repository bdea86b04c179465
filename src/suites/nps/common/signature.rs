//! Keys and signatures written as `ALGORITHM:BASE64URL` (NIP §4).

use base64::{
    Engine,
    alphabet::URL_SAFE,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use ed25519_dalek::pkcs8::DecodePublicKey;

/// base64url. NPS does not say whether it is padded, so this writes no padding and reads either.
pub(crate) const BASE64URL: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A signer's public key.
#[derive(Debug, Clone)]
pub(crate) struct PublicKey(ed25519_dalek::VerifyingKey);

impl PublicKey {
    /// Reads a key in DER, as NIP §4 has it, or as the bare 32 bytes that the published vectors use.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let bytes = decode(text, "ed25519:")?;
        let bare = ed25519_dalek::VerifyingKey::try_from(bytes.as_slice()).ok();
        bare.or_else(|| DecodePublicKey::from_public_key_der(&bytes).ok()).map(Self)
    }

    /// Whether this key made `signature` over `message`.
    pub(crate) fn verifies(&self, message: &[u8], signature: &Signature) -> bool {
        self.0.verify_strict(message, &signature.0).is_ok()
    }
}

/// A signature of the right form, which may or may not be valid.
#[derive(Debug, Clone)]
pub(crate) struct Signature(ed25519_dalek::Signature);

impl Signature {
    /// Reads a signature, or gives `None` for text that no key could have produced.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        ed25519_dalek::Signature::from_slice(&decode(text, "ed25519:")?).ok().map(Self)
    }
}

/// Whether `signature` is `public_key`'s over `message`. A malformed key or signature verifies nothing.
pub(crate) fn verifies(public_key: &str, message: &[u8], signature: &str) -> bool {
    PublicKey::parse(public_key)
        .zip(Signature::parse(signature))
        .is_some_and(|(key, signature)| key.verifies(message, &signature))
}

fn decode(text: &str, prefix: &str) -> Option<Vec<u8>> {
    BASE64URL.decode(text.strip_prefix(prefix)?).ok()
}
