//! IdentFrames: their signed form, and the verification flow (NIP §5.1, §7, §7.6).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    cache::Revoked,
    codes,
    frame::{Frame, FrameType, Serial, Signed, Standing, canonical_keys},
    phase3::{Attestation, Claims},
    revocation::{self, RevocationPolicy},
    scope::Scope,
    trust::{self, Grant, TrustFrame},
};
use crate::{
    Invalid,
    suites::nps::{
        common::{MaybeRejection, Nid, Rejection, Time},
        nwp,
    },
};

const FRAME_TYPE: u8 = 0x20;
/// NIP §5.1.
pub(crate) const UNSIGNED: [&str; 4] = ["signature", "metadata", "cert_format", "cert_chain"];
/// NIP §5.1.3.
const SESSION_FIELDS: [&str; 3] = ["parent_nid", "group_nid", "session_id"];
const MAX_PURPOSE_BYTES: usize = 256;

/// Canonicalises an IdentFrame and takes it through the verification flow (NIP §5.1, §7). A step runs
/// when the input gives what it needs. A `cert_chain` is not decoded.
#[derive(Deserialize, JsonSchema)]
pub(super) struct IdentCheck {
    /// The frame as it arrived.
    ident_frame: Option<Frame>,
    /// In place of `ident_frame`: one that was changed after signing, and so fails step 3 if no key is given.
    ident_frame_after_tamper: Option<Frame>,
    #[serde(flatten)]
    verifier: Verifier,
}

/// What the receiving node knows and requires.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Verifier {
    /// Step 1: the current time.
    verification_time: Option<Time>,
    /// Step 2: the NIDs of the trusted CAs.
    trusted_issuers: Option<BTreeSet<String>>,
    /// Step 2: a grant to the frame's issuer, for when that issuer is not trusted directly.
    trust_grant: Option<Grant>,
    /// Step 3: the key of `issued_by`. Without it, no frame is admitted, though no error need be found.
    issuer_public_key: Option<String>,
    #[serde(flatten)]
    attestation: Attestation,
    /// Step 3a: the standing of `lineage.parent_nid`. Default: `good`.
    #[serde(default)]
    parent_status: Standing,
    /// Step 4: the revocation sources and their answers.
    revocation: Option<RevocationPolicy>,
    /// Step 5: the capabilities that the node requires.
    #[serde(default)]
    required_capabilities: BTreeSet<String>,
    /// Step 6: the URL that the request asks for.
    target_node: Option<String>,
}

#[derive(Deserialize)]
struct IdentFrame {
    frame: FrameType,
    nid: String,
    #[serde(rename = "pub_key")]
    _pub_key: String,
    scope: Scope,
    issued_by: String,
    #[serde(rename = "issued_at")]
    _issued_at: Time,
    #[serde(deserialize_with = "Time::expiry")]
    expires_at: Time,
    serial: Serial,
    cert_format: Option<String>,
    cert_chain: Option<Vec<String>>,
    lineage: Option<Frame>,
    #[serde(flatten)]
    claims: Claims,
}

/// What the node finds out about an IdentFrame.
#[derive(Serialize, JsonSchema)]
pub(super) struct IdentReport {
    #[serde(flatten)]
    signed: Signed,
    /// Whether the signed text lacks `metadata`.
    metadata_excluded: bool,
    /// Whether the signed text holds `lineage`.
    canonical_for_signing_includes_lineage: bool,
    /// The members of `lineage`, in the order of the signed text.
    lineage_keys_in_canonical_order: Vec<String>,
    /// Those of `parent_nid`, `group_nid` and `session_id` that `lineage` lacks, in that order.
    session_only_fields_absent: Vec<&'static str>,
    /// The frame's assurance level: `anonymous` if it gives none, and `null` if it gives an unknown one.
    assurance_level_effective: Option<&'static str>,
    /// Whether the frame is admitted: no step fails, and the signature verifies.
    r#match: bool,
    /// The step of NIP §7 that failed, with 3 for step 3a. An unknown assurance level fails before step 1.
    failed_step: Option<u8>,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

struct Failure {
    step: Option<u8>,
    rejection: Rejection,
}

fn at_step(step: u8) -> impl Fn(Rejection) -> Failure {
    move |rejection| Failure { step: Some(step), rejection }
}

/// An IdentFrame with all that can be [`Invalid`] worked out first, so that `verify` can only reject.
struct Evidence<'a> {
    frame: IdentFrame,
    signed: Signed,
    grant: Option<(&'a Grant, Signed)>,
    revoked: Option<Rejection>,
    cache: Option<&'a Revoked>,
}

/// What the receiver knows of a frame's past.
pub(super) struct History<'a> {
    /// The local cache of revocations, which is the first source of step 4.
    pub(super) cache: Option<&'a Revoked>,
    pub(super) tampered: bool,
}

pub(super) fn evaluate(input: IdentCheck) -> Result<IdentReport, Invalid> {
    let (frame, tampered) = match (&input.ident_frame, &input.ident_frame_after_tamper) {
        (Some(frame), None) => (frame, false),
        (None, Some(frame)) => (frame, true),
        _ => return Err(Invalid::new("give one of `ident_frame` and `ident_frame_after_tamper`")),
    };
    input.verifier.report(frame, &History { cache: None, tampered })
}

impl Verifier {
    pub(super) fn report(&self, raw: &Frame, history: &History) -> Result<IdentReport, Invalid> {
        // NIP has no error code for an IdentFrame that cannot be read.
        let frame: IdentFrame = serde_path_to_error::deserialize(raw)
            .map_err(|cause| Invalid::new(format_args!("not an IdentFrame: {cause}")))?;
        frame.scope.check_cost(self.target_node.as_ref())?;
        self.trust_grant.iter().try_for_each(|grant| grant.check_cost(self.target_node.as_ref()))?;
        let live = self.revocation.as_ref().map(RevocationPolicy::consult).transpose()?;
        let mut signed = Signed::new(raw, &UNSIGNED, self.issuer_public_key.as_deref())?;
        signed.refuted |= history.tampered && self.issuer_public_key.is_none();
        let cache = history.cache;
        let revoked_in_cache =
            cache.is_some_and(|it| it.covers_certificate(&frame.nid, &frame.serial, &frame.issued_by));
        let evidence = Evidence {
            signed,
            cache,
            grant: self.trust_grant.as_ref().map(|it| it.signed().map(|signed| (it, signed))).transpose()?,
            revoked: revoked_in_cache.then_some(codes::CERT_REVOKED).or(live.and_then(|it| it.rejection)),
            frame,
        };
        let failure = self.verify(&evidence).err();

        let Evidence { frame, signed, .. } = evidence;
        let lineage = frame.lineage.unwrap_or_default();
        Ok(IdentReport {
            metadata_excluded: !signed.includes("metadata"),
            canonical_for_signing_includes_lineage: signed.includes("lineage"),
            r#match: failure.is_none() && signed.signature_valid,
            signed,
            lineage_keys_in_canonical_order: canonical_keys(&lineage),
            session_only_fields_absent: SESSION_FIELDS
                .into_iter()
                .filter(|it| !lineage.contains_key(*it))
                .collect(),
            assurance_level_effective: frame.claims.assurance_level().ok(),
            failed_step: failure.as_ref().and_then(|it| it.step),
            rejection: failure.map(|it| it.rejection).into(),
        })
    }

    /// NIP §7.6, "Verification order".
    fn verify(&self, evidence: &Evidence) -> Result<(), Failure> {
        let (frame, now) = (&evidence.frame, self.verification_time);
        frame.claims.assurance_level().map_err(|rejection| Failure { step: None, rejection })?;

        codes::CERT_EXPIRED.unless(now.is_none_or(|now| now < frame.expires_at)).map_err(at_step(1))?;
        let grant = self.trust_path(evidence).map_err(at_step(2))?;

        let parent_stands = frame.parent().is_none_or(|parent| {
            self.parent_status == Standing::Good
                && !parent.as_str().is_some_and(|nid| evidence.is_revoked(nid))
        });
        // A CA must not sign an ill-formed frame, so its signature on one is worth nothing.
        codes::CERT_SIGNATURE_INVALID
            .unless(!evidence.signed.refuted && frame.is_well_formed())
            .and(self.attestation.enforce(&frame.claims, now))
            .and(codes::CERT_PARENT_REVOKED.unless(parent_stands))
            .map_err(at_step(3))?;

        evidence.revoked.map_or(Ok(()), Err).map_err(at_step(revocation::STEP))?;

        let required = &self.required_capabilities;
        let granted = grant.as_ref().is_none_or(|grant| required.is_subset(&grant.trust_scope));
        codes::CERT_CAPABILITY_MISSING
            .unless(granted && required.is_subset(&frame.claims.capabilities))
            .map_err(at_step(5))?;

        let Some(url) = &self.target_node else { return Ok(()) };
        nwp::errors::AUTH_NID_SCOPE_VIOLATION
            .unless(frame.scope.covers_node(url))
            .and(grant.map_or(Ok(()), |grant| trust::check_node(&grant.nodes, url)))
            .map_err(at_step(6))
    }

    /// The grant under which the issuer is trusted, or `None` if it needs none.
    fn trust_path(&self, evidence: &Evidence) -> Result<Option<TrustFrame>, Rejection> {
        let issuer = &evidence.frame.issued_by;
        let Some(trusted) = self.trusted_issuers.as_ref().filter(|all| !all.contains(issuer)) else {
            return Ok(None);
        };
        let (grant, signed) = evidence.grant.as_ref().ok_or(codes::CERT_UNTRUSTED_ISSUER)?;
        // NIP §7: a grant that fails its own checks is reported with its own code.
        let terms = grant.verify(signed, self.verification_time)?;
        // An issuer is not trusted on a grant that nobody has verified.
        codes::TRUST_FRAME_INVALID.unless(signed.signature_valid)?;
        codes::TRUST_FRAME_GRANTOR_REVOKED.unless(!evidence.is_revoked(&terms.grantor_nid))?;
        codes::CERT_UNTRUSTED_ISSUER
            .unless(terms.grantee_ca == *issuer && trusted.contains(&terms.grantor_nid))?;
        Ok(Some(terms))
    }
}

impl Evidence<'_> {
    fn is_revoked(&self, nid: &str) -> bool {
        self.cache.is_some_and(|cache| cache.covers_party(nid))
    }
}

impl IdentFrame {
    fn parent(&self) -> Option<&Value> {
        self.lineage.as_ref()?.get("parent_nid")
    }

    fn is_well_formed(&self) -> bool {
        // §5.1 requires `cert_format`, but its own example and every published frame leave it out.
        let chain_fits_format = match self.cert_format.as_deref() {
            None | Some("raw-pubkey") => self.cert_chain.is_none(),
            Some("x509-der") => self.cert_chain.as_ref().is_some_and(|chain| !chain.is_empty()),
            Some(_) => false,
        };
        self.frame.is(FRAME_TYPE)
            && [&self.nid, &self.issued_by].iter().all(|nid| Nid::parse(nid).is_some())
            && chain_fits_format
            && self.lineage.as_ref().is_none_or(is_lineage)
    }
}

/// NIP §5.1.3.
fn is_lineage(lineage: &Frame) -> bool {
    let text = |member| lineage.get(member).and_then(Value::as_str);
    let complete = match text("role") {
        Some("group") => true,
        Some("session") => SESSION_FIELDS.into_iter().all(|member| text(member).is_some()),
        _ => false,
    };
    complete && text("purpose").is_none_or(|purpose| purpose.len() <= MAX_PURPOSE_BYTES)
}
