//! What a registry keeps through failed commits, restarts and partitions (NDP §7.8).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{cluster, errors, profile::Profile};
use crate::{Invalid, suites::nps::common::Time};

/// Makes one decision of the persistent recovery profile, NDP-P19-01 to NDP-P19-08 (NDP §7.8).
///
/// The input names no rule. The first that is present of `commit`, `restored_highest_seq`, `record`,
/// `owners`, `snapshot_validation` and `profiles` says which applies.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The registry's profile. Default: one that requires durable state.
    profile: Option<Profile>,
    /// How the store answers the commit of `incoming_seq`: `success`, or a word for its failure.
    commit: Option<String>,
    /// With `commit`: the fence in the store.
    persisted_seq: Option<u64>,
    /// The `graph_seq` of an arriving announcement.
    incoming_seq: Option<u64>,
    /// The fence that a restart restored, which `incoming_seq` must not be below.
    restored_highest_seq: Option<u64>,
    /// An entry that a restart restored.
    record: Option<Record>,
    /// With `record`: the time of the restart.
    now: Option<Time>,
    /// With `record`: a peer registry whose trust agreement is revoked.
    revoked_origin: Option<String>,
    /// The claims to one cluster.
    owners: Option<Vec<Owner>>,
    /// How reading the stored state went: `valid` (or `ok` or `success`), `unavailable`, or a word for
    /// the check that failed, such as `checksum_mismatch`.
    snapshot_validation: Option<String>,
    /// Profiles whose declared kind of recovery is wanted.
    profiles: Option<Vec<Profile>>,
}

/// A stored entry.
#[derive(Deserialize, JsonSchema)]
struct Record {
    /// Its sequence fence.
    highest_seq: u64,
    /// Its freshness deadline, at which it is still live.
    fresh_until: Option<Time>,
    /// The peer registry that it came from.
    origin: Option<String>,
    /// Whether it was live when stored. Default: `true`.
    live: Option<bool>,
}

/// An Anchor's claim to a cluster.
#[derive(Deserialize, JsonSchema)]
struct Owner {
    /// The Anchor.
    nid: String,
    /// The epoch that it claims.
    epoch: u64,
    /// Whether its announcement is live.
    live: bool,
}

/// The decision, in the fields that go with the rule.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    #[serde(flatten)]
    decision: Decision,
    /// The error code, or `null`.
    error: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Decision {
    /// For `commit`.
    Commit {
        /// Whether the announcement is acknowledged.
        acknowledged: bool,
        /// The sequence that resolution then serves.
        served_seq: u64,
        /// The fence then in the store.
        persisted_seq: u64,
    },
    /// For `restored_highest_seq`.
    Fence {
        /// Whether the announcement gets past the fence.
        accepted: bool,
        /// The fence afterwards.
        highest_seq: u64,
    },
    /// For `record`.
    Restore {
        /// Whether the entry is served.
        live: bool,
        /// The same as `live`.
        live_entry: bool,
        /// The fence, which neither expiry nor revocation lowers.
        highest_seq: u64,
        /// Whether the registry takes traffic, which losing an entry does not prevent.
        ready: bool,
    },
    /// For `owners`.
    Ownership {
        /// The one live owner at the highest epoch, or `null`.
        resolved_nid: Option<String>,
    },
    /// For `snapshot_validation`.
    Start {
        /// Whether the registry takes traffic.
        ready: bool,
        /// Whether it gave up its stored state, as only `local-dev` may.
        started_empty: bool,
    },
    /// For `profiles`.
    Declaration {
        /// What each profile declares.
        recovery: Vec<Recovery>,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Recovery {
    Volatile,
    Durable,
}

pub(super) fn evaluate(input: Input) -> Result<Output, Invalid> {
    let durable = input.profile.is_none_or(Profile::is_durable);
    match input {
        Input {
            commit: Some(result), persisted_seq: Some(persisted), incoming_seq: Some(incoming), ..
        } => Ok(commit(persisted, incoming, result == "success", durable)),
        Input { commit: Some(_), .. } => {
            Err(Invalid::new("`commit` needs `persisted_seq` and `incoming_seq`"))
        }
        Input { restored_highest_seq: Some(fence), incoming_seq: Some(incoming), .. } => {
            let error = rollback(fence, incoming);
            Ok(Output {
                decision: Decision::Fence { accepted: error.is_none(), highest_seq: fence.max(incoming) },
                error,
            })
        }
        Input { restored_highest_seq: Some(_), .. } => {
            Err(Invalid::new("`restored_highest_seq` needs `incoming_seq`"))
        }
        Input { record: Some(record), now, revoked_origin, .. } => restore(&record, now, revoked_origin),
        Input { owners: Some(owners), .. } => Ok(resolve(&owners)),
        Input { snapshot_validation: Some(result), .. } => Ok(start(&result, durable)),
        Input { profiles: Some(profiles), .. } => Ok(declare(&profiles)),
        _ => Err(Invalid::new("the input has the fields of no rule in NDP §7.8")),
    }
}

/// NDP-P19-03. An equal sequence is no rollback (§7.5).
fn rollback(fence: u64, incoming: u64) -> Option<&'static str> {
    (incoming < fence).then_some(errors::ROLLBACK)
}

/// NDP-P19-02 and NDP-P19-06. A volatile registry serves from memory, whatever its store does.
fn commit(persisted: u64, incoming: u64, stored: bool, durable: bool) -> Output {
    let error = rollback(persisted, incoming).or((durable && !stored).then_some(errors::STATE_UNAVAILABLE));
    let acknowledged = error.is_none();
    let served_seq = if acknowledged { incoming } else { persisted };
    let persisted_seq = if stored { served_seq } else { persisted };
    Output { decision: Decision::Commit { acknowledged, served_seq, persisted_seq }, error }
}

/// NDP-P19-03 and NDP-P19-08.
fn restore(record: &Record, now: Option<Time>, revoked_origin: Option<String>) -> Result<Output, Invalid> {
    if now.is_none() && revoked_origin.is_none() {
        return Err(Invalid::new("`record` needs `now` or `revoked_origin`"));
    }
    let expired = record.fresh_until.zip(now).is_some_and(|(deadline, now)| deadline < now);
    let revoked = revoked_origin.is_some() && revoked_origin == record.origin;
    let live = record.live.unwrap_or(true) && !expired && !revoked;
    let decision = Decision::Restore { live, live_entry: live, highest_seq: record.highest_seq, ready: true };
    Ok(Output { decision, error: None })
}

/// NDP-P19-04.
fn resolve(owners: &[Owner]) -> Output {
    let claims: Vec<_> =
        owners.iter().filter(|owner| owner.live).map(|owner| (owner.nid.as_str(), owner.epoch)).collect();
    let owner = cluster::owner(&claims);
    let resolved_nid = owner.ok().map(|(nid, _)| nid.to_owned());
    Output { decision: Decision::Ownership { resolved_nid }, error: owner.err() }
}

/// NDP-P19-05 and NDP-P19-06.
fn start(validation: &str, durable: bool) -> Output {
    let fault = match validation {
        "valid" | "ok" | "success" => None,
        "unavailable" => Some(errors::STATE_UNAVAILABLE),
        _ => Some(errors::STATE_CORRUPT),
    };
    let error = fault.filter(|_| durable);
    Output {
        decision: Decision::Start { ready: error.is_none(), started_empty: fault.is_some() && !durable },
        error,
    }
}

/// NDP-P19-07.
fn declare(profiles: &[Profile]) -> Output {
    let kind = |profile: &Profile| if profile.is_durable() { Recovery::Durable } else { Recovery::Volatile };
    Output { decision: Decision::Declaration { recovery: profiles.iter().map(kind).collect() }, error: None }
}
