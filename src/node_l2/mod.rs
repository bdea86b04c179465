//! The NPS-Node-L2 suite: its manifest, the scenario player and a reference node.

use crate::suites::Suite;

pub mod manifest;
#[cfg(feature = "live")]
pub mod node;
#[cfg(feature = "live")]
pub mod player;
#[cfg(feature = "live")]
mod wire;

pub(crate) const SUITE: Suite =
    Suite { name: "node-l2", layouts: &[], errata: &[], operations: manifest::operations };
