//! What an outbound Bridge checks before it dials (§16.5.2).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    endpoint,
    errors::{
        BRIDGE_ENDPOINT_INVALID, BRIDGE_PROTOCOL_UNSUPPORTED, BRIDGE_TARGET_INVALID, BRIDGE_UPSTREAM_FAILED,
    },
    serving::{NoResponse, Served, Telemetry},
};
use crate::{
    Invalid,
    suites::nps::common::{Rejection, Status},
};

/// Decides whether an outbound Bridge dials its upstream (NWP §16.5.2).
///
/// The checks come in this order: cancellation, the target's shape, its protocol, its endpoint, the
/// deadline. Host names are not resolved. Documentation addresses such as 203.0.113.10 are not private.
#[derive(Deserialize, JsonSchema)]
pub(super) struct BridgeInput {
    /// `bridge_target.protocol`.
    protocol: Option<String>,
    /// `bridge_target.endpoint`.
    endpoint: Option<String>,
    /// The protocols that have a dispatcher.
    registered_protocols: Vec<String>,
    /// Whether plain HTTP is allowed.
    #[serde(default)]
    allow_http: bool,
    /// Whether private and loopback hosts are refused; true by default.
    reject_private: Option<bool>,
    /// If not empty, the endpoint must share an origin with one of these and lie under its path.
    #[serde(default)]
    allowed_prefixes: Vec<String>,
    /// The deadline.
    timeout_ms: u64,
    /// The time used so far. The deadline is exhausted once this reaches it.
    #[serde(default)]
    elapsed_ms: u64,
    /// Whether the caller has cancelled.
    #[serde(default)]
    cancelled: bool,
    /// The request's correlation identifier.
    correlation_id: Option<String>,
    /// How the action runs.
    #[serde(default)]
    task_mode: TaskMode,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum TaskMode {
    #[default]
    Sync,
    Async,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "decision", rename_all = "snake_case")]
pub(super) enum BridgeDecision {
    /// The Bridge dials.
    Dispatch {
        /// `NPS-OK`, or `NPS-OK-ACCEPTED` for an asynchronous action.
        status: Status,
        /// The request's mode, preserved.
        task_mode: TaskMode,
    },
    /// The Bridge answers with an error.
    Reject {
        /// The HTTP status.
        http_status: u16,
        #[serde(flatten)]
        rejection: Rejection,
    },
    /// The Bridge stops without answering.
    Abort {
        /// Nothing is sent.
        response: NoResponse,
    },
}

pub(super) fn evaluate(input: BridgeInput) -> Result<Served<BridgeDecision>, Invalid> {
    let (decision, telemetry_outcome) = input.decide();
    Ok(Served { decision, correlation_id: input.correlation_id, telemetry_outcome })
}

impl BridgeInput {
    fn decide(&self) -> (BridgeDecision, Telemetry) {
        let reject = |http_status, rejection| BridgeDecision::Reject { http_status, rejection };
        if self.cancelled {
            return (BridgeDecision::Abort { response: NoResponse::None }, Telemetry::Cancelled);
        }
        // Item 1.
        let (Some(protocol), Some(endpoint)) = (filled(&self.protocol), filled(&self.endpoint)) else {
            return (reject(422, BRIDGE_TARGET_INVALID), Telemetry::Rejected);
        };
        if !self.registered_protocols.iter().any(|registered| registered == protocol) {
            return (reject(501, BRIDGE_PROTOCOL_UNSUPPORTED), Telemetry::Rejected);
        }
        // Item 2.
        if !self.permits(endpoint) {
            return (reject(422, BRIDGE_ENDPOINT_INVALID), Telemetry::Rejected);
        }
        // Item 3.
        if self.elapsed_ms >= self.timeout_ms {
            return (reject(504, BRIDGE_UPSTREAM_FAILED), Telemetry::Timeout);
        }
        // Item 4.
        let status = match self.task_mode {
            TaskMode::Sync => Status::Ok,
            TaskMode::Async => Status::OkAccepted,
        };
        (BridgeDecision::Dispatch { status, task_mode: self.task_mode }, Telemetry::Success)
    }

    fn permits(&self, endpoint: &str) -> bool {
        let Some(url) = endpoint::parse(endpoint) else { return false };
        let mut prefixes = self.allowed_prefixes.iter().filter_map(|prefix| endpoint::parse(prefix));
        (self.allow_http || url.scheme() == "https")
            && (self.reject_private == Some(false) || !endpoint::has_internal_host(&url))
            && (self.allowed_prefixes.is_empty() || prefixes.any(|prefix| endpoint::is_under(&url, &prefix)))
    }
}

fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}
