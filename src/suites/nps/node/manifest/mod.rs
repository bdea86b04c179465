//! The results manifest of each suite's §4, its rules, and the signed attestation that embeds it.

mod assessment;
mod attestation;
mod catalogue;
mod document;
mod page;
mod prerequisite;
mod render;
mod rules;

pub use assessment::{Assessment, FamilyVerdict, Problem, Rule, Verdict};
pub use attestation::{Coverage, Details, Error, Verified, digest, sign, verify, verify_families};
pub use catalogue::{Case, Family, Level};
pub use document::{CaseResult, Iut, Manifest, Method, Outcome, Peer, Run, Summary};
pub use prerequisite::Prerequisite;
pub use rules::check;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::json;
use crate::{Invalid, Operation};

/// Parses a manifest. Readers disagree on which of two members with one name counts, so that is an
/// error, as RFC 8785 §3.1 has it.
pub fn parse(text: &str) -> Result<serde_json::Value, Invalid> {
    json::check(text).map_err(Invalid::new)?;
    Ok(serde_json::from_str(text)?)
}

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("node-l1-manifest", |input| evaluate(Level::L1, input)),
        Operation::documented("node-l2-manifest", |input| evaluate(Level::L2, input)),
    ]
}

/// Judges a results manifest by the rules of §4 of NPS-Node-L1 v0.1 or NPS-Node-L2 v0.7, as the operation's name says.
#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The manifest, which may be any JSON value.
    manifest: serde_json::Value,
}

/// What the manifest certifies.
#[derive(Serialize, JsonSchema)]
struct Output {
    /// The verdict on the whole manifest.
    verdict: Verdict,
    /// The verdict on each of the suite's families.
    families: BTreeMap<Family, FamilyVerdict>,
    /// The rules that the manifest breaks, once each, in the order in which they are documented.
    broken_rules: BTreeSet<Rule>,
}

fn evaluate(level: Level, input: Input) -> Result<Output, Invalid> {
    let Assessment { verdict, families, problems } = rules::check_as(level, &input.manifest);
    Ok(Output { verdict, families, broken_rules: problems.iter().map(|problem| problem.rule).collect() })
}
