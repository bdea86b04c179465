//! Certificate renewal (NIP §6.1, §6.2).

use std::{collections::BTreeSet, ops::RangeInclusive};

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{codes, scope};
use crate::{
    Invalid,
    suites::nps::common::{MaybeRejection, Time},
};

const STANDARD_WINDOW: SignedDuration = SignedDuration::from_hours(7 * 24);
const EDGE_VALIDITY: RangeInclusive<SignedDuration> =
    SignedDuration::from_hours(1)..=SignedDuration::from_hours(24);

/// Whether a certificate may be renewed yet (NIP-P19-01).
#[derive(Deserialize, JsonSchema)]
pub(super) struct RenewalTiming {
    /// The certificate's profile.
    profile: CertificateProfile,
    /// The current time.
    now: Option<Time>,
    /// The certificate's expiry.
    not_after: Option<Time>,
    /// The time left, in place of `now` and `not_after`.
    remaining_seconds: Option<i64>,
    /// The whole lifetime. Required for a short-lived edge certificate.
    original_validity_seconds: Option<i64>,
}

/// A `standard` certificate renews in its last seven days, a `short-lived-edge` one in its last quarter.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum CertificateProfile {
    Standard,
    ShortLivedEdge,
}

/// The renewal window.
#[derive(Serialize, JsonSchema)]
pub(super) struct RenewalWindow {
    /// Whether the certificate may be renewed now.
    renewal_open: bool,
    /// The length of the window, rounded down.
    window_seconds: i64,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn window(input: RenewalTiming) -> Result<RenewalWindow, Invalid> {
    let remaining = match (input.remaining_seconds, input.now.zip(input.not_after)) {
        (Some(seconds), _) => SignedDuration::from_secs(seconds),
        (None, Some((now, not_after))) => not_after.0.duration_since(now.0),
        (None, None) => return Err(Invalid::new("give `remaining_seconds`, or `now` and `not_after`")),
    };
    let (window, validity_allowed) = match input.profile {
        CertificateProfile::Standard => (STANDARD_WINDOW, true),
        CertificateProfile::ShortLivedEdge => {
            let validity =
                input.original_validity_seconds.map(SignedDuration::from_secs).ok_or_else(|| {
                    Invalid::new("a short-lived-edge profile needs `original_validity_seconds`")
                })?;
            (validity / 4, EDGE_VALIDITY.contains(&validity))
        }
    };
    // §6.1 rule 1 bounds the validity, and NIP-P19-02 renews only an unexpired certificate.
    let rejection = codes::CA_SESSION_VALIDITY_INVALID
        .unless(validity_allowed)
        .and(codes::CERT_EXPIRED.unless(remaining.is_positive()))
        .and(codes::CA_RENEWAL_TOO_EARLY.unless(remaining <= window))
        .err();
    Ok(RenewalWindow {
        renewal_open: rejection.is_none(),
        window_seconds: window.as_secs(),
        rejection: rejection.into(),
    })
}

/// Whether a renewal keeps the identity and adds no authority (NIP-P19-02).
#[derive(Deserialize, JsonSchema)]
pub(super) struct RenewalRequest {
    /// The certificate that is held.
    current: Authority,
    /// The certificate that is asked for. What it leaves out is carried over.
    requested: Authority,
}

/// Who a certificate names, and what it allows.
#[derive(Deserialize, JsonSchema)]
struct Authority {
    /// The capabilities.
    #[serde(default)]
    capabilities: BTreeSet<String>,
    /// `nwp://` patterns, as in `scope.nodes`.
    #[serde(default)]
    scope: BTreeSet<String>,
    /// The NID, which may not change.
    nid: Option<String>,
    /// The subject, which may not change.
    subject: Option<String>,
    /// The assurance level, which may not change.
    assurance_level: Option<String>,
    /// The lineage, which may not change.
    lineage: Option<Value>,
}

/// The CA's answer to a renewal.
#[derive(Serialize, JsonSchema)]
pub(super) struct Issuance {
    /// Whether the CA issues the certificate.
    issued: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn issue(RenewalRequest { current, requested }: RenewalRequest) -> Result<Issuance, Invalid> {
    fn kept<T: PartialEq>(current: Option<T>, requested: Option<T>) -> bool {
        requested.is_none() || requested == current
    }
    let issued = requested.capabilities.is_subset(&current.capabilities)
        && scope::nodes_contain(&current.scope, &requested.scope)?
        && kept(current.nid, requested.nid)
        && kept(current.subject, requested.subject)
        && kept(current.assurance_level, requested.assurance_level)
        && kept(current.lineage, requested.lineage);
    Ok(Issuance { issued, rejection: codes::CA_SCOPE_EXPANSION_DENIED.unless(issued).err().into() })
}

/// A renewal under an idempotency key that may have been used before (NIP-P19-03, NIP-P19-04).
#[derive(Deserialize, JsonSchema)]
pub(super) struct RenewalRetry {
    /// The digest of this request.
    canonical_digest: String,
    /// What the CA holds under the request's idempotency key.
    recorded: Option<RecordedRenewal>,
}

/// An earlier renewal.
#[derive(Deserialize, JsonSchema)]
struct RecordedRenewal {
    /// The digest of that request.
    canonical_digest: String,
    /// The serial that it was given.
    serial: String,
    /// `false` if the serial was never committed, and so never issued. Default: `true`.
    committed: Option<bool>,
}

/// What the retry yields.
#[derive(Serialize, JsonSchema)]
pub(super) struct RetryOutcome {
    /// The recorded serial, if that is the answer.
    serial: Option<String>,
    /// How many certificates this request issues: 0 or 1.
    new_issue_count: u8,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn retry(RenewalRetry { canonical_digest, recorded }: RenewalRetry) -> RetryOutcome {
    let (serial, new_issue_count, rejection) = match recorded {
        Some(it) if it.canonical_digest != canonical_digest => (None, 0, Some(codes::CA_SERIAL_DUPLICATE)),
        Some(it) if it.committed != Some(false) => (Some(it.serial), 0, None),
        _ => (None, 1, None),
    };
    RetryOutcome { serial, new_issue_count, rejection: rejection.into() }
}

/// The expiry of a TLS ticket after its certificate is replaced, which extends nothing (NIP-P19-05).
#[derive(Deserialize, JsonSchema)]
pub(super) struct TicketBinding {
    /// The expiry of the certificate under which the ticket was issued.
    old_cert_not_after: Time,
    /// The ticket's own expiry.
    old_ticket_not_after: Time,
}

/// When the ticket ends.
#[derive(Serialize, JsonSchema)]
pub(super) struct TicketExpiry {
    /// The earlier of the two expiries, in UTC.
    old_ticket_not_after: Time,
}

pub(super) fn bound_ticket(input: TicketBinding) -> TicketExpiry {
    TicketExpiry { old_ticket_not_after: input.old_ticket_not_after.min(input.old_cert_not_after) }
}
