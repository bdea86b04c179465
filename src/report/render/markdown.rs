//! GitHub-flavoured Markdown for a job summary, failures first.
//!
//! GitHub drops a summary of more than 1 MiB, so each section has a budget and says how much it left
//! out. Text from vectors and adapters stands only in code spans and blocks, where it is no markup,
//! link or mention.

use std::io::{self, Write};

use super::{
    Renderer,
    totals::{Totals, occurring},
};
use crate::{
    base::text::printable,
    model::Status,
    report::{CaseResult, Report, Summary, text},
};

/// The most that one of the four sections holds.
const SECTION_BYTES: usize = 120 << 10;
const ELSEWHERE: &str = "the HTML and JSON reports list";
const CASE_LINES: usize = 30;
const LINE_CHARS: usize = 300;

#[derive(Default)]
pub(crate) struct Markdown {
    totals: Totals,
    /// What is left out of the names of files and cases.
    folder: String,
    failures: Section,
    /// Results that do not fail the run, but fall short of a pass.
    others: Section,
}

impl Renderer for Markdown {
    fn begin(&mut self, report: &Report, _: &mut dyn Write) -> io::Result<()> {
        self.totals = Totals::new(report);
        self.folder.clone_from(&report.common_folder);
        Ok(())
    }

    fn case(&mut self, result: &CaseResult, _: &mut dyn Write) -> io::Result<()> {
        self.totals.add(result);
        if result.status.fails_run() {
            let name = self.short(&result.name);
            self.failures.add(|| failure(name, result));
        } else if result.status != Status::Pass {
            let reason = result.reason.as_deref().unwrap_or_default();
            let cells = [self.short(&result.name), &result.implementation, reason].map(cell);
            self.others.add(|| row([result.status.to_string()].into_iter().chain(cells)));
        }
        Ok(())
    }

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let mark = if report.is_green() { "✅" } else { "❌" };
        let shard = report.shard.iter().map(|shard| format!(", shard {shard}")).collect::<String>();
        writeln!(out, "## {mark} vecrun{shard}: {}\n", report.outcome())?;
        self.implementations().write(out, ELSEWHERE)?;
        if !self.failures.is_empty() {
            writeln!(out, "### Failures\n")?;
            self.failures.write(out, ELSEWHERE)?;
        }
        writeln!(out, "### Files\n")?;
        if !self.folder.is_empty() {
            writeln!(out, "In {}.\n", code(&self.folder))?;
        }
        self.files().write(out, ELSEWHERE)?;
        if !self.others.is_empty() {
            writeln!(out, "<details><summary>Partial passes, known failures and skips</summary>\n")?;
            write!(out, "{}", header(["Status", "Case", "Implementation", "Reason"].map(String::from)))?;
            self.others.write(out, ELSEWHERE)?;
            writeln!(out, "</details>\n")?;
        }
        Ok(())
    }
}

impl Markdown {
    fn short<'a>(&self, name: &'a str) -> &'a str {
        name.strip_prefix(&self.folder).unwrap_or(name)
    }

    fn implementations(&self) -> Section {
        let mut table = Section::default();
        let statuses = Status::ALL.map(|status| status.to_string());
        table.add(|| header(["Implementation".to_owned()].into_iter().chain(statuses)));
        for (name, summary) in &self.totals.implementations {
            let counts = Status::ALL.map(|status| match summary.count(status) {
                0 => "0".to_owned(),
                count => stressed(status, count.to_string()),
            });
            table.add(|| row([cell(name)].into_iter().chain(counts)));
        }
        table
    }

    fn files(&self) -> Section {
        let mut table = Section::default();
        let names = self.totals.implementations.keys().map(|name| cell(name));
        table.add(|| header(["File".to_owned()].into_iter().chain(names).chain(["SHA-256".to_owned()])));
        let mut files: Vec<_> = self.totals.files.iter().collect();
        files.sort_by_key(|(_, totals)| !totals.fails_run());
        for (label, totals) in files {
            let sha256 = totals.sha256.as_deref().map_or_else(|| "–".to_owned(), cell);
            let counts = self.totals.across(totals).map(counts);
            table.add(|| row([cell(self.short(label))].into_iter().chain(counts).chain([sha256])));
        }
        table
    }
}

/// The first items of a list, up to the budget.
#[derive(Default)]
pub(super) struct Section {
    text: String,
    left_out: usize,
}

impl Section {
    pub fn add(&mut self, item: impl FnOnce() -> String) {
        match (self.left_out == 0).then(item) {
            Some(item) if self.text.len() + item.len() <= SECTION_BYTES => self.text.push_str(&item),
            _ => self.left_out += 1,
        }
    }

    fn is_empty(&self) -> bool {
        self.text.is_empty() && self.left_out == 0
    }

    /// `elsewhere` says where to find what was left out.
    pub fn write(&self, out: &mut dyn Write, elsewhere: &str) -> io::Result<()> {
        writeln!(out, "{}\n", self.text.trim_end())?;
        if self.left_out > 0 {
            writeln!(out, "And {} more, which {elsewhere}.\n", self.left_out)?;
        }
        Ok(())
    }
}

/// A heading line, and the explanation as an indented code block, which no line of it can close.
fn failure(name: &str, result: &CaseResult) -> String {
    let mut block = format!("**{}** {} on {}\n\n", result.status, code(name), code(&result.implementation));
    let lines = text::explain(result);
    for line in lines.iter().take(CASE_LINES) {
        block.extend(["    ", &text::window(line, 0, LINE_CHARS), "\n"]);
    }
    block + if lines.len() > CASE_LINES { "    …\n\n" } else { "\n" }
}

fn counts(summary: Summary) -> String {
    let counts: Vec<_> =
        occurring(summary).map(|(status, count)| stressed(status, format!("{count} {status}"))).collect();
    if counts.is_empty() { "–".to_owned() } else { counts.join(", ") }
}

fn stressed(status: Status, text: String) -> String {
    if status.fails_run() { format!("**{text}**") } else { text }
}

pub(super) fn header(titles: impl IntoIterator<Item = String>) -> String {
    let titles: Vec<_> = titles.into_iter().collect();
    let rule = "|---".repeat(titles.len());
    format!("{}{rule}|\n", row(titles))
}

pub(super) fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

/// A code span for a table. Parsers disagree on `\\|`, so a bar after a backslash is spelt out.
pub(super) fn cell(text: &str) -> String {
    code(text).replace(r"\|", r"\\u{7c}").replace('|', r"\|")
}

fn code(text: &str) -> String {
    let text = text::window(text, 0, LINE_CHARS);
    let text = printable(&text);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
