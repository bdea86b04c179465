//! `vecrun grow`.

use std::process::ExitCode;

use clap::Args;

use super::{
    Context, Failure, exit_status,
    search::{self, Setup},
};
use crate::{
    authoring::grow::{Growth, Sort, grow},
    base::text::{counted, excerpt},
    run::{ImplementationUnderTest, Project},
};

#[derive(Args)]
#[group(id = "grow")]
pub(super) struct Arguments {
    /// Write at most this many vectors
    #[arg(long, value_name = "N", default_value_t = 150)]
    most: usize,
    #[command(flatten)]
    search: search::Arguments,
}

pub(super) fn run(
    Arguments { most, search: arguments }: &Arguments,
    context: &Context,
) -> Result<ExitCode, Failure> {
    let (name, (totals, growth)) = arguments.search(context, seat, |setup| {
        let Setup { project, cases, panel, settings, progress } = setup;
        let name = panel.members[0].name.clone();
        (
            name,
            grow(project, cases, panel, (settings, *most), &|totals, _| progress(&|| search::tally(totals))),
        )
    })?;
    let is_sound = search::is_sound(&totals);
    let mut lines = unpinned(&growth);
    lines.extend(search::remarks(&totals, &name));
    if growth.left_out > 0 {
        lines.push(format!(
            "{} left out; --most raises the limit",
            counted(growth.left_out, "lesser behaviour")
        ));
    }
    lines.push(format!("{}, {}", search::tally(&totals), counted(growth.vectors.len(), "new vector")));
    search::print(&lines)?;
    if totals.seeds == 0 {
        return Err(Failure::Failed(format!("nothing was grown: `{name}` passes no vector")));
    }
    let description = format!(
        "What one implementation answers where the given vectors are silent, from `vecrun grow --seed {}`.",
        arguments.seed
    );
    arguments.write(&description, &growth.vectors.iter().collect::<Vec<_>>())?;
    Ok(exit_status(is_sound))
}

fn seat(chosen: Vec<ImplementationUnderTest>, _: &Project) -> Result<Vec<ImplementationUnderTest>, Failure> {
    if chosen.len() == 1 {
        return Ok(chosen);
    }
    Err(Failure::Usage("choose the one implementation to trust, with --impl or --impl-cmd".into()))
}

fn unpinned(growth: &Growth) -> Vec<String> {
    let mut lines = Vec::new();
    for alike in growth.pinned.chunk_by(|one, other| (&one.0, one.1) == (&other.0, other.1)) {
        let heading = match alike[0].1 {
            Sort::Answer => "kinds of answer that no vector expects",
            Sort::Boundary => "boundaries without a vector on each side",
            Sort::Change => "changes to the input that change the answer",
            Sort::Order => "the order of checks",
            Sort::Tolerance => "changes to the input that do not matter",
            Sort::Syntax => "syntax that no vector has",
        };
        lines.push(format!("{}: {heading}", alike[0].0));
        lines.extend(alike.iter().map(|(.., claim)| format!("  {}", excerpt(claim))));
        lines.push(String::new());
    }
    lines
}
