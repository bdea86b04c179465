//! `vecrun requests`.

use std::{collections::HashSet, path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Context, Failure, arguments::Selection, complain_of, exit_status, output};
use crate::{
    base::parallel,
    cases::{Case, Hashing, NoRequest},
    implementation::protocol,
    run::Project,
};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Write the requests to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let project = arguments.selection.project.open(context)?;
    let plan = arguments.selection.load(&project, Hashing::Skip)?;
    let mut cases = arguments.selection.cases(&plan)?;
    cases.retain(|case| !case.operation().is_some_and(|operation| project.is_live(operation)));
    if let Some(destination) = &arguments.output {
        output::protect(destination, &[])?;
    }
    let mut is_whole = true;
    let mut seen = HashSet::new();
    output::write(arguments.output.as_deref(), |out| {
        let mut written = Ok(());
        parallel::each_in_order(
            &cases,
            |case| (*case, line(&project, *case)),
            |(case, line)| match line {
                Ok((id, line)) if written.is_ok() && seen.insert(id.clone()) => {
                    written = writeln!(out, "{line}")
                }
                Ok(_) | Err(NoRequest::Disabled(_)) => {}
                Err(NoRequest::Broken(faults)) => {
                    faults.iter().for_each(|fault| complain_of(case, fault));
                    is_whole = false;
                }
            },
        );
        written
    })?;
    Ok(exit_status(is_whole))
}

/// A case's request id and line.
fn line(project: &Project, case: Case<'_>) -> Result<(String, String), NoRequest> {
    let request = project.request(case)?;
    let id = request.id();
    let line = protocol::request_line(&id, &request);
    Ok((id, line))
}
