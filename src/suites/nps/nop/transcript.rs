//! A task whose workers are scripted, and the transcript of its run (NOP §3.5).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{aggregate::Strategy, dag::Expressions};

/// Runs a task in conformance mode, one node at a time, against scripted workers (NOP §3.5). Delays
/// between retries take no time.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ScriptedTask {
    /// From 1 to 32 nodes.
    pub(super) nodes: Vec<ScriptedNode>,
    /// How the results of the terminal nodes are combined. Default: `merge`.
    #[serde(default)]
    pub(super) aggregate: Strategy,
    /// How many terminal nodes must complete or be skipped. Default, and 0: all.
    #[serde(default)]
    pub(super) min_required: usize,
    /// How many attempts may follow a node's first. Default: 2.
    pub(super) max_retries: Option<u8>,
    /// The time allowed for the whole task. Default: 30000. More than 3600000 counts as 3600000.
    pub(super) timeout_ms: Option<u32>,
    /// Whether the workers are probed before anything runs.
    #[serde(default)]
    pub(super) preflight: bool,
    /// Default: `best_effort`.
    #[serde(default)]
    pub(super) compensation_policy: CompensationPolicy,
    /// Where the outcome is posted. It is validated, and never called.
    pub(super) callback_url: Option<String>,
    /// The key for signing callbacks: 32 bytes in base64url.
    pub(super) callback_secret: Option<String>,
    /// The task is cancelled when this node's turn comes.
    pub(super) cancel_before: Option<String>,
}

/// Whether a saga carries on past a missing or failed compensation (`best_effort`) or stops.
#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum CompensationPolicy {
    #[default]
    BestEffort,
    Strict,
}

/// A node, with the behaviour of its worker.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ScriptedNode {
    /// A name that is unique in the task.
    pub(super) id: String,
    /// The nodes on which this one depends.
    #[serde(default)]
    pub(super) depends_on: Vec<String>,
    /// How many of those must complete or be skipped. Default, and 0: all.
    #[serde(default)]
    pub(super) min_required: usize,
    #[serde(flatten)]
    pub(super) expressions: Expressions,
    /// Overrides the task's `max_retries`.
    pub(super) max_retries: Option<u8>,
    /// The error codes that may be retried. Default: all.
    pub(super) retry_on: Option<Vec<String>>,
    /// The time allowed for each attempt.
    pub(super) timeout_ms: Option<u32>,
    /// What the worker does at each attempt. There must be one for every attempt that is made.
    #[serde(default)]
    pub(super) attempts: Vec<Attempt>,
    /// The worker's answer to a probe. Default: `true`.
    pub(super) preflight_available: Option<bool>,
    /// The action that reverses this node.
    pub(super) compensate_action: Option<String>,
    /// How that action ends. Default: `success`.
    #[serde(default)]
    pub(super) compensation_outcome: ScriptedOutcome,
}

/// One attempt by a worker.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Attempt {
    /// How the attempt ends.
    pub(super) kind: ScriptedOutcome,
    /// The result of a success.
    #[serde(default)]
    pub(super) result: Value,
    /// The code of a failure. Default: `NOP-DELEGATE-REJECTED`.
    pub(super) error_code: Option<String>,
    /// Whether the worker marks a failure or time-out as retryable.
    #[serde(default)]
    pub(super) retryable: bool,
    /// How long the attempt takes.
    #[serde(default)]
    pub(super) duration_ms: u32,
}

/// How a worker's job ends. A `timeout` is a breach of the node's deadline.
#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum ScriptedOutcome {
    #[default]
    Success,
    Failure,
    Timeout,
}

/// What happened.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Transcript {
    /// The events of NOP §3.5.1 in order, with the two that the published transcripts add:
    /// `task:preflight` before the probes, and `NODE:retrying` between attempts.
    pub(super) events: Vec<String>,
    /// `completed`, `failed` or `cancelled`.
    pub(super) terminal_state: &'static str,
    /// Why the task did not complete, or `null`. A failed node passes on its own code, unless it breaks
    /// a barrier with a `min_required` or a strict saga fails.
    pub(super) error_code: Option<String>,
    /// The combined results of the terminal nodes, or `null` if the task did not complete.
    pub(super) aggregate: Value,
    /// For each node whose turn came: `completed`, `skipped`, `failed`, `compensated` or
    /// `compensation_failed`.
    pub(super) node_states: BTreeMap<String, &'static str>,
    /// For each of those nodes, the number of attempts.
    pub(super) attempt_counts: BTreeMap<String, usize>,
    /// For each dispatched node that has an `input_mapping`, its parameters. All of them together may
    /// take up 4 MiB, with the values that conditions name.
    pub(super) mapped_params: BTreeMap<String, Value>,
    /// The nodes whose compensation was dispatched, in order.
    pub(super) compensation_order: Vec<String>,
}
