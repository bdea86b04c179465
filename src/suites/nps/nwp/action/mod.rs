//! ActionFrames: admission, idempotency and asynchronous tasks (§7.1 to §7.3).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Invalid, suites::nps::common::Rejection};

mod admission;
mod idempotency;
mod task;

use admission::{ActionFrame, Dispatch, Node};

/// Answers ActionFrames (NWP §7.1 to §7.3, §15.6).
///
/// The input has one of `frame`, `sequence` and `initial`. The specification names no code for a fault
/// in the frame's own fields; it is `NWP-ACTION-PARAMS-INVALID` here, as in the published vectors.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ActionInput {
    /// A single request.
    frame: Option<ActionFrame>,
    /// Two or more requests to one node. The answer is about the last.
    sequence: Option<Vec<idempotency::Submission>>,
    /// An asynchronous request whose task is then polled.
    initial: Option<ActionFrame>,
    /// The states that the polls of that task report, in order.
    #[serde(default)]
    polled_states: Vec<task::TaskState>,
    #[serde(flatten)]
    node: Node,
}

/// The node's answer.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum ActionOutput {
    /// To `frame`.
    Dispatched(Dispatch),
    /// To `sequence`.
    Repeated(idempotency::Repetition),
    /// To `initial`.
    Polled(task::Polling),
    /// A refusal.
    Rejected {
        /// False.
        dispatched: bool,
        #[serde(flatten)]
        rejection: Rejection,
    },
}

pub(super) fn evaluate(input: ActionInput) -> Result<ActionOutput, Invalid> {
    let node = &input.node;
    let answer = match (input.frame, input.sequence.as_deref(), input.initial) {
        (Some(frame), None, None) => node.admit(&frame).map(ActionOutput::Dispatched),
        (None, Some([first, between @ .., last]), None) => {
            idempotency::repeat(node, first, between, last).map(ActionOutput::Repeated)
        }
        (None, None, Some(frame)) if frame.is_async() => node
            .admit(&frame)
            .map(|_| ActionOutput::Polled(task::poll(frame.request_id.as_deref(), &input.polled_states))),
        _ => {
            return Err(Invalid::new(
                "give one of `frame`, a `sequence` of two or more, and an async `initial`",
            ));
        }
    };
    Ok(answer.unwrap_or_else(|rejection| ActionOutput::Rejected { dispatched: false, rejection }))
}
