//! What is known to be wrong with, or uncheckable in, particular vectors.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::{
    json::{self, Key, Raw},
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
            // An empty subset would accept any answer.
            let corrected = erratum.corrected.as_ref().map(|value| Raw::trusted(value.get()).compact());
            if corrected.map_or(erratum.unchecked.is_empty(), |corrected| corrected == "{}") {
                return Err(format!(
                    "`{}` needs `unchecked`, or a `corrected` that is not empty",
                    erratum.case
                ));
            }
            self.0.entry(erratum.operation.clone()).or_default().insert(erratum.digest.clone(), erratum);
        }
        Ok(())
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
