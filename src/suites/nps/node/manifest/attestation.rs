//! Signing a manifest, and verifying the page that results.
//!
//! The suite's signature covers the manifest alone, which leaves the tables that people read open to
//! editing. So the page ends with a second signature, by the same key, over all the text above it.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::document::Manifest;
use super::page::{self, Page, Seal};
use super::{parse, rules};

/// Keeps a page's signature from being taken for any other that the root key makes.
const PAGE_CONTEXT: &str = "NPS-Node-L2 attestation page\n";

/// What the attestation states beyond the manifest.
#[derive(Debug, Clone, Default)]
pub struct Details {
    /// Where the implementation's source is.
    pub repository: Option<String>,
    /// Its licence, as an SPDX identifier.
    pub license: Option<String>,
    /// The address of its L1 attestation, or the date on which it passed L1.
    pub l1: Option<String>,
    /// Where the peer came from.
    pub peer_source: Option<String>,
    /// Deviations and caveats.
    pub notes: Option<String>,
}

/// How much of a page must be signed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// All of it, as [`sign`] does.
    Page,
    /// The manifest, as the suite's template asks. For attestations that were made by other means.
    Manifest,
}

/// An attestation that holds.
#[derive(Debug, Clone)]
pub struct Verified {
    /// The manifest that was signed.
    pub manifest: Manifest,
    /// Its SHA-256, in hex.
    pub digest: String,
    /// The signer's public key, in hex.
    pub public_key: String,
}

/// Why a manifest cannot be signed, or an attestation does not hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// Every reason found.
    pub reasons: Vec<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reasons.join("\n"))
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(reason: String) -> Self {
        Self { reasons: vec![reason] }
    }
}

/// The SHA-256 of the manifest's RFC 8785 form, unknown members included.
pub fn digest(manifest: &Value) -> [u8; 32] {
    let canonical = serde_jcs::to_vec(manifest).expect("every JSON value has a canonical form");
    Sha256::digest(canonical).into()
}

/// The text of `NPS-NODE-L2-CERTIFIED.md` for a manifest that makes a full claim.
pub fn sign(
    manifest: &Value,
    key: &SigningKey,
    details: &Details,
    now: jiff::Timestamp,
) -> Result<String, Error> {
    let claim = full_claim(manifest)?;
    let digest = hex::encode(digest(manifest));
    let seal = Seal {
        public_key: hex::encode(key.verifying_key()),
        signature: hex::encode(key.sign(digest.as_bytes()).to_bytes()),
        digest,
        signed_at: format!("{now:.0}"),
    };
    let body = page::render(manifest, &claim, details, &seal);
    let signature = key.sign(&page_message(&Page::read(&body)));
    Ok(page::close(&body, &BASE64_STANDARD.encode(signature.to_bytes())))
}

/// Checks an attestation: its signatures, its manifest's rules, and that it shows what the manifest says.
///
/// Without a `pinned` key this shows only that the page is whole, since anyone can sign one.
pub fn verify(text: &str, pinned: Option<&VerifyingKey>, coverage: Coverage) -> Result<Verified, Error> {
    let page = Page::read(text);
    let manifest =
        parse(&page.manifest()?).map_err(|error| format!("the embedded manifest cannot be read: {error}"))?;
    let key = VerifyingKey::from_bytes(&hex_field(&page, page::PUBLIC_KEY)?)
        .map_err(|_| "the root public key is not an Ed25519 key".to_owned())?;
    let digest = digest(&manifest);

    let mut reasons = Vec::new();
    if let Some(pinned) = pinned.filter(|pinned| **pinned != key) {
        let (shown, pinned) = (hex::encode(key), hex::encode(pinned));
        reasons.push(format!("the root public key is {shown}, not the pinned {pinned}"));
    }
    if hex_field(&page, page::DIGEST)? != digest {
        reasons.push(format!("the manifest's SHA-256 is {}, not the one shown", hex::encode(digest)));
    }
    if page.field(page::ALGORITHM)? != "Ed25519" {
        reasons.push("the signature algorithm is not Ed25519".to_owned());
    }
    let signature = Signature::from_bytes(&hex_field(&page, page::SIGNATURE)?);
    reasons.extend(check_manifest_signature(&key, &digest, &signature).err());
    if coverage == Coverage::Page {
        reasons.extend(check_page_signature(&key, &page).err());
    }
    match full_claim(&manifest) {
        Ok(claim) => {
            reasons.extend(page.disagreements(&claim));
            if reasons.is_empty() {
                return Ok(Verified {
                    manifest: claim,
                    digest: hex::encode(digest),
                    public_key: hex::encode(key),
                });
            }
        }
        Err(error) => reasons.extend(error.reasons),
    }
    Err(Error { reasons })
}

fn full_claim(manifest: &Value) -> Result<Manifest, Error> {
    let problems = rules::check(manifest).problems;
    if !problems.is_empty() {
        return Err(Error { reasons: problems.iter().map(ToString::to_string).collect() });
    }
    // The rules take 22.0 for 22 and the types do not; the canonical form spells it 22.
    serde_jcs::to_string(manifest)
        .and_then(|canonical| serde_json::from_str::<Value>(&canonical))
        .and_then(Manifest::deserialize)
        .map_err(|error| error.to_string().into())
}

fn hex_field<const BYTES: usize>(page: &Page<'_>, field: page::Field) -> Result<[u8; BYTES], String> {
    let mut bytes = [0; BYTES];
    hex::decode_to_slice(page.field(field)?, &mut bytes)
        .map_err(|_| format!("{field} is not {} hex characters", BYTES * 2))?;
    Ok(bytes)
}

/// The template's instruction signs the digest as hex text, but its table can be read another way.
fn check_manifest_signature(key: &VerifyingKey, digest: &[u8], signature: &Signature) -> Result<(), String> {
    let signs = |message: &[u8]| key.verify_strict(message, signature).is_ok();
    let hex = hex::encode(digest);
    if signs(hex.as_bytes()) {
        return Ok(());
    }
    let other_reading = if signs(digest) {
        "it would be valid over the raw digest (32 bytes)"
    } else if signs(hex.to_uppercase().as_bytes()) {
        "it would be valid over upper-case hex"
    } else if signs(format!("{hex}\n").as_bytes()) {
        "it would be valid with a line feed after them"
    } else {
        "no other reading of the template makes it valid"
    };
    Err(format!(
        "the signature is not valid over the 64 lower-case hex characters of the manifest's SHA-256; \
         {other_reading}"
    ))
}

fn check_page_signature(key: &VerifyingKey, page: &Page<'_>) -> Result<(), String> {
    let encoded = page.signature().ok_or(
        "the page does not end with a page signature, so the text around the manifest may have been edited",
    )?;
    BASE64_STANDARD
        .decode(encoded)
        .ok()
        .and_then(|bytes| Signature::from_slice(&bytes).ok())
        .and_then(|signature| key.verify_strict(&page_message(page), &signature).ok())
        .ok_or_else(|| "the page signature is not valid: the page was edited after it was signed".to_owned())
}

fn page_message(page: &Page<'_>) -> Vec<u8> {
    format!("{PAGE_CONTEXT}{}", page.signed_text()).into_bytes()
}
