//! The report for a terminal.

use std::{
    cmp::Reverse,
    collections::HashSet,
    io::{self, Write},
};

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;

use super::{Renderer, cause};
use crate::{
    base::text::{counted, printable},
    model::Status,
    report::{CaseResult, Quote, Report, text},
};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

/// More failures than this are grouped.
const FEW_FAILURES: usize = 8;
/// No further group gets an example in full once the examples have taken this many lines.
const EXAMPLE_LINES: usize = 50;
/// Groups that get one line: of failures, and of what does not fail the run.
const MOST_BRIEF_GROUPS: usize = 15;
const MOST_UNCLAIMED: usize = 30;
const MOST_REMARKS: usize = 4;
const REMARK_CHARS: usize = 160;

/// Passes are only counted. All else is written in full as it comes, or else summed up at the end.
pub(crate) struct TextReport {
    colour: bool,
    is_verbose: bool,
    names_implementation: bool,
    /// What is left out of the names of cases.
    folder: String,
    /// The first failures, each in full.
    first_failures: Vec<String>,
    failures: Groups,
    /// A group for each unclaimed field. A case is in as many as it has.
    unclaimed: Groups,
    /// Notes, and results that neither pass nor fail the run.
    remarks: Groups,
}

/// What the cases of a group share. A note has no status.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    status: Option<Status>,
    implementation: String,
    text: String,
}

struct Group {
    count: usize,
    first: String,
    /// What the first case has of the key's text.
    title: String,
    /// The first case's explanation.
    example: Vec<String>,
}

#[derive(Default)]
struct Groups(IndexMap<Key, Group>);

impl Groups {
    fn add(&mut self, status: Option<Status>, text: String, result: &CaseResult) {
        let key = Key { status, implementation: result.implementation.clone(), text };
        let group = self.0.entry(key).or_insert_with_key(|key| Group {
            title: if result.status.fails_run() { cause::title(result) } else { key.text.clone() },
            count: 0,
            first: result.name.clone(),
            example: if result.status.fails_run() { text::explain_briefly(result) } else { Vec::new() },
        });
        group.count += 1;
    }

    /// Counts the case once for each of its unclaimed fields, and says whether those are all its faults.
    fn add_unclaimed(&mut self, result: &CaseResult) -> bool {
        let mut seen = HashSet::new();
        for field in result.unclaimed.iter().filter(|field| seen.insert(&field.message)) {
            let implementation = result.implementation.clone();
            let key = Key { status: Some(result.status), implementation, text: field.message.clone() };
            let group = self.0.entry(key).or_insert_with(|| {
                let place =
                    field.location.iter().map(|location| printable(&format!("--> {location}")).into_owned());
                let quote =
                    result.quote.iter().filter(|_| field.location == result.location).flat_map(Quote::lines);
                let (first, title) = (result.name.clone(), field.message.clone());
                Group { count: 0, first, title, example: place.chain(quote).collect() }
            });
            group.count += 1;
        }
        !seen.is_empty()
            && result.reason.iter().flat_map(|reason| reason.lines()).count() <= result.unclaimed.len()
    }

    fn largest_first(&self) -> std::vec::IntoIter<(&Key, &Group)> {
        let mut groups: Vec<_> = self.0.iter().collect();
        groups.sort_by_key(|(_, group)| Reverse(group.count));
        groups.into_iter()
    }
}

impl TextReport {
    pub fn new(report: &Report, colour: bool, is_verbose: bool) -> Self {
        Self {
            colour,
            is_verbose,
            names_implementation: report.implementations.len() > 1,
            folder: report.common_folder.clone(),
            first_failures: Vec::new(),
            failures: Groups::default(),
            unclaimed: Groups::default(),
            remarks: Groups::default(),
        }
    }

    /// Takes in a result, and returns what to write about it now.
    pub fn add(&mut self, result: &CaseResult) -> Option<String> {
        let status = result.status;
        if self.is_verbose {
            return (status != Status::Pass || !result.notes.is_empty()).then(|| self.in_full(result));
        }
        if self.unclaimed.add_unclaimed(result) {
            return None;
        }
        if status.fails_run() {
            if self.first_failures.len() <= FEW_FAILURES {
                self.first_failures.push(self.in_full(result));
            }
            self.failures.add(Some(status), cause::of(result), result);
            return None;
        }
        let brief = |text: &str| text::window(text.lines().next().unwrap_or_default(), 0, REMARK_CHARS);
        if status != Status::Pass {
            self.remarks.add(Some(status), brief(result.reason.as_deref().unwrap_or_default()), result);
        }
        result.notes.iter().for_each(|note| self.remarks.add(None, brief(note), result));
        None
    }

    /// Writes what was held back, the totals and the outcome.
    pub fn finish(&self, out: &mut dyn Write, report: &Report) -> io::Result<()> {
        for (key, group) in self.unclaimed.0.iter().take(MOST_UNCLAIMED) {
            writeln!(out, "{}", block(&self.in_brief(key, group), &group.example))?;
        }
        if let Some(more @ 1..) = self.unclaimed.0.len().checked_sub(MOST_UNCLAIMED) {
            writeln!(out, "and {}, which `vecrun lint` lists\n", counted(more, "more unclaimed field"))?;
        }
        let are_grouped = self.first_failures.len() > FEW_FAILURES;
        if are_grouped {
            self.write_failure_groups(out)?;
        } else {
            write!(out, "{}", self.first_failures.concat())?;
        }
        for (key, group) in self.remarks.largest_first().take(MOST_REMARKS) {
            writeln!(out, "{}", self.in_brief(key, group))?;
        }
        if are_grouped || self.remarks.0.len() > MOST_REMARKS {
            writeln!(out, "(--verbose shows every case that did not pass)")?;
        }
        if are_grouped || !self.remarks.0.is_empty() {
            writeln!(out)?;
        }
        for (name, summary) in report.totals() {
            let counts = Status::ALL.map(|status| {
                let style = self.style(Some(status).filter(|_| summary.count(status) > 0));
                format!("{style}{} {status}{style:#}", summary.count(status))
            });
            let cases = counted(summary.total(), "case");
            let remark = if summary.checked_nothing() { " (nothing was checked)" } else { "" };
            writeln!(out, "{}: {cases}: {}{remark}", printable(name), counts.join(", "))?;
        }
        let style = self.style(Some(if report.is_green() { Status::Pass } else { Status::Fail }));
        writeln!(out, "{style}{}{style:#}", printable(&report.outcome()))
    }

    fn write_failure_groups(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut groups = self.failures.largest_first();
        let mut lines = 0;
        while lines < EXAMPLE_LINES
            && let Some((key, group)) = groups.next()
        {
            writeln!(out, "{}", block(&self.in_brief(key, group), &group.example))?;
            lines += group.example.len() + 2;
        }
        for (key, group) in groups.by_ref().take(MOST_BRIEF_GROUPS) {
            writeln!(out, "{}", self.in_brief(key, group))?;
        }
        match (groups.len(), groups.map(|(_, group)| group.count).sum()) {
            (0, _) => Ok(()),
            (left, cases) => {
                writeln!(out, "and {} in {}", counted(cases, "more case"), counted(left, "group"))
            }
        }
    }

    fn in_full(&self, result: &CaseResult) -> String {
        let heading = self.heading(Some(result.status), "", &result.name, &result.implementation);
        block(&heading, &text::explain(result)) + "\n"
    }

    fn in_brief(&self, key: &Key, group: &Group) -> String {
        let count = if group.count > 1 { format!("{} cases, such as ", group.count) } else { String::new() };
        format!(
            "{}: {}",
            self.heading(key.status, &count, &group.first, &key.implementation),
            printable(&group.title)
        )
    }

    fn heading(&self, status: Option<Status>, count: &str, case: &str, implementation: &str) -> String {
        let (style, label) =
            (self.style(status), status.map_or("note".to_owned(), |status| status.to_string()));
        let case = case.strip_prefix(&self.folder).unwrap_or(case);
        let who = if self.names_implementation { format!(" [{implementation}]") } else { String::new() };
        format!("{style}{label}{style:#} {count}{}{}", printable(case), printable(&who))
    }

    fn style(&self, status: Option<Status>) -> Style {
        match status.filter(|_| self.colour) {
            None => Style::new(),
            Some(Status::Pass) => GOOD,
            Some(Status::Partial | Status::KnownFailure | Status::Skip) => NOTABLE,
            Some(Status::Fail | Status::Error) => BAD,
        }
    }
}

fn block(heading: &str, lines: &[String]) -> String {
    [heading, "\n"].into_iter().chain(lines.iter().flat_map(|line| ["    ", line, "\n"])).collect()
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
        self.finish(out, report)
    }
}
