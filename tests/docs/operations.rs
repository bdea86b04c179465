//! Writes `docs/protocols/operations/` from the evaluators' types.

use std::fmt::Write;

use serde_json::Value;
use vecrun::{Operation, suites};

use crate::common::assert_generated;

#[test]
fn each_operation_is_documented_from_its_types() {
    for suite in suites::built_in() {
        let mut operations = suite.operations;
        operations.sort_by(|a, b| a.name().cmp(b.name()));
        if !operations.is_empty() {
            assert_generated(
                &format!("docs/protocols/operations/{}.md", suite.name),
                &page(suite.name, &operations),
            );
        }
    }
}

fn page(suite: &str, operations: &[Operation]) -> String {
    let mut page = format!(
        "# Operations of the `{suite}` suite\n\n\
         What an [adapter](../../reference/adapters.md) is sent and must answer. `a[]` is each item of the array `a`, `a.*` is each\n\
         member of the object `a`, and `?` marks a field that may be absent. `vecrun schema OPERATION` prints the same\n\
         as JSON Schema. This page is generated from the evaluators' types by `VECRUN_BLESS=1 cargo test`.\n\n"
    );
    for operation in operations {
        writeln!(page, "- [{0}](#{0})", operation.name()).unwrap();
    }
    for operation in operations {
        let schemas = operation.schemas().unwrap_or_else(|| panic!("{} is not documented", operation.name()));
        let description = schemas.input.get("description").and_then(Value::as_str);
        let description =
            description.unwrap_or_else(|| panic!("the input of {} has no doc comment", operation.name()));
        writeln!(page, "\n## {}\n\n{description}", operation.name()).unwrap();
        for (side, schema) in [("Input", schemas.input.as_value()), ("Output", schemas.output.as_value())] {
            let mut table = Table { root: schema, rows: Vec::new(), described: Vec::new() };
            table.members("", schema, false);
            if table.rows.is_empty() {
                table.rows.push(format!("| (the whole) | {} | |", table.type_of(schema)));
            }
            writeln!(page, "\n| {side} | Type | Meaning |\n|---|---|---|\n{}", table.rows.join("\n"))
                .unwrap();
        }
    }
    page
}

/// One row for each field, however deep.
struct Table<'a> {
    root: &'a Value,
    rows: Vec<String>,
    /// Named types whose fields have rows, and under which path.
    described: Vec<(&'a str, String)>,
}

impl<'a> Table<'a> {
    fn target(&self, schema: &Value) -> Option<&'a Value> {
        self.root.pointer(schema["$ref"].as_str()?.trim_start_matches('#'))
    }

    /// Adds the rows of all that is inside the value at `path`.
    fn members(&mut self, path: &str, schema: &'a Value, is_alternative: bool) {
        if let (Some(name), Some(target)) = (schema["$ref"].as_str(), self.target(schema)) {
            if let Some((_, earlier)) = self.described.iter().find(|(known, _)| *known == name) {
                let whose =
                    if path == earlier { "the form above".to_owned() } else { format!("`{earlier}`") };
                return self.rows.push(format!("| `{path}.…` | | As in {whose}. |"));
            }
            let before = self.rows.len();
            self.described.push((name, path.to_owned()));
            self.members(path, target, is_alternative);
            if self.rows.len() == before {
                self.described.pop();
            }
        }
        let mut properties: Vec<_> = schema["properties"].as_object().into_iter().flatten().collect();
        if is_alternative && !properties.is_empty() {
            let whose = if path.is_empty() { String::new() } else { format!(" of `{path}`") };
            self.rows.push(format!("| **One form{whose}** | | {} |", self.meaning(schema)));
        }
        // A variant's tag comes first, since it says what the rows after it are about.
        properties.sort_by_key(|(_, member)| member.get("const").is_none());
        for (name, member) in properties {
            let inner = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            let (mark, kind) = match self.type_of(member) {
                kind if list(&schema["required"]).contains(&name.as_str().into()) => ("", kind),
                // The schema of an `Option` allows null even where the field is left out instead.
                kind => ("?", kind.trim_end_matches(", null").to_owned()),
            };
            self.rows.push(format!("| `{inner}`{mark} | {kind} | {} |", self.meaning(member)));
            self.members(&inner, member, false);
        }
        for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            schema
                .get(keyword)
                .into_iter()
                .for_each(|inner| self.members(&format!("{path}{step}"), inner, false));
        }
        let forms = alternatives(schema).filter(|form| form["type"] != "null").count();
        alternatives(schema).for_each(|form| self.members(path, form, forms > 1));
    }

    fn type_of(&self, schema: &Value) -> String {
        self.type_within(schema, 8)
    }

    fn type_within(&self, schema: &Value, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "…".to_owned() };
        if let Some(target) = self.target(schema) {
            return self.type_within(target, depth);
        }
        let constants =
            list(&schema["enum"]).iter().chain(schema.get("const")).filter(|value| !value.is_null());
        let mut forms: Vec<_> = constants.map(|value| format!("`{value}`")).collect();
        if forms.is_empty() {
            let names = list(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Value::as_str);
            forms.extend(names.map(|name| match schema.get("items") {
                Some(items) if name == "array" => format!("array of ({})", self.type_within(items, depth)),
                _ => name.to_owned(),
            }));
        }
        forms.extend(alternatives(schema).map(|alternative| self.type_within(alternative, depth)));
        forms.dedup();
        if forms.is_empty() { "any".to_owned() } else { forms.join(", ") }
    }

    /// A field's own words, or its type's, and then those of each constant that it may be.
    fn meaning(&self, schema: &Value) -> String {
        let inner = alternatives(schema).next().or(schema.get("items")).unwrap_or(schema);
        let named = self.target(inner).unwrap_or(schema);
        let mut meaning =
            schema["description"].as_str().or(named["description"].as_str()).unwrap_or_default().to_owned();
        for choice in alternatives(named) {
            if let (Some(constant), Some(words)) = (choice.get("const"), choice["description"].as_str()) {
                write!(meaning, "<br>`{constant}`: {words}").unwrap();
            }
        }
        meaning.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|keyword| list(&schema[keyword]))
}
