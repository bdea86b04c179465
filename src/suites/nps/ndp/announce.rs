//! The AnnounceFrame's fields, their wire types and the constraints among them (NDP §3.1).

use std::slice;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Map, Value};

use super::errors;
use crate::suites::nps::common::Time;

const ROLES: [&str; 5] = ["memory", "action", "complex", "anchor", "bridge"];

/// A well-typed announcement.
///
/// §3.1 also requires `addresses`, `capabilities` and `signature`, but the normative registry vectors
/// leave them out, so only their types are checked, by the fields that start with an underscore.
#[derive(Deserialize)]
pub(crate) struct Announce {
    pub(crate) nid: String,
    pub(super) ttl: u32,
    pub(super) timestamp: Time,
    pub(super) graph_seq: Option<u64>,
    pub(super) health: Option<Health>,
    pub(super) last_seen: Option<Time>,
    pub(crate) cluster_anchor: Option<String>,
    pub(crate) cluster_epoch: Option<u64>,
    pub(super) bridge_protocols: Option<Vec<String>>,
    pub(super) bridge_inbound_protocols: Option<Vec<String>>,
    node_type: Option<String>,
    node_roles: Option<Vec<String>>,
    node_kind: Option<NodeKind>,
    activation_mode: Option<ActivationMode>,
    activation_endpoint: Option<Map<String, Value>>,
    #[serde(rename = "addresses")]
    _addresses: Option<Vec<IgnoredAny>>,
    #[serde(rename = "capabilities")]
    _capabilities: Option<Vec<String>>,
    #[serde(rename = "signature")]
    _signature: Option<String>,
    #[serde(rename = "heartbeat_interval_ms")]
    _heartbeat_interval_ms: Option<u32>,
}

/// The former name of `node_roles`, under which NDP 0.5 let a publisher send one role as a string.
#[derive(Deserialize)]
#[serde(untagged)]
enum NodeKind {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Health {
    Healthy,
    Degraded,
    Draining,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(in crate::suites::nps) enum ActivationMode {
    Ephemeral,
    Resident,
    Hybrid,
}

impl Announce {
    /// Reads a frame, or gives the error with which §3.1 and §7.4 have a parser refuse it.
    pub(super) fn parse(frame: &Map<String, Value>) -> Result<Self, &'static str> {
        let announce = Self::deserialize(frame).map_err(|_| errors::PROFILE_VIOLATION)?;
        let roles = announce.declared_roles().unwrap_or_default();
        if announce.bridged_protocols().any(String::is_empty) {
            Err(errors::PROFILE_VIOLATION)
        } else if roles.iter().any(|role| role == "gateway") {
            Err(errors::ROLE_REMOVED)
        } else if roles.iter().any(|role| !ROLES.contains(&role.as_str())) {
            Err(errors::ROLE_UNKNOWN)
        } else {
            Ok(announce)
        }
    }

    /// Whether the fields that depend on a role or an activation mode are there just when they must be.
    pub(super) fn is_consistent(&self) -> bool {
        let bridge_fields_fit = if self.has_role("bridge") {
            self.bridged_protocols().next().is_some()
        } else {
            self.bridge_protocols.is_none() && self.bridge_inbound_protocols.is_none()
        };
        let takes_pushes = self.activation_mode.is_some_and(|mode| mode != ActivationMode::Ephemeral);
        bridge_fields_fit && takes_pushes == self.activation_endpoint.is_some()
    }

    /// Whether the node has `role`. One that declares no roles has that of its `node_type`.
    pub(crate) fn has_role(&self, role: &str) -> bool {
        self.declared_roles().unwrap_or(self.node_type.as_slice()).iter().any(|name| name == role)
    }

    /// Whether the deadline `(last_seen ?? timestamp) + ttl` is not yet past (§3.2.1).
    pub(crate) fn is_fresh(&self, now: Time) -> bool {
        let age = now.0.duration_since(self.last_seen.unwrap_or(self.timestamp).0);
        age <= SignedDuration::from_secs(self.ttl.into())
    }

    fn declared_roles(&self) -> Option<&[String]> {
        self.node_roles.as_deref().or(self.node_kind.as_ref().map(|kind| match kind {
            NodeKind::One(role) => slice::from_ref(role),
            NodeKind::Many(roles) => roles,
        }))
    }

    fn bridged_protocols(&self) -> impl Iterator<Item = &String> {
        self.bridge_protocols.iter().chain(&self.bridge_inbound_protocols).flatten()
    }
}
