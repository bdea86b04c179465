//! An IdentFrame's claims against what its certificate attests (NIP §5.1.1, §7.5, NIP-P19-10).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codes;
use crate::suites::nps::common::{Rejection, Time};

const ASSURANCE_LEVELS: [&str; 3] = ["anonymous", "attested", "verified"];
const ASSURANCE_OID: &str = "1.3.6.1.4.1.65715.2.1";

/// The members of an IdentFrame that a certificate can attest.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Claims {
    /// Default: `anonymous`.
    assurance_level: Option<String>,
    /// The roles that the frame claims.
    #[serde(default)]
    node_roles: BTreeSet<String>,
    /// The capabilities that the frame claims.
    #[serde(default)]
    pub(super) capabilities: BTreeSet<String>,
    /// A stapled OCSP response. It is not decoded: `ocsp_staple_next_update` gives its expiry.
    ocsp_staple: Option<String>,
}

impl Claims {
    /// NIP §5.1.1: an absent level is the lowest, and an unknown one is never demoted to it.
    pub(super) fn assurance_level(&self) -> Result<&'static str, Rejection> {
        let Some(claimed) = &self.assurance_level else { return Ok(ASSURANCE_LEVELS[0]) };
        ASSURANCE_LEVELS.into_iter().find(|level| level == claimed).ok_or(codes::ASSURANCE_UNKNOWN)
    }
}

/// What the receiver knows of the certificate, and whether it enforces it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Attestation {
    /// Whether a failed Phase-3 check rejects the frame.
    #[serde(default)]
    phase3_enforcement: bool,
    /// The certificate's attestation extensions. Without any, no Phase-3 check applies.
    #[serde(default)]
    certificate_extensions: CertificateExtensions,
    /// Another way to give `id-nid-assurance-level`.
    x509_extension: Option<X509Extension>,
    /// The `nextUpdate` of the frame's `ocsp_staple`.
    ocsp_staple_next_update: Option<Time>,
}

/// The decoded attestation extensions of an X.509 NID certificate.
#[derive(Default, Deserialize, JsonSchema)]
struct CertificateExtensions {
    /// `id-nid-assurance-level`.
    #[serde(alias = "id-nid-assurance-level")]
    assurance_level: Option<String>,
    /// `id-nps-node-roles`.
    #[serde(alias = "id-nps-node-roles")]
    node_roles: Option<BTreeSet<String>>,
    /// `id-nps-capabilities`.
    #[serde(alias = "id-nps-capabilities")]
    capabilities: Option<BTreeSet<String>>,
}

/// One extension of the certificate.
#[derive(Deserialize, JsonSchema)]
struct X509Extension {
    /// `1.3.6.1.4.1.65715.2.1`. Any other extension is ignored.
    oid: String,
    /// The decoded value.
    value: String,
}

impl Attestation {
    /// The first failed check, if checks are enforced.
    pub(super) fn enforce(&self, claims: &Claims, now: Option<Time>) -> Result<(), Rejection> {
        match self.failures(claims, now).first() {
            Some((_, rejection)) if self.phase3_enforcement => Err(*rejection),
            _ => Ok(()),
        }
    }

    /// The failed checks with their fields, in the order of the table in NIP §7.5.
    fn failures(&self, claims: &Claims, now: Option<Time>) -> Vec<(&'static str, Rejection)> {
        let CertificateExtensions { assurance_level, node_roles, capabilities } =
            &self.certificate_extensions;
        let by_oid = self.x509_extension.as_ref().filter(|it| it.oid == ASSURANCE_OID).map(|it| &it.value);
        let level = assurance_level.as_ref().or(by_oid);
        if level.is_none() && node_roles.is_none() && capabilities.is_none() {
            return Vec::new();
        }
        let level_agrees = level.is_none_or(|level| claims.assurance_level() == Ok(level));
        let roles_attested = node_roles.as_ref().is_none_or(|all| claims.node_roles.is_subset(all));
        let capabilities_attested =
            capabilities.as_ref().is_none_or(|all| claims.capabilities.is_subset(all));
        let staple_current = claims.ocsp_staple.as_ref().is_some_and(|staple| !staple.is_empty())
            && now.zip(self.ocsp_staple_next_update).is_none_or(|(now, next_update)| now < next_update);
        [
            (level_agrees, "assurance_level", codes::ASSURANCE_MISMATCH),
            (roles_attested, "node_roles", codes::CERT_NODE_ROLES_MISMATCH),
            (capabilities_attested, "capabilities", codes::CERT_CAPABILITIES_EXCEEDED),
            (staple_current, "ocsp_staple", codes::OCSP_STAPLE_EXPIRED),
        ]
        .into_iter()
        .filter_map(|(passed, field, rejection)| (!passed).then_some((field, rejection)))
        .collect()
    }
}

/// Lists the Phase-3 checks that would reject a frame (NIP-P19-10).
#[derive(Deserialize, JsonSchema)]
pub(super) struct AdvisoryCheck {
    /// The frame's claims.
    ident: Claims,
    /// The current time, for the staple's expiry.
    now: Option<Time>,
    #[serde(flatten)]
    attestation: Attestation,
}

/// What Phase 3 would do with the frame.
#[derive(Serialize, JsonSchema)]
pub(super) struct Advisory {
    /// `false` only if there are findings and `phase3_enforcement` is on.
    accepted_current_request: bool,
    /// The failed checks, sorted by field.
    findings: Vec<Finding>,
    /// Whether the evaluation changed the receiver's policy or state, which NIP-P19-10 forbids.
    state_mutated: bool,
}

/// A failed Phase-3 check.
#[derive(Serialize, JsonSchema)]
struct Finding {
    /// The member of the IdentFrame.
    field: &'static str,
    /// The code with which Phase 3 rejects it.
    error: &'static str,
}

pub(super) fn advise(AdvisoryCheck { ident, now, attestation }: AdvisoryCheck) -> Advisory {
    let mut failures = attestation.failures(&ident, now);
    failures.sort_by_key(|(field, _)| *field);
    Advisory {
        accepted_current_request: attestation.enforce(&ident, now).is_ok(),
        findings: failures.into_iter().map(|(field, it)| Finding { field, error: it.error }).collect(),
        state_mutated: false,
    }
}
