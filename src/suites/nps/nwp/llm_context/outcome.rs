//! What an `llm.complete` request leaves behind.

use schemars::JsonSchema;
use serde::Serialize;

use super::stored::ContextState;
use crate::suites::nps::common::Rejection;

#[derive(Default, Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct CompletionOutcome {
    /// Whether the request has a context operation.
    mode: Mode,
    #[serde(flatten)]
    rejection: Option<Rejection>,
    /// What the caller needs to try again.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<Hint>,
    /// Whether the request was admitted.
    dispatched: bool,
    /// Whether the model ran, which it does once the request is admitted.
    provider_dispatched: bool,
    /// Whether a context was committed.
    committed: bool,
    /// Whether stored state changed, which only a commit does.
    context_mutated: bool,
    /// Whether the commit made a new context.
    context_allocated: bool,
    /// Whether the response has a receipt, as only that of a commit does.
    response_context_present: bool,
    /// The same, of a stream's last chunk or a task's result.
    terminal_receipt_present: bool,
    /// Whether the idle time started again, which only a commit causes.
    ttl_refreshed: bool,
    /// Whether the request held a reservation and has given it up.
    reservation_released: bool,
    /// The version afterwards of the context committed, or else of the one addressed.
    #[serde(skip_serializing_if = "Option::is_none")]
    post_version: Option<u64>,
    #[serde(flatten)]
    commit: Option<Commit>,
    /// Whether a stateful request ran without its context, which NWP §7.6 forbids.
    stateless_fallback: bool,
    /// Whether a lost context was made anew, which NWP §7.6.5 forbids.
    replacement_created: bool,
    /// Whether knowing the id was enough to be let in, which NWP §7.6.1 forbids.
    context_id_is_bearer_credential: bool,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    Stateless,
    #[default]
    Stateful,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Hint {
    /// With a version conflict.
    Version {
        /// The committed version.
        current_version: u64,
    },
    /// With too many contexts.
    Limit {
        /// The limit.
        max_contexts_per_principal: u32,
    },
}

/// The committed context. A member is null where the input does not determine it.
#[derive(Serialize, JsonSchema)]
pub(super) struct Commit {
    /// Its id, unless it is new.
    pub(super) context_id: Option<String>,
    /// Its version.
    pub(super) version: u64,
    /// `active`.
    pub(super) state: ContextState,
    /// Its owner.
    pub(super) owner_nid: Option<String>,
    /// Where the caller finds the receipt.
    pub(super) receipt_location: ReceiptLocation,
    /// The model that it is bound to.
    pub(super) resolved_model: Option<String>,
    /// Its idle time.
    pub(super) ttl_seconds: Option<u32>,
    /// How many messages the request added.
    pub(super) accepted_delta_message_count: usize,
    /// Whether they begin with the whole stored transcript.
    pub(super) full_history_resent: bool,
    /// Whether the stored transcript is part of the new one.
    pub(super) old_transcript_retained: bool,
    /// The length of the new transcript, with the model's reply.
    pub(super) post_message_count: Option<usize>,
    /// The id of a fork's parent.
    pub(super) parent_context_id: Option<String>,
    /// The version that was forked.
    pub(super) parent_version: Option<u64>,
    /// The parent's version afterwards.
    pub(super) post_parent_version: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum ReceiptLocation {
    TerminalResult,
    TerminalChunk,
    TaskResult,
}

impl CompletionOutcome {
    /// A request that never held a reservation: a stateless one, or one refused at admission.
    pub(super) fn unchanged(mode: Mode, rejection: Option<Rejection>, post_version: Option<u64>) -> Self {
        let dispatched = rejection.is_none();
        Self { mode, rejection, dispatched, provider_dispatched: dispatched, post_version, ..Self::default() }
    }

    pub(super) fn with_hint(self, hint: Option<Hint>) -> Self {
        Self { hint, ..self }
    }

    /// An admitted request that did not commit.
    pub(super) fn aborted(rejection: Option<Rejection>, post_version: Option<u64>) -> Self {
        Self { rejection, post_version, ..Self::admitted() }
    }

    pub(super) fn committed(commit: Commit, context_allocated: bool) -> Self {
        Self {
            committed: true,
            context_mutated: true,
            context_allocated,
            response_context_present: true,
            terminal_receipt_present: true,
            ttl_refreshed: true,
            post_version: Some(commit.version),
            commit: Some(commit),
            ..Self::admitted()
        }
    }

    fn admitted() -> Self {
        Self { dispatched: true, provider_dispatched: true, reservation_released: true, ..Self::default() }
    }
}
