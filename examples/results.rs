//! Results as data: `cargo run --example results -- PATH…` prints each case that did not pass.

use std::{env, process::ExitCode};

use vecrun::{Harness, SetupError, report::Status};

fn main() -> Result<ExitCode, SetupError> {
    let report = env::args_os().skip(1).fold(Harness::new(), Harness::path).report()?;
    for case in report.cases.iter().filter(|case| case.status != Status::Pass) {
        println!("{} {}", case.status, case.name);
    }
    println!("{} of {} passed", report.summary.pass, report.summary.total());
    Ok(if report.summary.is_green() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
