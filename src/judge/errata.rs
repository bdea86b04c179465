//! What is known to be wrong with, or uncheckable in, particular vectors.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::{
    json::{self, Raw},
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
        self.0.get(request.operation.as_ref())?.get(&digest(request, expectation))
    }
}

/// Identifies a vector by what it asks and expects, however it is named or written.
pub(crate) fn digest(request: &Request<'_>, expectation: &Expectation<'_>) -> String {
    let input = Raw::trusted(&request.input).canonical();
    let expected = Raw::trusted(&expectation.value.compact()).canonical();
    let content = format!("[{},{input},{expected}]", json::quote(&request.operation));
    hex::encode(&Sha256::digest(content)[..16])
}
