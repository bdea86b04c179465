//! One self-contained page.
//!
//! The totals are plain HTML. The cases travel as JSON, from which `page/script.js` draws one page of
//! the matrix at a time, so the size of the document tree does not grow with the run.

use std::io::{self, Write};

use askama::Template;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    Renderer,
    totals::{self, Totals},
};
use crate::{
    base::text::printable,
    model::Status,
    report::{CaseResult, Report, Summary, text},
};

/// A longer input, value or reason is cut short.
const VALUE_CHARS: usize = 100_000;

#[derive(Default)]
pub(crate) struct Html {
    totals: Totals,
    /// By case name.
    rows: IndexMap<String, Row>,
}

/// One case. What is the same for every implementation is kept once.
#[derive(Default, Serialize)]
struct Row {
    file: usize,
    operation: Option<String>,
    description: Option<String>,
    location: Option<String>,
    input: Option<String>,
    /// In the order of the implementations.
    cells: Vec<Option<Cell>>,
}

#[derive(Serialize)]
struct Cell {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// Pointer, expected and actual. Values are JSON text, as a browser would round their numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    differences: Vec<(String, Option<String>, Option<String>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<String>,
}

impl Renderer for Html {
    fn begin(&mut self, report: &Report, _: &mut dyn Write) -> io::Result<()> {
        self.totals = Totals::new(report);
        Ok(())
    }

    fn case(&mut self, result: &CaseResult, _: &mut dyn Write) -> io::Result<()> {
        let (file, implementation) = self.totals.add(result);
        let row = self.rows.entry(line(&result.name)).or_insert_with(|| Row {
            file,
            operation: result.operation.as_deref().map(line),
            description: result.description.as_deref().map(lines),
            location: result.location.as_ref().map(|location| line(&location.to_string())),
            ..Row::default()
        });
        if row.input.is_none() {
            row.input = json_text(result.input.as_deref());
        }
        row.cells.resize_with(row.cells.len().max(implementation + 1), || None);
        row.cells[implementation] = Some(Cell::of(result));
        Ok(())
    }

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        Page { report, totals: &self.totals, rows: &self.rows }.write_into(out)
    }
}

impl Cell {
    fn of(result: &CaseResult) -> Self {
        let differences = result.differences.iter().map(|difference| {
            let [expected, actual] =
                [&difference.expected, &difference.actual].map(|side| json_text(side.as_deref()));
            (line(&difference.pointer), expected, actual)
        });
        Self {
            status: result.status,
            reason: result.reason.as_deref().map(lines),
            differences: differences.collect(),
            unchecked: result.unchecked.iter().map(|pointer| line(pointer)).collect(),
            notes: result.notes.iter().map(|note| lines(note)).collect(),
            rerun: result.rerun.as_deref().map(line),
        }
    }
}

#[derive(Template)]
#[template(path = "report/render/page/page.html")]
struct Page<'a> {
    report: &'a Report,
    totals: &'a Totals,
    rows: &'a IndexMap<String, Row>,
}

impl Page<'_> {
    const STYLE: &'static str = include_str!("page/style.css");
    const SCRIPT: &'static str = include_str!("page/script.js");

    fn counts(summary: &Summary) -> Vec<(Status, usize)> {
        totals::occurring(*summary).collect()
    }

    /// JSON that can stand in a `script` element: with no `<`, nothing in it can close one.
    fn data(name: &str, row: &Row) -> Result<String, serde_json::Error> {
        Ok(serde_json::to_string(&(name, row))?.replace('<', r"\u003c"))
    }
}

fn line(text: &str) -> String {
    printable(text).into_owned()
}

fn lines(text: &str) -> String {
    text::window(text, 0, VALUE_CHARS).lines().map(printable).collect::<Vec<_>>().join("\n")
}

fn json_text(value: Option<&RawValue>) -> Option<String> {
    value.map(|value| lines(value.get()))
}
