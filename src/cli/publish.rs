//! From results to a report and an exit status, for `vecrun run` and `vecrun report`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, ValueEnum};

use super::{Failure, exit_status, output, terminal::Terminal};
use crate::{
    cases::Hashing,
    report::{
        CaseResult, Report,
        render::{Html, Json, Junit, Markdown, Renderer, TextReport, is_report},
    },
    run::Detail,
};

pub(super) const REPORT: output::Replaceable =
    output::Replaceable { name: "a report", recognises: is_report };

/// Which report, and where to.
#[derive(Args, Clone)]
pub(super) struct Publishing {
    /// The report's format [default: by the extension of --output, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the report to this file; the text report still goes to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    overwrite: output::Overwrite,
    /// Show every case that did not pass in full, as it comes, instead of grouping them
    #[arg(long, short)]
    pub verbose: bool,
    /// Put each case's time in the JSON report, which then differs from run to run
    #[arg(long)]
    times: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    /// For a terminal
    Text,
    /// Everything, for scripts and `vecrun report` (.json)
    Json,
    /// For CI systems (.xml)
    Junit,
    /// For a CI job summary (.md)
    Markdown,
    /// One self-contained page with the matrix of cases by implementations (.html)
    Html,
}

impl Format {
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" => Some(Self::Json),
            "xml" => Some(Self::Junit),
            "md" | "markdown" => Some(Self::Markdown),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    fn renderer(self, report: &Report) -> Box<dyn Renderer> {
        match self {
            Self::Text => Box::new(TextReport::new(report, false, true)),
            Self::Json => Box::<Json>::default(),
            Self::Junit => Box::<Junit>::default(),
            Self::Markdown => Box::<Markdown>::default(),
            Self::Html => Box::<Html>::default(),
        }
    }
}

impl Publishing {
    /// Whether the report needs each file's SHA-256.
    pub fn hashing(&self) -> Hashing {
        if self.has_document() { Hashing::Record } else { Hashing::Skip }
    }

    /// How much the report needs of each result.
    pub fn detail(&self) -> Detail {
        match self.format() {
            Format::Json => Detail::Identified,
            Format::Html => Detail::Full,
            Format::Text | Format::Junit | Format::Markdown => Detail::Brief,
        }
    }

    /// Refuses to write the report over anything but an earlier one.
    pub fn protect(&self, yet_to_read: &[PathBuf]) -> Result<(), Failure> {
        self.output.as_ref().map_or(Ok(()), |path| self.overwrite.check(path, yet_to_read, Some(&REPORT)))
    }

    /// Reports the results, about `expected` of them, that `produce` delivers. `report` has none yet.
    ///
    /// The file is opened first, so that a wrong path costs no run.
    pub fn publish(
        &self,
        mut report: Report,
        expected: usize,
        produce: impl FnOnce(&mut dyn FnMut(CaseResult)),
    ) -> Result<ExitCode, Failure> {
        let mut terminal = Terminal::new(expected);
        if self.format() == Format::Text || self.output.is_some() {
            terminal = terminal.with_text(&report, self.verbose);
        }
        let has_times = self.times || self.format() == Format::Junit;
        let follow = |report: &mut Report, render: &mut dyn FnMut(&CaseResult)| {
            produce(&mut |mut result| {
                result.seconds = result.seconds.filter(|_| has_times);
                report.count(&result);
                terminal.add(&result);
                render(&result);
            });
            terminal.clear();
        };
        if self.has_document() {
            let mut renderer = self.format().renderer(&report);
            output::write(self.output.as_deref(), |out| {
                let mut written = renderer.begin(&report, out);
                follow(&mut report, &mut |result| {
                    if written.is_ok() {
                        written = renderer.case(result, out);
                    }
                });
                written.and_then(|()| renderer.end(&report, out))
            })?;
        } else {
            follow(&mut report, &mut |_| {});
        }
        terminal.finish(&report)?;
        Ok(exit_status(report.is_green()))
    }

    fn format(&self) -> Format {
        self.format.or_else(|| Format::of_file(self.output.as_ref()?)).unwrap_or(Format::Text)
    }

    /// Whether there is more to write than the terminal's text.
    fn has_document(&self) -> bool {
        self.format() != Format::Text || self.output.is_some()
    }
}
