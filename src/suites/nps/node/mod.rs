//! The NPS-Node-L1 and NPS-Node-L2 suites: their manifest, the scenario player and a reference node.

use std::sync::LazyLock;

use crate::Suite;

#[cfg(feature = "cli")]
pub(crate) mod commands;
pub mod manifest;
#[cfg(feature = "live")]
pub mod player;
#[cfg(feature = "live")]
pub mod reference;
#[cfg(feature = "live")]
mod wire;

/// The operation of every L1 scenario.
const L1_SCENARIO: &str = "node-l1-scenario";
/// The operation of every L2 scenario.
const L2_SCENARIO: &str = "node-l2-scenario";

const L1_NAME: &str = "node-l1";
const L2_NAME: &str = "node-l2";

/// L1 is only data: the player and the manifest's rules come with [`suite`].
pub(crate) fn l1_suite() -> Suite {
    static LAYOUT: LazyLock<String> = LazyLock::new(|| {
        include_str!("player/layout.toml").replace("node-l2", "node-l1").replace("Node-L2", "Node-L1")
    });
    let suite = Suite::new(L1_NAME).layouts(&LAYOUT).live_operation(L1_SCENARIO);
    #[cfg(feature = "live")]
    let suite = player::L1_FILES.into_iter().fold(suite, |suite, (name, text)| suite.vectors(name, text));
    suite
}

// The layout is here without the player too, so that such a build skips scenario files by name.
pub(crate) fn suite() -> Suite {
    let suite = Suite::new(L2_NAME)
        .bounded()
        .layouts(include_str!("player/layout.toml"))
        .operations(manifest::operations())
        .live_operation(L2_SCENARIO)
        .schema(
            "scenario",
            "files of live scenarios",
            include_str!("../../../../schemas/scenario.schema.json"),
        )
        .schema(
            "manifest",
            "the manifest of NPS-Node-L1 and L2",
            include_str!("../../../../schemas/manifest.schema.json"),
        );
    #[cfg(feature = "live")]
    let suite = (player::SUITE_FILES.into_iter())
        .fold(suite, |suite, (name, text)| suite.vectors(name, text))
        .player(player::NodePlayer)
        .subprogram(player::REFERENCE_NODE, "Be the launcher of the built-in NPS node", |arguments| {
            reference::main(arguments.into_iter())
        });
    suite
}
