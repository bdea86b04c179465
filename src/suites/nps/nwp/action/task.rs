//! The states of an asynchronous task (§7.2).

use std::iter;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::suites::nps::{
    common::Rejection,
    nwp::errors::{TASK_ALREADY_CANCELLED, TASK_ALREADY_COMPLETED, TASK_ALREADY_FAILED},
};

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum TaskState {
    Pending,
    Running,
    Completed,
    Failed,
    Cancelled,
}

impl TaskState {
    /// §7.3 and §14: only an unfinished task can be cancelled.
    pub(super) fn cancel(self) -> Result<Self, Rejection> {
        match self {
            Self::Pending | Self::Running => Ok(Self::Cancelled),
            Self::Completed => Err(TASK_ALREADY_COMPLETED),
            Self::Failed => Err(TASK_ALREADY_FAILED),
            Self::Cancelled => Err(TASK_ALREADY_CANCELLED),
        }
    }

    fn is_terminal(self) -> bool {
        !matches!(self, Self::Pending | Self::Running)
    }

    /// Whether a later poll may see `next`. It can miss a state in between.
    fn may_precede(self, next: Self) -> bool {
        self == next || (!self.is_terminal() && next != Self::Pending)
    }
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Polling {
    /// Whether the states follow the state machine from `pending`.
    monotonic_states: bool,
    /// The first final state, if one was reached.
    terminal: Option<TaskState>,
    /// Whether the task's status carries a `request_id`, as it must if the request had one.
    request_id_echoed: bool,
}

pub(super) fn poll(request_id: Option<&str>, states: &[TaskState]) -> Polling {
    let earlier = iter::once(&TaskState::Pending).chain(states);
    Polling {
        monotonic_states: earlier.zip(states).all(|(earlier, later)| earlier.may_precede(*later)),
        terminal: states.iter().copied().find(|state| state.is_terminal()),
        request_id_echoed: request_id.is_some(),
    }
}
