//! Stateful LLM contexts (§7.5, §7.6).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;

mod completion;
mod lifecycle;
mod manifest;
mod outcome;
mod recovery;
mod request;
mod stored;
mod usage;

/// Outputs that are constants: §7.6 rules these things out, and nothing here could do them.
pub(super) const STIPULATED: &[&str] = &[
    "/stateless_fallback",
    "/replacement_created",
    "/context_id_is_bearer_credential",
    "/provider_invocations",
    "/additional_context_commits",
    "/model_regenerated",
    "/running_status/context_id_present",
    "/running_status/version_present",
    "/failed_status/context_id_present",
    "/failed_status/version_present",
];

/// Decides one matter of stateful LLM contexts (NWP §7.5, §7.6).
///
/// The first of these in the input says which: `usage`, `manifest`, `original`, `status_sequence`,
/// `sequence` or `expiry_branch`. Any other input is an `llm.complete` request, checked in this order:
/// the caller's identity, the request's form, support for the operation, capabilities and ownership, the
/// context's existence, its version, its binding, the limit on contexts. A new context's id is random,
/// so it is never in the output.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ContextInput {
    /// A completion's token accounting, to validate.
    usage: Option<usage::Usage>,
    /// The size of the same request sent without a context.
    stateless_wire_input_bytes: Option<u64>,
    /// The manifest's `profiles.llm`, to validate.
    manifest: Option<manifest::Profile>,
    #[serde(flatten)]
    implemented: manifest::Implemented,
    /// A streamed completion whose idempotency key is used again.
    original: Option<recovery::Stream>,
    /// The stream that answers the repeat.
    replay_stream_id: Option<String>,
    /// The moments at which the status of a `create` is asked for by idempotency key.
    status_sequence: Option<Vec<recovery::Moment>>,
    /// Steps in the life of the context in `pre_state`.
    sequence: Option<Vec<lifecycle::LifecycleStep>>,
    /// The expiry of another context.
    expiry_branch: Option<lifecycle::ExpiryBranch>,
    #[serde(flatten)]
    completion: completion::Completion,
}

/// The conclusion.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum ContextOutput {
    /// For `usage`.
    Usage(usage::UsageReport),
    /// For `manifest`.
    Manifest(manifest::ProfileReport),
    /// For `original`.
    Replay(recovery::Replay),
    /// For `status_sequence`.
    Statuses(recovery::Statuses),
    /// For `sequence` and `expiry_branch`.
    Lifecycle(lifecycle::Lifecycle),
    /// For a request.
    Completion(Box<outcome::CompletionOutcome>),
}

pub(super) fn evaluate(input: ContextInput) -> Result<ContextOutput, Invalid> {
    Ok(if let Some(usage) = input.usage {
        ContextOutput::Usage(usage.check(input.stateless_wire_input_bytes))
    } else if let Some(profile) = input.manifest {
        ContextOutput::Manifest(profile.check(&input.implemented)?)
    } else if let Some(original) = input.original {
        ContextOutput::Replay(original.replay(input.replay_stream_id.as_deref()))
    } else if let Some(moments) = input.status_sequence {
        ContextOutput::Statuses(recovery::statuses(moments))
    } else if input.sequence.is_some() || input.expiry_branch.is_some() {
        let steps = input.sequence.unwrap_or_default();
        ContextOutput::Lifecycle(lifecycle::run(input.completion.pre_state, &steps, input.expiry_branch)?)
    } else {
        ContextOutput::Completion(Box::new(input.completion.run()?))
    })
}
