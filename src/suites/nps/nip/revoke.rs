//! RevokeFrames: steps R1 to R6, and their effect on later IdentFrames (NIP §5.3, §7).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    cache::{CA_COMPROMISE, Revoked},
    codes,
    frame::{Frame, FrameType, Serial, Signed},
    ident::{History, IdentReport, Verifier},
};
use crate::{
    Invalid,
    suites::nps::common::{Entity, MaybeRejection, Nid, Rejection, Time, by_member, read},
};

const FRAME_TYPE: u8 = 0x22;
const REVOKE_CAPABILITY: &str = "nip:revoke";
const MOST_RESTRICTIVE: &str = "key_compromise";
const CASCADE: &str = "parent_revoked";
const REASONS: [&str; 6] =
    [MOST_RESTRICTIVE, CA_COMPROMISE, "affiliation_changed", "superseded", "cessation_of_operation", CASCADE];

/// Receives a RevokeFrame, or verifies an IdentFrame after one was applied (NIP §5.3, §7).
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum RevokeQuestion {
    /// With `revoke_frame`: steps R1 to R6.
    Frame(RevokeCheck),
    /// With `subsequent_ident_frame`: the verification flow after step R5.
    Effect(Box<RevokeEffect>),
}

impl<'de> Deserialize<'de> for RevokeQuestion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        by_member(
            input,
            &[
                ("revoke_frame", |value| read(value).map(Self::Frame)),
                ("subsequent_ident_frame", |value| read(value).map(Self::Effect)),
            ],
        )
    }
}

/// A RevokeFrame, with what the receiver knows of its signer and target.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RevokeCheck {
    /// The frame as it arrived.
    revoke_frame: Frame,
    /// R1: the key of `signer_nid`. Without it, no frame is applied, though no error need be found.
    signer_public_key: Option<String>,
    /// R2: the CA that issued the target. Default: the `org` NID of the target's domain.
    target_issuing_ca: Option<String>,
    /// R2: the capabilities of the signer, if that is an agent.
    #[serde(default)]
    operator_capabilities: BTreeSet<String>,
    /// R3: the serials of the target's certificates. Without them, the step is left out.
    known_serials_for_target: Option<Vec<Serial>>,
    /// R2: the target's lineage. A cascade must name the parent that this gives, and without it only the
    /// target's own CA can send one. It may also be named `session_actual_lineage`.
    #[serde(alias = "session_actual_lineage")]
    session_lineage: Option<KnownLineage>,
}

/// The lineage of a session.
#[derive(Deserialize, JsonSchema)]
struct KnownLineage {
    /// The session's group.
    parent_nid: Option<String>,
}

/// An IdentFrame that arrives after a revocation.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RevokeEffect {
    /// The revocation in the receiver's cache.
    prior_revoke_applied: Revoked,
    /// The frame as it arrived.
    subsequent_ident_frame: Frame,
    #[serde(flatten)]
    verifier: Verifier,
}

#[derive(Deserialize)]
struct RevokeFrame {
    frame: FrameType,
    target_nid: String,
    serial: Option<Serial>,
    reason: String,
    #[serde(rename = "revoked_at")]
    _revoked_at: Time,
    parent_nid: Option<String>,
    signer_nid: String,
}

/// The answer, in the form that goes with the question.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum RevokeAnswer {
    /// For `revoke_frame`.
    Frame(RevokeReport),
    /// For `subsequent_ident_frame`.
    Effect(IdentReport),
}

/// What the receiver does with a RevokeFrame.
#[derive(Serialize, JsonSchema)]
pub(super) struct RevokeReport {
    #[serde(flatten)]
    signed: Signed,
    /// Whether the signed text lacks `serial`, so that the frame is about every certificate of the target.
    serial_field_absent: bool,
    /// Whether `signer_nid` may revoke the target (R2). This says nothing of the signature.
    signer_authorised: bool,
    /// Whether it may, the reason is `parent_revoked`, and it is the CA of the domain of `parent_nid`.
    signer_authorised_for_cascade: bool,
    /// Whether the frame's `parent_nid` is that of `session_lineage`, if both are given.
    parent_nid_matches_lineage: Option<bool>,
    /// The reason that the frame counts as: its own, or `key_compromise` for an unknown one (R4).
    treat_as: Option<&'static str>,
    /// Whether the revocation enters the cache (R5). An unknown reason does not prevent that.
    local_revocation_applied: bool,
    /// `ErrorFrame` if there is an error, and otherwise `null` (R6).
    response_frame: Option<&'static str>,
    /// Whether the frame is applied without any response.
    fire_and_forget: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn evaluate(question: RevokeQuestion) -> Result<RevokeAnswer, Invalid> {
    match question {
        RevokeQuestion::Frame(input) => input.report().map(RevokeAnswer::Frame),
        RevokeQuestion::Effect(input) => {
            let history = History { cache: Some(&input.prior_revoke_applied), tampered: false };
            input.verifier.report(&input.subsequent_ident_frame, &history).map(RevokeAnswer::Effect)
        }
    }
}

impl RevokeCheck {
    fn report(&self) -> Result<RevokeReport, Invalid> {
        let signed = Signed::new(&self.revoke_frame, &["signature"], self.signer_public_key.as_deref())?;
        let frame = RevokeFrame::deserialize(&self.revoke_frame).ok();
        let frame = frame.as_ref();
        let known_reason = frame.map(|frame| REASONS.into_iter().find(|reason| *reason == frame.reason));

        let admission = frame.ok_or(codes::REVOKE_FRAME_INVALID).and_then(|frame| self.admit(frame, &signed));
        let rejection =
            admission.and(codes::REVOKE_FRAME_REASON_UNKNOWN.unless(known_reason.flatten().is_some())).err();
        let applied = admission.is_ok() && signed.signature_valid;
        Ok(RevokeReport {
            serial_field_absent: !signed.includes("serial"),
            signed,
            signer_authorised: frame.is_some_and(|frame| self.signer_authorised(frame)),
            signer_authorised_for_cascade: frame
                .is_some_and(|frame| frame.is_cascade_by_parents_ca() && self.signer_authorised(frame)),
            parent_nid_matches_lineage: frame.and_then(|frame| self.names_true_parent(frame)),
            treat_as: known_reason.map(|reason| reason.unwrap_or(MOST_RESTRICTIVE)),
            local_revocation_applied: applied,
            response_frame: rejection.map(|_| "ErrorFrame"),
            fire_and_forget: applied && rejection.is_none(),
            rejection: rejection.into(),
        })
    }

    /// Steps R1 to R3, any of which keeps the frame from being applied.
    fn admit(&self, frame: &RevokeFrame, signed: &Signed) -> Result<(), Rejection> {
        codes::REVOKE_FRAME_INVALID.unless(frame.is_well_formed() && !signed.refuted)?;
        codes::REVOKE_FRAME_UNAUTHORIZED_ISSUER.unless(self.signer_authorised(frame))?;
        let serials = frame.serial.as_ref().zip(self.known_serials_for_target.as_ref());
        codes::REVOKE_FRAME_SERIAL_MISMATCH
            .unless(serials.is_none_or(|(serial, known)| known.contains(serial)))
    }

    /// NIP §5.3, `signer_nid`: the target's CA, a delegate of that CA, or the CA of the revoked parent.
    fn signer_authorised(&self, frame: &RevokeFrame) -> bool {
        let named_ca = self.target_issuing_ca.as_ref();
        let ca = Nid::parse(named_ca.unwrap_or(&frame.target_nid));
        let Some((signer, ca)) = Nid::parse(&frame.signer_nid).zip(ca) else { return false };
        let is_ca = named_ca.map_or(signer.is_in(Entity::Org, ca.domain), |ca| *ca == frame.signer_nid);
        let is_delegate =
            signer.is_in(Entity::Agent, ca.domain) && self.operator_capabilities.contains(REVOKE_CAPABILITY);
        // Only the known lineage says who the parent is. Trusting the frame's `parent_nid` would let any
        // CA revoke any session.
        match self.names_true_parent(frame) {
            Some(true) => is_ca || is_delegate || frame.is_cascade_by_parents_ca(),
            Some(false) => false,
            None => is_ca || is_delegate,
        }
    }

    fn names_true_parent(&self, frame: &RevokeFrame) -> Option<bool> {
        let (claimed, lineage) = frame.parent_nid.as_ref().zip(self.session_lineage.as_ref())?;
        Some(lineage.parent_nid.as_ref() == Some(claimed))
    }
}

impl RevokeFrame {
    fn is_well_formed(&self) -> bool {
        let mut nids = [&self.target_nid, &self.signer_nid].into_iter().chain(&self.parent_nid);
        self.frame.is(FRAME_TYPE)
            && self.parent_nid.is_some() == (self.reason == CASCADE)
            && nids.all(|nid| Nid::parse(nid).is_some())
    }

    fn is_cascade_by_parents_ca(&self) -> bool {
        let parties = Nid::parse(&self.signer_nid).zip(self.parent_nid.as_deref().and_then(Nid::parse));
        self.reason == CASCADE
            && parties.is_some_and(|(signer, parent)| signer.is_in(Entity::Org, parent.domain))
    }
}
