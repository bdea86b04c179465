//! Live revocation checks, and the cache of their results (NIP §7.6, §7.7).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codes;
use crate::{
    Invalid,
    suites::nps::common::{MaybeRejection, Rejection, Time},
};

/// Live revocation is this step of the verification flow (NIP §7).
pub(super) const STEP: u8 = 4;

/// Consults revocation sources in their fixed order, up to the first that rejects (NIP §7.6, §7.7).
#[derive(Deserialize, JsonSchema)]
pub(super) struct RevocationPolicy {
    /// Default: `if_configured`.
    #[serde(default)]
    revocation_mode: RevocationMode,
    /// Whether to carry on when the OCSP endpoint is unavailable.
    #[serde(default)]
    ocsp_fail_open: bool,
    /// The current time. Required if a source has `this_update` or `next_update`.
    now: Option<Time>,
    /// The configured sources, in any order, each with the answer that it would give.
    sources: Vec<RevocationSource>,
}

/// Whether a verifier without revocation sources rejects (`required`) or carries on.
#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RevocationMode {
    #[default]
    IfConfigured,
    Required,
}

/// A configured source.
#[derive(Deserialize, JsonSchema)]
struct RevocationSource {
    /// Which source this is.
    source: SourceKind,
    #[serde(flatten)]
    result: RevocationResult,
}

/// The kinds of source, in the order in which they are consulted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SourceKind {
    LocalCrl,
    Callback,
    CaStore,
    Ocsp,
}

impl SourceKind {
    fn stale_diagnostic(self) -> &'static str {
        match self {
            Self::LocalCrl => "local_crl_stale",
            Self::Callback => "callback_stale",
            Self::CaStore => "ca_store_stale",
            Self::Ocsp => "ocsp_stale",
        }
    }
}

/// An answer about one certificate.
#[derive(Deserialize, JsonSchema)]
struct RevocationResult {
    /// What the answer says.
    outcome: RevocationOutcome,
    /// The first instant at which the answer is current.
    this_update: Option<Time>,
    /// The first instant at which it is stale.
    next_update: Option<Time>,
    /// Whether the answer's signature verified.
    signature_valid: Option<bool>,
}

/// A certificate's status, or `unavailable` for a time-out, a transport failure or a malformed reply.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RevocationOutcome {
    Good,
    Revoked,
    Unknown,
    #[serde(alias = "timeout", alias = "malformed")]
    Unavailable,
}

impl RevocationResult {
    /// NIP-P19-06.
    fn is_current(&self, now: Time) -> bool {
        self.this_update.is_none_or(|start| start <= now) && self.next_update.is_none_or(|end| now < end)
    }
}

/// The result of the revocation step.
#[derive(Serialize, JsonSchema)]
pub(super) struct RevocationDecision {
    /// Whether verification carries on.
    valid: bool,
    /// 4, the number of this step in NIP §7, if it fails.
    failed_step: Option<u8>,
    #[serde(flatten)]
    rejection: MaybeRejection,
    /// The sources that were asked, in order.
    consulted_sources: Vec<SourceKind>,
    /// For each source that was skipped as stale, its name followed by `_stale`.
    diagnostics: Vec<&'static str>,
}

#[derive(Default)]
pub(super) struct Consultation {
    consulted: Vec<SourceKind>,
    stale: Vec<SourceKind>,
    pub(super) rejection: Option<Rejection>,
}

pub(super) fn evaluate(policy: RevocationPolicy) -> Result<RevocationDecision, Invalid> {
    let Consultation { consulted, stale, rejection } = policy.consult()?;
    Ok(RevocationDecision {
        valid: rejection.is_none(),
        failed_step: rejection.map(|_| STEP),
        rejection: rejection.into(),
        consulted_sources: consulted,
        diagnostics: stale.into_iter().map(SourceKind::stale_diagnostic).collect(),
    })
}

impl RevocationPolicy {
    pub(super) fn consult(&self) -> Result<Consultation, Invalid> {
        let is_dated = |it: &RevocationSource| it.result.this_update.or(it.result.next_update).is_some();
        if self.now.is_none() && self.sources.iter().any(is_dated) {
            return Err(Invalid::new("`now` is required when a source has `this_update` or `next_update`"));
        }
        let mut consultation = Consultation::default();
        consultation.rejection = self.ask_in_order(&mut consultation).err();
        Ok(consultation)
    }

    fn ask_in_order(&self, log: &mut Consultation) -> Result<(), Rejection> {
        codes::OCSP_UNAVAILABLE
            .unless(self.revocation_mode == RevocationMode::IfConfigured || !self.sources.is_empty())?;
        let mut sources: Vec<_> = self.sources.iter().collect();
        sources.sort_by_key(|it| it.source);

        // NIP-P19-07: only a later, current answer makes up for a stale one.
        let mut awaits_current_answer = false;
        for RevocationSource { source, result } in sources {
            log.consulted.push(*source);
            // NIP-P19-08: `ocsp_fail_open` excuses a source that is unavailable, never a bad signature.
            codes::OCSP_UNAVAILABLE.unless(result.signature_valid != Some(false))?;
            match result.outcome {
                RevocationOutcome::Unavailable => {
                    codes::OCSP_UNAVAILABLE.unless(*source == SourceKind::Ocsp && self.ocsp_fail_open)?;
                }
                _ if self.now.is_some_and(|now| !result.is_current(now)) => {
                    log.stale.push(*source);
                    awaits_current_answer = true;
                }
                RevocationOutcome::Revoked => return Err(codes::CERT_REVOKED),
                RevocationOutcome::Unknown => return Err(codes::OCSP_UNKNOWN),
                RevocationOutcome::Good => awaits_current_answer = false,
            }
        }
        codes::REVOCATION_STATE_STALE.unless(!awaits_current_answer)
    }
}

/// A new answer arrives for a certificate whose status is cached (NIP-P19-09).
#[derive(Deserialize, JsonSchema)]
pub(super) struct CacheUpdate {
    /// The answer in the cache.
    cached: RevocationResult,
    /// The new answer. It counts only if `signature_valid` is `true`.
    incoming: RevocationResult,
    /// The current time, at which the new answer must be current.
    now: Option<Time>,
}

/// The cache after the update.
#[derive(Serialize, JsonSchema)]
pub(super) struct CacheState {
    /// Whether the new answer took the place of the cached one.
    cache_replaced: bool,
    /// What the cache now says.
    effective_outcome: RevocationOutcome,
}

pub(super) fn update_cache(CacheUpdate { cached, incoming, now }: CacheUpdate) -> CacheState {
    // Without a clock, the interval must at least hold its own start.
    let interval_valid = now.or(incoming.this_update).is_some_and(|now| incoming.is_current(now));
    let cache_replaced = incoming.signature_valid == Some(true)
        && incoming.outcome != RevocationOutcome::Unavailable
        && interval_valid
        && incoming.this_update > cached.this_update;
    CacheState { cache_replaced, effective_outcome: if cache_replaced { incoming } else { cached }.outcome }
}
