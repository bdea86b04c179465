//! The manifest as typed data, for writing one.
//!
//! Checking and hashing work on the JSON value, since these types drop members that they do not know.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::catalogue::{Family, Level};
use crate::report::Caveat;

/// The results of one run of the NPS-Node-L1 or NPS-Node-L2 suite (§4).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("oneOf" = [Level::L1, Level::L2].map(shape)))]
pub struct Manifest {
    /// The suite's name.
    pub profile: String,
    /// The suite's version.
    pub profile_version: String,
    /// The AaaS Profile requirements that the run covers. L1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(inner(regex(pattern = "^L2-0[1-8]$")), extend("uniqueItems" = true))]
    pub scope: Vec<String>,
    /// The implementation under test.
    pub iut: Iut,
    /// What played the other side.
    pub peer: Peer,
    /// When and where.
    pub run: Run,
    /// One result for each of the suite's cases.
    pub cases: Vec<CaseResult>,
    /// How many cases have each result.
    pub summary: Summary,
    /// How vecrun played the cases. The suites do not define this member.
    #[serde(rename = "vecrun", default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
}

/// What the schema asks of one level's manifests alone.
fn shape(level: Level) -> serde_json::Value {
    let ids: Vec<_> = level.cases().iter().map(|case| case.id).collect();
    serde_json::json!({
        "required": if level == Level::L2 { vec!["scope"] } else { Vec::new() },
        "properties": {
            "profile": {"const": level.profile()},
            "profile_version": {"const": level.version()},
            "cases": {"minItems": ids.len(), "maxItems": ids.len(), "items": {"properties": {"id": {"enum": ids}}}},
        },
    })
}

impl Manifest {
    /// The manifest of these results, in the suite's order, with its scope and summary.
    ///
    /// A case without a result is `skip`. As in the example of §4, the scope leaves out a
    /// recommendation that is `na`.
    pub fn new(level: Level, iut: Iut, peer: Peer, run: Run, results: &[CaseResult]) -> Self {
        let mut scope = BTreeSet::new();
        let mut cases = Vec::new();
        for case in level.cases() {
            let result = results.iter().find(|result| result.id == case.id).cloned().unwrap_or_else(|| {
                CaseResult { id: case.id.into(), result: Outcome::Skip, message: Some("not played".into()) }
            });
            if case.family != Family::AaasRecommended || result.result != Outcome::Na {
                scope.extend(case.requirement());
            }
            cases.push(result);
        }
        Self {
            profile: level.profile().into(),
            profile_version: level.version().into(),
            scope: scope.into_iter().collect(),
            summary: Summary::of(cases.iter().map(|case| case.result)),
            iut,
            peer,
            run,
            cases,
            method: None,
        }
    }
}

/// How the results were earned.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Method {
    /// The command that hosted the implementation. A node that was already running has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launcher: Option<String>,
    /// The document that fills the suite's gaps, with its version.
    pub binding: String,
    /// By how much every deadline and lifetime was stretched.
    pub time_multiplier: NonZeroU8,
    /// What else the operator declared that bears on the results, such as a running node's commands.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub declared: BTreeMap<String, String>,
    /// By case: warnings, steps that were left out, and what rests on the binding or the launcher's word.
    pub caveats: BTreeMap<String, Vec<Caveat>>,
}

/// The implementation under test.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Iut {
    /// Its name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Its version.
    #[schemars(length(min = 1))]
    pub version: String,
    /// Its root NID, such as `urn:nps:node:example.com:anchor-01`.
    #[schemars(regex(pattern = "^urn:nps:(agent|node|org):"))]
    pub nid: String,
}

/// The implementation that played the other side.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Peer {
    /// Its name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Its version.
    #[schemars(length(min = 1))]
    pub version: String,
}

/// The circumstances of the run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// When it took place, in UTC, such as `2026-04-27T00:00:00Z`.
    #[schemars(extend("format" = "date-time"))]
    pub date: String,
    /// The platform and the hardware, such as `linux-x64 / 1 vCPU / 1 GB`.
    #[schemars(length(min = 1))]
    pub environment: String,
}

/// The result of one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    /// The case, such as `TC-N2-Tls-01`.
    pub id: String,
    /// How it went.
    pub result: Outcome,
    /// Why. Required when AaaS-06 or AaaS-07 is `na`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// How a case went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Every acceptance criterion held.
    Pass,
    /// A criterion did not hold.
    Fail,
    /// The case applies but was not played.
    Skip,
    /// The case does not apply.
    Na,
}

impl Outcome {
    pub(super) const ALL: [Self; 4] = [Self::Pass, Self::Fail, Self::Skip, Self::Na];

    /// The manifest's word for it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
            Self::Na => "na",
        }
    }
}

/// How many cases have each result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// Cases that passed.
    pub pass: u32,
    /// Cases that failed.
    pub fail: u32,
    /// Cases that were not played.
    pub skip: u32,
    /// Cases that do not apply.
    pub na: u32,
}

impl Summary {
    fn of(outcomes: impl Iterator<Item = Outcome>) -> Self {
        let mut summary = Self::default();
        for outcome in outcomes {
            match outcome {
                Outcome::Pass => summary.pass += 1,
                Outcome::Fail => summary.fail += 1,
                Outcome::Skip => summary.skip += 1,
                Outcome::Na => summary.na += 1,
            }
        }
        summary
    }
}
