//! Running a TaskFrame: preflight, dispatch, retries and deadlines (NPS-5 §3.5, §4, §5).

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::plan::{Node, Plan};
use crate::suites::nps::common::Rejection;
use crate::suites::nps::node::reference::fault::Fault;
use crate::suites::nps::node::reference::nwp::{self, FRAME_TYPE, Refusal};
use crate::suites::nps::node::reference::{lock, new_id};
use crate::suites::nps::node::wire::http;
use crate::suites::nps::nop::codes;

pub(super) struct Task {
    plan: Plan,
    worker_url: String,
    /// `None` while it runs.
    outcome: Mutex<Option<Result<Value, Refusal>>>,
}

/// An AlignStream frame (§3.4).
#[derive(Deserialize)]
struct Chunk {
    is_final: bool,
    #[serde(default)]
    data: Value,
    error: Option<WorkerError>,
}

#[derive(Deserialize)]
struct WorkerError {
    code: String,
    #[serde(default)]
    message: String,
    #[serde(default)]
    retryable: bool,
}

impl Task {
    pub fn new(frame: &Value, worker_url: String) -> Result<Self, Refusal> {
        Ok(Self { plan: Plan::read(frame)?, worker_url, outcome: Mutex::default() })
    }

    /// The DAG's `edges`, which say again what each node's `input_from` does.
    pub fn edges(&self) -> Value {
        let nodes = self.plan.dag.nodes.iter();
        nodes
            .flat_map(|node| node.input_from.iter().map(|from| json!({"from": from, "to": node.id})))
            .collect()
    }

    pub fn record(&self) -> Value {
        match &*lock(&self.outcome) {
            None => json!({"state": "running", "error": null}),
            Some(Ok(_)) => json!({"state": "completed", "error": null}),
            Some(Err(refusal)) => json!({"state": "failed", "error": refusal.error}),
        }
    }

    /// Runs the task to its end, and gives each node's result under its id.
    pub async fn run(self: Arc<Self>) -> Result<Value, Refusal> {
        let outcome =
            self.within(self.plan.time_limit(), codes::TASK_TIMEOUT, self.clone().execute()).await.flatten();
        *lock(&self.outcome) = Some(outcome.clone());
        outcome
    }

    async fn execute(self: Arc<Self>) -> Result<Value, Refusal> {
        if self.plan.preflight
            && let Err(refusal) = self.preflight().await
        {
            if Fault::DispatchDespitePreflight.is_on() {
                self.run_dag().await?;
            }
            return Err(refusal);
        }
        if Fault::DagRunsTwice.is_on() {
            self.run_dag().await?;
        }
        self.run_dag().await
    }

    async fn run_dag(self: &Arc<Self>) -> Result<Value, Refusal> {
        let mut results = Map::new();
        for node in &self.plan.dag.nodes {
            let inputs = node.input_from.iter().map(|id| (id, results.get(id).cloned())).collect();
            let result = self.run_node(node, inputs).await?;
            results.insert(node.id.clone(), result);
        }
        Ok(results.into())
    }

    /// §3.5.1: each distinct pair of agent and action is asked, in order, before any node runs.
    async fn preflight(&self) -> Result<(), Refusal> {
        let mut nodes: Vec<_> = self.plan.dag.nodes.iter().collect();
        nodes.sort_by_key(|node| (&node.agent, &node.action));
        nodes.dedup_by(|one, other| {
            one.agent == other.agent && (one.action == other.action || Fault::OneProbePerAgent.is_on())
        });
        for node in nodes {
            let probe = self.delegation(node, "preflight", json!({"action": node.action}));
            let answer = nwp::post(&self.worker_url, FRAME_TYPE, probe).await.ok();
            let caps = answer.and_then(|(_, body)| http::decode_body(&body));
            let available = caps.and_then(|(_, caps)| caps["data"][0]["available"].as_bool());
            if !available.unwrap_or(Fault::FailedProbeIsAvailable.is_on()) {
                return Err(Refusal::new(
                    codes::RESOURCE_INSUFFICIENT,
                    format_args!("{} cannot take {}", node.agent, node.action),
                ));
            }
        }
        Ok(())
    }

    /// §3.5.2: every attempt is the same subtask, and only the worker can make a failure retryable.
    async fn run_node(self: &Arc<Self>, node: &Node, inputs: Value) -> Result<Value, Refusal> {
        let mut frame = self.delegation(node, &node.action, inputs);
        let mut retries = 0;
        loop {
            frame["deadline_at"] = self.deadline(node);
            let attempt = dispatch(self.worker_url.clone(), frame.clone());
            let last = match node.time_limit() {
                Some(limit) => self.within(limit, codes::DELEGATE_TIMEOUT, attempt).await??,
                None => attempt.await?,
            };
            let Some(error) = last.error else { return Ok(last.data) };
            let retryable = error.retryable || Fault::RetryableIgnored.is_on();
            let selected = node.retry_policy.selects(&error.code) || Fault::RetryOnIgnored.is_on();
            if !retryable || !selected || retries >= self.plan.max_retries(node) {
                let generic = Refusal::new(codes::DELEGATE_REJECTED, error.message);
                return Err(if Fault::WorkerErrorMasked.is_on() {
                    generic
                } else {
                    Refusal { error: error.code, ..generic }
                });
            }
            tokio::time::sleep(node.retry_policy.delay(retries)).await;
            retries += 1;
            if Fault::RetriesChangeIdentity.is_on() {
                frame = self.delegation(node, &node.action, frame["params"].take());
            }
        }
    }

    /// Dropping `work` at the deadline closes its connection, so a late result has nowhere to arrive.
    async fn within<T: Send>(
        self: &Arc<Self>,
        limit: Duration,
        expiry: Rejection,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let limit = if Fault::DeadlinesEarly.is_on() { limit / 10 } else { limit };
        let limit = if Fault::DeadlinesLate.is_on() { limit * 3 } else { limit };
        let mut work = Box::pin(work);
        let result = tokio::time::timeout(limit, &mut work).await;
        if result.is_err() && Fault::LateResultWins.is_on() {
            let task = self.clone();
            tokio::spawn(async move {
                work.await;
                *lock(&task.outcome) = Some(Ok(Value::Null));
            });
        }
        result.map_err(|_| Refusal::new(expiry, format_args!("no result in {} ms", limit.as_millis())))
    }

    /// A DelegateFrame (§3.2).
    fn delegation(&self, node: &Node, action: &str, params: Value) -> Value {
        json!({
            "frame": "0x41",
            "parent_task_id": self.plan.task_id,
            "subtask_id": new_id(),
            "idempotency_key": new_id(),
            "node_id": node.id,
            "target_agent_nid": node.agent,
            "action": action,
            "params": params,
            "delegated_scope": {"nodes": [node.action]},
            "deadline_at": self.deadline(node),
            "context": self.plan.context.child(),
        })
    }

    fn deadline(&self, node: &Node) -> Value {
        (Timestamp::now() + node.time_limit().unwrap_or(self.plan.time_limit())).to_string().into()
    }
}

/// Hands a subtask to its worker, and gives the final frame of the answer.
async fn dispatch(worker_url: String, frame: Value) -> Result<Chunk, Refusal> {
    let (status, body) = nwp::post(&worker_url, FRAME_TYPE, frame)
        .await
        .map_err(|error| Refusal::new(codes::DELEGATE_REJECTED, error))?;
    let mut chunks = serde_json::Deserializer::from_slice(&body).into_iter::<Chunk>().map_while(Result::ok);
    let unfinished = || {
        Refusal::new(
            codes::DELEGATE_REJECTED,
            format_args!("the worker answered {status} with no final frame"),
        )
    };
    chunks.find(|chunk| chunk.is_final).ok_or_else(unfinished)
}
