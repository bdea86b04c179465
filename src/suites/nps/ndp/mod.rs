//! NDP, the discovery layer: signed announcements and the registries that hold them.

use crate::Operation;

pub(crate) mod announce;
pub(crate) mod cluster;
mod consistency;
pub(crate) mod profile;
mod recovery;
pub(crate) mod registry;
pub(crate) mod signed_body;

/// NDP's error codes (NDP §6, §7.8).
pub(crate) mod errors {
    pub(crate) const CLUSTER_SPLIT: &str = "NDP-CLUSTER-SPLIT";
    pub(crate) const CONFLICT: &str = "NDP-ANNOUNCE-CONFLICT";
    pub(crate) const PROFILE_VIOLATION: &str = "NDP-ANNOUNCE-PROFILE-VIOLATION";
    pub(crate) const RESOLVE_NOT_FOUND: &str = "NDP-RESOLVE-NOT-FOUND";
    pub(crate) const RESOLVE_STALE: &str = "NDP-RESOLVE-STALE";
    pub(crate) const ROLE_REMOVED: &str = "NDP-ANNOUNCE-ROLE-REMOVED";
    pub(crate) const ROLE_UNKNOWN: &str = "NDP-ANNOUNCE-ROLE-UNKNOWN";
    pub(crate) const ROLLBACK: &str = "NDP-GRAPH-SEQ-ROLLBACK";
    pub(crate) const SIGNATURE_INVALID: &str = "NDP-ANNOUNCE-SIGNATURE-INVALID";
    pub(crate) const STALE: &str = "NDP-ANNOUNCE-STALE";
    pub(crate) const STATE_CORRUPT: &str = "NDP-STATE-CORRUPT";
    pub(crate) const STATE_UNAVAILABLE: &str = "NDP-STATE-UNAVAILABLE";
}

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("ndp-announce-canonicalization", signed_body::evaluate),
        Operation::documented("ndp-registry-consistency", consistency::evaluate),
        Operation::documented("ndp-alpha19-recovery-fences", recovery::evaluate),
    ]
}
