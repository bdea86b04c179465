//! The alpha.19 profile, whose one vector file holds seven kinds of question.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{aggregate, ledger};
use crate::{
    Invalid,
    suites::nps::common::{by_member, read},
};

/// Decides one question of replay, retention or aggregation (NOP §3.5.6).
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum ReplayQuestion {
    /// With `digest`: is a duplicate identical?
    Duplicate(ledger::Duplicate),
    /// With `incoming`: is a frame's replay key new?
    Submission(ledger::Submission),
    /// With `query_at_ms`: is a result still kept?
    Retrieval(ledger::ResultQuery),
    /// With `duplicate_at_ms`: does a tombstone stop a duplicate?
    Tombstone(ledger::LateDuplicate),
    /// With `capacity`: is there room for another task?
    Eviction(ledger::SlotRequest),
    /// With `late`: which terminal state wins?
    Race(ledger::TerminalRace),
    /// With `results`: what do results combine to?
    Aggregation(aggregate::Aggregation),
}

impl<'de> Deserialize<'de> for ReplayQuestion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        by_member(
            input,
            &[
                ("digest", |value| read(value).map(Self::Duplicate)),
                ("incoming", |value| read(value).map(Self::Submission)),
                ("query_at_ms", |value| read(value).map(Self::Retrieval)),
                ("duplicate_at_ms", |value| read(value).map(Self::Tombstone)),
                ("capacity", |value| read(value).map(Self::Eviction)),
                ("late", |value| read(value).map(Self::Race)),
                ("results", |value| read(value).map(Self::Aggregation)),
            ],
        )
    }
}

/// The answer, in the form that goes with the question.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum ReplayAnswer {
    /// For `digest`.
    Duplicate(ledger::DuplicateOutcome),
    /// For `incoming`.
    Submission(ledger::SubmissionOutcome),
    /// For `query_at_ms`.
    Retrieval(ledger::RetainedResult),
    /// For `duplicate_at_ms`.
    Tombstone(ledger::TombstoneOutcome),
    /// For `capacity`.
    Eviction(ledger::SlotOutcome),
    /// For `late`.
    Race(ledger::RaceOutcome),
    /// For `results`.
    Aggregation(aggregate::Aggregate),
}

pub(super) fn evaluate(question: ReplayQuestion) -> Result<ReplayAnswer, Invalid> {
    use {ReplayAnswer as Answer, ReplayQuestion as Question};
    Ok(match question {
        Question::Duplicate(input) => Answer::Duplicate(ledger::duplicate(input)?),
        Question::Submission(input) => Answer::Submission(ledger::submit(input)),
        Question::Retrieval(input) => Answer::Retrieval(ledger::retrieve(input)),
        Question::Tombstone(input) => Answer::Tombstone(ledger::meet_tombstone(input)?),
        Question::Eviction(input) => Answer::Eviction(ledger::find_slot(input)),
        Question::Race(input) => Answer::Race(ledger::settle_race(input)),
        Question::Aggregation(input) => Answer::Aggregation(aggregate::evaluate(input)?),
    })
}
