//! AES-256-GCM, with the tag after the ciphertext.

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};

use crate::Invalid;

pub const TAG_BYTES: usize = 16;

/// ring calls a key "less safe" when the caller chooses its nonces, as a vector must.
fn cipher(key: &[u8; 32]) -> LessSafeKey {
    LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key).expect("AES-256 takes any 32 bytes"))
}

pub fn seal(key: &[u8; 32], nonce: [u8; 12], aad: &[u8], mut data: Vec<u8>) -> Result<Vec<u8>, Invalid> {
    cipher(key)
        .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(aad), &mut data)
        .map_err(|_| Invalid::new("the plaintext is too long for AES-GCM"))?;
    Ok(data)
}

/// The plaintext, or `None` if authentication fails.
pub fn open(key: &[u8; 32], nonce: [u8; 12], aad: &[u8], mut data: Vec<u8>) -> Option<Vec<u8>> {
    let plaintext = cipher(key).open_in_place(Nonce::assume_unique_for_key(nonce), Aad::from(aad), &mut data);
    plaintext.ok().map(|plaintext| plaintext.to_vec())
}
