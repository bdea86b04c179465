//! `vecrun requests`.

use std::{collections::HashSet, path::PathBuf, process::ExitCode};

use clap::Args;
use serde::{Deserialize, de::IgnoredAny};

use super::{Context, Failure, arguments::Selection, complain_of, complaints::in_file, exit_status, output};
use crate::{
    base::parallel,
    cases::{Case, Hashing, NoRequest},
    implementation::protocol,
    run::Project,
};

const REQUESTS: output::Replaceable =
    output::Replaceable { name: "a list of requests", recognises: are_requests };

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Write the requests to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    overwrite: output::Overwrite,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let project = arguments.selection.project.open(context)?;
    let plan = arguments.selection.load(&project, Hashing::Skip)?;
    let mut cases = arguments.selection.cases(&plan)?;
    cases.retain(|case| !case.operation().is_some_and(|operation| project.is_live(operation)));
    if let Some(destination) = &arguments.output {
        arguments.overwrite.check(destination, &[], Some(&REQUESTS))?;
    }
    let mut faults = Vec::new();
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
                Err(NoRequest::Broken(found)) => {
                    faults.extend(found.into_iter().map(|fault| in_file(case, fault)))
                }
            },
        );
        written
    })?;
    complain_of(&faults);
    Ok(exit_status(faults.is_empty()))
}

/// A case's request id and line.
fn line(project: &Project, case: Case<'_>) -> Result<(String, String), NoRequest> {
    let request = project.request(case)?;
    let id = request.id();
    let line = protocol::request_line(&id, &request);
    Ok((id, line))
}

/// Answers that were written into the list, or added to it, make it someone's work.
fn are_requests(start: &str, end: &str) -> bool {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only the shape matters")]
    struct Line {
        id: IgnoredAny,
        operation: IgnoredAny,
        input: IgnoredAny,
    }

    // Lines that are cut off cannot be parsed, so the first is also known by its beginning.
    let whole_lines =
        start.split_inclusive('\n').filter(|line| line.ends_with('\n')).chain(end.lines().skip(1));
    start.starts_with(r#"{"id":""#)
        && start.split(',').nth(1).is_some_and(|member| member.starts_with(r#""operation":"#))
        && end.ends_with('\n')
        && whole_lines.into_iter().all(|line| serde_json::from_str::<Line>(line).is_ok())
}
