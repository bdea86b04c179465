//! Signed certificate revocation lists (NIP §7.6).

use ed25519_dalek::SigningKey;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::frame::Frame;
use crate::{
    Invalid,
    suites::nps::common::{self, Time, canonical_json_without, verifies},
};

/// Canonicalises a certificate revocation list and verifies its signature (NIP §7.6).
#[derive(Deserialize, JsonSchema)]
pub(super) struct SignedCrl {
    /// The list: `issued_by`, `issued_at` and `entries`, each with `nid`, `serial` and `revoked_at`.
    body: Frame,
    /// The CA's key: `ed25519:` or `ecdsa-p256:`, then base64url of its DER or its bare bytes.
    public_key: String,
    /// The signature to verify, written likewise.
    signature: String,
    /// An Ed25519 seed with which to sign the list.
    private_seed_hex: Option<String>,
}

#[derive(Deserialize)]
struct Body {
    entries: Vec<Entry>,
}

/// The fields stand in the order by which entries are sorted.
#[derive(PartialEq, PartialOrd, Deserialize)]
struct Entry {
    revoked_at: Time,
    serial: String,
    nid: String,
}

/// What a client finds out about the list.
#[derive(Serialize, JsonSchema)]
pub(super) struct CrlReport {
    /// The RFC 8785 text of the list without `signature`.
    canonical_for_signing: String,
    /// Whether the signature is the key's over that text.
    signature_valid: bool,
    /// Whether the entries ascend by `revoked_at`, then `serial`, then `nid`.
    entries_ordered: bool,
    /// The signature that `private_seed_hex` makes, without padding.
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
}

pub(super) fn evaluate(input: SignedCrl) -> Result<CrlReport, Invalid> {
    let canonical = canonical_json_without(&input.body, &["signature"])?;
    let body: Body = serde_path_to_error::deserialize(&input.body)?;
    Ok(CrlReport {
        signature_valid: verifies(&input.public_key, canonical.as_bytes(), &input.signature),
        entries_ordered: body.entries.is_sorted(),
        signature: input.private_seed_hex.map(|seed| sign(&seed, &canonical)).transpose()?,
        canonical_for_signing: canonical,
    })
}

fn sign(seed_hex: &str, message: &str) -> Result<String, Invalid> {
    let seed = hex::FromHex::from_hex(seed_hex)
        .map_err(|cause| Invalid::new(format_args!("private_seed_hex is not 32 bytes of hex: {cause}")))?;
    Ok(common::sign(&SigningKey::from_bytes(&seed), message))
}
