//! The manifest as typed data, for writing one.
//!
//! Checking and hashing work on the JSON value, since these types drop members that they do not know.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::catalogue::{CASES, Family, PROFILE, PROFILE_VERSION};

/// The results of one run of the NPS-Node-L2 suite (§4).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    /// The suite's name.
    #[schemars(extend("const" = PROFILE))]
    pub profile: String,
    /// The suite's version.
    #[schemars(extend("const" = PROFILE_VERSION))]
    pub profile_version: String,
    /// The AaaS Profile requirements that the run covers.
    #[schemars(inner(regex(pattern = "^L2-0[1-8]$")), extend("uniqueItems" = true))]
    pub scope: Vec<String>,
    /// The implementation under test.
    pub iut: Iut,
    /// What played the other side.
    pub peer: Peer,
    /// When and where.
    pub run: Run,
    /// One result for each of the suite's cases.
    #[schemars(length(equal = 38))]
    pub cases: Vec<CaseResult>,
    /// How many cases have each result.
    pub summary: Summary,
}

impl Manifest {
    /// The manifest of these results, in the suite's order, with its scope and summary.
    ///
    /// A case without a result is `skip`. As in the example of §4, the scope leaves out a
    /// recommendation that is `na`.
    pub fn new(iut: Iut, peer: Peer, run: Run, results: &[CaseResult]) -> Self {
        let mut scope = BTreeSet::new();
        let mut cases = Vec::new();
        for case in &CASES {
            let result = results.iter().find(|result| result.id == case.id).cloned().unwrap_or_else(|| {
                CaseResult { id: case.id.into(), result: Outcome::Skip, message: Some("not played".into()) }
            });
            if case.family != Family::AaasRecommended || result.result != Outcome::Na {
                scope.extend(case.requirement());
            }
            cases.push(result);
        }
        Self {
            profile: PROFILE.into(),
            profile_version: PROFILE_VERSION.into(),
            scope: scope.into_iter().collect(),
            summary: Summary::of(cases.iter().map(|case| case.result)),
            iut,
            peer,
            run,
            cases,
        }
    }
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
    #[schemars(extend("enum" = CASES.iter().map(|case| case.id).collect::<Vec<_>>()))]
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
