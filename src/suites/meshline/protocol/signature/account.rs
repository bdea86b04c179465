//! ECDSA on P-256, with which accounts and relays sign (general.md, "Account signatures").

use std::cell::RefCell;

use ecdsa::hazmat::sign_prehashed_rfc6979;
use p256::{
    FieldBytes, NistP256, Scalar, SecretKey, U256,
    ecdsa::Signature,
    elliptic_curve::{Curve, ops::Reduce, sec1::ToSec1Point},
};
use rfc6979::KGenerator;
use ring::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use schemars::JsonSchema;
use serde::Deserialize;
use sha2::Sha256;

use super::{PrivateKey, PublicKey};
use crate::suites::meshline::protocol::{
    base64url::{self, Bytes},
    network::Bound,
};

/// A cache of one result. Curve arithmetic is slow, and the cases of a file share their key.
struct Latest<K, V>(RefCell<Option<(K, V)>>);

impl<K: Clone + PartialEq, V: Copy> Latest<K, V> {
    const fn new() -> Self {
        Self(RefCell::new(None))
    }

    fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        match &mut *self.0.borrow_mut() {
            Some((known, value)) if known == key => *value,
            latest => latest.insert((key.clone(), compute())).1,
        }
    }
}

thread_local! {
    /// By key and digest. A file asks for each signature twice in a row: to verify it, and to make it.
    static SIGNED: Latest<(SecretKey, [u8; 32]), Signature> = const { Latest::new() };
}

/// The one way in which vector files make account and relay signatures.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub enum SigningAlgorithm {
    #[serde(rename = "ECDSA-P256-SHA256-RFC6979")]
    Rfc6979,
}

/// A P-256 private key: 32 big-endian bytes in base64url.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Bytes<32>")]
#[schemars(inline, with = "String")]
pub struct AccountPrivateKey(SecretKey);

impl AccountPrivateKey {
    /// Whether s·k = z + r·d, the signing equation of SEC 1 §4.1.3, holds for the RFC 6979 nonce k.
    fn has_rfc6979_nonce(&self, input: &Bound, signature: &Signature) -> bool {
        let (r, s) = signature.split_scalars();
        let digest = FieldBytes::from(input.sha256());
        let mut nonce = FieldBytes::default();
        KGenerator::<Sha256, U256>::new(&self.0.to_bytes(), &digest, &[], &NistP256::ORDER)
            .fill_next_k(&mut nonce);
        let (k, z, d) = (Scalar::reduce(&nonce), Scalar::reduce(&digest), self.0.to_nonzero_scalar());
        *s * k == z + *r * *d
    }

    /// The RFC 6979 signature, which is only computed if it is not `known`.
    fn signature(&self, input: &Bound, known: Option<Signature>) -> String {
        let digest = input.sha256();
        // p256's `SigningKey` would first derive the public key, which costs as much as signing.
        let sign = || sign_prehashed_rfc6979::<NistP256, Sha256>(&self.0.to_nonzero_scalar(), &digest, &[]).0;
        let signature =
            SIGNED.with(|signed| signed.get(&(self.0.clone(), digest), || known.unwrap_or_else(sign)));
        base64url::encode(signature.to_bytes())
    }
}

impl TryFrom<Bytes<32>> for AccountPrivateKey {
    type Error = &'static str;

    fn try_from(Bytes(scalar): Bytes<32>) -> Result<Self, Self::Error> {
        SecretKey::from_slice(&scalar).map(Self).map_err(|_| "not a P-256 private key")
    }
}

impl PrivateKey for AccountPrivateKey {
    type Public = AccountPublicKey;

    fn public_key(&self) -> AccountPublicKey {
        thread_local!(static DERIVED: Latest<SecretKey, AccountPublicKey> = const { Latest::new() });
        DERIVED.with(|derived| derived.get(&self.0, || AccountPublicKey(self.0.public_key())))
    }

    /// With the RFC 6979 nonce, and S as computed (push guide).
    fn sign(&self, input: &Bound) -> String {
        self.signature(input, None)
    }

    /// Verification has shown that r comes from the nonce (z + r·d) / s. If that is the RFC 6979
    /// nonce, signing would give this very signature, at twice the cost of verifying it.
    fn sign_again(&self, input: &Bound, signer: &AccountPublicKey, signature: &str) -> String {
        let is_ours =
            |signature: &Signature| *signer == self.public_key() && self.has_rfc6979_nonce(input, signature);
        self.signature(input, parse_signature(signature).filter(is_ours))
    }
}

fn parse_signature(text: &str) -> Option<Signature> {
    Signature::from_slice(&base64url::decode(text)?).ok()
}

/// A P-256 public key: a compressed point of 33 bytes in base64url.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
pub struct AccountPublicKey(p256::PublicKey);

impl AccountPublicKey {
    pub fn compressed(&self) -> impl AsRef<[u8]> {
        self.0.to_sec1_point(true)
    }
}

impl TryFrom<String> for AccountPublicKey {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("expected a compressed P-256 point in unpadded base64url")
    }
}

impl PublicKey for AccountPublicKey {
    fn parse(text: &str) -> Option<Self> {
        // p256 would also read a "compact" point of this length, whose tag is 5.
        let point = base64url::decode_array::<33>(text).filter(|point| matches!(point[0], 2 | 3))?;
        thread_local!(static DECOMPRESSED: Latest<[u8; 33], Option<AccountPublicKey>> = const { Latest::new() });
        DECOMPRESSED.with(|keys| keys.get(&point, || p256::PublicKey::from_sec1_bytes(&point).ok().map(Self)))
    }

    fn text(&self) -> String {
        base64url::encode(self.compressed())
    }

    /// High and low S alike (push guide). ring verifies several times faster than p256.
    fn verify(&self, input: &Bound, signature: &[u8; 64]) -> bool {
        UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, self.0.to_sec1_point(false))
            .verify(input.bytes(), signature)
            .is_ok()
    }
}

#[cfg(test)]
mod tests {
    use ecdsa::{RecoveryId, VerifyingKey};

    use super::*;
    use crate::suites::meshline::protocol::network::Network;

    fn key(byte: u8) -> AccountPrivateKey {
        Bytes([byte; 32]).try_into().unwrap()
    }

    fn input() -> Bound {
        let network = Network::parse(&format!("neo:1:0x{:040}", 0)).unwrap();
        network.bind_local(&serde_json::json!({ "a": 1 })).unwrap()
    }

    #[track_caller]
    fn assert_signs_afresh(ours: &AccountPrivateKey, signer: &AccountPublicKey, signature: &str) {
        let expected = ours.sign(&input());
        // Otherwise the latest signature would answer.
        assert_ne!(key(3).sign(&input()), expected);
        assert_eq!(ours.sign_again(&input(), signer, signature), expected);
    }

    #[test]
    fn the_deterministic_signature_is_recognised() {
        assert!(key(1).has_rfc6979_nonce(&input(), &parse_signature(&key(1).sign(&input())).unwrap()));
    }

    #[test]
    fn signing_again_never_returns_another_valid_signature() {
        let (ours, other, input) = (key(1), key(2), input());
        let scalar = ours.0.to_nonzero_scalar();
        let with_entropy =
            |extra| sign_prehashed_rfc6979::<NistP256, Sha256>(&scalar, &input.sha256(), extra).0;
        let (r, s) = with_entropy(b"").split_scalars();
        let mirrored = Signature::from_scalars(r, -s).unwrap();
        for (signer, signature) in [
            (ours.public_key(), base64url::encode(mirrored.to_bytes())),
            (ours.public_key(), base64url::encode(with_entropy(b"random").to_bytes())),
            (other.public_key(), other.sign(&input)),
        ] {
            assert!(signer.signed(&input, &signature));
            assert_signs_afresh(&ours, &signer, &signature);
        }
    }

    #[test]
    fn the_signing_equation_alone_is_not_trusted() {
        // Any r can be given an s that fits our key and nonce, and a public key under which both verify.
        let (ours, input) = (key(1), input());
        let scalars = |key: &AccountPrivateKey| parse_signature(&key.sign(&input)).unwrap().split_scalars();
        let (z, d) = (Scalar::reduce(&FieldBytes::from(input.sha256())), *ours.0.to_nonzero_scalar());
        let ((r, s), (other_r, _)) = (scalars(&ours), scalars(&key(2)));
        let fitted_s = *s * (z + *other_r * d) * (z + *r * d).invert().unwrap();
        let fitted = Signature::from_scalars(other_r, fitted_s).unwrap();
        let recovered = VerifyingKey::recover_from_msg(input.bytes(), &fitted, RecoveryId::new(false, false));
        let signer = AccountPublicKey(recovered.unwrap().into());
        let fitted = base64url::encode(fitted.to_bytes());

        assert!(signer.signed(&input, &fitted));
        assert!(ours.has_rfc6979_nonce(&input, &parse_signature(&fitted).unwrap()));
        assert_signs_afresh(&ours, &signer, &fitted);
    }
}
