//! What a node makes of one ActionFrame (§7.1, §7.3, §15.6).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::task::TaskState;
use crate::suites::nps::{
    common::Rejection,
    nwp::{
        endpoint,
        errors::{ACTION_NOT_FOUND, ACTION_PARAMS_INVALID, TASK_NOT_FOUND},
        frames::ResponseKind,
    },
};

/// §7.1.
const DEFAULT_TIMEOUT_MS: u32 = 5000;
const MAX_TIMEOUT_MS: u32 = 300_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ActionFrame {
    /// `DOMAIN.VERB`.
    action_id: String,
    /// The action's parameters, an object.
    params: Option<Value>,
    /// Marks repeats of one request.
    pub(super) idempotency_key: Option<String>,
    /// The time allowed.
    timeout_ms: Option<u32>,
    /// Whether to run as a task.
    #[serde(rename = "async")]
    asynchronous: Option<bool>,
    /// Where to report the task's end: an `https` URL whose host is not internal.
    callback_url: Option<String>,
    /// `low`, `normal` or `high`.
    priority: Option<String>,
    /// Echoed in the response.
    pub(super) request_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Node {
    /// The manifest's action registry (NWP §4.6). If absent, every well-formed `action_id` is in it.
    actions: Option<BTreeMap<String, ActionSpec>>,
    /// The state of the task that a `system.task.*` frame names. If absent, there is no such task.
    pre_state: Option<TaskState>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct ActionSpec {
    /// Whether the action can run as a task.
    #[serde(rename = "async")]
    asynchronous: bool,
    /// Replaces the default timeout of 5000.
    timeout_ms_default: Option<u32>,
    /// Lowers the longest timeout from 300000.
    timeout_ms_max: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Dispatch {
    /// True.
    dispatched: bool,
    /// Whether a task was started.
    #[serde(rename = "async")]
    asynchronous: bool,
    /// The timeout that applies, after defaults and limits.
    timeout_ms: u32,
    /// The type of the response.
    response_kind: ResponseKind,
    /// The part of the response that the specification determines.
    #[serde(skip_serializing_if = "Option::is_none")]
    response_data: Option<ResponseData>,
    /// The task's state afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    post_state: Option<TaskState>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum ResponseData {
    /// Of an asynchronous request.
    Accepted {
        /// `pending`.
        status: TaskState,
        /// The frame's `request_id`.
        #[serde(skip_serializing_if = "Option::is_none")]
        request_id: Option<String>,
    },
    /// Of `system.task.status`.
    Status {
        /// The task asked about.
        task_id: String,
        /// Its state.
        status: TaskState,
    },
    /// Of `system.task.cancel`.
    Cancelled {
        /// True.
        cancelled: bool,
    },
}

impl ActionFrame {
    pub(super) fn is_async(&self) -> bool {
        self.asynchronous == Some(true)
    }

    fn has_valid_fields(&self) -> bool {
        let is_safe_callback = |text| {
            endpoint::parse(text)
                .is_some_and(|url| url.scheme() == "https" && !endpoint::has_internal_host(&url))
        };
        self.params.as_ref().is_none_or(Value::is_object)
            && matches!(self.priority.as_deref(), None | Some("low" | "normal" | "high"))
            && self.callback_url.as_deref().is_none_or(is_safe_callback)
    }
}

impl Node {
    pub(super) fn admit(&self, frame: &ActionFrame) -> Result<Dispatch, Rejection> {
        let spec = self.spec(&frame.action_id).ok_or(ACTION_NOT_FOUND)?;
        ACTION_PARAMS_INVALID.unless(frame.has_valid_fields() && (spec.asynchronous || !frame.is_async()))?;
        let (response_data, post_state) = match frame.action_id.as_str() {
            "system.task.status" => {
                let (task_id, status) = self.task(frame)?;
                Some((ResponseData::Status { task_id: task_id.to_owned(), status }, status))
            }
            "system.task.cancel" => {
                Some((ResponseData::Cancelled { cancelled: true }, self.task(frame)?.1.cancel()?))
            }
            _ if frame.is_async() => {
                let status = TaskState::Pending;
                Some((ResponseData::Accepted { status, request_id: frame.request_id.clone() }, status))
            }
            _ => None,
        }
        .unzip();
        let requested = frame.timeout_ms.or(spec.timeout_ms_default).unwrap_or(DEFAULT_TIMEOUT_MS);
        Ok(Dispatch {
            dispatched: true,
            asynchronous: frame.is_async(),
            timeout_ms: requested.min(spec.timeout_ms_max.unwrap_or(u32::MAX)).min(MAX_TIMEOUT_MS),
            response_kind: ResponseKind::CapsFrame,
            response_data,
            post_state,
        })
    }

    fn spec(&self, action_id: &str) -> Option<ActionSpec> {
        let plain =
            |asynchronous| ActionSpec { asynchronous, timeout_ms_default: None, timeout_ms_max: None };
        match (action_id, &self.actions) {
            ("system.task.status" | "system.task.cancel", _) => Some(plain(false)),
            (_, Some(actions)) => actions.get(action_id).copied(),
            (_, None) => {
                (action_id.contains('.') && !action_id.split('.').any(str::is_empty)).then(|| plain(true))
            }
        }
    }

    /// The task that a reserved operation names (§7.3).
    fn task<'a>(&self, frame: &'a ActionFrame) -> Result<(&'a str, TaskState), Rejection> {
        let task_id = frame.params.as_ref().and_then(|params| params.get("task_id")?.as_str());
        Ok((task_id.ok_or(ACTION_PARAMS_INVALID)?, self.pre_state.ok_or(TASK_NOT_FOUND)?))
    }
}
