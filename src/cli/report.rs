//! `vecrun report`.

use std::{mem, path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Failure, publish::Publishing};
use crate::report::merge;

#[derive(Args)]
pub(super) struct Arguments {
    /// Reports from `vecrun run --format json`, or merged before
    #[arg(value_name = "REPORT.json", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    publishing: Publishing,
}

pub(super) fn run(Arguments { reports, publishing }: &Arguments) -> Result<ExitCode, Failure> {
    publishing.protect(reports)?;
    let mut report = merge::merge(reports)?;
    // Publishing counts the results again as it goes.
    let count = mem::take(&mut report.summary).total();
    let results = mem::take(&mut report.cases);
    publishing.publish(report, count, |deliver| results.into_iter().for_each(deliver))
}
