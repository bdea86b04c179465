//! `vecrun run`.

mod rerun;

use std::process::ExitCode;

use clap::Args;

use self::rerun::Rerun;
use super::{
    Context, Failure,
    arguments::{Implementations, Selection},
    publish::Publishing,
};
use crate::{
    base::interrupt,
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
    let (mut selection, mut publishing) = (selection.clone(), publishing.clone());
    rerun::select_named_cases(&mut selection, &project)?;
    // Whoever names a case wants to see it.
    publishing.verbose |= selection.exact;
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
    let report = Report::new(&plan, chosen.iter().map(|chosen| chosen.tested.name.clone()).collect())
        .with_shard(shard.as_ref().map(|shard| shard.of(selected.clone().map(Case::name))));
    let count = report.shard.as_ref().map_or_else(|| selected.count(), Shard::share) * chosen.len();

    interrupt::listen();
    let rerun = Rerun::new(context, &project, &selection);
    let options = Options {
        selects: &|_, case| selection.includes(case),
        shard: shard.as_ref(),
        fails_fast: *fail_fast,
        rerun: &|tested, case| {
            let chosen = chosen.iter().find(|chosen| chosen.tested.name == tested.name)?;
            rerun.command(chosen, case)
        },
        ..Options::all(publishing.detail())
    };
    publishing.publish(report, count, |deliver| run.execute(&options, deliver))
}
