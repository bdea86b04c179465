//! `vecrun init`.

use std::process::ExitCode;

use super::Failure;

#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_: &Arguments) -> Result<ExitCode, Failure> {
    Err(Failure::Usage("`vecrun init` is not implemented".into()))
}
