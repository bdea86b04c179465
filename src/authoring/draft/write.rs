//! A drafted layout as TOML, with each field's samples beside it.

use std::fmt::Write;

use super::{Layout, Section, fields::Field, roles::Role};
use crate::{
    base::text::printable,
    source::{Format, Reading, reading::Type},
};

/// What to do with the fields whose role is not plain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Undecided {
    /// List them in comments, so that they are errors.
    Unclaimed,
    /// Make them input, only to show a case whole.
    Shown,
}

/// A layout must expect something. This stands in until the user has placed the real fields.
const NO_EXPECTATION: &str = "undecided";

/// A TOML string on one line.
pub(crate) fn string(text: &str) -> String {
    crate::json::quote(text).replace('\u{7f}', "\\u007f")
}

fn list(texts: &[String]) -> String {
    let strings: Vec<_> = texts.iter().map(|text| string(text)).collect();
    let line = strings.join(", ");
    if line.len() <= 90 { format!("[{line}]") } else { format!("[\n  {},\n]", strings.join(",\n  ")) }
}

fn format_name(format: Format) -> String {
    serde_json::to_string(&format).expect("a format is a word")
}

pub(super) fn layout(layout: &Layout, undecided: Undecided) -> String {
    let mut out = format!("\n[layouts.{}]\nfiles = {}\n", layout.name, list(&layout.files));
    out += &reading(&layout.reading);
    let fields = layout.sections.iter().flat_map(|section| &section.fields);
    let numbers =
        fields.filter(|field| field.looks_like == Some(Type::Number) && field.role != Some(Role::Name));
    for field in numbers.filter(|_| layout.is_all_text) {
        let name = field.selector.rsplit('/').next().unwrap_or_default();
        _ = writeln!(
            out,
            "# read.types.{} = \"number\"  # if these digits are a number, not text",
            printable(&string(name))
        );
    }
    if !layout.outer.is_empty() {
        out += &fields_list("commentary", layout.outer.iter().map(entry));
    }
    for drafted in &layout.sections {
        _ = write!(out, "\n[[layouts.{}.sections]]\n{}", layout.name, section(drafted, undecided));
    }
    out
}

fn reading(reading: &Reading) -> String {
    let mut out = String::new();
    if let Some(format) = reading.format {
        _ = writeln!(out, "read.format = {}", format_name(format));
    }
    if let Some(sign) = reading.comment {
        _ = writeln!(out, "read.comment = \"{sign}\"");
    }
    if !reading.columns.is_empty() {
        _ = writeln!(out, "read.columns = {}", list(&reading.columns));
    }
    for name in reading.types.keys() {
        _ = writeln!(out, "read.types.{} = \"boolean\"", string(name));
    }
    if !reading.join.is_empty() {
        _ = writeln!(out, "read.join = {}", list(&reading.join));
    }
    if !reading.parts.is_empty() {
        out += "read.parts = [\n";
        for part in &reading.parts {
            let format = part.format.map(format_name).unwrap_or_default();
            let optional = if part.optional { ", optional = true" } else { "" };
            _ = writeln!(
                out,
                "  {{ file = {}, as = {}, format = {format}{optional} }},",
                string(&part.file),
                string(&part.member)
            );
        }
        out += "]\n";
    }
    out
}

fn entry(field: &Field) -> String {
    // The whole case has no name of its own to go by.
    let selector = if field.selector == "." {
        "{ from = \".\", as = \"input\" }".to_owned()
    } else {
        string(&field.selector)
    };
    format!("{selector},  # {}", printable(&field.samples))
}

fn fields_list(key: &str, entries: impl Iterator<Item = String>) -> String {
    format!("{key} = [\n{}]\n", entries.map(|entry| format!("  {entry}\n")).collect::<String>())
}

fn section(section: &Section, undecided: Undecided) -> String {
    let mut out = format!("cases = {}\noperation = {}\n", string(&section.cases), string(&section.operation));
    if section.has_comments {
        out += "comments = true\n";
    }
    for (key, role) in [("name", Role::Name), ("description", Role::Description), ("skip", Role::Skip)] {
        for field in section.with_role(role) {
            _ = writeln!(out, "{key} = {}  # {}", string(&field.selector), printable(&field.samples));
        }
    }
    if !section.has_unique_names {
        out += "unique_names = false\n";
    }
    let open: Vec<_> = section.fields.iter().filter(|field| field.role.is_none()).collect();
    let shown = open.iter().copied().filter(|_| undecided == Undecided::Shown);
    let key = section
        .has_keyed_groups
        .then(|| r#"# If the key of a case's list matters: { key = "..", as = "group" },"#.to_owned());
    out += &fields_list("input", section.with_role(Role::Input).chain(shown).map(entry).chain(key));
    let mut expected: Vec<_> = section.with_role(Role::Expected).map(entry).collect();
    if let Some(is_valid) = section.is_valid {
        expected.push(format!("{{ value = {is_valid}, as = \"valid\" }},  # from where the cases are"));
    } else if expected.is_empty() {
        expected.push(format!("\"{NO_EXPECTATION}\",  # replace this with what the answer must hold"));
    }
    if let [only] = section.with_role(Role::Expected).collect::<Vec<_>>()[..]
        && only.is_partial
        && open.is_empty()
    {
        let from = string(&only.selector);
        expected.push(format!(
            "# If a case without it means a rejection: {{ from = {}, default = false }}",
            printable(&from)
        ));
    }
    out += &fields_list("expected", expected.into_iter());
    let commentary: Vec<_> = section.with_role(Role::Commentary).map(entry).collect();
    if !commentary.is_empty() || !open.is_empty() {
        out += &fields_list("commentary", commentary.into_iter());
    }
    if !open.is_empty() {
        out += "# Undecided. Each is an error until you move it into `input`, `expected` or `commentary`:\n";
        open.into_iter().for_each(|field| _ = writeln!(out, "# {}", printable(&entry(field))));
    }
    out
}
