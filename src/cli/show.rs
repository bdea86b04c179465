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
    Context, Failure,
    arguments::{Format, Implementations, ProjectArguments, Selection},
    complain_of,
    complaints::in_file,
    exit_status, output,
};
use crate::{
    base::{Location, interrupt, text::printable},
    cases::{Case, Hashing, NoRequest, Plan, nearest_case},
    json::Raw,
    judge::errata,
    model::{Outcome, Request, endings},
    report::{CaseResult, text},
    run::{self, Detail, ImplementationUnderTest, Project, ask, case_result},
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

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let mut project = arguments.project.open(context)?;
    let chosen = arguments.implementations.choose(&mut project)?;
    let named_file = arguments.case.split_once("::").map(|(file, _)| project.locate(file.as_ref()));
    let paths = match named_file.filter(|file| file.is_file() && arguments.paths.is_empty()) {
        Some(file) => vec![file],
        None => arguments.paths.clone(),
    };
    let plan = Selection { paths, ..Selection::default() }.load(&project, Hashing::Skip)?;
    project.refuse_foreign(&plan)?;
    let case = find(&plan, &arguments.case)?;
    let mut resolved = match case.resolve() {
        Ok(resolved) => resolved,
        Err(NoRequest::Disabled(reason)) => {
            return Err(Failure::Failed(format!("{}: {reason}", case.name())));
        }
        Err(NoRequest::Broken(faults)) => {
            complain_of(&Vec::from_iter(faults.into_iter().map(|fault| in_file(case, fault))));
            return Ok(ExitCode::FAILURE);
        }
    };
    interrupt::listen();
    let expectation = resolved.expectation.as_ref().ok();
    let digest = expectation.map(|expectation| errata::digest(&resolved.request, expectation));
    if let Some(expectation) = expectation {
        project.errata.apply(&mut resolved.request, expectation);
    }
    let shown = Shown {
        name: case.name(),
        location: case.location(),
        description: case.description(),
        operation: &resolved.request.operation,
        digest,
        input: Raw::trusted(&resolved.request.input).to_boxed(),
        expected: expectation.map(|expectation| Raw::trusted(&expectation.value.compact()).to_boxed()),
        answers: chosen
            .iter()
            .map(|chosen| answer(&project, &chosen.tested, case, &resolved.request))
            .collect(),
    };
    output::write(None, |out| match arguments.format {
        Format::Text => write_text(&shown, out),
        Format::Json => writeln!(out, "{}", serde_json::to_string(&shown)?),
    })?;
    Ok(exit_status(shown.answers.iter().all(|answer| !answer.result.status.fails_run())))
}

/// The one case that has this name, or ends with it, or contains it.
fn find<'a>(plan: &'a Plan<'a>, wanted: &str) -> Result<Case<'a>, Failure> {
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| endings(name).any(|ending| ending == wanted), &|name| {
            name.contains(wanted)
        }];
    let matches = tests.iter().map(|test| plan.cases().filter(|case| test(case.name())).collect::<Vec<_>>());
    match matches.into_iter().find(|matches| !matches.is_empty()).as_deref() {
        Some([case]) => Ok(*case),
        Some(several) => {
            let names: Vec<_> = several.iter().take(10).map(|case| case.name()).collect();
            Err(Failure::Failed(format!(
                "{} cases match `{wanted}`, among them:\n  {}",
                several.len(),
                names.join("\n  ")
            )))
        }
        None => {
            let broken = plan.cases().filter(|case| case.is_broken_file());
            let unread: String = broken.map(|case| format!("\n{} could not be read", case.name())).collect();
            let advice = nearest_case(wanted, plan.cases());
            Err(Failure::Failed(format!("no case matches `{wanted}`{advice}{unread}")))
        }
    }
}

/// Asks once, even where the case cannot be judged: its author may want to see what to expect.
fn answer(
    project: &Project,
    tested: &ImplementationUnderTest,
    case: Case<'_>,
    request: &Request<'_>,
) -> Answered {
    let mut answer = ask::all(tested, std::slice::from_ref(request)).swap_remove(0);
    if let Err(fault) = tested.finish() {
        answer.outcome = Outcome::Crash(fault);
    }
    let output = match &answer.outcome {
        Outcome::Output(text) => Raw::checked(text).ok().map(Raw::to_boxed),
        _ => None,
    };
    let verdict = run::prepare(project, tested, case)
        .map_or_else(|verdict| verdict, |(_, judge)| judge.decide(request, &answer));
    let verdict = run::listed(tested, case, verdict, Some(&answer.outcome));
    let stderr = answer.stderr.clone();
    let result = case_result(case, &tested.name, verdict, Some((request, answer)), Detail::Brief);
    Answered {
        output,
        result: CaseResult {
            location: None,
            description: None,
            quote: None,
            output: None,
            stderr,
            seconds: None,
            ..result
        },
    }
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
