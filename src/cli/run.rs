//! `vecrun run`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{Args, ValueEnum};

use super::{
    Failure,
    arguments::{Chosen, Implementations, Selection, option},
    exit_status, output,
    terminal::{self, Progress, TextReport},
};
use crate::{
    plan::{Entry, Hashing, Plan},
    problem::shell_word,
    process::interrupt,
    report::{Report, Shard},
    runner::{Detail, Runner},
    strays,
};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write the report to this file; the text report still goes to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run only the Kth of N equal parts; `vecrun report` joins their JSON reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    implementations: Implementations,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let Arguments { selection, format, output: destination, shard, implementations } = arguments;
    let mut project = selection.project.open()?;
    let chosen = implementations.choose(&mut project)?;
    let keeps_results = *format != Format::Text || destination.is_some();
    let (hashing, detail) =
        if keeps_results { (Hashing::Record, Detail::Full) } else { (Hashing::Skip, Detail::Brief) };
    let plan = selection.load(&project, hashing)?;
    if let Some(destination) = destination {
        let vector_files = plan.files.iter().filter(|file| file.document.is_some()).map(|file| &file.path);
        let inputs =
            vector_files.chain(&selection.paths).chain(&implementations.answers).chain(&project.config_path);
        output::protect(destination, inputs.map(PathBuf::as_path))?;
    }

    let selected: Vec<_> = plan.entries().filter(|entry| selection.includes(*entry)).collect();
    let wants_strays =
        shard.is_none_or(|shard| shard.index == 1) && (!selection.exact || selected.is_empty());
    let strays: Vec<_> = chosen
        .iter()
        .map(|chosen| wants_strays.then(|| strays::find(&project, &plan, &chosen.subject)))
        .collect();
    selection.require_matches(plan.entries().chain(strays.iter().flatten().flat_map(Plan::entries)))?;
    let mut report = Report::new(&plan, chosen.iter().map(|chosen| chosen.subject.name.clone()).collect());
    report.shard = shard.map(|shard| Shard { selected: selected.len(), ..shard });
    let (first, stride) = shard.map_or((0, 1), |shard| (shard.index - 1, shard.count));
    let selected: Vec<_> = selected.into_iter().skip(first).step_by(stride).collect();

    let shows_text = *format == Format::Text || destination.is_some();
    let mut text = shows_text.then(|| TextReport::new(&report.implementations, terminal::wants_colour()));
    let mut written = Ok(());
    let mut progress = Progress::new(selected.len() * chosen.len());
    interrupt::listen();
    for (chosen, strays) in chosen.into_iter().zip(&strays) {
        let strays = strays.iter().flat_map(Plan::entries).filter(|entry| selection.includes(*entry));
        let entries: Vec<_> = selected.iter().copied().chain(strays).collect();
        let rerun = |entry: Entry<'_>| rerun_command(selection, &chosen, entry);
        let runner =
            Runner { project: &project, subject: &chosen.subject, detail, most_workers: None, rerun: &rerun };
        runner.run(&entries, |result| {
            progress.advance(1);
            if let Some(block) = text.as_mut().and_then(|text| text.add(&result))
                && written.is_ok()
            {
                written = progress.aside(|| output::Stdout.write_all(block.as_bytes()));
            }
            if keeps_results { report.add(result) } else { report.summary.add(result.status) }
        });
    }
    drop(progress);

    if keeps_results {
        output::write(destination.as_deref(), |out| render(&report, *format, out))?;
    }
    if let Some(text) = text {
        output::write(None, |out| written.and_then(|()| text.finish(out, report.summary)))?;
    }
    Ok(exit_status(report.summary.is_green()))
}

fn render(report: &Report, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => {
            let mut text = TextReport::new(&report.implementations, false);
            for block in report.cases.iter().filter_map(|result| text.add(result)) {
                out.write_all(block.as_bytes())?;
            }
            text.finish(out, report.summary)
        }
        Format::Json => {
            serde_json::to_writer(&mut *out, report)?;
            writeln!(out)
        }
    }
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
