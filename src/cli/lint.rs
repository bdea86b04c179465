//! `vecrun lint`.

use std::process::ExitCode;

use super::Failure;

#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_: &Arguments) -> Result<ExitCode, Failure> {
    Err(Failure::Usage("this command is not written yet".into()))
}
