//! `vecrun lint`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::Args;
use serde::Serialize;

use super::{
    Context, Failure,
    arguments::{Format, Selection},
    exit_status, output,
};
use crate::{
    authoring::lint::{Finding, Rule, lint},
    base::{
        Location,
        text::{counted, printable},
    },
    cases::Hashing,
    report::Quoter,
};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Serialize)]
struct JsonReport<'a> {
    files: usize,
    cases: usize,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: Rule,
    case: &'a str,
    location: &'a Location,
    message: &'a str,
    cases: usize,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let project = arguments.selection.project.open(context)?;
    let plan = arguments.selection.load(&project, Hashing::Skip)?;
    let cases = arguments.selection.cases(&plan)?;
    let findings = lint(&project, &cases);
    let (files, cases) = (plan.files.len(), cases.len());
    output::write(None, |out| match arguments.format {
        Format::Text => write_text(&findings, files, cases, out),
        Format::Json => write_json(&findings, files, cases, out),
    })?;
    Ok(exit_status(findings.is_empty()))
}

fn write_text(findings: &[Finding], files: usize, cases: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut quoter = Quoter::default();
    for Finding { fault, .. } in findings {
        write!(out, "{}\n{}", printable(&fault.to_string()), quoter.lines(&fault.location))?;
    }
    let (cases, files) = (counted(cases, "case"), counted(files, "file"));
    writeln!(out, "{} in {cases} of {files}", counted(findings.len(), "finding"))
}

fn write_json(findings: &[Finding], files: usize, cases: usize, out: &mut dyn Write) -> io::Result<()> {
    let findings = findings.iter().map(|Finding { rule, fault, cases }| JsonFinding {
        rule: *rule,
        case: &fault.case,
        location: &fault.location,
        message: &fault.message,
        cases: *cases,
    });
    serde_json::to_writer(&mut *out, &JsonReport { files, cases, findings: findings.collect() })?;
    writeln!(out)
}
