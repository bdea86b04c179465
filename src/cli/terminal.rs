//! The text report, which is written while the run goes on, and the progress bar beside it.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::{
    problem::printable,
    report::{CaseResult, Report, Status, Summary, render::Renderer, text},
};

pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

/// A run shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Whether standard output should have colour.
pub(super) fn wants_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Writes results as they come. Passes are only counted, and skips are grouped by reason.
pub(super) struct TextReport {
    colour: bool,
    summaries: IndexMap<String, Summary>,
    /// By implementation and reason: the first case, and how many there are.
    skips: IndexMap<(String, String), (String, usize)>,
}

impl TextReport {
    pub fn new(implementations: &[String], colour: bool) -> Self {
        let summaries = implementations.iter().map(|name| (name.clone(), Summary::default())).collect();
        Self { colour, summaries, skips: IndexMap::new() }
    }

    /// Counts a result, and returns what to write about it now.
    pub fn add(&mut self, result: &CaseResult) -> Option<String> {
        self.summaries.get_mut(&result.implementation)?.add(result.status);
        if result.status == Status::Skip {
            let key = (result.implementation.clone(), result.reason.clone().unwrap_or_default());
            self.skips.entry(key).or_insert_with(|| (result.name.clone(), 0)).1 += 1;
            return None;
        }
        if result.status == Status::Pass && result.notes.is_empty() {
            return None;
        }
        let mut block = self.heading(result.status, &result.name, &result.implementation);
        for line in text::explain(result) {
            block.extend(["    ", &line, "\n"]);
        }
        Some(block + "\n")
    }

    /// Writes the skips, the totals and the outcome.
    pub fn finish(&self, out: &mut dyn Write, total: Summary) -> io::Result<()> {
        for ((implementation, reason), (first, count)) in &self.skips {
            let cases = if *count == 1 { first.clone() } else { format!("{first} and {} more", count - 1) };
            writeln!(
                out,
                "{}    {}\n",
                self.heading(Status::Skip, &cases, implementation),
                printable(reason)
            )?;
        }
        for (name, summary) in &self.summaries {
            let counts = Status::ALL.map(|status| {
                let style = if summary.count(status) > 0 { self.style(status) } else { Style::new() };
                format!("{style}{} {status}{style:#}", summary.count(status))
            });
            let cases = if summary.total() == 1 { "case" } else { "cases" };
            writeln!(out, "{}: {} {cases}: {}", printable(name), summary.total(), counts.join(", "))?;
        }
        let style = self.style(if total.is_green() { Status::Pass } else { Status::Fail });
        writeln!(out, "{style}{}{style:#}", total.outcome())
    }

    fn heading(&self, status: Status, case: &str, implementation: &str) -> String {
        let style = self.style(status);
        let who = if self.summaries.len() > 1 { format!(" [{implementation}]") } else { String::new() };
        format!("{style}{status}{style:#} {}{}\n", printable(case), printable(&who))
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

/// A progress bar on standard error, if that is a terminal and the work takes long.
pub(super) struct Progress {
    bar: ProgressBar,
    /// Until the bar is shown: when the work began.
    hidden_since: Option<Instant>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed} {msg}") {
            bar.set_style(style);
        }
        Self { bar, hidden_since: Some(Instant::now()) }
    }

    pub fn advance(&mut self, steps: usize) {
        if self.hidden_since.take_if(|started| started.elapsed() > PATIENCE).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(steps as u64);
    }

    /// Runs `write` with the bar out of the way.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
