//! `vecrun accept`.

use std::process::ExitCode;

use clap::Args;

use super::{
    Context, Failure,
    arguments::{Implementations, Selection},
    exit_status, output,
};
use crate::{
    base::text::printable,
    cases::Hashing,
    run::accept::{Settings, accept},
};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Why the cases fail, for the new entries [default: what went wrong]
    #[arg(long, value_name = "TEXT", conflicts_with = "prune")]
    reason: Option<String>,
    /// Only remove the entries that no longer apply
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    implementations: Implementations,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let Arguments { selection, reason, prune, implementations } = arguments;
    match implementations.commands.len() + implementations.answers.len() {
        0 => {}
        1 if implementations.known_failures.is_some() => {}
        _ => {
            return Err(Failure::Usage(
                "give one --impl-cmd or --answers, and its list as --known-failures FILE".into(),
            ));
        }
    }
    let mut project = selection.project.open(context)?;
    project.is_accepting = true;
    let chosen = implementations.choose(&mut project)?;
    let plan = selection.load(&project, Hashing::Skip)?;
    project.refuse_foreign(&plan)?;
    selection.require_matches(plan.cases())?;
    let settings = Settings {
        reason: reason.as_deref(),
        only_prunes: *prune,
        paths: &selection.paths,
        selects: &|_, case| selection.includes(case),
        is_whole: selection.is_whole(&project),
    };
    let under_test: Vec<_> = chosen.iter().map(|chosen| &chosen.tested).collect();
    let outcome = accept(&project, &plan, &under_test, &settings)?;
    output::write(None, |out| {
        outcome.lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    })?;
    Ok(exit_status(outcome.is_green))
}
