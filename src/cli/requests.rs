//! `vecrun requests`.

use std::{collections::HashSet, path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Failure, arguments::Selection, complain_of, exit_status, output};
use crate::{
    implementation::protocol,
    parallel,
    plan::{Entry, Hashing, NoRequest},
};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Write the requests to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let project = arguments.selection.project.open()?;
    let plan = arguments.selection.load(&project, Hashing::Skip)?;
    let mut entries = arguments.selection.entries(&plan)?;
    entries.retain(|entry| !entry.operation().is_some_and(crate::suites::is_live));
    if let Some(destination) = &arguments.output {
        output::protect(destination, &[])?;
    }
    let mut is_whole = true;
    let mut seen = HashSet::new();
    output::write(arguments.output.as_deref(), |out| {
        let mut written = Ok(());
        parallel::each_in_order(
            &entries,
            |entry| (*entry, line(*entry)),
            |(entry, line)| match line {
                Ok((id, line)) if written.is_ok() && seen.insert(id.clone()) => {
                    written = writeln!(out, "{line}")
                }
                Ok(_) | Err(NoRequest::Disabled(_)) => {}
                Err(NoRequest::Broken(faults)) => {
                    faults.iter().for_each(|fault| complain_of(entry, fault));
                    is_whole = false;
                }
            },
        );
        written
    })?;
    Ok(exit_status(is_whole))
}

/// A case's request id and line.
fn line(entry: Entry<'_>) -> Result<(String, String), NoRequest> {
    let request = entry.resolve()?.request;
    let id = request.id();
    let line = protocol::request_line(&id, &request);
    Ok((id, line))
}
