//! The node suite's own commands.

#[cfg(feature = "live")]
mod certify;
#[cfg(feature = "live")]
mod keys;
mod manifest;

use crate::cli::Program;

pub(crate) fn add(program: Program) -> Program {
    #[cfg(feature = "live")]
    let program = program.command(
        "certify",
        "Play NPS-Node-L1 or L2 and write the manifest; exit 0 only if it supports the claim",
        certify::run,
    );
    #[cfg(feature = "live")]
    let program = program.command(
        "node-keys",
        "Write the keys and certificates that a running node must trust",
        keys::run,
    );
    program.command("manifest", "Check, sign or verify the results of a node suite", manifest::run)
}
