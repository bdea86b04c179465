//! The node suite's own commands.

#[cfg(feature = "live")]
mod certify;
mod manifest;

use crate::cli::Program;

pub(crate) fn add(program: Program) -> Program {
    #[cfg(feature = "live")]
    let program = program.command(
        "certify",
        "Play the NPS-Node-L2 suite and write its manifest; exit 0 only for a full claim",
        certify::run,
    );
    program.command("manifest", "Check, sign or verify the results of the NPS-Node-L2 suite", manifest::run)
}
