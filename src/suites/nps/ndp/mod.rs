//! NDP, the discovery layer: signed announcements and the registries that hold them.

use crate::Operation;

mod announce;
mod cluster;
mod consistency;
mod profile;
mod recovery;
mod registry;
mod signed_body;

/// NDP's error codes (NDP §6, §7.8).
mod errors {
    pub(super) const CLUSTER_SPLIT: &str = "NDP-CLUSTER-SPLIT";
    pub(super) const CONFLICT: &str = "NDP-ANNOUNCE-CONFLICT";
    pub(super) const PROFILE_VIOLATION: &str = "NDP-ANNOUNCE-PROFILE-VIOLATION";
    pub(super) const RESOLVE_NOT_FOUND: &str = "NDP-RESOLVE-NOT-FOUND";
    pub(super) const RESOLVE_STALE: &str = "NDP-RESOLVE-STALE";
    pub(super) const ROLE_REMOVED: &str = "NDP-ANNOUNCE-ROLE-REMOVED";
    pub(super) const ROLE_UNKNOWN: &str = "NDP-ANNOUNCE-ROLE-UNKNOWN";
    pub(super) const ROLLBACK: &str = "NDP-GRAPH-SEQ-ROLLBACK";
    pub(super) const SIGNATURE_INVALID: &str = "NDP-ANNOUNCE-SIGNATURE-INVALID";
    pub(super) const STALE: &str = "NDP-ANNOUNCE-STALE";
    pub(super) const STATE_CORRUPT: &str = "NDP-STATE-CORRUPT";
    pub(super) const STATE_UNAVAILABLE: &str = "NDP-STATE-UNAVAILABLE";
}

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("ndp-announce-canonicalization", signed_body::evaluate),
        Operation::documented("ndp-registry-consistency", consistency::evaluate),
        Operation::documented("ndp-alpha19-recovery-fences", recovery::evaluate),
    ]
}
