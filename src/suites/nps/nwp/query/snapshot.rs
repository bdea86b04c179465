//! `topology.snapshot` (§12.1).

use std::num::NonZeroU8;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::suites::nps::{
    common::Rejection,
    nwp::{
        errors::{QUERY_FILTER_INVALID, TOPOLOGY_DEPTH_UNSUPPORTED, TOPOLOGY_UNSUPPORTED_SCOPE},
        frames::{CapsFrame, ResponseKind},
        topology::{Member, authorize_snapshot},
    },
};

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct SnapshotRequest {
    /// `cluster`, or `member` with `target_nid`.
    scope: Option<String>,
    /// The member to describe.
    target_nid: Option<String>,
    /// Some of `members`, `capabilities`, `tags` and `metrics`.
    include: Option<Vec<String>>,
    /// How many levels of sub-Anchors to descend; 1 by default.
    depth: Option<NonZeroU8>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Anchor {
    /// The Anchor's cluster. Without it, the one element of the response's `data` is null.
    cluster: Option<Cluster>,
    /// The deepest snapshot that the Anchor serves. By default 1, since recursion is optional.
    anchor_max_depth: Option<NonZeroU8>,
    /// What the Anchor does with a deeper request. By default it truncates.
    anchor_policy: Option<DepthPolicy>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum DepthPolicy {
    Truncate,
    RejectAboveMax,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Cluster {
    /// The topology version.
    version: u64,
    /// The Anchor's NID.
    anchor_nid: String,
    /// The ownership epoch (NWP §12.2); 1 by default.
    #[serde(default = "first_epoch")]
    cluster_epoch: u64,
    /// The direct members.
    members: Vec<Member>,
}

fn first_epoch() -> u64 {
    1
}

#[derive(Serialize, JsonSchema)]
struct Snapshot {
    #[serde(flatten)]
    cluster: Cluster,
    /// The number of direct members, whatever the scope.
    cluster_size: usize,
    /// Whether the Anchor capped the depth.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct SnapshotAnswer {
    /// The type of the response.
    response_kind: ResponseKind,
    /// The snapshot.
    response: CapsFrame<Option<Snapshot>>,
    /// How deep the snapshot goes.
    response_data_first_element: Extent,
}

#[derive(Serialize, JsonSchema)]
struct Extent {
    /// Whether the Anchor capped the depth.
    truncated: bool,
    /// Whether the depth served is 1.
    members_contain_only_references_to_sub_anchors: bool,
}

pub(super) fn take(
    request: &SnapshotRequest,
    capabilities: Option<&[String]>,
    anchor: Anchor,
) -> Result<SnapshotAnswer, Rejection> {
    authorize_snapshot(capabilities)?;
    let target = request.target()?;
    let depth = request.depth.map_or(1, NonZeroU8::get);
    let max_depth = anchor.anchor_max_depth.map_or(1, NonZeroU8::get);
    let truncated = depth > max_depth;
    TOPOLOGY_DEPTH_UNSUPPORTED
        .unless(!truncated || anchor.anchor_policy != Some(DepthPolicy::RejectAboveMax))?;

    let (with_capabilities, with_metrics) = (request.includes("capabilities"), request.includes("metrics"));
    let snapshot = anchor.cluster.map(|mut cluster| {
        let cluster_size = cluster.members.len();
        cluster.members.retain(|member| target.is_none_or(|nid| member.nid == nid));
        for member in &mut cluster.members {
            member.capabilities.take_if(|_| !with_capabilities);
            member.metrics.take_if(|_| !with_metrics);
        }
        Snapshot { cluster, cluster_size, truncated }
    });
    Ok(SnapshotAnswer {
        response_kind: ResponseKind::CapsFrame,
        response: CapsFrame::new(Some("nps:system:topology:snapshot"), vec![snapshot]),
        response_data_first_element: Extent {
            truncated,
            members_contain_only_references_to_sub_anchors: depth.min(max_depth) == 1,
        },
    })
}

impl SnapshotRequest {
    /// The one member asked for, if the scope is not the whole cluster.
    fn target(&self) -> Result<Option<&str>, Rejection> {
        match (self.scope.as_deref(), self.target_nid.as_deref()) {
            (Some("cluster"), _) => Ok(None),
            (Some("member"), Some(nid)) => Ok(Some(nid)),
            // §12.1 names no code for a missing parameter; the published vectors use this one.
            (Some("member"), None) | (None, _) => Err(QUERY_FILTER_INVALID),
            (Some(_), _) => Err(TOPOLOGY_UNSUPPORTED_SCOPE),
        }
    }

    fn includes(&self, part: &str) -> bool {
        self.include.iter().flatten().any(|included| included == part)
    }
}
