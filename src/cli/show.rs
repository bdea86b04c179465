//! `vecrun show`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Args;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    Failure,
    arguments::{Format, Implementations, ProjectArguments, Selection},
    complain_of, exit_status, output,
};
use crate::{
    errata,
    implementation::Outcome,
    json::Raw,
    judge::{self, Judge},
    known_failures::{endings, nearest_case},
    plan::{Entry, Hashing, NoRequest, Plan},
    problem::{Location, printable},
    process::interrupt,
    project::Project,
    report::{CaseResult, text},
    runner::{self, Detail, Runner},
    subject::Subject,
};

#[derive(Args)]
pub(super) struct Arguments {
    /// The case's name, or a part of it that no other case has
    case: String,
    /// Where to look [default: the file that the name starts with, or the paths in runner.toml]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The output's format
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    project: ProjectArguments,
    #[command(flatten)]
    implementations: Implementations,
}

#[derive(Serialize)]
struct Shown<'a> {
    name: &'a str,
    location: Option<Location>,
    description: Option<String>,
    operation: &'a str,
    /// For an erratum.
    digest: Option<String>,
    input: Box<RawValue>,
    expected: Option<Box<RawValue>>,
    answers: Vec<Answered>,
}

#[derive(Serialize)]
struct Answered {
    output: Option<Box<RawValue>>,
    result: CaseResult,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut project = arguments.project.open()?;
    let chosen = arguments.implementations.choose(&mut project)?;
    let named_file = arguments.case.split_once("::").map(|(file, _)| project.locate(file.as_ref()));
    let paths = match named_file.filter(|file| file.is_file() && arguments.paths.is_empty()) {
        Some(file) => vec![file],
        None => arguments.paths.clone(),
    };
    let plan = Selection { paths, ..Selection::default() }.load(&project, Hashing::Skip)?;
    let entry = find(&plan, &arguments.case)?;
    let resolved = match entry.resolve() {
        Ok(resolved) => resolved,
        Err(NoRequest::Disabled(reason)) => {
            return Err(Failure::Failed(format!("{}: {reason}", entry.name())));
        }
        Err(NoRequest::Broken(faults)) => {
            faults.iter().for_each(|fault| complain_of(entry, fault));
            return Ok(ExitCode::FAILURE);
        }
    };
    interrupt::listen();
    let expectation = resolved.expectation.as_ref().ok();
    let shown = Shown {
        name: entry.name(),
        location: entry.location(),
        description: entry.description(),
        operation: &resolved.request.operation,
        digest: expectation.map(|expectation| errata::digest(&resolved.request, expectation)),
        input: Raw::trusted(&resolved.request.input).to_boxed(),
        expected: expectation.map(|expectation| Raw::trusted(&expectation.value.compact()).to_boxed()),
        answers: chosen
            .iter()
            .map(|chosen| answer(&project, &chosen.subject, entry, &resolved.request))
            .collect(),
    };
    output::write(None, |out| match arguments.format {
        Format::Text => write_text(&shown, out),
        Format::Json => writeln!(out, "{}", serde_json::to_string(&shown)?),
    })?;
    Ok(exit_status(shown.answers.iter().all(|answer| !answer.result.status.fails_run())))
}

/// The one case that has this name, or ends with it, or contains it.
fn find<'a>(plan: &'a Plan<'a>, wanted: &str) -> Result<Entry<'a>, Failure> {
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| endings(name).any(|ending| ending == wanted), &|name| {
            name.contains(wanted)
        }];
    let matches =
        tests.iter().map(|test| plan.entries().filter(|entry| test(entry.name())).collect::<Vec<_>>());
    match matches.into_iter().find(|matches| !matches.is_empty()).as_deref() {
        Some([entry]) => Ok(*entry),
        Some(several) => {
            let names: Vec<_> = several.iter().take(10).map(|entry| entry.name()).collect();
            Err(Failure::Failed(format!(
                "{} cases match `{wanted}`, among them:\n  {}",
                several.len(),
                names.join("\n  ")
            )))
        }
        None => {
            let broken = plan.entries().filter(|entry| entry.is_broken_file());
            let unread: String =
                broken.map(|entry| format!("\n{} could not be read", entry.name())).collect();
            let advice = nearest_case(wanted, plan.entries());
            Err(Failure::Failed(format!("no case matches `{wanted}`{advice}{unread}")))
        }
    }
}

/// Asks once, even where the case cannot be judged: its author may want to see what to expect.
fn answer(
    project: &Project,
    subject: &Subject,
    entry: Entry<'_>,
    request: &crate::implementation::Request<'_>,
) -> Answered {
    let implementation = subject.route(&request.operation).map(|(implementation, _)| implementation);
    let mut answer = runner::ask(implementation, std::slice::from_ref(request)).swap_remove(0);
    if let Err(fault) = subject.finish() {
        answer.outcome = Outcome::Error(fault);
    }
    let output = match &answer.outcome {
        Outcome::Output(text) => judge::checked(text).ok().map(Raw::to_boxed),
        _ => None,
    };
    let judge = Judge { project, subject };
    let verdict = judge
        .prepare(entry)
        .map_or_else(|verdict| verdict, |(_, standard)| judge.decide(request, &standard, &answer));
    let runner = Runner { project, subject, detail: Detail::Brief, most_workers: None, rerun: &|_| None };
    let result = runner.result(entry, judge.waive(entry.name(), verdict), Some((request.clone(), answer)));
    Answered { output, result: CaseResult { location: None, description: None, ..result } }
}

fn write_text(shown: &Shown<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", shown.name)?;
    let facts = [
        ("at", shown.location.as_ref().map(Location::to_string)),
        ("description", shown.description.clone()),
        ("operation", Some(shown.operation.to_owned())),
        ("digest", shown.digest.clone()),
    ];
    for (label, fact) in facts {
        fact.map_or(Ok(()), |fact| writeln!(out, "{label}: {}", printable(&fact)))?;
    }
    write_value(out, "input", Some(&shown.input))?;
    write_value(out, "expected", shown.expected.as_deref())?;
    for Answered { output, result } in &shown.answers {
        let implementation = printable(&result.implementation);
        write_value(out, &format!("output of {implementation}"), output.as_deref())?;
        writeln!(out, "\nverdict on {implementation}: {}", result.status)?;
        text::explain(result).iter().try_for_each(|line| writeln!(out, "    {line}"))?;
    }
    Ok(())
}

fn write_value(out: &mut dyn Write, label: &str, value: Option<&RawValue>) -> io::Result<()> {
    let Some(value) = value else { return Ok(()) };
    write!(out, "\n{label}: ")?;
    Raw::trusted(value.get()).pretty("  ").lines().try_for_each(|line| writeln!(out, "{}", printable(line)))
}
