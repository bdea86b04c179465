//! A TaskFrame, read and put in order (NPS-5 §3.1, §3.5.1).

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::trace::Context;
use crate::suites::nps::node::reference::{fault::Fault, nwp::Refusal};
use crate::suites::nps::nop::{codes, graph::Graph};

#[derive(Deserialize)]
pub(super) struct Plan {
    pub task_id: String,
    pub context: Context,
    pub dag: Dag,
    #[serde(default)]
    pub preflight: bool,
    timeout_ms: Option<u32>,
    max_retries: Option<u8>,
}

#[derive(Deserialize)]
pub(super) struct Dag {
    pub nodes: Vec<Node>,
}

/// Conditions, mappings and compensation are not implemented, so a node that has them is refused.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Node {
    pub id: String,
    pub action: String,
    pub agent: String,
    #[serde(default)]
    pub input_from: Vec<String>,
    timeout_ms: Option<u32>,
    #[serde(default)]
    pub retry_policy: RetryPolicy,
}

impl Node {
    pub fn time_limit(&self) -> Option<Duration> {
        self.timeout_ms.map(|limit| Duration::from_millis(limit.into()))
    }
}

/// §3.1.4.
#[derive(Clone, Default, Deserialize)]
pub(super) struct RetryPolicy {
    max_retries: Option<u8>,
    #[serde(default)]
    backoff: Backoff,
    initial_delay_ms: Option<u32>,
    max_delay_ms: Option<u32>,
    retry_on: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Backoff {
    Fixed,
    Linear,
    #[default]
    Exponential,
}

impl RetryPolicy {
    pub fn selects(&self, code: &str) -> bool {
        self.retry_on.as_ref().is_none_or(|codes| codes.iter().any(|selected| selected == code))
    }

    /// The pause before the next attempt, when there have been `retries` already.
    pub fn delay(&self, retries: u32) -> Duration {
        let factor = match self.backoff {
            Backoff::Fixed => 1,
            Backoff::Linear => retries + 1,
            Backoff::Exponential => 2_u32.saturating_pow(retries),
        };
        let delay = self.initial_delay_ms.unwrap_or(1_000).saturating_mul(factor);
        Duration::from_millis(delay.min(self.max_delay_ms.unwrap_or(30_000)).into())
    }
}

impl Plan {
    /// Reads a frame, and puts its nodes in the order in which they run.
    pub fn read(frame: &Value) -> Result<Self, Refusal> {
        // serde would also fill a struct from an array.
        if !frame["dag"].is_object() {
            return Err(Refusal::new(codes::TASK_DAG_INVALID, "`dag` must be an object"));
        }
        let mut plan =
            Self::deserialize(frame).map_err(|error| Refusal::new(codes::TASK_DAG_INVALID, error))?;
        plan.dag.nodes = in_order(plan.dag.nodes)?;
        Ok(plan)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.unwrap_or(30_000).into())
    }

    pub fn max_retries(&self, node: &Node) -> u32 {
        if Fault::NeverRetries.is_on() {
            return 0;
        }
        let allowed = node.retry_policy.max_retries.or(self.max_retries).unwrap_or(2);
        u32::from(allowed) + u32::from(Fault::OneRetryTooMany.is_on())
    }
}

fn in_order(mut nodes: Vec<Node>) -> Result<Vec<Node>, Refusal> {
    let edges = nodes.iter().flat_map(|node| node.input_from.iter().map(|from| (&**from, &*node.id)));
    let graph = Graph::new(nodes.iter().map(|node| &*node.id), edges)
        .map_err(|rejection| Refusal::new(rejection, "the DAG breaks a rule of NOP §3.1.1"))?;
    let mut order: Vec<_> = graph.order().iter().map(ToString::to_string).collect();
    if Fault::DependenciesIgnored.is_on() {
        order.sort();
    }
    if !Fault::DagRunsAsListed.is_on() {
        nodes.sort_by_key(|node| order.iter().position(|id| *id == node.id));
    }
    Ok(nodes)
}
