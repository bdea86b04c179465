//! The built-in suites: layouts and errata as data, and an evaluator for each operation.

use crate::Suite;

#[cfg(any(feature = "nps", feature = "meshline"))]
pub(crate) mod address;
#[cfg(feature = "meshline")]
mod meshline;
#[cfg(feature = "nps")]
pub mod nps;
mod public;

/// The suites in this build.
pub fn built_in() -> Vec<Suite> {
    vec![
        // This layout suits any protocol, so every build has it.
        Suite::new("plain").layouts(include_str!("layouts.toml")).schema(
            "nps",
            "vector files of the NPS layout",
            include_str!("../../schemas/nps.schema.json"),
        ),
        #[cfg(feature = "nps")]
        nps::suite(),
        #[cfg(feature = "meshline")]
        meshline::suite(),
        #[cfg(feature = "nps")]
        nps::node::suite(),
        #[cfg(feature = "nps")]
        nps::node::l1_suite(),
        // Last, so that the files of the others never wait for these layouts to be compiled.
        public::suite(),
    ]
}

/// The `vecrun` command.
#[cfg(feature = "cli")]
pub fn program() -> crate::cli::Program {
    let program = built_in().into_iter().fold(crate::cli::Program::new("vecrun"), crate::cli::Program::suite);
    #[cfg(feature = "nps")]
    let program = nps::node::commands::add(program);
    program
}
