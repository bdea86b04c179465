//! CSV and TSV.

use std::collections::HashSet;

use csv::{ReaderBuilder, StringRecord};

use super::{Syntax, scalar};
use crate::{
    base::text::{counted, excerpt},
    json::{Builder, quote},
    source::{Reading, reading::Type},
};

struct Column {
    /// Its name as JSON, with the colon.
    member: String,
    kind: Type,
    is_optional: bool,
}

pub(super) fn write(text: &str, is_tsv: bool, reading: &Reading, out: &mut Builder) -> Result<(), Syntax> {
    let mut rows = Rows::new(text, is_tsv, reading);
    let columns = if !reading.columns.is_empty() {
        columns(reading.columns.iter().map(String::as_str), reading)
    } else if rows.advance()? {
        columns(rows.cells.iter(), reading)
    } else {
        Err("the file is empty".to_owned())
    };
    let columns = columns.map_err(|message| (rows.starts.first().copied().unwrap_or_default(), message))?;
    // As people type a table. A space after every comma of the header belongs to no cell.
    let is_spaced = rows.cells.len() > 1 && rows.cells.iter().skip(1).all(|name| name.starts_with(' '));
    // A spreadsheet that writes semicolons also writes a thousand as `1.000`.
    let may_group_digits = rows.delimiter == ';' && reading.delimiter.is_none();
    out.push("[");
    while rows.advance()? && !out.is_full() {
        if rows.cells.len() == 1 && columns.len() > 1 && rows.cells[0].trim().is_empty() {
            continue;
        }
        out.at(rows.starts[0]).push("{");
        if rows.cells.len() != columns.len() {
            out.fault(wrong_width(&rows.cells, columns.len(), reading));
        }
        for ((cell, start), column) in rows.cells.iter().zip(&rows.starts).zip(&columns) {
            let starts_with_space = text.as_bytes().get(*start) == Some(&b' ');
            let has_space = is_spaced && *start != rows.starts[0] && starts_with_space;
            let cell = cell.strip_prefix(' ').filter(|_| has_space).unwrap_or(cell);
            if column.is_optional && cell.is_empty() {
                continue;
            }
            out.at(*start).push(&column.member);
            if starts_with_space && !is_tsv && cell.trim_start_matches(' ').starts_with('"') {
                out.fault("a quoted cell must start at its quote; remove the space before it".to_owned());
            } else if may_group_digits && column.kind == Type::Number && is_like_thousands(cell) {
                let advice = "if that is a decimal point, give the layout `read.delimiter = \";\"`";
                out.fault(format!("the point in `{cell}` may separate thousands; {advice}"));
            }
            scalar::write(cell, column.kind, out);
        }
        out.push("}");
    }
    out.push("]");
    Ok(())
}

fn is_like_thousands(cell: &str) -> bool {
    let parts = cell.trim_start_matches('-').split_once('.');
    parts.is_some_and(|(first, last)| matches!(first.parse(), Ok(1_u16..1000)) && last.len() == 3)
}

fn columns<'a>(names: impl Iterator<Item = &'a str>, reading: &Reading) -> Result<Vec<Column>, String> {
    let mut seen = HashSet::new();
    let column = |(position, name): (usize, &'a str)| match name.trim() {
        // Spreadsheets add empty columns. A value in one is still an unclaimed field.
        "" => Ok(Column {
            member: format!("\"column {}\":", position + 1),
            kind: Type::Text,
            is_optional: true,
        }),
        name if !seen.insert(name) => Err(format!(
            "two columns are named `{}`; if this row is no header, name the columns in the layout's `read.columns`",
            excerpt(name)
        )),
        name => Ok(Column {
            member: quote(name) + ":",
            kind: reading.types.get(name).copied().unwrap_or(Type::Text),
            is_optional: reading.optional.iter().any(|optional| optional == name),
        }),
    };
    names.enumerate().map(column).collect()
}

fn wrong_width(cells: &StringRecord, columns: usize, reading: &Reading) -> String {
    let advice = if cells[0].starts_with('#') && reading.comment.is_none() {
        "; if it is a comment, give the layout `read.comment = \"#\"`"
    } else {
        ""
    };
    format!(
        "this row has {}, but the table has {}{advice}",
        counted(cells.len(), "cell"),
        counted(columns, "column")
    )
}

/// A reader that knows where each cell starts, and that refuses the bad quoting which `csv` lets pass.
struct Rows<'t> {
    text: &'t str,
    reader: csv::Reader<&'t [u8]>,
    is_quoted: bool,
    delimiter: char,
    comment: Option<char>,
    /// Where the latest row ends.
    end: usize,
    cells: StringRecord,
    starts: Vec<usize>,
}

impl<'t> Rows<'t> {
    fn new(text: &'t str, is_tsv: bool, reading: &Reading) -> Self {
        // Excel's way to name the delimiter.
        let (named, end) = match text.as_bytes() {
            [b's', b'e', b'p', b'=', sign, b'\r' | b'\n', ..] => (Some(char::from(*sign)), 6),
            _ => (None, 0),
        };
        let usual = || {
            if is_tsv { '\t' } else { delimiter_of(&text[skip_gap(text, end, reading.comment)..], reading) }
        };
        let delimiter = reading.delimiter.or(named).unwrap_or_else(usual);
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .quoting(!is_tsv)
            .delimiter(delimiter as u8)
            .comment(reading.comment.map(|sign| sign as u8))
            .from_reader(&text.as_bytes()[end..]);
        let (cells, starts) = (StringRecord::new(), Vec::new());
        Self { text, reader, is_quoted: !is_tsv, delimiter, comment: reading.comment, end, cells, starts }
    }

    /// Reads the next row, if there is one.
    fn advance(&mut self) -> Result<bool, Syntax> {
        let mut at = skip_gap(self.text, self.end, self.comment);
        let read = self.reader.read_record(&mut self.cells).map_err(|error| (at, error.to_string()))?;
        if at >= self.text.len() {
            return Ok(false);
        }
        if !read {
            return Err((at, "this row cannot be read; end every line in LF or CRLF".to_owned()));
        }
        self.starts.clear();
        for cell in &self.cells {
            self.starts.push(at);
            let written = self.text.as_bytes().get(at..).unwrap_or_default();
            let length = if self.is_quoted && written.first() == Some(&b'"') {
                // Otherwise one stray quote would swallow the rows after it.
                quoted_length(written, cell).ok_or_else(|| {
                    (
                        at,
                        "this cell's quote is not closed at its end; write a quote in a quoted cell twice"
                            .to_owned(),
                    )
                })?
            } else {
                cell.len()
            };
            at += length + 1;
        }
        self.end = at.min(self.text.len());
        Ok(true)
    }
}

/// The length of `cell` in quotes, if `written` starts with just that.
fn quoted_length(written: &[u8], cell: &str) -> Option<usize> {
    let mut rest = written;
    for (position, piece) in cell.split('"').enumerate() {
        rest = rest
            .strip_prefix(if position == 0 { &b"\""[..] } else { b"\"\"" })?
            .strip_prefix(piece.as_bytes())?;
    }
    Some(written.len() - rest.strip_prefix(b"\"")?.len())
}

/// The offset after the line breaks and comments at `at`.
fn skip_gap(text: &str, mut at: usize, comment: Option<char>) -> usize {
    let bytes = text.as_bytes();
    loop {
        match bytes.get(at) {
            Some(b'\r' | b'\n') => at += 1,
            Some(byte) if Some(char::from(*byte)) == comment => {
                at += memchr::memchr2(b'\r', b'\n', &bytes[at..]).unwrap_or(bytes.len() - at);
            }
            _ => return at,
        }
    }
}

/// A comma, unless the first row has none, but has what spreadsheets write in its place.
fn delimiter_of(rows: &str, reading: &Reading) -> char {
    let first = rows.split(['\r', '\n']).next().unwrap_or_default();
    [',', ';', '\t']
        .into_iter()
        .find(|sign| reading.columns.len() != 1 && first.contains(*sign))
        .unwrap_or(',')
}
