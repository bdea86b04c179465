//! The portable orchestrator: scheduling, retries and sagas (NOP §3.5.1 to §3.5.4).

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    aggregate::{Contribution, is_reachable},
    callback, codes, condition,
    graph::{self, Graph},
    path::{Params, Results},
    transcript::{Attempt, CompensationPolicy, ScriptedNode, ScriptedOutcome, ScriptedTask, Transcript},
};
use crate::{
    Invalid,
    suites::nps::common::{Copies, Rejection},
};

/// NOP §3.1.
const DEFAULT_MAX_RETRIES: u8 = 2;
const DEFAULT_TIMEOUT_MS: u32 = 30_000;
const MAX_TIMEOUT_MS: u32 = 3_600_000;

/// Why a task ends without completing.
enum Stop<'a> {
    Failed(&'a str),
    Cancelled,
    /// The script does not say what happens, or is past a limit of ours.
    Invalid(Invalid),
}

impl From<Rejection> for Stop<'_> {
    fn from(rejection: Rejection) -> Self {
        Self::Failed(rejection.error)
    }
}

enum NodeEnd<'a> {
    Completed(&'a Value),
    Skipped,
    Failed(&'a str),
}

pub(super) fn evaluate(task: ScriptedTask) -> Result<Transcript, Invalid> {
    task.nodes.iter().try_for_each(|node| graph::check_id(&node.id))?;
    let mut log = Transcript::default();
    let (state, error) = match Run::prepare(&task, &mut log).and_then(Run::execute) {
        Ok(()) => ("completed", None),
        Err(Stop::Failed(error)) => ("failed", Some(error)),
        Err(Stop::Cancelled) => ("cancelled", Some(codes::TASK_CANCELLED.error)),
        Err(Stop::Invalid(cause)) => return Err(cause),
    };
    log.events.push(format!("task:{state}"));
    Ok(Transcript { terminal_state: state, error_code: error.map(String::from), ..log })
}

struct Run<'a, 'log> {
    task: &'a ScriptedTask,
    graph: Graph<'a>,
    nodes: BTreeMap<&'a str, &'a ScriptedNode>,
    completed: Results<'a>,
    failed: BTreeSet<&'a str>,
    remaining_ms: u32,
    copies: Copies,
    log: &'log mut Transcript,
}

impl<'a, 'log> Run<'a, 'log> {
    /// §3.5.1, steps 1 to 3.
    fn prepare(task: &'a ScriptedTask, log: &'log mut Transcript) -> Result<Self, Stop<'a>> {
        let edges =
            task.nodes.iter().flat_map(|node| node.depends_on.iter().map(|from| (&**from, &*node.id)));
        let graph = Graph::new(task.nodes.iter().map(|node| node.id.as_str()), edges)?;
        let is_sound = |node: &ScriptedNode| {
            node.expressions.are_within_limits() && node.min_required <= graph.predecessors(&node.id).len()
        };
        codes::TASK_DAG_INVALID
            .unless(task.nodes.iter().all(is_sound) && task.min_required <= graph.terminals().len())?;

        codes::CALLBACK_INVALID.unless(task.callback_url.as_deref().is_none_or(callback::is_allowed_url))?;
        codes::CALLBACK_HMAC_INVALID
            .unless(task.callback_secret.as_deref().is_none_or(|secret| callback::key(secret).is_some()))?;

        if task.preflight {
            log.events.push("task:preflight".into());
            codes::RESOURCE_INSUFFICIENT
                .unless(task.nodes.iter().all(|node| node.preflight_available != Some(false)))?;
        }
        Ok(Self {
            task,
            graph,
            nodes: task.nodes.iter().map(|node| (node.id.as_str(), node)).collect(),
            completed: Results::new(),
            failed: BTreeSet::new(),
            remaining_ms: task.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).min(MAX_TIMEOUT_MS),
            copies: Copies::new("bytes of results that conditions and mappings name"),
            log,
        })
    }

    /// §3.5.1, step 4.
    fn execute(mut self) -> Result<(), Stop<'a>> {
        self.log.events.push("task:running".into());
        for id in self.graph.order().to_vec() {
            if self.task.cancel_before.as_deref() == Some(id) {
                return Err(Stop::Cancelled);
            }
            self.log.attempt_counts.insert(id.into(), 0);
            match self.run_node(self.nodes[id])? {
                NodeEnd::Completed(result) => {
                    self.completed.insert(id, result);
                    self.settle(id, "completed");
                }
                NodeEnd::Skipped => self.settle(id, "skipped"),
                NodeEnd::Failed(error) => {
                    self.failed.insert(id);
                    self.settle(id, "failed");
                    if let Some(error) = self.task_error(id, error) {
                        self.compensate(id)?;
                        return Err(Stop::Failed(error));
                    }
                }
            }
        }
        Ok(self.aggregate()?)
    }

    /// §3.5.2: the condition, then the mapping, then the attempts.
    fn run_node(&mut self, node: &'a ScriptedNode) -> Result<NodeEnd<'a>, Stop<'a>> {
        let upstream: Results =
            self.completed_ancestors(&node.id).map(|id| (id, self.completed[id])).collect();
        if let Some(condition) = &node.expressions.condition {
            match condition::evaluate(condition, &upstream, &mut self.copies).map_err(Stop::Invalid)? {
                Some(true) => {}
                Some(false) => return Ok(NodeEnd::Skipped),
                None => return Ok(NodeEnd::Failed(codes::CONDITION_EVAL_ERROR.error)),
            }
        }
        if let Some(mapping) = &node.expressions.input_mapping {
            let Some(params) = mapping.resolve(&upstream) else {
                return Ok(NodeEnd::Failed(codes::INPUT_MAPPING_ERROR.error));
            };
            self.record_params(&node.id, &params).map_err(Stop::Invalid)?;
        }
        self.dispatch(node)
    }

    fn record_params(&mut self, id: &str, params: &Params) -> Result<(), Invalid> {
        for value in params.values().flat_map(|source| source.items()) {
            self.copies.count(value)?;
        }
        self.log.mapped_params.insert(id.into(), serde_json::to_value(params)?);
        Ok(())
    }

    fn dispatch(&mut self, node: &'a ScriptedNode) -> Result<NodeEnd<'a>, Stop<'a>> {
        let retries = usize::from(node.max_retries.or(self.task.max_retries).unwrap_or(DEFAULT_MAX_RETRIES));
        for (attempt, number) in node.attempts.iter().zip(1..) {
            self.log.events.push(format!("{}:attempt:{number}", node.id));
            self.log.attempt_counts.insert(node.id.clone(), number);

            let spent = attempt.duration_ms.min(node.timeout_ms.unwrap_or(u32::MAX));
            let Some(remaining_ms) = self.remaining_ms.checked_sub(spent) else {
                return Ok(NodeEnd::Failed(codes::TASK_TIMEOUT.error));
            };
            self.remaining_ms = remaining_ms;

            let Some(error) = attempt.error(spent) else { return Ok(NodeEnd::Completed(&attempt.result)) };
            let selected = node.retry_on.as_ref().is_none_or(|codes| codes.iter().any(|code| code == error));
            if number > retries || !attempt.retryable || !selected {
                return Ok(NodeEnd::Failed(error));
            }
            self.log.events.push(format!("{}:retrying", node.id));
        }
        let cause =
            format!("node {:?} needs more than the {} `attempts` given", node.id, node.attempts.len());
        Err(Stop::Invalid(Invalid::new(cause)))
    }

    /// The error with which the failure of `id` ends the task, or `None` if its barriers can bear it (§5.1).
    fn task_error(&self, id: &str, error: &'a str) -> Option<&'a str> {
        if error == codes::TASK_TIMEOUT.error {
            return Some(error);
        }
        let mut barriers: Vec<(usize, Vec<&str>)> = self
            .graph
            .successors(id)
            .map(|next| {
                (self.nodes[next].min_required, self.graph.predecessors(next).iter().copied().collect())
            })
            .collect();
        if barriers.is_empty() {
            barriers.push((self.task.min_required, self.graph.terminals()));
        }
        let (min_required, _) = barriers.into_iter().find(|(min_required, members)| {
            let failed = members.iter().filter(|member| self.failed.contains(*member)).count();
            !is_reachable(*min_required, members.len(), failed)
        })?;
        Some(if min_required == 0 { error } else { codes::SYNC_DEPENDENCY_FAILED.error })
    }

    /// §3.5.4.
    fn compensate(&mut self, failed: &str) -> Result<(), Rejection> {
        let best_effort = self.task.compensation_policy == CompensationPolicy::BestEffort;
        let (reversible, irreversible): (Vec<&ScriptedNode>, Vec<_>) = self
            .completed_ancestors(failed)
            .map(|id| self.nodes[id])
            .partition(|node| node.compensate_action.is_some());
        codes::COMPENSATION_NOT_SUPPORTED.unless(best_effort || irreversible.is_empty())?;
        for node in reversible {
            self.log.events.push(format!("{}:compensating", node.id));
            self.log.compensation_order.push(node.id.clone());
            let reversed = node.compensation_outcome == ScriptedOutcome::Success;
            self.settle(&node.id, if reversed { "compensated" } else { "compensation_failed" });
            codes::COMPENSATION_FAILED.unless(reversed || best_effort)?;
        }
        Ok(())
    }

    /// §3.5.3. Nodes run one at a time, so they complete in topological order.
    fn aggregate(&mut self) -> Result<(), Rejection> {
        let contributions =
            self.graph.terminals().into_iter().zip(0..).filter_map(|(node_id, completion)| {
                let value = *self.completed.get(node_id)?;
                Some(Contribution { node_id, value, score: value["score"].as_number(), completion })
            });
        let selected = self.task.aggregate.select(contributions.collect(), self.task.min_required)?;
        self.log.aggregate = self.task.aggregate.combine(&selected);
        Ok(())
    }

    /// In reverse topological order.
    fn completed_ancestors(&self, id: &str) -> impl Iterator<Item = &'a str> {
        self.graph.ancestors(id).into_iter().filter(|id| self.completed.contains_key(id))
    }

    fn settle(&mut self, id: &str, state: &'static str) {
        self.log.events.push(format!("{id}:{state}"));
        self.log.node_states.insert(id.into(), state);
    }
}

impl Attempt {
    /// The code with which this attempt fails, given that it was allowed `spent_ms`.
    fn error(&self, spent_ms: u32) -> Option<&str> {
        match self.kind {
            _ if spent_ms < self.duration_ms => Some(codes::DELEGATE_TIMEOUT.error),
            ScriptedOutcome::Timeout => Some(codes::DELEGATE_TIMEOUT.error),
            ScriptedOutcome::Failure => {
                Some(self.error_code.as_deref().unwrap_or(codes::DELEGATE_REJECTED.error))
            }
            ScriptedOutcome::Success => None,
        }
    }
}
