//! Members of an input that its operation does not read, and that look as if it should.
//!
//! Inputs are held against the operation's schema. Watching the deserialiser instead would miss all
//! that lies in a flattened or untagged type.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    sync::{OnceLock, PoisonError, RwLock},
};

use serde_json::Value;

use crate::{
    base::text::excerpt,
    cases::Case,
    implementation::Closures,
    json::{Kind, Problem, Raw, Tree},
    model::Operation,
};

/// The input schemas of the reference's operations.
pub(crate) struct InputSchemas(HashMap<String, InputSchema>);

struct InputSchema {
    operation: Operation,
    /// Made when it is first needed.
    schema: OnceLock<Option<Value>>,
    /// The shapes of inputs that are in order. Walking the schema for each of 100,000 inputs would double a run.
    sound_shapes: RwLock<HashSet<u64>>,
}

impl InputSchemas {
    pub fn new(reference: &Closures) -> Self {
        let entry = |name: &str| {
            let operation = reference.get(name)?.clone();
            Some((
                name.to_owned(),
                InputSchema { operation, schema: OnceLock::new(), sound_shapes: RwLock::default() },
            ))
        };
        Self(reference.names().filter_map(entry).collect())
    }

    /// A problem for each member that is a near miss of one that the operation reads, or is named like an
    /// expectation. Any other unknown member is left alone, since frames rightly carry those.
    pub fn unread_members<'a>(&self, case: Case<'_>, input: &Tree<'a>) -> Vec<Problem<'a>> {
        let Some(InputSchema { operation, schema, sound_shapes }) =
            case.operation().and_then(|name| self.0.get(name))
        else {
            return Vec::new();
        };
        let Some(root) = schema.get_or_init(|| Some(operation.schemas()?.input.to_value())) else {
            return Vec::new();
        };
        let shape = case.file.document.as_ref().map(|document| document.shape(input));
        if shape
            .is_some_and(|shape| sound_shapes.read().unwrap_or_else(PoisonError::into_inner).contains(&shape))
        {
            return Vec::new();
        }
        let mut walk = Walk { operation: operation.name(), root, problems: Vec::new() };
        walk.visit(input, vec![root]);
        if walk.problems.is_empty() {
            sound_shapes.write().unwrap_or_else(PoisonError::into_inner).extend(shape);
        }
        walk.problems
    }
}

struct Walk<'a, 's> {
    operation: &'s str,
    root: &'s Value,
    problems: Vec<Problem<'a>>,
}

impl<'a, 's> Walk<'a, 's> {
    /// Examines a value that may be read by any of `schemas`.
    fn visit(&mut self, value: &Tree<'a>, schemas: Vec<&'s Value>) {
        if schemas.is_empty() || matches!(value, Tree::Text(text) if !text.is_container()) {
            return;
        }
        let forms = self.forms(schemas);
        let under = |keyword: &'static str| forms.iter().filter_map(move |form| form.get(keyword));
        let is_array = matches!(value, Tree::Array(_))
            || matches!(value, Tree::Text(text) if text.kind() == Kind::Array);
        let declared = || under("properties").filter_map(Value::as_object);
        for (position, (name, at, child)) in children(value).into_iter().enumerate() {
            let mut inner: Vec<_> = if is_array {
                under("items").chain(under("prefixItems").filter_map(|items| items.get(position))).collect()
            } else {
                declared().filter_map(|members| members.get(name.as_ref())).collect()
            };
            if inner.is_empty() && !is_array {
                // A map, or a signed object, reads members of any name.
                inner.extend(under("additionalProperties").filter(|rest| **rest != false));
                if inner.is_empty() && declared().next().is_some() {
                    self.suspect(&name, at, declared().flat_map(|members| members.keys()));
                }
            }
            self.visit(&child, inner);
        }
    }

    /// `schemas`, and all that they refer to or are combined from.
    fn forms(&self, mut schemas: Vec<&'s Value>) -> Vec<&'s Value> {
        let mut forms: Vec<&Value> = Vec::new();
        while let Some(schema) = schemas.pop() {
            if forms.iter().any(|known| std::ptr::eq(*known, schema)) {
                continue;
            }
            forms.push(schema);
            let target = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
            schemas.extend(target.and_then(|pointer| self.root.pointer(pointer)));
            for keyword in ["allOf", "anyOf", "oneOf"] {
                schemas.extend(schema[keyword].as_array().into_iter().flatten());
            }
        }
        forms
    }

    fn suspect(&mut self, name: &str, at: Option<Raw<'a>>, known: impl Iterator<Item = &'s String>) {
        // One letter turns many a short name into another good one.
        let slips = match name.len() {
            ..5 => 0,
            5..12 => 1,
            _ => 2,
        };
        let advice = match nearest(name, known.map(String::as_str), slips) {
            // That is how a vector shows that names are case-sensitive.
            Some(nearest) if nearest.eq_ignore_ascii_case(name) => return,
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if name.starts_with("expected") => {
                "nothing checks it there, so move it out of the input".into()
            }
            None => return,
        };
        let message = format!("`{}` does not read `{}`; {advice}", self.operation, excerpt(name));
        self.problems.push(Problem::new(at, message));
    }
}

/// Each member or item, with its name and where it stands in the file.
fn children<'a>(value: &Tree<'a>) -> Vec<(Cow<'a, str>, Option<Raw<'a>>, Tree<'a>)> {
    let assembled = |name, child: &Tree<'a>| {
        (name, if let Tree::Text(text) = child { Some(*text) } else { None }, child.clone())
    };
    match value {
        Tree::Text(text) => text
            .children()
            .map(|child| (child.key.token(), Some(child.start()), Tree::Text(child.value)))
            .collect(),
        Tree::Object(members) => members.iter().map(|(name, child)| assembled(name.clone(), child)).collect(),
        Tree::Array(items) => items.iter().map(|item| assembled(Cow::default(), item)).collect(),
        Tree::AnyOf(_) => Vec::new(),
    }
}

/// The nearest of `known` that is at most `slips` letters from `name`, whatever their case and separators.
pub(crate) fn nearest<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
    slips: usize,
) -> Option<&'a str> {
    let spelling = |name: &str| name.to_ascii_lowercase().replace(['_', '-'], "");
    let name = spelling(name);
    (known.into_iter())
        .map(|candidate| (spelling(candidate), candidate))
        .filter(|(spelt, _)| spelt.len().abs_diff(name.len()) <= slips)
        .map(|(spelt, candidate)| (strsim::damerau_levenshtein(&name, &spelt), candidate))
        .filter(|(distance, _)| *distance <= slips)
        .min()
        .map(|(_, candidate)| candidate)
}
