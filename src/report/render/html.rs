//! One self-contained page.
//!
//! The results travel as JSON in the page's head, each written as it comes, so that none is kept. From
//! them `page/script.js` draws one page of the matrix at a time. The totals follow as plain HTML.

use std::io::{self, Write};

use askama::Template;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    Renderer, cause,
    totals::{self, Totals},
};
use crate::{
    base::text::printable,
    model::Status,
    report::{CaseResult, Difference, Report, Summary, mark, sides, text},
};

/// A longer input, value or reason is cut short.
const VALUE_CHARS: usize = 100_000;
/// What is shown at each end of a piece of a marked value, and how many pieces.
const PIECE_CHARS: usize = 400;
const MOST_PIECES: usize = 500;
const MOST_DIFFERENCES: usize = 500;

#[derive(Default)]
pub(crate) struct Html {
    totals: Totals,
    /// The cases by name, each with whether its input has been written.
    rows: IndexMap<String, bool>,
}

/// One result. What is the same for every implementation is written once.
#[derive(Serialize)]
struct Record {
    row: usize,
    column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    vector: Option<Vector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<String>,
    cell: Cell,
}

#[derive(Serialize)]
struct Vector {
    name: String,
    file: usize,
    operation: Option<String>,
    description: Option<String>,
    location: Option<String>,
}

/// Values are JSON text, as a browser would round their numbers.
#[derive(Serialize)]
struct Cell {
    status: Status,
    /// Whether the implementation was right, if it gave an answer to compare with others.
    #[serde(skip_serializing_if = "Option::is_none")]
    right: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    differences: Vec<Sides>,
    /// Titles and texts.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    texts: IndexMap<&'static str, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lacks_expected: bool,
}

/// The place, then the expected and the actual value, each as pieces that are marked or not.
type Sides = (String, Option<Vec<(String, bool)>>, Option<Vec<(String, bool)>>);

impl Renderer for Html {
    fn begin(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        self.totals = Totals::new(report);
        out.write_all(include_bytes!("page/start.html"))
    }

    fn case(&mut self, result: &CaseResult, out: &mut dyn Write) -> io::Result<()> {
        let separator = if self.rows.is_empty() { "" } else { ",\n" };
        let (file, column) = self.totals.add(result);
        let known = self.rows.len();
        let entry = self.rows.entry(result.name.clone());
        let (row, has_input) = (entry.index(), entry.or_default());
        let input = result.input.as_deref().filter(|_| !*has_input).map(json_text);
        *has_input |= input.is_some();
        let vector = (row == known).then(|| Vector {
            name: line(&result.name),
            file,
            operation: result.operation.as_deref().map(line),
            description: result.description.as_deref().map(lines),
            location: result.location.as_ref().map(|location| line(&location.to_string())),
        });
        let record = serde_json::to_string(&Record { row, column, vector, input, cell: Cell::of(result) })?;
        // With no `<`, nothing in it can close the `script` element.
        write!(out, "{separator}{}", record.replace('<', r"\u003c"))
    }

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        Page { report, totals: &self.totals, cases: self.rows.len() }.write_into(out)
    }
}

impl Cell {
    fn of(result: &CaseResult) -> Self {
        let left_out = result.differences.len().saturating_sub(MOST_DIFFERENCES);
        let texts = [
            ("reason", result.reason.as_deref().map(lines)),
            ("quote", result.quote.as_ref().map(|quote| lines(&quote.lines().join("\n")))),
            ("more", (left_out > 0).then(|| format!("and {left_out} more, which the JSON report lists"))),
            ("answer", result.output.as_deref().map(json_text)),
            ("unchecked", Some(lines(&result.unchecked.join("\n")))),
            ("notes", Some(lines(&remarks(result)))),
            ("stderr", Some(lines(&result.stderr.join("\n")))),
            ("rerun", result.rerun.as_deref().map(line)),
        ];
        let right = match result.status {
            Status::Pass | Status::Partial => Some(true),
            Status::Error => Some(false),
            _ if !result.differences.is_empty() => Some(false),
            // A right answer with an entry that is out of date, or no answer at all.
            Status::Fail => result.output.is_some().then_some(true),
            Status::KnownFailure => Some(false),
            Status::Skip => None,
        };
        Self {
            status: result.status,
            right,
            cause: result.status.fails_run().then(|| line(&cause::of(result))),
            differences: result.differences.iter().take(MOST_DIFFERENCES).map(marked).collect(),
            texts: texts
                .into_iter()
                .filter_map(|(title, text)| Some((title, text.filter(|text| !text.is_empty())?)))
                .collect(),
            lacks_expected: text::lacks_what_is_expected(result),
        }
    }
}

fn marked(difference: &Difference) -> Sides {
    let shown = |pieces: Vec<mark::Piece>| match &pieces[..] {
        [whole] => vec![(lines(&whole.text), false)],
        _ => {
            let cut = (pieces.len() > MOST_PIECES).then(|| ("…".to_owned(), false));
            let shorten = |piece: &mark::Piece| {
                (sides::shortened(&piece.text, PIECE_CHARS, PIECE_CHARS), piece.differs)
            };
            pieces.iter().take(MOST_PIECES).map(shorten).chain(cut).collect()
        }
    };
    let [expected, actual] = match text::values(difference) {
        [Some(expected), Some(actual)] => mark::pieces([expected, actual]).map(shown).map(Some),
        values => values.map(|value| Some(vec![(lines(&mark::visible(value?)), false)])),
    };
    (line(&text::place(difference)), expected, actual)
}

#[derive(Template)]
#[template(path = "report/render/page/page.html")]
struct Page<'a> {
    report: &'a Report,
    totals: &'a Totals,
    cases: usize,
}

impl Page<'_> {
    const STYLE: &'static str = include_str!("page/style.css");
    const SCRIPT: &'static str = include_str!("page/script.js");

    fn counts(summary: &Summary) -> Vec<(Status, usize)> {
        totals::occurring(*summary).collect()
    }

    fn short(&self, label: &str) -> String {
        line(label.strip_prefix(&self.report.common_folder).unwrap_or(label))
    }
}

/// How many of the cases that were not skipped passed, wholly or in part.
struct Rate {
    passed: usize,
    checked: usize,
    failed: usize,
}

impl Rate {
    fn of(summary: &Summary) -> Self {
        let (passed, failed) = (summary.pass + summary.partial, summary.fail + summary.error);
        Self { passed, checked: summary.total() - summary.skip, failed }
    }

    /// Rounded down, so that 100 means all.
    fn percent(&self) -> usize {
        self.passed * 100 / self.checked.max(1)
    }

    fn band(&self) -> &'static str {
        match self.percent() {
            _ if self.checked == 0 => "unchecked",
            100 => "all",
            90.. => "most",
            60.. => "many",
            30.. => "some",
            _ => "few",
        }
    }
}

fn line(text: &str) -> String {
    printable(text).into_owned()
}

fn lines(text: &str) -> String {
    text::window(text, 0, VALUE_CHARS).lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// A result's notes, and then the evidence of each difference.
fn remarks(result: &CaseResult) -> String {
    let evidence = result
        .evidence
        .iter()
        .map(|evidence| format!("{}\n  {}", evidence.pointer, evidence.lines.join("\n  ")));
    result.notes.iter().cloned().chain(evidence).collect::<Vec<_>>().join("\n")
}

fn json_text(value: &RawValue) -> String {
    mark::visible(&text::window(value.get(), 0, VALUE_CHARS).replace(['\n', '\r', '\t'], ""))
}
