//! One entry of a list of known failures, as it is written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Pin;
use crate::{
    json,
    judge::{Shortfall, Verdict},
};

/// Cases that are expected to fall short. They still run, and must do just as is said here.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnownFailure {
    /// One case: its name, or its end from a `::` or `/` on, such as the vector's id.
    pub case: Option<String>,
    /// Every case of this file.
    pub file: Option<String>,
    /// Every case whose name, or its end from a `::` or `/` on, matches this glob.
    pub glob: Option<String>,
    /// Every case of this operation.
    pub operation: Option<String>,
    /// Every case with this tag.
    pub tag: Option<String>,
    /// Why.
    pub reason: String,
    /// How the cases fall short. The default is a wrong answer.
    #[serde(default)]
    pub expect: Shortfall,
    /// Whether they may pass too.
    #[serde(default)]
    pub flaky: bool,
    /// Pointers to what differs, or cannot be observed. Without them, any will do.
    #[serde(default)]
    pub fields: Vec<String>,
    /// The vectors and their wrong answers, as `vecrun accept` writes them. An entry with pins covers just
    /// those vectors, whatever they are called.
    #[schemars(with = "Option<Vec<String>>")]
    pub pins: Option<Vec<Pin>>,
}

/// A list of known failures in a TOML file of its own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "vecrun known failures")]
pub(crate) struct File {
    /// The entries.
    #[serde(default)]
    pub known_failures: Vec<KnownFailure>,
}

impl KnownFailure {
    /// What the entry names, for messages.
    pub fn title(&self) -> String {
        let groups =
            [("file", &self.file), ("glob", &self.glob), ("operation", &self.operation), ("tag", &self.tag)];
        let groups = groups.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value.as_ref()?)));
        self.case.iter().cloned().chain(groups).collect::<Vec<_>>().join(", ")
    }

    /// Whether it covers whatever cases its `file`, `glob`, `operation` and `tag` select.
    pub fn is_open_group(&self) -> bool {
        self.case.is_none() && self.pins.is_none()
    }

    /// Why `verdict` is not what this entry expects, if it is not.
    pub fn mismatch(&self, verdict: &Verdict) -> Option<String> {
        let places: Vec<_> = match verdict.shortfall {
            Some(shortfall) if shortfall != self.expect => {
                return Some(format!(
                    "it expects {}, but the case has {}",
                    describe(self.expect),
                    describe(shortfall)
                ));
            }
            _ if self.fields.is_empty() => return None,
            Some(Shortfall::Fail) => {
                verdict.differences.iter().map(|difference| &difference.pointer).collect()
            }
            Some(Shortfall::Partial) => verdict.unchecked.iter().collect(),
            _ => return None,
        };
        let is_listed = |place: &str| self.fields.iter().any(|field| json::is_within(place, field));
        if let Some(place) = places.iter().find(|place| !is_listed(place)) {
            return Some(format!("it does not list `{place}`, which differs too"));
        }
        // In a group, each field needs to be wrong only in some cases.
        let mended =
            self.fields.iter().find(|field| !places.iter().any(|place| json::is_within(place, field)));
        mended
            .filter(|_| self.case.is_some() && !self.flaky)
            .map(|field| format!("`{field}` no longer differs"))
    }
}

fn describe(shortfall: Shortfall) -> &'static str {
    match shortfall {
        Shortfall::Fail => "a wrong answer",
        Shortfall::Error => "an error",
        Shortfall::Skip => "no answer but a skip",
        Shortfall::Partial => "fields that cannot be observed",
    }
}
