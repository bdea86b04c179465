//! What checking a manifest finds.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::catalogue::{Family, Level};
use crate::support::text::printable;

/// What a manifest certifies, and all that is wrong with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Assessment {
    /// The verdict on the whole.
    pub verdict: Verdict,
    /// The verdict on each family.
    pub families: BTreeMap<Family, FamilyVerdict>,
    /// Empty for a full claim.
    pub problems: Vec<Problem>,
}

/// The verdict on a manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No rule is broken: a full claim.
    Certified,
    /// Only `case_passes` is broken: a sound record of a run that falls short.
    NotCertified,
    /// Another rule is broken.
    Malformed,
}

/// The verdict on a family, which rests on the entries for its own cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FamilyVerdict {
    /// Every case passed, but for an optional one, or a recommendation with a reasoned exception.
    Certified,
    /// Every case is `na`, and may be.
    NotApplicable,
    /// A case is `fail` or `skip`.
    NotCertified,
    /// A case is missing, repeated or unreadable, or the family breaks a rule about `na`.
    Malformed,
}

/// A rule of the suite's §4, or of its §1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The manifest is an object, with the suite's name as `profile` and its version as `profile_version`.
    Profile,
    /// In L2, `scope` lists L2-01..05 and L2-08, may list L2-06 and L2-07, and lists nothing else or twice.
    Scope,
    /// `iut` and `peer` have a `name` and a `version` that are not blank, and `iut.nid` is a NID (NPS-3 §3).
    Identity,
    /// The implementation is not its own peer (§1).
    OwnPeer,
    /// `run.date` is an RFC 3339 time in UTC, and `run.environment` is not blank.
    Run,
    /// The member `vecrun`, if there is one, says how the cases were played in the form that vecrun writes.
    Method,
    /// `cases` holds each of the suite's ids once, and no other.
    CaseIds,
    /// Each `result` is `pass`, `fail`, `skip` or `na`, and a `message` is text or null.
    CaseResult,
    /// `summary` has the four result words, each with the number of entries in `cases` that bear it.
    Summary,
    /// No case of a mandatory family is `na`, but for the three optional ones of L1.
    Mandatory,
    /// AaaS-06 and AaaS-07 are `na` only with a message that is not blank.
    ReasonedException,
    /// The TLS, Bridge, multi-Anchor and Registry families are `na` in full or not at all.
    AllOrNothing,
    /// Exactly one of HA-01..06 and HA-09 is `na`. Judged only if neither family is otherwise malformed.
    AnchorShape,
    /// No case is `fail` or `skip`.
    CasePasses,
}

/// One breach of a rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The rule.
    pub rule: Rule,
    /// Where in the manifest, as a JSON Pointer.
    pub pointer: String,
    /// What is wrong. Text from the manifest is quoted and escaped.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => formatter.write_str(&self.message),
            pointer => write!(formatter, "{pointer}: {}", self.message),
        }
    }
}

/// The verdict on each family, each problem, and the verdict on the whole, a line each.
impl fmt::Display for Assessment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (family, verdict) in &self.families {
            writeln!(formatter, "{:22}{verdict}", family.title())?;
        }
        writeln!(formatter)?;
        for problem in &self.problems {
            writeln!(formatter, "{problem}")?;
        }
        formatter.write_str(match self.verdict {
            Verdict::Certified => "certified: the manifest makes a full claim",
            Verdict::NotCertified => "not certified: the manifest is sound, but not every case passed",
            Verdict::Malformed => "malformed: the manifest breaks the rules of the suite",
        })
    }
}

impl fmt::Display for FamilyVerdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Certified => "certified",
            Self::NotApplicable => "not applicable",
            Self::NotCertified => "not certified",
            Self::Malformed => "malformed",
        })
    }
}

impl Assessment {
    /// Why the manifest does not support a claim of these families or, with none, a full claim.
    pub fn objections(&self, families: &[Family]) -> Vec<String> {
        let is_excused = |problem: &&Problem| !families.is_empty() && problem.rule == Rule::CasePasses;
        let problems = self.problems.iter().filter(|problem| !is_excused(problem)).map(Problem::to_string);
        let uncertified = families.iter().filter_map(|family| match self.families.get(family) {
            Some(FamilyVerdict::Certified) => None,
            Some(verdict) => Some(format!("the family {family} is {verdict}")),
            None => Some(format!("L1 allows no partial claim, and has no family {family}")),
        });
        problems.chain(uncertified).collect()
    }

    /// The assessment of a text that cannot be parsed.
    pub fn unreadable(cause: impl fmt::Display) -> Self {
        let problem = Problem {
            rule: Rule::Profile,
            pointer: String::new(),
            message: printable(&cause.to_string()).into(),
        };
        Self { verdict: Verdict::Malformed, families: all_malformed(Level::L2), problems: vec![problem] }
    }
}

pub(super) fn all_malformed(level: Level) -> BTreeMap<Family, FamilyVerdict> {
    level.families().iter().map(|family| (*family, FamilyVerdict::Malformed)).collect()
}
