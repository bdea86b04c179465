//! How a file is laid out, so that new values look like the old ones.

use crate::json::{Child, Document, Key, Kind, Raw};

/// How many values of a file are looked at to learn its style.
const SAMPLE: usize = 2000;
/// How far back the start of a line is looked for. A file may be one line.
const LINE_BYTES: usize = 4096;

pub(super) struct Style<'a> {
    pub document: &'a Document,
    newline: &'static str,
    /// One level of indentation.
    unit: &'a str,
    /// Between a name and its value.
    pub colon: &'static str,
    /// Between two children on one line.
    pub comma: &'static str,
    /// Inside the braces of an object on one line.
    padding: &'static str,
    /// Whether an array of scalars stays on one line, even among indented values.
    flat_lists: bool,
}

impl<'a> Style<'a> {
    pub fn of(document: &'a Document) -> Self {
        let text = document.root().text();
        let containers = sample(document);
        let children = || containers.iter().flat_map(|(_, children)| children);
        let member = children().find(|child| matches!(child.key, Key::Name(_)));
        let colon = member.map_or(": ", |member| between(document, member.start(), member.value));
        let is_spaced = colon.ends_with(' ');
        let pairs = containers.iter().flat_map(|(_, children)| children.windows(2));
        let comma = pairs
            .map(|pair| between(document, pair[0].value, pair[1].start()))
            .find(|gap| !gap.contains('\n'));
        let mut values = containers.iter().map(|(value, _)| *value);
        let inline_object = values.clone().find(|value| value.kind() == Kind::Object && !is_spread(*value));
        let indented =
            children().map(|child| indentation(document, child.start())).find(|indent| !indent.is_empty());
        Self {
            document,
            newline: if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) {
                "\r\n"
            } else {
                "\n"
            },
            unit: indented.unwrap_or_default(),
            colon: match colon {
                " : " => " : ",
                _ if is_spaced => ": ",
                _ => ":",
            },
            comma: if comma.map_or(is_spaced, |comma| comma.ends_with(' ')) { ", " } else { "," },
            padding: if inline_object.is_some_and(|object| object.text().starts_with("{ ")) {
                " "
            } else {
                ""
            },
            flat_lists: values.find(|value| is_flat_list(*value)).is_some_and(|list| !is_spread(list)),
        }
    }

    /// A value on one line, or spread over lines below one that starts with `indent`.
    pub fn render(&self, value: Raw<'_>, indent: Option<&str>) -> String {
        let mut out = String::new();
        self.write(value, indent, &mut out);
        out
    }

    fn write(&self, value: Raw<'_>, indent: Option<&str>, out: &mut String) {
        if !value.has_children() {
            return out.push_str(&value.compact());
        }
        let indent = indent.filter(|_| !(self.flat_lists && is_flat_list(value)));
        let inner = indent.map(|indent| [indent, self.unit].concat());
        let padding = if value.kind() == Kind::Object { self.padding } else { "" };
        let edge = |indent: Option<&str>| {
            indent.map_or(padding.to_owned(), |indent| [self.newline, indent].concat())
        };
        let opening = edge(inner.as_deref());
        let separator = if indent.is_some() { format!(",{opening}") } else { self.comma.to_owned() };
        let text = value.text();
        out.push_str(&text[..1]);
        for (position, child) in value.children().enumerate() {
            out.push_str(if position == 0 { &opening } else { &separator });
            if let Key::Name(name) = child.key {
                out.extend([&name.compact(), self.colon]);
            }
            self.write(child.value, inner.as_deref(), out);
        }
        out.extend([&edge(indent), &text[text.len() - 1..]]);
    }

    /// What stands between `child` and a new one after it, and the indentation if that is a line break.
    pub fn separator_after(&self, child: Child<'a>) -> (String, Option<&'a str>) {
        let start = self.document.span(child.start()).range().start;
        let before = &self.document.text()[..start];
        if before.trim_end_matches([' ', '\t']).ends_with('\n') {
            let indent = indentation(self.document, child.start());
            ([",", self.newline, indent].concat(), Some(indent))
        } else {
            (self.comma.to_owned(), None)
        }
    }
}

/// The first arrays and objects of a file that have children, outermost first, with those children.
fn sample(document: &Document) -> Vec<(Raw<'_>, Vec<Child<'_>>)> {
    let mut containers = Vec::new();
    let mut waiting = vec![document.root()];
    let mut room = SAMPLE;
    while let Some(value) = waiting.pop().filter(|_| room > 0) {
        let children: Vec<_> = value.children().take(SAMPLE / 20).collect();
        room = room.saturating_sub(children.len());
        waiting.extend(children.iter().rev().map(|child| child.value).filter(|value| value.has_children()));
        containers.push((value, children));
    }
    containers
}

fn between<'a>(document: &'a Document, first: Raw<'_>, second: Raw<'_>) -> &'a str {
    &document.text()[document.span(first).range().end..document.span(second).range().start]
}

/// The space at the start of the line on which `value` starts.
pub(super) fn indentation<'a>(document: &'a Document, value: Raw<'_>) -> &'a str {
    let (text, start) = (document.text(), document.span(value).range().start);
    let nearby = &text[text.floor_char_boundary(start.saturating_sub(LINE_BYTES))..start];
    let line = nearby.rsplit_once('\n').map_or("", |(_, line)| line);
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether the first child of an array or object starts a line.
pub(super) fn is_spread(container: Raw<'_>) -> bool {
    container.text()[1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n')
}

pub(super) fn is_flat_list(value: Raw<'_>) -> bool {
    value.kind() == Kind::Array && value.children().all(|item| !item.value.is_container())
}
