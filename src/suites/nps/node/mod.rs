//! The NPS-Node-L2 suite: its manifest, the scenario player and a reference node.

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

/// The operation of every scenario.
pub(crate) const SCENARIO: &str = "node-l2-scenario";

/// The name of the suite.
const NAME: &str = "node-l2";

// The layout is here without the player too, so that such a build skips scenario files by name.
pub(crate) fn suite() -> Suite {
    let suite = Suite::new(NAME)
        .layouts(include_str!("player/layout.toml"))
        .operations(manifest::operations())
        .live_operation(SCENARIO)
        .schema(
            "scenario",
            "files of live scenarios",
            include_str!("../../../../schemas/scenario.schema.json"),
        )
        .schema(
            "manifest",
            "the NPS-Node-L2 manifest",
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
