//! The proofs with which a device or an account opens a session (authentication-and-sessions.md,
//! "auth.device.verify" and "auth.account.verify").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::origin::Endpoint;
use crate::Invalid;
use crate::suites::meshline::protocol::{
    base64url::Bytes,
    identity::{self, DeviceIdentity},
    json::Object,
    network::{Bound, Network, is_script_hash},
    signature::{
        AccountPrivateKey, AccountPublicKey, DevicePrivateKey, DevicePublicKey, PrivateKey, PublicKey,
    },
};

/// What differs between the two kinds of session.
pub trait Request {
    type Key: PrivateKey + DeserializeOwned + JsonSchema;

    fn signer(&self, network: &Network) -> Result<Signer, Invalid>;
    fn nonce(&self) -> &str;
    fn signature(&self) -> Option<&str>;
    fn public_key(&self) -> Result<impl PublicKey, Invalid>;
}

/// The parameters of `auth.device.verify`. Other members play no part.
#[derive(Deserialize, JsonSchema)]
pub struct DeviceRequest {
    /// The challenge's nonce.
    nonce: String,
    /// When the proof was made, in Unix seconds.
    timestamp: u64,
    /// The certificate that gives the account, the device id and the public key.
    signer_certificate: Object,
    /// The device's Ed25519 signature.
    device_signature: Option<String>,
}

impl Request for DeviceRequest {
    type Key = DevicePrivateKey;

    fn signer(&self, network: &Network) -> Result<Signer, Invalid> {
        let device = DeviceIdentity::of(&self.signer_certificate)?;
        Ok(Signer::Device {
            device_id: device.id(network)?,
            account: device.account,
            timestamp: self.timestamp,
        })
    }

    fn nonce(&self) -> &str {
        &self.nonce
    }

    fn signature(&self) -> Option<&str> {
        self.device_signature.as_deref()
    }

    fn public_key(&self) -> Result<impl PublicKey, Invalid> {
        DevicePublicKey::of(&self.signer_certificate, "signing_public_key")
    }
}

/// The parameters of `auth.account.verify`. Other members play no part.
#[derive(Deserialize, JsonSchema)]
pub struct AccountRequest {
    /// The challenge's nonce.
    nonce: String,
    /// The compressed P-256 point from which the account is derived.
    account_public_key: AccountPublicKey,
    /// The account's ECDSA signature.
    account_signature: Option<String>,
}

impl Request for AccountRequest {
    type Key = AccountPrivateKey;

    fn signer(&self, network: &Network) -> Result<Signer, Invalid> {
        let key = &self.account_public_key;
        Ok(Signer::Account { account: identity::account_id(network, key), account_public_key: key.text() })
    }

    fn nonce(&self) -> &str {
        &self.nonce
    }

    fn signature(&self) -> Option<&str> {
        self.account_signature.as_deref()
    }

    fn public_key(&self) -> Result<impl PublicKey, Invalid> {
        Ok(self.account_public_key)
    }
}

/// What is signed to open a session.
#[derive(Serialize, JsonSchema)]
struct AuthPayload {
    #[serde(flatten)]
    signer: Signer,
    /// The relay's id.
    relay_id: String,
    /// The origin of its endpoint.
    origin: String,
    /// The challenge's nonce.
    nonce: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "$type")]
pub enum Signer {
    /// A device session.
    #[serde(rename = "meshline.relay.auth")]
    Device {
        /// The certificate's account.
        account: String,
        /// The id derived from the certificate.
        device_id: String,
        /// The request's timestamp.
        timestamp: u64,
    },
    /// An account session.
    #[serde(rename = "meshline.relay.account_auth")]
    Account {
        /// The account derived from the public key.
        account: String,
        /// The request's public key.
        account_public_key: String,
    },
}

impl AuthPayload {
    fn new(signer: Signer, relay_id: &str, endpoint: &Endpoint, nonce: &str) -> Result<Self, Invalid> {
        if !is_script_hash(relay_id) {
            return Err(Invalid::new("a relay id is `0x` and 40 lower-case hex digits"));
        }
        Ok(Self { signer, relay_id: relay_id.into(), origin: endpoint.origin.clone(), nonce: nonce.into() })
    }

    /// The input of an earlier draft, whose signatures a relay must now refuse.
    fn legacy_input(&self, network: &Network) -> Result<Bound, Invalid> {
        network.bind(&Object::of(self)?, &["relay_id"])
    }
}

/// Builds and signs the proof with which a client answers a relay's challenge, and checks the request
/// that carries it.
#[derive(Deserialize, JsonSchema)]
#[serde(bound = "R: DeserializeOwned")]
#[schemars(bound = "R: JsonSchema", rename = "Challenge")]
pub struct Challenge<R: Request> {
    /// The trusted network context.
    network_context: Network,
    /// The signer's key in base64url: an Ed25519 seed for a device, a P-256 scalar for an account.
    private_key: R::Key,
    /// The id of the relay.
    relay_id: String,
    /// The relay's endpoint.
    endpoint: Endpoint,
    /// The challenge's nonce.
    nonce: String,
    /// The request.
    request: R,
}

impl<R: Request> Challenge<R> {
    fn payload(&self) -> Result<AuthPayload, Invalid> {
        AuthPayload::new(
            self.request.signer(&self.network_context)?,
            &self.relay_id,
            &self.endpoint,
            &self.nonce,
        )
    }
}

/// The proof.
#[derive(Serialize, JsonSchema)]
pub struct Proof {
    /// The account that the session is for.
    account: String,
    /// The public key of `private_key`.
    public_key: String,
    /// What is signed, without `$context`.
    auth_payload: AuthPayload,
    /// The Canonical JSON of the payload with `$context`.
    signing_input_canonical_json: String,
    /// Its UTF-8 bytes in lower-case hex.
    signing_input_utf8_hex: String,
    /// Their SHA-256 in lower-case hex.
    signing_input_sha256_hex: String,
    /// The signature that `private_key` makes of them.
    signature: String,
    /// Whether the request has the challenge's nonce, and its own signature verifies under its own key.
    request_valid: bool,
    /// The signing input without `relay_id`, as an earlier draft had it, in lower-case hex.
    legacy_signing_input_utf8_hex: String,
    /// The signature that `private_key` makes of that input.
    legacy_signature: String,
}

pub fn prove<R: Request>(challenge: Challenge<R>) -> Result<Proof, Invalid> {
    let auth_payload = challenge.payload()?;
    let Challenge { network_context: network, private_key, request, .. } = challenge;
    let input = network.bind_local(&auth_payload)?;
    let legacy_input = auth_payload.legacy_input(&network)?;
    let (Signer::Device { account, .. } | Signer::Account { account, .. }) = &auth_payload.signer;
    Ok(Proof {
        account: account.clone(),
        public_key: private_key.public_key().text(),
        signing_input_utf8_hex: hex::encode(input.bytes()),
        signing_input_sha256_hex: hex::encode(input.sha256()),
        signature: private_key.sign(&input),
        request_valid: request.nonce() == auth_payload.nonce
            && request.public_key()?.signed(&input, request.signature().unwrap_or_default()),
        signing_input_canonical_json: input.into(),
        legacy_signing_input_utf8_hex: hex::encode(legacy_input.bytes()),
        legacy_signature: private_key.sign(&legacy_input),
        auth_payload,
    })
}

pub fn is_account_signature(challenge: Challenge<AccountRequest>, signature: &str) -> bool {
    let input = challenge.payload().and_then(|payload| challenge.network_context.bind_local(&payload));
    input.is_ok_and(|input| challenge.request.account_public_key.signed(&input, signature))
}

pub fn is_legacy_account_signature(challenge: Challenge<AccountRequest>, signature: &str) -> bool {
    let input = challenge.payload().and_then(|payload| payload.legacy_input(&challenge.network_context));
    input.is_ok_and(|input| challenge.request.account_public_key.signed(&input, signature))
}

/// Verifies a session proof as a relay does: over a payload built from the request and from what the
/// relay itself knows. There is no falling back to the input without `relay_id`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Received")]
pub struct Received<R> {
    /// The relay's trusted network context.
    network_context: Network,
    /// The relay's own id, which nothing in the request can override.
    trusted_relay_id: String,
    /// The endpoint at which the request arrived.
    endpoint: Endpoint,
    /// The request.
    request: R,
    /// The signature to verify, in place of the request's own.
    signature: Bytes<64>,
}

/// The relay's verdict.
#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether the signature verifies under the request's key.
    signature_valid: bool,
}

pub fn verify<R: Request>(received: Received<R>) -> Result<Verdict, Invalid> {
    let Received { network_context: network, trusted_relay_id, endpoint, request, signature } = received;
    let payload = AuthPayload::new(request.signer(&network)?, &trusted_relay_id, &endpoint, request.nonce())?;
    Ok(Verdict {
        signature_valid: request.public_key()?.verify(&network.bind_local(&payload)?, &signature.0),
    })
}
