//! One `llm.complete` request, from admission to commit (§7.6.1, §7.6.3 to §7.6.6).

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    outcome::{Commit, CompletionOutcome, Hint, Mode, ReceiptLocation},
    request::{ContextRequest, Detail, Mutation, Request},
    stored::{ContextState, Disruption, Persistence, StoredContext, agree, next_version},
};
use crate::{
    Invalid,
    suites::nps::{
        common::Rejection,
        nwp::{
            errors::{
                ACTION_PARAMS_INVALID, AUTH_NID_EXPIRED, AUTH_NID_REVOKED, CONTEXT_BINDING_MISMATCH,
                CONTEXT_FORBIDDEN, CONTEXT_LIMIT_EXCEEDED, CONTEXT_NOT_FOUND, CONTEXT_OPERATION_UNSUPPORTED,
                CONTEXT_VERSION_CONFLICT,
            },
            frames::holds_all,
        },
    },
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Completion {
    /// The request in full.
    params: Option<Request>,
    /// A summary of the request, in which what is left out is in order; `request_after_restart` is read
    /// as this. With neither this nor `params`, the request is an `append` to `context_id`.
    #[serde(alias = "request_after_restart")]
    request: Option<Request>,
    /// The frame's `async`.
    #[serde(default, rename = "async")]
    asynchronous: bool,
    /// The frame's key, which stateful `params` need.
    idempotency_key: Option<String>,
    /// Says outright whether the frame has a key.
    idempotency_key_present: Option<bool>,
    /// The id of the context concerned.
    context_id: Option<String>,
    /// That context before the request; `parent` is read as this.
    #[serde(alias = "parent")]
    pub(super) pre_state: Option<StoredContext>,
    /// The context's owner.
    owner_nid: Option<String>,
    /// Who sends the request; the owner by default.
    caller_nid: Option<String>,
    /// The caller's capabilities; `caller_capabilities` is read as this. If absent, all that it needs.
    #[serde(alias = "caller_capabilities")]
    capabilities: Option<Vec<String>>,
    /// The caller's standing when the request arrives.
    #[serde(default)]
    authorization_at_admission: Standing,
    /// The caller's standing when the model has finished.
    #[serde(default)]
    authorization_at_commit: Standing,
    /// The operations in the manifest. If absent, all.
    advertised_operations: Option<Vec<String>>,
    /// The persistence in the manifest.
    persistence: Option<Persistence>,
    /// What happened between the context's last commit and the request.
    event: Option<Disruption>,
    /// How many contexts the caller has.
    #[serde(default)]
    live_contexts: u32,
    /// How many it may have.
    max_contexts_per_principal: Option<u32>,
    /// The idle time of a `create` that asks for none.
    default_ttl_seconds: Option<u32>,
    /// The longest idle time.
    max_ttl_seconds: Option<u32>,
    /// How the model ended. If absent, it succeeded.
    terminal_result: Option<TerminalResult>,
    /// Names an abnormal end, such as `stream_error`, `timeout` or `cancelled`.
    terminal_event: Option<String>,
    /// The version that a fork's parent has reached by the time the child commits.
    parent_version_at_child_commit: Option<u64>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Standing {
    #[default]
    Valid,
    Revoked,
    Expired,
    Forbidden,
}

#[derive(Deserialize, JsonSchema)]
struct TerminalResult {
    /// Anything but `error` commits.
    stop_reason: StopReason,
}

/// Why a model stopped (NWP §7.5).
#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StopReason {
    EndTurn,
    ToolUse,
    ToolCalls,
    MaxTokens,
    Length,
    Error,
}

impl Standing {
    /// §7.6.3.
    fn check(self) -> Result<(), Rejection> {
        match self {
            Self::Valid => Ok(()),
            Self::Revoked => Err(AUTH_NID_REVOKED),
            Self::Expired => Err(AUTH_NID_EXPIRED),
            Self::Forbidden => Err(CONTEXT_FORBIDDEN),
        }
    }
}

impl Completion {
    pub(super) fn run(&self) -> Result<CompletionOutcome, Invalid> {
        let any_append = Request::any_append();
        let (request, detail) = match (&self.params, &self.request, &self.context_id) {
            (Some(params), ..) => (params, Detail::Whole),
            (None, Some(summary), _) => (summary, Detail::Summary),
            (None, None, Some(_)) => (&any_append, Detail::Summary),
            (None, None, None) => return Err(Invalid::new("give `params`, `request` or `context_id`")),
        };
        let Some(context) = request.context() else {
            let rejection = self.admit_frame(request, detail).err();
            return Ok(CompletionOutcome::unchanged(Mode::Stateless, rejection, None));
        };
        let stored = self.stored(context)?;
        Attempt { situation: self, request, detail, context, stored: stored.as_deref() }.run()
    }

    /// §7.5, for stateless and stateful requests alike.
    fn admit_frame(&self, request: &Request, detail: Detail) -> Result<(), Rejection> {
        self.authorization_at_admission.check()?;
        ACTION_PARAMS_INVALID.unless(request.is_well_formed(detail) && !(self.asynchronous && request.stream))
    }

    /// The context that the request addresses, if the node has it.
    fn stored(&self, context: &ContextRequest) -> Result<Option<Cow<'_, StoredContext>>, Invalid> {
        if let Some(event) = self.event {
            let persistence = self.persistence.ok_or_else(|| Invalid::new("`event` needs `persistence`"))?;
            if !persistence.survives(event) {
                return Ok(None);
            }
        }
        let Some(stored) = &self.pre_state else {
            // An event or a bare id speaks of a context that exists, without describing it.
            let exists = self.event.is_some() || (self.params.is_none() && self.request.is_none());
            return Ok(
                exists.then(|| Cow::Owned(StoredContext::at_version(context.base_version.unwrap_or(1))))
            );
        };
        let addressed =
            agree(stored.context_id.as_ref().or(self.context_id.as_ref()), context.context_id.as_ref());
        Ok(addressed.then_some(Cow::Borrowed(stored)))
    }
}

/// A stateful request and the context that it meets.
struct Attempt<'a> {
    situation: &'a Completion,
    request: &'a Request,
    detail: Detail,
    context: &'a ContextRequest,
    stored: Option<&'a StoredContext>,
}

impl Attempt<'_> {
    fn run(&self) -> Result<CompletionOutcome, Invalid> {
        let situation = self.situation;
        let version = self.stored.map(|stored| stored.version);
        let mutation = match self.admit() {
            Ok(mutation) => mutation,
            Err(rejection) => {
                let hint = match rejection {
                    CONTEXT_VERSION_CONFLICT => {
                        version.map(|current_version| Hint::Version { current_version })
                    }
                    CONTEXT_LIMIT_EXCEEDED => situation
                        .max_contexts_per_principal
                        .map(|max_contexts_per_principal| Hint::Limit { max_contexts_per_principal }),
                    _ => None,
                };
                return Ok(
                    CompletionOutcome::unchanged(Mode::Stateful, Some(rejection), version).with_hint(hint)
                );
            }
        };

        // §7.6.3 and §7.6.4: only a successful end, for a caller still in good standing, commits.
        let rejection = situation.authorization_at_commit.check().err();
        let failed = situation.terminal_event.is_some()
            || situation
                .terminal_result
                .as_ref()
                .is_some_and(|result| result.stop_reason == StopReason::Error);
        if failed || rejection.is_some() {
            return Ok(CompletionOutcome::aborted(rejection, version));
        }
        Ok(CompletionOutcome::committed(self.commit(mutation)?, mutation.allocates()))
    }

    fn admit(&self) -> Result<Mutation, Rejection> {
        let Self { situation, request, context, .. } = self;
        situation.admit_frame(request, self.detail)?;

        // §7.6.1.
        let implied_key = self.detail == Detail::Summary || situation.idempotency_key.is_some();
        ACTION_PARAMS_INVALID.unless(situation.idempotency_key_present.unwrap_or(implied_key))?;
        let mutation = context.mutation(request, self.detail).ok_or(ACTION_PARAMS_INVALID)?;

        // §7.6.6.
        let offered = situation.advertised_operations.as_ref().zip(context.operation.as_ref());
        CONTEXT_OPERATION_UNSUPPORTED
            .unless(offered.is_none_or(|(all, operation)| all.contains(operation)))?;

        // §7.6.3.
        let capable = holds_all(situation.capabilities.as_deref(), &request.required_capabilities());
        CONTEXT_FORBIDDEN.unless(capable)?;
        if mutation != Mutation::Create {
            CONTEXT_FORBIDDEN.unless(agree(situation.owner_nid.as_ref(), situation.caller_nid.as_ref()))?;
            self.check_stored(mutation)?;
        }

        // §7.6.6.
        let has_room =
            situation.max_contexts_per_principal.is_none_or(|limit| situation.live_contexts < limit);
        CONTEXT_LIMIT_EXCEEDED.unless(has_room || !mutation.allocates())?;
        Ok(mutation)
    }

    /// §7.6.3 and §7.6.4.
    fn check_stored(&self, mutation: Mutation) -> Result<(), Rejection> {
        let stored = self.stored.ok_or(CONTEXT_NOT_FOUND)?;
        stored.state.check_mutable()?;
        // A fork only reads its parent, so it takes no part in the parent's reservation.
        let contested = mutation != Mutation::Fork
            && stored.reservation_request_id.is_some()
            && stored.reservation_request_id != self.request.request_id;
        CONTEXT_VERSION_CONFLICT
            .unless(!contested && agree(self.context.base_version, Some(stored.version)))?;
        CONTEXT_BINDING_MISMATCH.unless(!mutation.continues() || stored.is_bound_like(self.request))
    }

    /// §7.6.1 and §7.6.4.
    fn commit(&self, mutation: Mutation) -> Result<Commit, Invalid> {
        let Self { situation, request, context, .. } = self;
        let stored = self.stored.filter(|_| mutation != Mutation::Create);
        let (parent, same) = if mutation == Mutation::Fork { (stored, None) } else { (None, stored) };
        let continued = stored.filter(|_| mutation.continues());
        let id = |stored: &StoredContext| {
            [&context.context_id, &stored.context_id, &situation.context_id]
                .into_iter()
                .flatten()
                .next()
                .cloned()
        };
        let delta = request.messages.as_deref().unwrap_or_default();
        let history = continued.map_or(Some(&[][..]), |stored| stored.messages.as_deref());
        let ttl = context.ttl_seconds.or(match mutation {
            Mutation::Create => situation.default_ttl_seconds,
            Mutation::Fork => parent.and_then(|parent| parent.remaining_ttl_seconds),
            Mutation::Append | Mutation::Reset => same.and_then(|same| same.ttl_seconds),
        });
        Ok(Commit {
            context_id: same.and_then(id),
            version: same.map_or(Ok(1), |same| next_version(same.version))?,
            state: ContextState::Active,
            owner_nid: situation.caller_nid.clone().or_else(|| situation.owner_nid.clone()),
            receipt_location: match (request.stream, situation.asynchronous) {
                (true, _) => ReceiptLocation::TerminalChunk,
                (false, true) => ReceiptLocation::TaskResult,
                (false, false) => ReceiptLocation::TerminalResult,
            },
            resolved_model: request.model.clone().or_else(|| continued?.model.clone()),
            ttl_seconds: ttl.map(|ttl| ttl.min(situation.max_ttl_seconds.unwrap_or(u32::MAX))),
            accepted_delta_message_count: delta.len(),
            full_history_resent: history
                .is_some_and(|history| !history.is_empty() && delta.starts_with(history)),
            old_transcript_retained: continued.is_some(),
            // The model's reply is committed with the request's messages.
            post_message_count: history.map(|history| history.len() + delta.len() + 1),
            parent_context_id: parent.and_then(id),
            parent_version: parent.map(|parent| parent.version),
            post_parent_version: parent
                .map(|parent| situation.parent_version_at_child_commit.unwrap_or(parent.version)),
        })
    }
}
