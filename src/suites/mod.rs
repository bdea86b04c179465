//! The built-in suites: layouts and errata as data, and an evaluator for each operation.

use crate::Operation;

#[cfg(any(feature = "nps", feature = "meshline"))]
pub(crate) mod address;
#[cfg(feature = "meshline")]
mod meshline;
#[cfg(feature = "nps")]
pub mod nps;
#[cfg(all(test, any(feature = "nps", feature = "meshline")))]
mod strength;

/// What one protocol contributes to the engine.
pub struct Suite {
    /// A short name, which is also that of the suite's page of operations.
    pub name: &'static str,
    /// TOML documents with `[layouts.NAME]` tables, as in `runner.toml`.
    pub layouts: &'static [&'static str],
    /// Errata documents.
    pub errata: &'static [&'static str],
    /// The evaluators.
    pub operations: fn() -> Vec<Operation>,
}

/// The suites in this build.
pub const BUILT_IN: &[Suite] = &[
    // These layouts suit any protocol, so every build has them.
    Suite { name: "plain", layouts: &[include_str!("layouts.toml")], errata: &[], operations: Vec::new },
    #[cfg(feature = "nps")]
    nps::SUITE,
    #[cfg(feature = "meshline")]
    meshline::SUITE,
    #[cfg(feature = "nps")]
    crate::suites::nps::node::SUITE,
];

/// Whether only a player can answer `operation`. Its requests hold assertions, so they are for nobody else.
pub(crate) fn is_live(operation: &str) -> bool {
    const LIVE: &[&str] = &[
        #[cfg(feature = "nps")]
        crate::suites::nps::node::SCENARIO,
    ];
    LIVE.contains(&operation)
}
