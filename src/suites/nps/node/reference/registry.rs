//! The `registry` role: which Anchor owns a cluster (NPS-4 §9).

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::directory::{Directory, Keys, refusal};
use super::fault::{Fault, distort};
use super::nwp::{self, Inbound, Refusal};
use super::{Error, lock};
use crate::suites::nps::ndp::{cluster, errors};

#[derive(Deserialize)]
pub(super) struct Config {
    member_keys: Keys,
}

struct Registry {
    directory: Directory,
    /// The highest epoch at which each cluster has been claimed, by an Anchor live or not.
    fences: BTreeMap<String, u64>,
}

type Shared = State<Arc<Mutex<Registry>>>;

pub(super) async fn start(config: Config) -> Result<Value, Error> {
    let registry = Registry { directory: Directory::new(config.member_keys), fences: BTreeMap::new() };
    let routes =
        Router::new().route("/v1/announce", post(announce)).route("/v1/cluster/resolve", get(resolve));
    let base = nwp::serve(routes.with_state(Arc::new(Mutex::new(registry)))).await?;
    Ok(json!({"announce": format!("{base}/v1/announce"), "resolve": format!("{base}/v1/cluster/resolve")}))
}

async fn announce(
    State(registry): Shared,
    request: Inbound<Map<String, Value>>,
) -> Result<Json<Value>, Refusal> {
    let Registry { directory, fences } = &mut *lock(&registry);
    let decision = directory.admit(&request.frame)?;
    for Claim { cluster, epoch, .. } in claims(directory) {
        let fence = fences.entry(cluster.to_owned()).or_default();
        *fence = epoch.max(*fence);
    }
    Ok(Json(json!({"decision": decision})))
}

#[derive(Deserialize)]
struct Target {
    cluster_anchor: String,
}

async fn resolve(State(registry): Shared, Query(target): Query<Target>) -> Result<Json<Value>, Refusal> {
    let registry = lock(&registry);
    if Fault::SplitSpreads.is_on() {
        registry.fences.keys().try_for_each(|cluster| registry.owner(cluster).map(drop)).map_err(refusal)?;
    }
    let (nid, epoch) = registry.owner(&target.cluster_anchor).map_err(refusal)?;
    Ok(Json(distort(json!({"active_nid": nid, "cluster_epoch": epoch}))))
}

impl Registry {
    fn owner(&self, cluster: &str) -> Result<(&str, u64), &'static str> {
        let rivals = claims(&self.directory).filter(|claim| claim.cluster == cluster);
        let chosen = if Fault::LowestEpochWins.is_on() {
            rivals.min_by_key(|claim| claim.epoch)
        } else if Fault::EpochsComparedAsText.is_on() {
            rivals.max_by_key(|claim| claim.epoch.to_string())
        } else if Fault::BusiestAnchorWins.is_on() {
            rivals.max_by_key(|claim| (claim.graph_seq, claim.epoch))
        } else {
            return self.highest(cluster, &rivals.map(|claim| (claim.nid, claim.epoch)).collect::<Vec<_>>());
        };
        chosen.map(|claim| (claim.nid, claim.epoch)).ok_or(errors::RESOLVE_NOT_FOUND)
    }

    fn highest<'a>(&self, cluster: &str, rivals: &[(&'a str, u64)]) -> Result<(&'a str, u64), &'static str> {
        let has_tie =
            || rivals.iter().any(|one| rivals.iter().any(|other| one.0 != other.0 && one.1 == other.1));
        if Fault::AnyTieIsASplit.is_on() && has_tie() {
            return Err(errors::CLUSTER_SPLIT);
        }
        let (nid, epoch) = cluster::owner(rivals)?;
        // A superseded Anchor does not become the owner again by outliving its successor.
        if self.fences.get(cluster).is_some_and(|fence| epoch < *fence) {
            return Err(errors::RESOLVE_NOT_FOUND);
        }
        Ok((nid, epoch))
    }
}

struct Claim<'a> {
    cluster: &'a str,
    nid: &'a str,
    epoch: u64,
    graph_seq: Option<u64>,
}

/// What each live Anchor claims. Ordinary members name a cluster too, but claim nothing.
fn claims(directory: &Directory) -> impl Iterator<Item = Claim<'_>> {
    let omitted_epoch = if Fault::OmittedEpochWins.is_on() { u64::MAX } else { 1 };
    directory.live().filter(|(announce, _)| announce.has_role("anchor")).filter_map(
        move |(announce, frame)| {
            Some(Claim {
                cluster: announce.cluster_anchor.as_deref()?,
                nid: &announce.nid,
                epoch: announce.cluster_epoch.unwrap_or(omitted_epoch),
                graph_seq: frame["graph_seq"].as_u64(),
            })
        },
    )
}
