//! What `topology.snapshot` and `topology.stream` share: members and authorization (§12).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{errors::TOPOLOGY_UNAUTHORIZED, frames::holds_all, values::Record};
use crate::suites::nps::{
    common::{Rejection, Time},
    ndp::announce::ActivationMode,
};

/// A member of an Anchor's cluster (NWP §12.1).
#[derive(Deserialize, Serialize, JsonSchema)]
pub(super) struct Member {
    /// The member's NID.
    pub(super) nid: String,
    /// The roles that it announces.
    node_roles: Vec<String>,
    /// How it runs.
    activation_mode: ActivationMode,
    /// Whether it is the Anchor of a cluster of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    child_anchor: Option<bool>,
    /// The size of that cluster. Required with `child_anchor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    member_count: Option<u32>,
    /// The tags that it announces.
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<Vec<String>>,
    /// When it was first seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    joined_at: Option<Time>,
    /// When it last announced itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_seen: Option<Time>,
    /// Returned only on request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) capabilities: Option<Record>,
    /// Returned only on request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) metrics: Option<Record>,
}

impl Member {
    /// §12.1: a sub-Anchor says how many members it has.
    pub(super) fn is_complete(&self) -> bool {
        self.child_anchor != Some(true) || self.member_count.is_some()
    }
}

/// §12.4 item 1, for a snapshot.
pub(super) fn authorize_snapshot(capabilities: Option<&[String]>) -> Result<(), Rejection> {
    TOPOLOGY_UNAUTHORIZED.unless(holds_all(capabilities, &["topology:read"]))
}

/// §12.4 item 1, for a stream.
pub(super) fn authorize_stream(capabilities: Option<&[String]>) -> Result<(), Rejection> {
    authorize_snapshot(capabilities)?;
    TOPOLOGY_UNAUTHORIZED.unless(holds_all(capabilities, &["topology:subscribe"]))
}
