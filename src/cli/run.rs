//! `vecrun run`.

use std::process::ExitCode;

use clap::Args;

use super::{
    Context, Failure,
    arguments::{Chosen, Implementations, Selection, option},
    publish::Publishing,
};
use crate::{
    base::{interrupt, text::shell_word},
    cases::Case,
    report::{Report, Shard},
    run::{Options, Run},
};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    publishing: Publishing,
    /// Run only the Kth of N equal parts; `vecrun report` joins their JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Stop at the first case that fails the run; the report ends with it
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    implementations: Implementations,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let Arguments { selection, publishing, shard, fail_fast, implementations } = arguments;
    let mut project = selection.project.open(context)?;
    let chosen = implementations.choose(&mut project)?;
    let plan = selection.load(&project, publishing.hashing())?;
    project.refuse_foreign(&plan)?;
    publishing.protect(&selection.paths)?;

    let selected = plan.cases().filter(|case| selection.includes(*case));
    let mut run = Run::new(&project, &plan, chosen.iter().map(|chosen| &chosen.tested));
    if !selection.exact || selected.clone().next().is_none() {
        run = run.with_unused_entries(&selection.paths);
    }
    selection.require_matches(run.cases().map(|(_, case)| case))?;
    let mut report = Report::new(&plan, chosen.iter().map(|chosen| chosen.tested.name.clone()).collect());
    report.shard = shard.as_ref().map(|shard| shard.of(selected.clone().map(Case::name)));
    let count = report.shard.as_ref().map_or_else(|| selected.count(), Shard::share) * chosen.len();

    interrupt::listen();
    let options = Options {
        selects: &|_, case| selection.includes(case),
        shard: shard.as_ref(),
        fails_fast: *fail_fast,
        rerun: &|tested, case| {
            let chosen = chosen.iter().find(|chosen| chosen.tested.name == tested.name)?;
            rerun_command(context, selection, chosen, case)
        },
        ..Options::all(publishing.detail())
    };
    publishing.publish(report, count, |deliver| run.execute(&options, deliver))
}

/// None for a fault outside the vectors, which no one case shows.
fn rerun_command(
    context: &Context,
    selection: &Selection,
    chosen: &Chosen,
    case: Case<'_>,
) -> Option<String> {
    if case.file.document.is_none() && !case.is_broken_file() {
        return None;
    }
    let path = case.file.path.to_string_lossy();
    let path = shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into_owned() });
    let config = selection.project.config.iter().map(|config| option("config", &config.to_string_lossy()));
    let mut words =
        vec![format!("{} run", context.program), path, "--exact".to_owned(), option("filter", case.name())];
    words.extend(config.chain(chosen.arguments.iter().cloned()));
    Some(words.join(" "))
}
