//! Parts of requests and responses that several operations share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The type of frame with which a node answers.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub(super) enum ResponseKind {
    CapsFrame,
}

/// A CapsFrame.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}CapsFrame")]
pub(super) struct CapsFrame<T> {
    /// The frame type, `0x04`.
    frame: &'static str,
    /// The schema of `data`, where the specification fixes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    anchor_ref: Option<&'static str>,
    /// The length of `data`.
    count: usize,
    /// The rows.
    data: Vec<T>,
}

impl<T> CapsFrame<T> {
    pub(super) fn new(anchor_ref: Option<&'static str>, data: Vec<T>) -> Self {
        Self { frame: "0x04", anchor_ref, count: data.len(), data }
    }
}

/// The `capabilities` in a node's manifest (NWP §4.2). Each is on unless it is given as false.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct NodeCapabilities {
    /// Whether the node answers aggregation queries.
    pub(super) aggregate: bool,
    /// Whether a subscription may have a filter.
    pub(super) subscribe_filter: bool,
}

impl Default for NodeCapabilities {
    fn default() -> Self {
        Self { aggregate: true, subscribe_filter: true }
    }
}

/// Whether a caller has every `required` capability. If the input has no list, it has them all.
pub(super) fn holds_all(capabilities: Option<&[String]>, required: &[&str]) -> bool {
    capabilities.is_none_or(|held| required.iter().all(|required| held.iter().any(|held| held == required)))
}
