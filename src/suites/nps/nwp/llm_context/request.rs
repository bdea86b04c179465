//! The form of an `llm.complete` request (§7.5, §7.6.1).

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// The `params` of `llm.complete`.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Request {
    /// Must be `llm.complete` if present.
    kind: Option<String>,
    /// The model.
    pub(super) model: Option<String>,
    /// Whether the answer is streamed.
    #[serde(default)]
    pub(super) stream: bool,
    /// The whole transcript for `create` and `reset`, and the new messages for `append` and `fork`.
    pub(super) messages: Option<Vec<Message>>,
    /// Tool definitions.
    pub(super) tools: Option<Value>,
    /// Stands for `tools`.
    pub(super) tools_hash: Option<String>,
    /// Stands for the system messages.
    pub(super) system_messages_hash: Option<String>,
    /// The revision of the runtime that would serve the request.
    pub(super) runtime_revision: Option<String>,
    /// The frame's `request_id`.
    pub(super) request_id: Option<String>,
    /// The operation on a context. In a summary its members may stand here instead.
    context: Option<ContextRequest>,
    #[serde(flatten)]
    inline_context: ContextRequest,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct ContextRequest {
    /// `create`, `append`, `fork` or `reset`.
    pub(super) operation: Option<String>,
    /// 22 to 128 base64url characters. Forbidden for `create`.
    pub(super) context_id: Option<String>,
    /// The version that the request builds on. Forbidden for `create`.
    pub(super) base_version: Option<u64>,
    /// The idle time asked for. Must not be zero.
    pub(super) ttl_seconds: Option<u32>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub(super) struct Message {
    /// `system`, `user`, `assistant` or `tool`.
    pub(super) role: String,
    /// The text.
    content: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mutation {
    Create,
    Append,
    Fork,
    Reset,
}

/// How much of a request a vector spells out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// All of it, so a missing member is a fault.
    Whole,
    /// Only what is at issue.
    Summary,
}

impl Mutation {
    /// Whether it makes a new context.
    pub(super) fn allocates(self) -> bool {
        matches!(self, Self::Create | Self::Fork)
    }

    /// Whether it builds on the stored transcript and binding.
    pub(super) fn continues(self) -> bool {
        matches!(self, Self::Append | Self::Fork)
    }
}

impl Request {
    /// An `append` of which nothing more is said.
    pub(super) fn any_append() -> Self {
        let context = ContextRequest { operation: Some("append".to_owned()), ..ContextRequest::default() };
        Self { context: Some(context), ..Self::default() }
    }

    /// The operation on a context, if the request is stateful.
    pub(super) fn context(&self) -> Option<&ContextRequest> {
        self.context.as_ref().or(self.inline_context.operation.as_ref().map(|_| &self.inline_context))
    }

    /// §7.5.
    pub(super) fn is_well_formed(&self, detail: Detail) -> bool {
        let has_role = |message: &Message| matches!(&*message.role, "system" | "user" | "assistant" | "tool");
        self.kind.as_deref().is_none_or(|kind| kind == "llm.complete")
            && self.messages.iter().flatten().all(has_role)
            && (detail == Detail::Summary || (self.model.is_some() && self.messages.is_some()))
    }

    /// §7.6.3.
    pub(super) fn required_capabilities(&self) -> Vec<&'static str> {
        let has_tools = self.tools.as_ref().and_then(Value::as_array).is_some_and(|tools| !tools.is_empty());
        let extras = [self.stream.then_some("llm:stream"), has_tools.then_some("llm:tool_call")];
        ["llm:complete", "llm:context"].into_iter().chain(extras.into_iter().flatten()).collect()
    }
}

impl ContextRequest {
    /// §7.6.1: the mutation, if the members fit together.
    pub(super) fn mutation(&self, request: &Request, detail: Detail) -> Option<Mutation> {
        let mutation = match self.operation.as_deref()? {
            "create" => Mutation::Create,
            "append" => Mutation::Append,
            "fork" => Mutation::Fork,
            "reset" => Mutation::Reset,
            _ => return None,
        };
        let addressed = match mutation {
            Mutation::Create => self.context_id.is_none() && self.base_version.is_none(),
            _ => detail == Detail::Summary || (self.context_id.is_some() && self.base_version.is_some()),
        };
        let well_formed = addressed
            && self.context_id.as_deref().is_none_or(is_context_id)
            && self.ttl_seconds != Some(0)
            && (mutation == Mutation::Fork || !request.messages.as_ref().is_some_and(Vec::is_empty));
        well_formed.then_some(mutation)
    }
}

fn is_context_id(text: &str) -> bool {
    (22..=128).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
