//! Delegation to a cluster: scope carving, and the choice of Anchor at each attempt (NOP §3.2, §3.5.5).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codes;
use crate::Invalid;
use crate::suites::nps::{
    common::{MaybeRejection, Rejection},
    ndp::cluster,
    nip::scope::Scope,
};

/// A delegation and its retries.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Delegation {
    /// The scope of the agent that delegates.
    parent_scope: Scope,
    /// The scope that it hands on, which must lie within its own.
    delegated_scope: Scope,
    /// The cluster as each attempt finds it.
    #[serde(default)]
    attempts: Vec<ClusterView>,
}

/// A cluster at one moment.
#[derive(Deserialize, JsonSchema)]
struct ClusterView {
    /// Its Anchors.
    candidates: Vec<AnchorCandidate>,
}

/// An Anchor's announcement.
#[derive(Deserialize, JsonSchema)]
struct AnchorCandidate {
    /// The Anchor.
    nid: String,
    /// The epoch that it announces.
    cluster_epoch: u64,
    /// Whether the announcement is live.
    live: bool,
}

/// Where the attempts went.
#[derive(Serialize, JsonSchema)]
pub(super) struct DelegationTargets {
    /// The live Anchor with the highest epoch for each attempt, up to the first error. NOP names no
    /// code for a cluster without a live Anchor; that is `NOP-DELEGATE-REJECTED` here.
    targets: Vec<String>,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn delegate(input: &Delegation) -> Result<DelegationTargets, Invalid> {
    let mut targets = Vec::new();
    let outcome = codes::DELEGATE_SCOPE_VIOLATION
        .unless(input.parent_scope.contains(&input.delegated_scope)?)
        .and_then(|()| input.attempts.iter().try_for_each(|view| view.active().map(|nid| targets.push(nid))));
    Ok(DelegationTargets { targets, rejection: outcome.err().into() })
}

impl ClusterView {
    fn active(&self) -> Result<String, Rejection> {
        let live = self.candidates.iter().filter(|it| it.live);
        let claims: Vec<_> = live.map(|it| (it.nid.as_str(), it.cluster_epoch)).collect();
        codes::DELEGATE_REJECTED.unless(!claims.is_empty())?;
        cluster::owner(&claims).map(|(nid, _)| nid.to_owned()).map_err(|_| codes::CLUSTER_SPLIT)
    }
}
