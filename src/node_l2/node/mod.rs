//! The reference node.

use std::process::ExitCode;

/// Runs the reference node as a launcher. `arguments` are those after the command's name.
pub fn main(arguments: impl Iterator<Item = String>) -> ExitCode {
    eprintln!("error: the reference node has no roles yet (arguments: {:?})", arguments.collect::<Vec<_>>());
    ExitCode::FAILURE
}
