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

use super::page::{self, Page};
use super::render::{self, Seal};
use super::{Family, Level, Manifest, Prerequisite, Rule, parse, rules};

/// What the attestation states beyond the manifest.
#[derive(Debug, Clone, Default)]
pub struct Details {
    /// Where the implementation's source is.
    pub repository: Option<String>,
    /// Its licence, as an SPDX identifier.
    pub license: Option<String>,
    /// What shows that it passed L1. An L2 attestation needs this.
    pub l1: Option<Prerequisite>,
    /// The families of L2 that are claimed alone. With none, the claim is full.
    pub families: Vec<Family>,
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
    /// Its suite.
    pub level: Level,
    /// What the page says of L1, still escaped, if it says anything.
    pub l1: Option<String>,
    /// Whether the peer is the implementation itself. [`sign`] refuses that, but other pages may have it.
    pub is_own_peer: bool,
    /// The manifest's SHA-256, in hex.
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

/// The text of `NPS-NODE-L1-CERTIFIED.md` or `NPS-NODE-L2-CERTIFIED.md`, if the manifest supports the claim.
pub fn sign(
    manifest: &Value,
    key: &SigningKey,
    details: &Details,
    now: jiff::Timestamp,
) -> Result<String, Error> {
    let level = Level::of(manifest);
    let claim = claim(manifest, rules::check(manifest).objections(&details.families))?;
    match (level, &details.l1) {
        (Level::L1, None) => {}
        (Level::L1, Some(_)) => return Err("an L1 attestation has no L1 prerequisite".to_owned().into()),
        (Level::L2, None) => return Err(format!("L2 rests on L1 (§1): {}", Prerequisite::FORMS).into()),
        (Level::L2, Some(l1)) => l1.check(&claim.iut, &key.verifying_key(), now)?,
    }
    let digest = hex::encode(digest(manifest));
    let seal = Seal {
        public_key: hex::encode(key.verifying_key()),
        signature: hex::encode(key.sign(digest.as_bytes()).to_bytes()),
        digest,
        signed_at: format!("{now:.0}"),
    };
    let body = render::page(manifest, &claim, details, &seal);
    let signature = key.sign(&page_message(level, &Page::read(&body)));
    Ok(page::with_signature(&body, &BASE64_STANDARD.encode(signature.to_bytes())))
}

/// Checks an attestation: its signatures, its manifest's rules, and that it shows what the manifest says.
///
/// Without a `pinned` key this shows only that the page is whole, since anyone can sign one. A page that
/// claims only some families is refused.
pub fn verify(text: &str, pinned: Option<&VerifyingKey>, coverage: Coverage) -> Result<Verified, Error> {
    verify_families(text, pinned, coverage, &[])
}

/// Like [`verify`], but asks only that the page attests these families or, with none, makes a full claim.
pub fn verify_families(
    text: &str,
    pinned: Option<&VerifyingKey>,
    coverage: Coverage,
    families: &[Family],
) -> Result<Verified, Error> {
    let page = Page::read(text);
    let manifest =
        parse(&page.manifest()?).map_err(|error| format!("the embedded manifest cannot be read: {error}"))?;
    let key = VerifyingKey::from_bytes(&hex_field(&page, page::PUBLIC_KEY)?)
        .map_err(|_| "the root public key is not an Ed25519 key".to_owned())?;
    let (level, digest) = (Level::of(&manifest), digest(&manifest));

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
        reasons.extend(check_page_signature(level, &key, &page).err());
    }
    let claimed = page.families()?;
    if !claimed.is_empty() && (families.is_empty() || families.iter().any(|family| !claimed.contains(family)))
    {
        let names = Family::join(&claimed, " and ");
        reasons.push(format!("the page makes no full claim: it attests only the family {names}"));
        return Err(Error { reasons });
    }
    let mut assessment = rules::check(&manifest);
    // Pages that were signed without this rule stay valid, and the caller is told.
    let is_own_peer = assessment.problems.extract_if(.., |problem| problem.rule == Rule::OwnPeer).count() > 0;
    let mut objections = assessment.objections(&claimed);
    if objections.is_empty() && !families.is_empty() {
        objections = assessment.objections(families);
    }
    match claim(&manifest, objections) {
        Ok(claim) => {
            reasons.extend(page.disagreements(&claim));
            if reasons.is_empty() {
                return Ok(Verified {
                    manifest: claim,
                    level,
                    l1: page.field(page::L1).ok().filter(|l1| *l1 != render::NOT_STATED).map(String::from),
                    is_own_peer,
                    digest: hex::encode(digest),
                    public_key: hex::encode(key),
                });
            }
        }
        Err(error) => reasons.extend(error.reasons),
    }
    Err(Error { reasons })
}

/// The manifest as typed data, if there are no objections to it.
fn claim(manifest: &Value, objections: Vec<String>) -> Result<Manifest, Error> {
    if !objections.is_empty() {
        return Err(Error { reasons: objections });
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

fn check_page_signature(level: Level, key: &VerifyingKey, page: &Page<'_>) -> Result<(), String> {
    let encoded = page.signature().ok_or(
        "the page does not end with a page signature, so the text around the manifest may have been edited",
    )?;
    BASE64_STANDARD
        .decode(encoded)
        .ok()
        .and_then(|bytes| Signature::from_slice(&bytes).ok())
        .and_then(|signature| key.verify_strict(&page_message(level, page), &signature).ok())
        .ok_or_else(|| "the page signature is not valid: the page was edited after it was signed".to_owned())
}

/// The first line keeps a page's signature from being taken for any other that the root key makes.
fn page_message(level: Level, page: &Page<'_>) -> Vec<u8> {
    format!("{} attestation page\n{}", level.profile(), page.signed_text()).into_bytes()
}
