//! The launcher protocol's lines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What a launcher is asked to host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Anchor,
    Registry,
    Ingress,
    Bridge,
    Service,
    Worker,
    NativeServer,
}

/// A line to the launcher.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "operation", rename_all = "snake_case")]
pub(crate) enum Command {
    Start { role: Role, config: Value },
    Handover { successor: String },
    LeaseLost { successor: String, epoch: u64 },
    Quorum { available: u32 },
    TaskStatus { task_id: String },
}

/// A line from the launcher.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Ok(Map<String, Value>),
    Unsupported(String),
    Error(String),
}
