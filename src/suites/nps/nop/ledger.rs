//! The replay ledger, and how long it keeps results (NOP-P19-01 to NOP-P19-07).

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{
    Deserialize, Serialize,
    de::value::{Error, StrDeserializer},
};
use serde_json::Value;

use super::codes;
use crate::{Invalid, suites::nps::common::MaybeRejection};

/// NOP §3.1.
const DEFAULT_RESULT_TTL_SECONDS: u32 = 3600;
/// NOP-P19-05.
const DEFAULT_TOMBSTONE_SECONDS: u32 = 3600;
const TOMBSTONE_SECONDS: RangeInclusive<u32> = 300..=86_400;

/// The state of a record in the ledger. A `tombstone` is a terminal record whose result has expired.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RecordState {
    Pending,
    Running,
    #[serde(alias = "terminal")]
    Completed,
    Failed,
    Cancelled,
    Tombstone,
    ExpiredTombstone,
}

impl RecordState {
    fn is_terminal(self) -> bool {
        !matches!(self, Self::Pending | Self::Running)
    }
}

/// A TaskFrame whose replay key is already in the ledger (NOP-P19-02, NOP-P19-03).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Duplicate {
    /// The digest of the frame.
    digest: String,
    /// The record under that key.
    recorded: Option<TaskRecord>,
    /// In place of `recorded`: its digest alone.
    recorded_digest: Option<String>,
}

/// What the ledger holds of a task.
#[derive(Deserialize, JsonSchema)]
struct TaskRecord {
    /// The digest of the frame that was admitted.
    digest: String,
    /// The task's state.
    state: Option<RecordState>,
    /// How often the task has been dispatched.
    dispatch_count: Option<u64>,
}

/// The answer to a duplicate.
#[derive(Serialize, JsonSchema)]
pub(super) struct DuplicateOutcome {
    /// Whether the digests agree.
    accepted: bool,
    /// Whether the caller is given the recorded outcome.
    replayed: bool,
    /// The recorded state, or `null` for a conflict.
    state: Option<RecordState>,
    /// How often the task has been dispatched after this frame, which adds nothing.
    dispatch_count: Option<u64>,
    /// Whether the record changed, which NOP-P19-02 and NOP-P19-03 forbid.
    record_mutated: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn duplicate(input: Duplicate) -> Result<DuplicateOutcome, Invalid> {
    let digest_only =
        input.recorded_digest.map(|digest| TaskRecord { digest, state: None, dispatch_count: None });
    let record =
        input.recorded.or(digest_only).ok_or_else(|| Invalid::new("give `recorded` or `recorded_digest`"))?;
    let identical = record.digest == input.digest;
    Ok(DuplicateOutcome {
        accepted: identical,
        replayed: identical,
        state: record.state.filter(|_| identical),
        dispatch_count: record.dispatch_count,
        record_mutated: false,
        rejection: codes::REPLAY_CONFLICT.unless(identical).err().into(),
    })
}

/// A TaskFrame that may or may not be in the ledger (NOP-P19-01).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Submission {
    /// The ledger.
    records: Vec<KeyedTask>,
    /// The frame.
    incoming: KeyedTask,
}

/// A task under its replay key.
#[derive(Deserialize, JsonSchema)]
struct KeyedTask {
    /// The first half of the key.
    caller_nid: String,
    /// The second half.
    task_id: String,
    /// The digest of the frame.
    digest: Option<String>,
}

/// The ledger's answer.
#[derive(Serialize, JsonSchema)]
pub(super) struct SubmissionOutcome {
    /// Whether no record has the frame's key.
    new_key: bool,
    /// Whether the key is new, or its record has the frame's digest.
    accepted: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn submit(Submission { records, incoming }: Submission) -> SubmissionOutcome {
    let record =
        records.iter().find(|it| it.caller_nid == incoming.caller_nid && it.task_id == incoming.task_id);
    let accepted = record.is_none_or(|record| record.digest == incoming.digest);
    SubmissionOutcome {
        new_key: record.is_none(),
        accepted,
        rejection: codes::REPLAY_CONFLICT.unless(accepted).err().into(),
    }
}

/// A request for a finished task's result (NOP-P19-04).
#[derive(Deserialize, JsonSchema)]
pub(super) struct ResultQuery {
    /// When the terminal state was committed.
    terminal_commit_ms: u64,
    /// How long the result is kept. Default: 3600.
    result_ttl_seconds: Option<u32>,
    /// When the result is asked for.
    query_at_ms: u64,
    /// The stored result.
    #[serde(default)]
    result: Value,
}

/// What the caller gets.
#[derive(Serialize, JsonSchema)]
pub(super) struct RetainedResult {
    /// The stored result, or `null` from the instant at which it expires.
    result: Value,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn retrieve(query: ResultQuery) -> RetainedResult {
    let ttl = query.result_ttl_seconds.unwrap_or(DEFAULT_RESULT_TTL_SECONDS);
    let retained = is_before_end(query.query_at_ms, query.terminal_commit_ms, ttl);
    RetainedResult {
        result: if retained { query.result } else { Value::Null },
        rejection: codes::TASK_RESULT_EXPIRED.unless(retained).err().into(),
    }
}

/// A matching duplicate of a finished task (NOP-P19-05).
#[derive(Deserialize, JsonSchema)]
pub(super) struct LateDuplicate {
    /// When the result expires.
    result_expired_at_ms: u64,
    /// How long a tombstone then remains: from 300 to 86400. Default: 3600.
    replay_tombstone_seconds: Option<u32>,
    /// When the duplicate arrives.
    duplicate_at_ms: u64,
}

/// What becomes of the duplicate.
#[derive(Serialize, JsonSchema)]
pub(super) struct TombstoneOutcome {
    /// Whether the ledger has forgotten the task, so that it runs again.
    dispatch: bool,
    /// Whether the result has expired and its tombstone has not.
    tombstone_retained: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn meet_tombstone(input: LateDuplicate) -> Result<TombstoneOutcome, Invalid> {
    let seconds = input.replay_tombstone_seconds.unwrap_or(DEFAULT_TOMBSTONE_SECONDS);
    if !TOMBSTONE_SECONDS.contains(&seconds) {
        return Err(Invalid::new("`replay_tombstone_seconds` must be from 300 to 86400"));
    }
    let remembered = is_before_end(input.duplicate_at_ms, input.result_expired_at_ms, seconds);
    let tombstone_retained = remembered && input.duplicate_at_ms >= input.result_expired_at_ms;
    Ok(TombstoneOutcome {
        dispatch: !remembered,
        tombstone_retained,
        rejection: tombstone_retained.then_some(codes::TASK_RESULT_EXPIRED).into(),
    })
}

fn is_before_end(now_ms: u64, start_ms: u64, seconds: u32) -> bool {
    now_ms.checked_sub(start_ms).is_none_or(|elapsed_ms| elapsed_ms < u64::from(seconds) * 1000)
}

/// A task that needs a slot in a bounded ledger (NOP-P19-06).
#[derive(Deserialize, JsonSchema)]
pub(super) struct SlotRequest {
    /// The most records that the ledger holds.
    capacity: usize,
    /// The ledger.
    records: Vec<Slot>,
    /// The new task's key.
    incoming_key: String,
}

/// A record in the ledger.
#[derive(Deserialize, JsonSchema)]
struct Slot {
    /// Its key.
    key: String,
    /// Its state.
    state: RecordState,
    /// When it became terminal. Among equals, the one listed first is the older.
    #[serde(default)]
    terminal_commit_ms: u64,
}

/// Whether a slot was found.
#[derive(Serialize, JsonSchema)]
pub(super) struct SlotOutcome {
    /// Whether the task is admitted.
    accepted: bool,
    /// The fewest keys that make room: expired tombstones first, then the oldest terminal records.
    evicted: Vec<String>,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn find_slot(SlotRequest { capacity, mut records, incoming_key }: SlotRequest) -> SlotOutcome {
    let has_slot = records.iter().any(|it| it.key == incoming_key);
    let excess = if has_slot { 0 } else { (records.len() + 1).saturating_sub(capacity) };
    records.retain(|it| it.state.is_terminal());
    records.sort_by_key(|it| (it.state != RecordState::ExpiredTombstone, it.terminal_commit_ms));
    let accepted = excess <= records.len();
    SlotOutcome {
        accepted,
        evicted: records.into_iter().take(if accepted { excess } else { 0 }).map(|it| it.key).collect(),
        rejection: codes::REPLAY_LIMIT.unless(accepted).err().into(),
    }
}

/// Two events that would each end a task (NOP-P19-07).
#[derive(Deserialize, JsonSchema)]
pub(super) struct TerminalRace {
    /// What the ledger has committed.
    committed: StateChange,
    /// What arrives after that.
    late: StateChange,
}

/// An event that sets a task's state.
#[derive(Deserialize, JsonSchema)]
struct StateChange {
    /// The state.
    state: String,
}

/// The winner of the race.
#[derive(Serialize, JsonSchema)]
pub(super) struct RaceOutcome {
    /// The task's state.
    state: String,
    /// `audit_only` if a terminal state was already committed, and otherwise `committed`.
    late_event: &'static str,
    /// Whether the late event moved the start of the result's lifetime.
    ttl_extended: bool,
}

pub(super) fn settle_race(TerminalRace { committed, late }: TerminalRace) -> RaceOutcome {
    // The states of NOP §5 that `RecordState` lacks are all unfinished ones.
    let recorded = RecordState::deserialize(StrDeserializer::<Error>::new(&committed.state));
    let settled = recorded.is_ok_and(RecordState::is_terminal);
    let (winner, late_event) = if settled { (committed, "audit_only") } else { (late, "committed") };
    RaceOutcome { state: winner.state, late_event, ttl_extended: !settled }
}
