//! `vecrun report`.

use std::{path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Failure, publish::Publishing};
use crate::report::{merge, stored};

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
    let texts = reports.iter().map(|path| stored::read(path)).collect::<Result<Vec<_>, _>>()?;
    let (report, results) = merge::merge(reports, &texts)?;
    publishing.publish(report, results.count(), |deliver| results.each(deliver))
}
