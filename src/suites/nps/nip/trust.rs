//! TrustFrames: one CA's grant to another (NIP §5.2).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    codes,
    frame::{Frame, FrameType, Signed, Standing, is_hex},
    pattern::{self, Pattern},
};
use crate::{
    Invalid,
    suites::nps::{
        common::{Entity, MaybeRejection, Nid, Rejection, Time, by_member, read},
        nwp,
    },
};

const FRAME_TYPE: u8 = 0x21;
const SERIAL_DIGITS: usize = 16;
/// NIP §5.1.
const STANDARD_CAPABILITIES: [&str; 13] = [
    "nwp:query",
    "nwp:action",
    "nwp:stream",
    "ncp:stream",
    "nop:delegate",
    "nop:orchestrate",
    "topology:read",
    "llm:complete",
    "llm:context",
    "llm:stream",
    "llm:tool_call",
    "llm:embed",
    "llm:rerank",
];

/// Verifies a TrustFrame, or matches a request against its `nodes` patterns (NIP §5.2).
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum TrustQuestion {
    /// With `trust_frame`: is the grant valid?
    Frame(TrustCheck),
    /// With `trust_frame_nodes`: do the patterns cover a node?
    Nodes(NodesCheck),
}

impl<'de> Deserialize<'de> for TrustQuestion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        by_member(
            input,
            &[
                ("trust_frame", |value| read(value).map(Self::Frame)),
                ("trust_frame_nodes", |value| read(value).map(Self::Nodes)),
            ],
        )
    }
}

/// A TrustFrame at the time of its use.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TrustCheck {
    #[serde(flatten)]
    grant: Grant,
    /// The current time. Without it, expiry is not checked.
    verification_time: Option<Time>,
    /// The URL that a request under the grant asks for.
    request_node: Option<String>,
}

/// A TrustFrame, with what the verifier knows of its grantor. The checks run in this order: form and
/// signer, patterns, expiry, the grantor's standing, its capabilities, the signature.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Grant {
    /// The frame as it arrived.
    trust_frame: Frame,
    /// The key of `signer_nid`. Without it, no frame is valid, though no error need be found.
    signer_public_key: Option<String>,
    /// The agents that local policy lets sign for the grantor. Default: every agent in its domain.
    delegated_signers: Option<BTreeSet<String>>,
    /// The standing of the grantor's own certificate. Default: `good`.
    #[serde(default)]
    grantor_cert_status: Standing,
    /// The capabilities that the grantor holds. Default: all.
    grantor_held_capabilities: Option<BTreeSet<String>>,
}

/// A grant's patterns and a request.
#[derive(Deserialize, JsonSchema)]
pub(super) struct NodesCheck {
    /// `nwp://` patterns of at most 2048 bytes. `*` is one whole path segment, and `**` is one or more.
    trust_frame_nodes: Vec<String>,
    /// The URL that the request asks for.
    request_node: String,
}

#[derive(Deserialize)]
pub(super) struct TrustFrame {
    frame: FrameType,
    pub(super) grantor_nid: String,
    pub(super) grantee_ca: String,
    pub(super) trust_scope: BTreeSet<String>,
    pub(super) nodes: Vec<String>,
    #[serde(rename = "issued_at")]
    _issued_at: Time,
    #[serde(deserialize_with = "Time::expiry")]
    expires_at: Time,
    serial: String,
    signer_nid: String,
}

/// The answer, in the form that goes with the question.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum TrustAnswer {
    /// For `trust_frame`.
    Frame(TrustReport),
    /// For `trust_frame_nodes`.
    Nodes(NodesDecision),
}

/// What the verifier finds out about a TrustFrame.
#[derive(Serialize, JsonSchema)]
pub(super) struct TrustReport {
    #[serde(flatten)]
    signed: Signed,
    /// Whether every check passes, the signature included.
    trust_frame_valid: bool,
    /// Whether `signer_nid` is the grantor or one of its delegates. This says nothing of the signature.
    signer_authorised: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
    /// Whether `nodes` covers `request_node`. Without a request: `false` if `nodes` is empty, else `null`.
    downstream_request_match: Option<bool>,
    /// The error code for a request that `nodes` does not cover.
    downstream_error_on_use: Option<&'static str>,
}

/// Whether the patterns cover the request.
#[derive(Serialize, JsonSchema)]
pub(super) struct NodesDecision {
    /// Whether the patterns are all valid and one of them matches.
    nodes_match: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn evaluate(question: TrustQuestion) -> Result<TrustAnswer, Invalid> {
    Ok(match question {
        TrustQuestion::Frame(input) => TrustAnswer::Frame(report(&input)?),
        TrustQuestion::Nodes(input) => {
            pattern::check_cost(&input.trust_frame_nodes, [&input.request_node])?;
            let rejection = check_node(&input.trust_frame_nodes, &input.request_node).err();
            TrustAnswer::Nodes(NodesDecision {
                nodes_match: rejection.is_none(),
                rejection: rejection.into(),
            })
        }
    })
}

fn report(
    TrustCheck { grant, verification_time, request_node }: &TrustCheck,
) -> Result<TrustReport, Invalid> {
    grant.check_cost(request_node.as_ref())?;
    let signed = grant.signed()?;
    let frame = grant.frame().ok();
    let rejection = grant.verify(&signed, *verification_time).err();
    let covered = frame.as_ref().and_then(|frame| match request_node {
        Some(url) => Some(check_node(&frame.nodes, url).is_ok()),
        None => frame.nodes.is_empty().then_some(false),
    });
    Ok(TrustReport {
        trust_frame_valid: rejection.is_none() && signed.signature_valid,
        signed,
        signer_authorised: frame.is_some_and(|frame| grant.signer_authorised(&frame)),
        rejection: rejection.into(),
        downstream_request_match: covered,
        downstream_error_on_use: (covered == Some(false))
            .then_some(nwp::errors::AUTH_NID_SCOPE_VIOLATION.error),
    })
}

impl Grant {
    pub(super) fn signed(&self) -> Result<Signed, Invalid> {
        Signed::new(&self.trust_frame, &["signature"], self.signer_public_key.as_deref())
    }

    /// The frame's terms, if they hold. §5.2 orders none of its checks, so the costly one comes last.
    pub(super) fn verify(&self, signed: &Signed, now: Option<Time>) -> Result<TrustFrame, Rejection> {
        let frame = self.frame()?;
        codes::TRUST_FRAME_INVALID.unless(frame.is_well_formed() && self.signer_authorised(&frame))?;
        patterns(&frame.nodes)?;
        // Unlike a certificate, a grant still holds at the very instant of `expires_at`.
        codes::TRUST_FRAME_EXPIRED.unless(now.is_none_or(|now| now <= frame.expires_at))?;
        codes::TRUST_FRAME_GRANTOR_REVOKED.unless(self.grantor_cert_status == Standing::Good)?;
        let held = self.grantor_held_capabilities.as_ref();
        codes::TRUST_FRAME_SCOPE_EXCEEDS_GRANTOR
            .unless(held.is_none_or(|all| frame.trust_scope.is_subset(all)))?;
        codes::TRUST_FRAME_INVALID.unless(!signed.refuted)?;
        Ok(frame)
    }

    /// Refuses a `url` for which [`check_node`] would take too long on the frame's nodes.
    pub(super) fn check_cost(&self, url: Option<&String>) -> Result<(), Invalid> {
        self.frame().map_or(Ok(()), |frame| pattern::check_cost(&frame.nodes, url))
    }

    fn frame(&self) -> Result<TrustFrame, Rejection> {
        TrustFrame::deserialize(&self.trust_frame).map_err(|_| codes::TRUST_FRAME_INVALID)
    }

    fn signer_authorised(&self, frame: &TrustFrame) -> bool {
        let parties = Nid::parse(&frame.signer_nid).zip(Nid::parse(&frame.grantor_nid));
        parties.is_some_and(|(signer, grantor)| {
            frame.signer_nid == frame.grantor_nid
                || signer.is_in(Entity::Agent, grantor.domain)
                    && self.delegated_signers.as_ref().is_none_or(|all| all.contains(&frame.signer_nid))
        })
    }
}

impl TrustFrame {
    fn is_well_formed(&self) -> bool {
        self.frame.is(FRAME_TYPE)
            && Nid::parse(&self.grantee_ca).is_some()
            && self.serial.len() == SERIAL_DIGITS
            && is_hex(&self.serial)
            && self.trust_scope.iter().all(|it| STANDARD_CAPABILITIES.contains(&it.as_str()))
    }
}

/// Checks that one of a grant's `nodes` covers `url`.
pub(super) fn check_node(nodes: &[String], url: &str) -> Result<(), Rejection> {
    let patterns = patterns(nodes)?;
    let covered = Pattern::node(url).is_some_and(|node| patterns.iter().any(|it| it.covers(&node)));
    nwp::errors::AUTH_NID_SCOPE_VIOLATION.unless(covered)
}

fn patterns(nodes: &[String]) -> Result<Vec<Pattern<'_>>, Rejection> {
    nodes.iter().map(|text| Pattern::grant(text).ok_or(codes::TRUST_FRAME_NODES_PATTERN_INVALID)).collect()
}
