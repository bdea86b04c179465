//! The NPS-Node-L2 suite: its manifest, the scenario player and a reference node.

use crate::suites::Suite;

pub mod manifest;
#[cfg(feature = "live")]
pub mod player;
#[cfg(feature = "live")]
pub mod reference;
#[cfg(feature = "live")]
mod wire;

/// The operation of every scenario.
pub(crate) const SCENARIO: &str = "node-l2-scenario";

// The layout is here without the player too, so that such a build skips scenario files by name.
pub(crate) const SUITE: Suite = Suite {
    name: "node-l2",
    layouts: &[include_str!("player/layout.toml")],
    errata: &[],
    operations: manifest::operations,
};
