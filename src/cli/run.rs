//! `vecrun run`.

use std::process::ExitCode;

use clap::Args;

use super::{
    Failure,
    arguments::{Chosen, Implementations, Selection, option},
    publish::Publishing,
};
use crate::{
    plan::{Entry, Plan},
    problem::shell_word,
    process::interrupt,
    report::{Report, Shard},
    runner::Runner,
    strays,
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
    #[command(flatten)]
    implementations: Implementations,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let Arguments { selection, publishing, shard, implementations } = arguments;
    let mut project = selection.project.open()?;
    let chosen = implementations.choose(&mut project)?;
    let plan = selection.load(&project, publishing.hashing())?;
    publishing.protect(&selection.paths)?;

    let mut selected: Vec<_> = plan.entries().filter(|entry| selection.includes(*entry)).collect();
    let wants_strays =
        shard.as_ref().is_none_or(Shard::reports_strays) && (!selection.exact || selected.is_empty());
    let strays: Vec<_> = chosen
        .iter()
        .map(|chosen| wants_strays.then(|| strays::find(&project, &plan, &chosen.subject)))
        .collect();
    selection.require_matches(plan.entries().chain(strays.iter().flatten().flat_map(Plan::entries)))?;
    let mut report = Report::new(&plan, chosen.iter().map(|chosen| chosen.subject.name.clone()).collect());
    report.shard = shard.as_ref().map(|shard| shard.narrow(&mut selected));

    interrupt::listen();
    let detail = publishing.detail();
    publishing.publish(report, selected.len() * chosen.len(), |deliver| {
        for (chosen, strays) in chosen.into_iter().zip(&strays) {
            let strays = strays.iter().flat_map(Plan::entries).filter(|entry| selection.includes(*entry));
            let entries: Vec<_> = selected.iter().copied().chain(strays).collect();
            let rerun = |entry: Entry<'_>| rerun_command(selection, &chosen, entry);
            let subject = &chosen.subject;
            Runner { project: &project, subject, detail, most_workers: None, rerun: &rerun }
                .run(&entries, &mut *deliver);
        }
    })
}

/// None for a fault outside the vectors, which no one case shows.
fn rerun_command(selection: &Selection, chosen: &Chosen, entry: Entry<'_>) -> Option<String> {
    if entry.file.document.is_none() && !entry.is_broken_file() {
        return None;
    }
    let path = entry.file.path.to_string_lossy();
    let path = shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into_owned() });
    let config = selection.project.config.iter().map(|config| option("config", &config.to_string_lossy()));
    let mut words = vec!["vecrun run".to_owned(), path, "--exact".to_owned(), option("filter", entry.name())];
    words.extend(config.chain(chosen.arguments.iter().cloned()));
    Some(words.join(" "))
}
