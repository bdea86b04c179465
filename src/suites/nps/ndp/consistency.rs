//! The `ndp-registry-consistency` operation: a transcript of announcements, then questions.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    announce::{Announce, Health},
    cluster, errors,
    profile::Profile,
    registry::{Decision, Registry},
};
use crate::{
    Invalid,
    suites::nps::common::{Copies, Time},
};

/// Feeds announcements to an empty registry, then asks what it serves (NDP §3.2, §7.3 to §7.5, §9).
///
/// An entry is still fresh at the very instant of its deadline. The input carries no certificates, so
/// the issuer and attestation checks of §7.3 are taken as passed.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// When the questions are asked.
    now: Time,
    /// The registry's security profile.
    profile: Profile,
    /// The announcements, in order of arrival.
    announces: Vec<Step>,
    /// The NID of a cluster whose owner to find.
    cluster_query: Option<String>,
    /// Searches for Bridge nodes.
    bridge_queries: Option<Vec<BridgeQuery>>,
}

/// The arrival of one announcement.
#[derive(Deserialize, JsonSchema)]
struct Step {
    /// Whether its signature verifies.
    signature_valid: bool,
    /// When it arrives. Default: `now`.
    received_at: Option<Time>,
    /// The AnnounceFrame (NDP §3.1), which may be ill-typed. `addresses`, `capabilities` and `signature`
    /// may be left out.
    frame: Map<String, Value>,
}

/// A search for the Bridge nodes of one protocol.
#[derive(Deserialize, JsonSchema)]
struct BridgeQuery {
    /// Whether to look in `bridge_inbound_protocols` or `bridge_protocols`.
    direction: Direction,
    /// The external protocol.
    protocol: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Inbound,
    Outbound,
}

/// What the registry did, and what it holds at `now`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// The decision on each announcement.
    decisions: Vec<Decision>,
    /// The error code for each, or `null`.
    errors: Vec<Option<&'static str>>,
    /// The NIDs that are registered and fresh, sorted.
    live_nids: Vec<String>,
    /// The highest `graph_seq` admitted for each NID, live or not.
    highest_sequences: BTreeMap<String, u64>,
    /// `NDP-RESOLVE-STALE` if a registered entry is past its deadline, or `null`.
    resolve_error: Option<&'static str>,
    /// The live Anchor with the cluster's highest epoch, or `null`.
    selected_nid: Option<String>,
    /// That epoch, or `null`. An Anchor that announces a lower one than before keeps the higher.
    selected_epoch: Option<u64>,
    /// Why `cluster_query` selected nothing, or `null`.
    cluster_error: Option<&'static str>,
    /// For each of `bridge_queries`, the sorted NIDs of the live Bridges that match and are not draining.
    #[serde(skip_serializing_if = "Option::is_none")]
    bridge_results: Option<Vec<Vec<String>>>,
}

pub(super) fn evaluate(input: Input) -> Result<Output, Invalid> {
    let mut registry = Registry::new(input.profile);
    let (decisions, errors) = (input.announces.iter())
        .map(|step| registry.admit(&step.frame, step.signature_valid, step.received_at.unwrap_or(input.now)))
        .map(|admitted| (admitted.unwrap_or(Decision::Rejected), admitted.err()))
        .unzip();

    let (live, stale): (Vec<_>, Vec<_>) = registry.registered().partition(|entry| entry.is_fresh(input.now));
    let owner = input.cluster_query.map(|cluster| cluster::owner(&claims(&live, &cluster)));
    let selected = owner.and_then(Result::ok);
    Ok(Output {
        decisions,
        errors,
        live_nids: live.iter().map(|entry| entry.nid.clone()).collect(),
        highest_sequences: registry.fences(),
        resolve_error: (!stale.is_empty()).then_some(errors::RESOLVE_STALE),
        selected_nid: selected.map(|(nid, _)| nid.to_owned()),
        selected_epoch: selected.map(|(_, epoch)| epoch),
        cluster_error: owner.and_then(Result::err),
        bridge_results: input.bridge_queries.map(|queries| find_bridges(&live, &queries)).transpose()?,
    })
}

/// The Anchors that claim `cluster`, each with its epoch, which is 1 unless stated (§3.1).
fn claims<'a>(live: &[&'a Announce], cluster: &str) -> Vec<(&'a str, u64)> {
    live.iter()
        .filter(|entry| entry.has_role("anchor") && entry.cluster_anchor.as_deref() == Some(cluster))
        .map(|entry| (entry.nid.as_str(), entry.cluster_epoch.unwrap_or(1)))
        .collect()
}

/// §3.2.2. Admission has seen to it that only Bridges list protocols.
fn find_bridges(live: &[&Announce], queries: &[BridgeQuery]) -> Result<Vec<Vec<String>>, Invalid> {
    // Positions in `live`, which is sorted by NID.
    let mut bridges: BTreeMap<(Direction, &str), BTreeSet<usize>> = BTreeMap::new();
    for (position, entry) in
        live.iter().enumerate().filter(|(_, entry)| entry.health != Some(Health::Draining))
    {
        for (direction, protocols) in [
            (Direction::Inbound, &entry.bridge_inbound_protocols),
            (Direction::Outbound, &entry.bridge_protocols),
        ] {
            for protocol in protocols.iter().flatten() {
                bridges.entry((direction, protocol)).or_default().insert(position);
            }
        }
    }
    let mut copies = Copies::new("bytes of `bridge_results`");
    let answer = |query: &BridgeQuery| {
        let found = bridges.get(&(query.direction, query.protocol.as_str()));
        let nids = found.into_iter().flatten().map(|&position| &live[position].nid);
        nids.map(|nid| copies.count(nid).map(|()| nid.clone())).collect()
    };
    queries.iter().map(answer).collect()
}
