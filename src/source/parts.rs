//! One document from several files: side by side, or joined by id.

use std::collections::HashMap;

use super::{Format, Reading, Source, SourceFile, reading::Part};
use crate::{
    base::{FileError, Location, limits, text::excerpt},
    json::{self, Builder, Child, Document, Kind, Problem, Raw},
};

/// The document of the files of `source`, given the content of each that is there.
pub(super) fn read(
    source: &Source,
    contents: &[Option<Vec<u8>>],
    reading: &Reading,
) -> Result<Document, FileError> {
    let (mut members, mut documents) = (Vec::new(), Vec::new());
    for ((part, file), content) in reading.parts.iter().zip(source.files()).zip(contents) {
        let Some(bytes) = content else { continue };
        documents.push(read_part(part, file, bytes.clone(), reading)?);
        members.push(part.member.as_str());
    }
    let mut out = Builder::with_capacity(documents.iter().map(|document| document.text().len() + 16).sum());
    if reading.join.is_empty() {
        out.push("{");
        for (original, (member, document)) in members.iter().zip(&documents).enumerate() {
            let start = document.span(document.root()).range().start;
            out.within(original, start).name(member).copy(original, start, document.root().text());
        }
        out.push("}");
    } else {
        let roots: Vec<_> = documents.iter().map(Document::root).collect();
        Joiner { documents: &documents, members: &members, ids: &reading.join, out: &mut out }
            .join(&roots, None, 0)?;
    }
    out.finish(documents.into_iter().map(Document::into_text).collect()).map_err(FileError::new)
}

fn read_part(
    part: &Part,
    file: &SourceFile,
    bytes: Vec<u8>,
    reading: &Reading,
) -> Result<Document, FileError> {
    let format = part.format.or_else(|| Format::of(&file.path)).unwrap_or(Format::Text);
    let document = format.read(&file.path, bytes, reading).map_err(|error| {
        let start = || Location { path: file.path.display().to_string(), line: 1, column: 1 };
        FileError { location: error.location.or_else(|| Some(start())), ..error }
    })?;
    let fault = document.faults().next();
    fault.map_or(Ok(document), |(_, error)| Err(error))
}

/// Writes the first document, and in each of its objects what the others add to that object.
struct Joiner<'a> {
    documents: &'a [Document],
    members: &'a [&'a str],
    ids: &'a [String],
    out: &'a mut Builder,
}

impl<'a> Joiner<'a> {
    /// `values` has the same thing from each document. `id` is the member by which they were matched.
    fn join(&mut self, values: &[Raw<'a>], id: Option<&str>, depth: usize) -> Result<(), FileError> {
        let kind = values[0].kind();
        if let Some(odd) = values.iter().position(|value| value.kind() != kind || !value.is_container()) {
            return Err(self.error(
                odd,
                values[odd],
                "to be joined, the files must both have a list or an object here",
            ));
        }
        if depth > limits::NESTING {
            return Err(self.error(
                0,
                values[0],
                format!("nested deeper than the limit of {} levels", limits::NESTING),
            ));
        }
        self.start(0, values[0]);
        if kind == Kind::Array {
            self.join_lists(values, depth)
        } else {
            self.join_objects(values, id, depth)
        }
    }

    fn join_objects(&mut self, values: &[Raw<'a>], id: Option<&str>, depth: usize) -> Result<(), FileError> {
        self.out.push("{");
        let by_name =
            |value: &Raw<'a>| value.children().map(|child| (child.key.token(), child.value)).collect();
        let members: Vec<HashMap<_, _>> = values.iter().map(by_name).collect();
        let mut joined = Vec::new();
        for child in values[0].children() {
            let name = child.key.token();
            let others = members[1..].iter().map(|members| members.get(&name).copied());
            let all: Option<Vec<_>> = std::iter::once(Some(child.value)).chain(others).collect();
            match all.filter(|all| all.iter().any(|value| self.id_of_items(*value).is_some())) {
                Some(all) => {
                    self.copy(0, child.start()).push(":");
                    self.join(&all, None, depth + 1)?;
                    joined.push((name, all));
                }
                None => self.copy_member(0, child),
            }
        }
        for (original, value) in values.iter().enumerate().skip(1) {
            // Around the cases, each file repeats what the first says. In a case, the same value may be the answer.
            let is_repeat = |child: &Child<'a>| {
                let name = child.key.token();
                let is_same = |first: &Raw<'_>| {
                    first.check().and(child.value.check()).is_ok() && json::equal(*first, child.value)
                };
                joined.iter().any(|(_, all)| self.documents[original].is_same(all[original], child.value))
                    || Some(&*name) == id
                    || (!joined.is_empty() && members[0].get(&name).is_some_and(is_same))
            };
            let added: Vec<_> = value.children().filter(|child| !is_repeat(child)).collect();
            if !added.is_empty() {
                let member = self.members[original];
                self.start(original, *value).name(member).push("{");
                added.into_iter().for_each(|child| self.copy_member(original, child));
                self.out.push("}");
            }
        }
        self.out.push("}");
        Ok(())
    }

    fn join_lists(&mut self, values: &[Raw<'a>], depth: usize) -> Result<(), FileError> {
        let Some(id) = values.iter().find_map(|value| self.id_of_items(*value)) else {
            let message = format!("the items have none of the members to join by: {}", self.ids.join(", "));
            return Err(self.error(0, values[0], message));
        };
        let mut by_id = Vec::new();
        for (original, list) in values.iter().enumerate() {
            let mut items = HashMap::new();
            for item in list.children().map(|item| item.value) {
                let label = item
                    .get(id)
                    .ok_or_else(|| self.error(original, item, format!("this item has no `{id}`")))?;
                if items.insert(label.label(), item).is_some() {
                    let message =
                        format!("`{id}` is `{}` here and in an earlier item", excerpt(&label.label()));
                    return Err(self.error(original, label, message));
                }
            }
            by_id.push(items);
        }
        for (original, list) in values.iter().enumerate() {
            for label in list.children().filter_map(|item| item.value.get(id)) {
                if let Some(other) = by_id.iter().position(|items| !items.contains_key(&label.label())) {
                    let file =
                        self.documents[other].location(values[other]).map(|at| at.path).unwrap_or_default();
                    let message = format!("{file} has no partner for `{id}` {}", excerpt(&label.label()));
                    return Err(self.error(original, label, message));
                }
            }
        }
        self.out.push("[");
        for label in values[0].children().filter_map(|item| item.value.get(id)) {
            let partners: Vec<_> = by_id.iter().map(|items| items[&label.label()]).collect();
            self.join(&partners, Some(id), depth + 1)?;
        }
        self.out.push("]");
        Ok(())
    }

    /// The member that identifies the items of `list`, if it is a list of such items.
    fn id_of_items(&self, list: Raw<'a>) -> Option<&'a str> {
        let first = list.children().next().filter(|_| list.kind() == Kind::Array)?.value;
        // The innermost first, as an item may repeat the id of its group.
        self.ids.iter().rev().map(String::as_str).find(|id| first.get(id).is_some())
    }

    fn start(&mut self, original: usize, value: Raw<'a>) -> &mut Builder {
        self.out.within(original, self.documents[original].span(value).range().start)
    }

    fn copy(&mut self, original: usize, value: Raw<'a>) -> &mut Builder {
        self.out.copy(original, self.documents[original].span(value).range().start, value.text())
    }

    fn copy_member(&mut self, original: usize, member: Child<'a>) {
        self.copy(original, member.start()).push(":");
        self.copy(original, member.value);
    }

    fn error(&self, original: usize, value: Raw<'a>, message: impl Into<String>) -> FileError {
        self.documents[original].error(&Problem::new(value, message))
    }
}
