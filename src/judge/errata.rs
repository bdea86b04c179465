//! What is known to be wrong with, or uncheckable in, particular vectors.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::{
    json::{self, Key, Kind, Raw, Tree},
    model::{Expectation, Request},
};

/// Vectors that hold prose or contradict their specification.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "vecrun errata")]
pub(crate) struct ErrataFile {
    /// For editors.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// One entry a vector.
    errata: Vec<Erratum>,
}

/// What is known about one vector.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Erratum {
    /// The vector's id, for readers.
    pub case: String,
    /// The vector's operation.
    operation: String,
    /// The vector's digest, as `vecrun show` prints it.
    digest: String,
    /// Shown in reports.
    pub reason: String,
    /// Pointers into the expectation that cannot be checked.
    #[serde(default)]
    pub unchecked: Vec<String>,
    /// The whole expectation as the specification has it.
    pub corrected: Option<Box<RawValue>>,
    /// A JSON merge patch (RFC 7396) that completes the input of every request.
    input_patch: Option<Box<RawValue>>,
    /// Whether the expected answer proves less than the vector claims, so that a match is `partial`.
    #[serde(default)]
    pub partial: bool,
}

impl Erratum {
    fn check(&self) -> Result<(), &'static str> {
        let (corrected, patch) = (self.corrected.as_deref().map(raw), self.input_patch.as_deref().map(raw));
        if patch.is_some_and(|patch| patch.kind() != Kind::Object || !patch.has_children()) {
            return Err("needs an `input_patch` that is an object with members");
        }
        let does_more = !self.unchecked.is_empty() || patch.is_some() || self.partial;
        // An empty subset would accept any answer.
        if corrected.map_or(!does_more, Raw::is_empty_object) {
            return Err("needs `unchecked`, `input_patch`, `partial`, or a `corrected` that is not empty");
        }
        Ok(())
    }
}

fn raw(value: &RawValue) -> Raw<'_> {
    Raw::trusted(value.get())
}

/// RFC 7396, on text, so that the rest of the input keeps its order and the spelling of its numbers.
fn merge<'a>(target: &mut Tree<'a>, patch: Raw<'a>) {
    if patch.kind() != Kind::Object {
        *target = Tree::Text(patch);
        return;
    }
    if !matches!(target.open(), Tree::Object(_)) {
        *target = Tree::default();
    }
    for member in patch.children() {
        if member.value.text() == "null" {
            target.remove(&member.key.token());
        } else if let Some(child) = target.child_or_new(member.key.token()) {
            merge(child, member.value);
        }
    }
}

/// Errata by operation and digest.
#[derive(Debug, Default)]
pub(crate) struct Errata(HashMap<String, HashMap<String, Erratum>>);

impl Errata {
    /// Adds the entries of an errata file.
    pub fn add(&mut self, text: &str) -> Result<(), String> {
        let file: ErrataFile = serde_json::from_str(text).map_err(|error| error.to_string())?;
        Raw::trusted(text.trim_ascii()).check().map_err(|problem| problem.message)?;
        for erratum in file.errata {
            erratum.check().map_err(|fault| format!("`{}` {fault}", erratum.case))?;
            self.0.entry(erratum.operation.clone()).or_default().insert(erratum.digest.clone(), erratum);
        }
        Ok(())
    }

    /// The erratum of a vector, whose patch is applied to `request`.
    pub fn apply(&self, request: &mut Request<'_>, expectation: &Expectation<'_>) -> Option<&Erratum> {
        let erratum = self.get(request, expectation)?;
        if let Some(patch) = &erratum.input_patch {
            let mut input = Tree::Text(Raw::trusted(&request.input));
            merge(&mut input, raw(patch));
            request.input = input.compact();
        }
        Some(erratum)
    }

    pub fn get(&self, request: &Request<'_>, expectation: &Expectation<'_>) -> Option<&Erratum> {
        let of_operation = self.0.get(request.operation.as_ref())?;
        let content = content(request, expectation);
        // Version 1 of the digest took no notice of the sign of a zero.
        of_operation
            .get(&hash(&content))
            .or_else(|| of_operation.get(&hash(&without_negative_zero(&content)?)))
    }
}

/// Identifies a vector by what it asks and expects, however it is named or written.
pub(crate) fn digest(request: &Request<'_>, expectation: &Expectation<'_>) -> String {
    hash(&content(request, expectation))
}

fn content(request: &Request<'_>, expectation: &Expectation<'_>) -> String {
    let input = Raw::trusted(&request.input).canonical();
    let expected = Raw::trusted(&expectation.value.compact()).canonical();
    format!("[{},{input},{expected}]", json::quote(&request.operation))
}

pub(super) fn hash(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

/// The canonical text with each `-0` as `0`, if it has any.
fn without_negative_zero(content: &str) -> Option<String> {
    fn zeros(value: Raw<'_>, out: &mut String) {
        match value.text() {
            "-0" => out.push('0'),
            text if !value.has_children() => out.push_str(text),
            text => {
                for (position, child) in value.children().enumerate() {
                    out.push_str(if position == 0 { &text[..1] } else { "," });
                    if let Key::Name(name) = child.key {
                        out.extend([name.text(), ":"]);
                    }
                    zeros(child.value, out);
                }
                out.push_str(&text[text.len() - 1..]);
            }
        }
    }
    content.contains("-0").then(|| {
        let mut out = String::new();
        zeros(Raw::trusted(content), &mut out);
        out
    })
}
