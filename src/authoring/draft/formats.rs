//! Finds out how a file is to be read.

use std::collections::HashSet;

use crate::{
    base::files,
    json::{Document, Raw},
    source::{Format, Reading, SourceFile},
};

/// How many of a file's lines are looked at to tell its format.
const SAMPLE: usize = 200;

pub(super) struct Parsed {
    pub format: Format,
    pub reading: Reading,
    pub document: Document,
}

/// The file in the first format that takes it without a fault.
pub(super) fn parse(file: &SourceFile) -> Option<Parsed> {
    let bytes = files::read_bytes(&file.path).ok().filter(|_| !file.is_doubtful())?;
    let text = files::decode(bytes.clone()).ok()?;
    let usual = Format::of(&file.path);
    let formats = match usual {
        Some(Format::Json) => vec![Format::Json, Format::Jsonl, Format::Jsonc],
        Some(Format::Yaml) => vec![Format::Yaml, Format::YamlDocuments],
        Some(format) => vec![format],
        None => by_content(&text),
    };
    formats.into_iter().find_map(|format| {
        let mut reading = Reading { format: (usual != Some(format)).then_some(format), ..Reading::default() };
        let read = |reading: &Reading| format.read(&file.path, bytes.clone(), reading).ok();
        if matches!(format, Format::Csv | Format::Tsv) {
            reading.comment = text.lines().any(|line| line.starts_with('#')).then_some('#');
            reading.columns = columns(&text, format, read(&reading).as_ref());
        }
        let document =
            read(&reading).filter(|document| usual.is_some() || document.faults().next().is_none())?;
        Some(Parsed { format, reading, document })
    })
}

fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).take(SAMPLE)
}

fn by_content(text: &str) -> Vec<Format> {
    let is_entry = |line: &str| {
        let is_key = |key: &str| {
            !key.is_empty() && key.trim().chars().all(|c| c.is_ascii_alphanumeric() || "_- ".contains(c))
        };
        line.starts_with('[') || line.split_once('=').is_some_and(|(key, _)| is_key(key))
    };
    let count = lines(text).count();
    let is_common = |has: &dyn Fn(&str) -> bool| {
        count > 1 && 10 * lines(text).filter(|line| has(line)).count() >= 8 * count
    };
    let others = [
        (Format::Blocks, is_common(&is_entry)),
        (Format::Tsv, is_common(&|line| line.contains('\t'))),
        (Format::Csv, is_common(&|line| line.contains([',', ';']))),
    ];
    let others = others.into_iter().filter(|(_, fits)| *fits).map(|(format, _)| format);
    [Format::Json, Format::Jsonl].into_iter().chain(others).collect()
}

/// Names for a table's columns, or none if its first row is a header. `table` is read as if it were.
fn columns(text: &str, format: Format, table: Option<&Document>) -> Vec<String> {
    let first = lines(text).next().unwrap_or_default();
    let delimiter =
        if format == Format::Tsv { None } else { [',', ';'].into_iter().find(|sign| first.contains(*sign)) };
    let delimiter = delimiter.unwrap_or('\t');
    let rows =
        || table.into_iter().flat_map(|table| table.root().children()).take(SAMPLE).map(|row| row.value);
    let header: Vec<_> = rows().take(1).flat_map(Raw::children).map(|cell| cell.key.token()).collect();
    let is_repeated = |name: &str| rows().any(|row| row.get(name).is_some_and(|cell| cell.label() == name));
    if !header.is_empty() && header.iter().all(|name| is_name(name) && !is_repeated(name)) {
        return Vec::new();
    }
    let width =
        first.split('"').step_by(2).map(|unquoted| unquoted.matches(delimiter).count()).sum::<usize>() + 1;
    // Such a table often has its header in a comment.
    let comments = text.lines().take_while(|line| line.starts_with('#') || line.trim().is_empty());
    let names =
        comments.map(|line| line.trim_start_matches('#').split(delimiter).map(|name| name.trim().to_owned()));
    let is_header = |names: &Vec<String>| {
        width > 1
            && names.len() == width
            && names.iter().filter(|name| is_name(name)).collect::<HashSet<_>>().len() == width
    };
    let numbered = || (1..=width).map(|number| format!("column{number}")).collect();
    names.map(Iterator::collect).filter(is_header).last().unwrap_or_else(numbered)
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.len() <= 40
        && text.chars().all(|character| character.is_alphanumeric() || " _-()?/".contains(character))
        && !(text.len() >= 8 && text.chars().all(|character| character.is_ascii_hexdigit()))
        && !["true", "false"].contains(&text.to_lowercase().as_str())
}
