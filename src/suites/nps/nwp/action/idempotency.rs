//! Repeats of a request under one `idempotency_key` (§7.1, §14).

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::admission::{ActionFrame, Node};
use crate::suites::nps::{
    common::{Ordered, Rejection},
    nwp::{errors::ACTION_IDEMPOTENCY_CONFLICT, frames::ResponseKind},
};

/// §7.1.
const KEY_LIFETIME_SECONDS: u64 = 24 * 60 * 60;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Submission {
    /// The request.
    frame: ActionFrame,
    /// When it arrives. A key lapses 86400 seconds after its first use.
    #[serde(default)]
    at_seconds: u64,
    /// Where the action stands afterwards, if it runs. `pending` and `running` hold the key, `failed`
    /// and `cancelled` free it, and any other word means that it completed.
    outcome: Option<String>,
    /// What the action returns, if it completes.
    #[serde(default)]
    result: Value,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Repetition {
    /// The type of the last response.
    second_response_kind: ResponseKind,
    /// Whether the last response carries the first request's result.
    second_response_result_equals_first: bool,
    /// Whether more than one of the requests ran.
    executed_twice: bool,
}

#[derive(Default)]
struct Ledger<'a> {
    holders: HashMap<&'a str, &'a Submission>,
    executions: usize,
}

pub(super) fn repeat(
    node: &Node,
    first: &Submission,
    between: &[Submission],
    last: &Submission,
) -> Result<Repetition, Rejection> {
    let mut ledger = Ledger::default();
    let first_result = ledger.submit(node, first).ok().flatten();
    for submission in between {
        // A refusal leaves the ledger as it was, and only the last answer is reported.
        ledger.submit(node, submission).ok();
    }
    let last_result = ledger.submit(node, last)?;
    Ok(Repetition {
        second_response_kind: ResponseKind::CapsFrame,
        second_response_result_equals_first: first_result.is_some() && first_result == last_result,
        executed_twice: ledger.executions > 1,
    })
}

impl<'a> Ledger<'a> {
    /// The result that answers `submission`: a cached one, or else its own, if it has one.
    fn submit(&mut self, node: &Node, submission: &'a Submission) -> Result<Option<Ordered<'a>>, Rejection> {
        node.admit(&submission.frame)?;
        if let Some(key) = submission.frame.idempotency_key.as_deref() {
            let is_live = |holder: &&&Submission| {
                submission.at_seconds.saturating_sub(holder.at_seconds) < KEY_LIFETIME_SECONDS
            };
            if let Some(holder) = self.holders.get(key).filter(is_live) {
                ACTION_IDEMPOTENCY_CONFLICT.unless(!holder.is_unfinished())?;
                if let Some(cached) = holder.completed_result() {
                    return Ok(Some(cached));
                }
            }
            self.holders.insert(key, submission);
        }
        self.executions += 1;
        Ok(submission.completed_result())
    }
}

impl Submission {
    fn is_unfinished(&self) -> bool {
        matches!(self.outcome.as_deref(), Some("pending" | "running"))
    }

    /// §7.2: only an action that completed has a result.
    fn completed_result(&self) -> Option<Ordered<'_>> {
        let abandoned = matches!(self.outcome.as_deref(), Some("failed" | "cancelled"));
        (!abandoned && !self.is_unfinished()).then_some(Ordered(&self.result))
    }
}
