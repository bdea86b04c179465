//! The report for a terminal.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;

use super::Renderer;
use crate::{
    base::text::{counted, printable},
    model::Status,
    report::{CaseResult, Report, Summary, text},
};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

/// Errors with one and the same reason that are written in full.
const MOST_REPEATS: usize = 5;

/// Writes results as they come, and only failures in full. Passes are only counted. Skips, and the
/// notes of cases that did not fail, are grouped by their text.
pub(crate) struct TextReport {
    colour: bool,
    summaries: IndexMap<String, Summary>,
    skips: Groups,
    notes: Groups,
    errors: Groups,
}

/// By implementation and text: the first case, and how many there are.
#[derive(Default)]
struct Groups(IndexMap<(String, String), (String, usize)>);

impl Groups {
    /// Returns the size of the group that `result` has joined.
    fn add(&mut self, result: &CaseResult, text: &str) -> usize {
        let key = (result.implementation.clone(), text::window(text, 0, text::LINE_CHARS));
        let (_, count) = self.0.entry(key).or_insert_with(|| (result.name.clone(), 0));
        *count += 1;
        *count
    }

    /// Each group's cases, implementation and text.
    fn iter(&self) -> impl Iterator<Item = (String, &str, &str)> {
        self.0.iter().map(|((implementation, text), (first, count))| {
            let cases = if *count == 1 { first.clone() } else { format!("{first} and {} more", count - 1) };
            (cases, implementation.as_str(), text.as_str())
        })
    }
}

impl TextReport {
    pub fn new(implementations: &[String], colour: bool) -> Self {
        let summaries = implementations.iter().map(|name| (name.clone(), Summary::default())).collect();
        Self {
            colour,
            summaries,
            skips: Groups::default(),
            notes: Groups::default(),
            errors: Groups::default(),
        }
    }

    /// Counts a result, and returns what to write about it now.
    pub fn add(&mut self, result: &CaseResult) -> Option<String> {
        let CaseResult { name, implementation, status, .. } = result;
        self.summaries.get_mut(implementation)?.add(*status);
        if !status.fails_run() {
            for note in &result.notes {
                self.notes.add(result, note);
            }
        }
        let reason = result.reason.as_deref().unwrap_or_default();
        let lines = match status {
            Status::Pass => return None,
            Status::Skip => {
                self.skips.add(result, reason);
                return None;
            }
            // An adapter that cannot start says the same of every case.
            Status::Error
                if result.differences.is_empty() && self.errors.add(result, reason) > MOST_REPEATS =>
            {
                return None;
            }
            Status::Partial | Status::KnownFailure => text::explain_briefly(result),
            Status::Fail | Status::Error => text::explain(result),
        };
        let mut block = self.heading(status, self.style(*status), name, implementation);
        for line in lines {
            block.extend(["    ", &line, "\n"]);
        }
        Some(block + "\n")
    }

    /// Writes the notes, the skips, the totals and the outcome.
    pub fn finish(&self, out: &mut dyn Write, total: Summary) -> io::Result<()> {
        for ((implementation, _), (first, count)) in
            self.errors.0.iter().filter(|(_, (_, count))| *count > MOST_REPEATS)
        {
            let cases = format!("{} more cases, just as {first}", count - MOST_REPEATS);
            writeln!(
                out,
                "{}",
                self.heading(Status::Error, self.style(Status::Error), &cases, implementation)
            )?;
        }
        for (label, style, groups) in
            [("note", Style::new(), &self.notes), ("skip", self.style(Status::Skip), &self.skips)]
        {
            for (cases, implementation, text) in groups.iter() {
                writeln!(
                    out,
                    "{}    {}",
                    self.heading(label, style, &cases, implementation),
                    printable(text)
                )?;
            }
            if !groups.0.is_empty() {
                writeln!(out)?;
            }
        }
        for (name, summary) in &self.summaries {
            let counts = Status::ALL.map(|status| {
                let style = if summary.count(status) > 0 { self.style(status) } else { Style::new() };
                format!("{style}{} {status}{style:#}", summary.count(status))
            });
            let cases = counted(summary.total(), "case");
            let remark = if summary.checked_nothing() { " (nothing was checked)" } else { "" };
            writeln!(out, "{}: {cases}: {}{remark}", printable(name), counts.join(", "))?;
        }
        let style = self.style(if total.is_green() { Status::Pass } else { Status::Fail });
        writeln!(out, "{style}{}{style:#}", total.outcome())
    }

    fn heading(&self, label: impl Display, style: Style, case: &str, implementation: &str) -> String {
        let who = if self.summaries.len() > 1 { format!(" [{implementation}]") } else { String::new() };
        format!("{style}{label}{style:#} {}{}\n", printable(case), printable(&who))
    }

    fn style(&self, status: Status) -> Style {
        match status {
            _ if !self.colour => Style::new(),
            Status::Pass => GOOD,
            Status::Partial | Status::KnownFailure | Status::Skip => NOTABLE,
            Status::Fail | Status::Error => BAD,
        }
    }
}

/// In a file, which outlasts the vectors that it speaks of, the text also says which those were.
impl Renderer for TextReport {
    fn begin(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        for file in &report.files {
            writeln!(out, "{}  {}", printable(&file.sha256), printable(&file.file))?;
        }
        writeln!(out)
    }

    fn case(&mut self, result: &CaseResult, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.add(result).unwrap_or_default().as_bytes())
    }

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        self.finish(out, report.summary)
    }
}
