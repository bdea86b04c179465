//! Runners' leases on tasks, and the key that keeps a node from running twice (NOP §3.5.5, §8.1).

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Invalid;

const MIN_LEASE_SECONDS: i64 = 10;
const MAX_LEASE_SECONDS: i64 = 600;

/// What runners ask of an inbox that starts empty.
#[derive(Deserialize, JsonSchema)]
pub(super) struct LeaseScript {
    /// The requests, in order of time.
    events: Vec<LeaseEvent>,
}

/// A request to the inbox.
#[derive(Deserialize, JsonSchema)]
struct LeaseEvent {
    /// The time in seconds. A lease is live before its expiry, and not at it.
    at: u64,
    #[serde(flatten)]
    request: LeaseRequest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
enum LeaseRequest {
    /// Gives `granted`, `reclaimed` if it replaces an expired lease, or `conflict`.
    Claim(LeaseTerms),
    /// Adds `lease_seconds` to the expiry of the runner's live lease. Gives `granted` or `conflict`.
    Renew(LeaseTerms),
    /// Ends the runner's live lease. Gives `released` or `conflict`.
    Release(LeaseHolder),
    /// Notes that a node has ended. Gives `recorded`.
    MarkTerminal(NodeKey),
    /// Gives `terminal` if the node has ended, and otherwise `pending`.
    IsTerminal(NodeKey),
}

/// A runner and a task.
#[derive(Deserialize, JsonSchema)]
struct LeaseHolder {
    /// The task.
    task_id: String,
    /// The runner.
    runner_nid: String,
}

/// The lease that a runner asks for.
#[derive(Deserialize, JsonSchema)]
struct LeaseTerms {
    #[serde(flatten)]
    holder: LeaseHolder,
    /// The length, which is clamped to between 10 and 600.
    lease_seconds: i64,
}

/// A node of a task.
#[derive(PartialEq, Eq, Hash, Deserialize, JsonSchema)]
struct NodeKey {
    /// The task's `dedup_key`.
    dedup_key: String,
    /// The node.
    node_id: String,
}

/// The inbox's answers.
#[derive(Serialize, JsonSchema)]
pub(super) struct LeaseOutcomes {
    /// One for each event.
    outcomes: Vec<&'static str>,
}

struct Lease {
    runner_nid: String,
    expiry: u64,
}

#[derive(Default)]
struct Inbox {
    leases: HashMap<String, Lease>,
    terminal: HashSet<NodeKey>,
}

pub(super) fn play(script: LeaseScript) -> Result<LeaseOutcomes, Invalid> {
    if !script.events.is_sorted_by_key(|event| event.at) {
        return Err(Invalid::new("`events` must be in order of `at`"));
    }
    let mut inbox = Inbox::default();
    Ok(LeaseOutcomes { outcomes: script.events.into_iter().map(|event| inbox.answer(event)).collect() })
}

impl Inbox {
    fn answer(&mut self, LeaseEvent { at, request }: LeaseEvent) -> &'static str {
        match request {
            LeaseRequest::Claim(terms) => {
                if self.leases.get(&terms.holder.task_id).is_some_and(|lease| at < lease.expiry) {
                    return "conflict";
                }
                let lease = Lease { expiry: terms.after(at), runner_nid: terms.holder.runner_nid };
                self.leases.insert(terms.holder.task_id, lease).map_or("granted", |_| "reclaimed")
            }
            LeaseRequest::Renew(terms) => {
                let Some(lease) = self.held_by(&terms.holder, at) else { return "conflict" };
                // §8.1: the extension runs from the old expiry, not from the time of the renewal.
                lease.expiry = terms.after(lease.expiry);
                "granted"
            }
            LeaseRequest::Release(holder) => {
                if self.held_by(&holder, at).is_none() {
                    return "conflict";
                }
                self.leases.remove(&holder.task_id);
                "released"
            }
            LeaseRequest::MarkTerminal(node) => {
                self.terminal.insert(node);
                "recorded"
            }
            LeaseRequest::IsTerminal(node) if self.terminal.contains(&node) => "terminal",
            LeaseRequest::IsTerminal(_) => "pending",
        }
    }

    fn held_by(&mut self, holder: &LeaseHolder, now: u64) -> Option<&mut Lease> {
        let lease = self.leases.get_mut(&holder.task_id)?;
        (now < lease.expiry && lease.runner_nid == holder.runner_nid).then_some(lease)
    }
}

impl LeaseTerms {
    fn after(&self, start: u64) -> u64 {
        start.saturating_add_signed(self.lease_seconds.clamp(MIN_LEASE_SECONDS, MAX_LEASE_SECONDS))
    }
}

/// The parts of a `dedup_key`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DedupParts {
    /// The task.
    task_id: String,
    /// The hash of its graph.
    dag_hash: String,
}

/// A `dedup_key`.
#[derive(Serialize, JsonSchema)]
pub(super) struct DedupKey {
    /// The SHA-256 of `task_id`, a NUL byte and `dag_hash`, in lower-case hex.
    value: String,
}

pub(super) fn dedup_key(DedupParts { task_id, dag_hash }: DedupParts) -> DedupKey {
    DedupKey { value: hex::encode(Sha256::digest(format!("{task_id}\0{dag_hash}"))) }
}
