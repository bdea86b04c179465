//! A context as the node keeps it (§7.6.3 to §7.6.6).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::{Message, Request};
use crate::{
    Invalid,
    suites::nps::{
        common::{Ordered, Rejection},
        nwp::errors::{CONTEXT_EXPIRED, CONTEXT_NOT_FOUND},
    },
};

/// A stored context. A part of its binding that is left out is not at issue.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub(super) struct StoredContext {
    /// Its id.
    pub(super) context_id: Option<String>,
    /// Its committed version.
    pub(super) version: u64,
    /// `active` by default.
    #[serde(default)]
    pub(super) state: ContextState,
    /// The request that is changing it now, if any.
    pub(super) reservation_request_id: Option<String>,
    /// The model that it is bound to; `resolved_model` is read as this.
    #[serde(alias = "resolved_model")]
    pub(super) model: Option<String>,
    /// The tool definitions that it is bound to.
    tools: Option<Value>,
    /// Stands for those definitions.
    tools_hash: Option<String>,
    /// Stands for the system messages that it is bound to.
    system_messages_hash: Option<String>,
    /// The runtime revision that it is bound to.
    runtime_revision: Option<String>,
    /// Its transcript.
    pub(super) messages: Option<Vec<Message>>,
    /// Its idle time.
    pub(super) ttl_seconds: Option<u32>,
    /// What is left of that.
    pub(super) remaining_ttl_seconds: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum ContextState {
    #[default]
    Active,
    Released,
    Expired,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Persistence {
    Connection,
    Process,
    Durable,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Disruption {
    Reconnect,
    ProcessRestart,
}

impl Persistence {
    /// §7.6.5.
    pub(super) fn survives(self, disruption: Disruption) -> bool {
        matches!((self, disruption), (Self::Durable, _) | (Self::Process, Disruption::Reconnect))
    }
}

impl ContextState {
    /// §7.6.2 and §7.6.6: a tombstone cannot be changed.
    pub(super) fn check_mutable(self) -> Result<(), Rejection> {
        match self {
            Self::Active => Ok(()),
            Self::Released => Err(CONTEXT_NOT_FOUND),
            Self::Expired => Err(CONTEXT_EXPIRED),
        }
    }
}

impl StoredContext {
    pub(super) fn at_version(version: u64) -> Self {
        Self { version, ..Self::default() }
    }

    /// §7.6.3: whether `request` can continue this context.
    pub(super) fn is_bound_like(&self, request: &Request) -> bool {
        agree(self.model.as_ref(), request.model.as_ref())
            && agree(self.tools.as_ref().map(Ordered), request.tools.as_ref().map(Ordered))
            && agree(self.tools_hash.as_ref(), request.tools_hash.as_ref())
            && agree(self.system_messages_hash.as_ref(), request.system_messages_hash.as_ref())
            && agree(self.runtime_revision.as_ref(), request.runtime_revision.as_ref())
            && !request.messages.iter().flatten().any(|message| message.role == "system")
    }
}

/// Whether two values are equal, as far as both are known.
pub(super) fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> bool {
    left.zip(right).is_none_or(|(left, right)| left == right)
}

pub(super) fn next_version(version: u64) -> Result<u64, Invalid> {
    version.checked_add(1).ok_or_else(|| Invalid::new("the context's version is the last that 64 bits hold"))
}
