//! Signed objects: what is the same for the keys of accounts, relays and devices.

mod account;
mod device;

pub use account::{AccountPrivateKey, AccountPublicKey, SigningAlgorithm};
pub use device::{DevicePrivateKey, DevicePublicKey};

use super::{base64url, json::Object, network::Bound};
use crate::Invalid;

pub trait PrivateKey {
    type Public: PublicKey;

    fn public_key(&self) -> Self::Public;

    /// The signature in base64url.
    fn sign(&self, input: &Bound) -> String;

    /// The same as [`sign`](Self::sign), given a `signature` of `input` that `signer` has verified,
    /// which may save work.
    fn sign_again(&self, input: &Bound, _signer: &Self::Public, _signature: &str) -> String {
        self.sign(input)
    }
}

pub trait PublicKey: Sized + PartialEq {
    fn parse(text: &str) -> Option<Self>;

    fn text(&self) -> String;

    fn verify(&self, input: &Bound, signature: &[u8; 64]) -> bool;

    /// Whether `signature` is the base64url of a signature of `input` by this key.
    fn signed(&self, input: &Bound, signature: &str) -> bool {
        base64url::decode_array(signature).is_some_and(|signature| self.verify(input, &signature))
    }

    /// Whether the signature in a member of `original` covers the input built from an edited copy, if
    /// one could be built. An unreadable signature is `Invalid`, or it would satisfy a negative vector.
    fn covers(&self, edited: Option<Bound>, original: &Object, name: &str) -> Result<bool, Invalid> {
        let signature = base64url::decode_array(original.required_text(name)?)
            .ok_or_else(|| Invalid::new(format_args!("`{name}` is not 64 bytes in unpadded base64url")))?;
        Ok(edited.is_some_and(|input| self.verify(&input, &signature)))
    }

    /// The key in a member of `object`.
    fn of(object: &Object, name: &str) -> Result<Self, Invalid> {
        Self::parse(object.required_text(name)?)
            .ok_or_else(|| Invalid::new(format_args!("`{name}` is not a public key")))
    }
}

/// An object's signature, both verified and regenerated.
pub struct Reviewed {
    /// Whether it verifies under the public key.
    pub valid: bool,
    /// What the private key makes of the same input; without one, the object's own signature.
    pub regenerated: Option<String>,
}

/// Reviews the signature in the member `name`. An object that lacks it is given one, if there is a key.
pub fn review<K: PrivateKey>(
    object: &mut Object,
    name: &str,
    input: &Bound,
    public_key: Option<&K::Public>,
    private_key: Option<&K>,
) -> Reviewed {
    if let Some(key) = private_key.filter(|_| !object.contains_key(name)) {
        let signature = key.sign(input);
        object.set_text(name, &signature);
        return Reviewed { valid: public_key == Some(&key.public_key()), regenerated: Some(signature) };
    }
    let own = object.text(name);
    let verified = public_key.zip(own).filter(|(signer, signature)| signer.signed(input, signature));
    let regenerated = match (private_key, verified) {
        (Some(key), Some((signer, signature))) => Some(key.sign_again(input, signer, signature)),
        (Some(key), None) => Some(key.sign(input)),
        (None, _) => own.map(str::to_owned),
    };
    Reviewed { valid: verified.is_some(), regenerated }
}
