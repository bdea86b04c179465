//! The runtime and security profile, whose one vector file holds seven kinds of question.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{callback, delegation, lease, worker};
use crate::{
    Invalid,
    suites::nps::common::{MaybeRejection, by_member, read},
};

/// Decides one question of callbacks, leases, delegation or spawned workers (NOP §3.5.5, §8, §9.4).
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum RuntimeQuestion {
    /// With `url`: may a callback go there?
    Callback(callback::CallbackTarget),
    /// With `raw_body`: is a callback authentic?
    Hmac(callback::SignedCallback),
    /// With `events`: how does an inbox answer runners?
    Lease(lease::LeaseScript),
    /// With `dag_hash`: what is a task's `dedup_key`?
    Dedup(lease::DedupParts),
    /// With `delegated_scope`: where does a delegation go?
    Delegation(delegation::Delegation),
    /// With `spawn_spec` or `spawn_spec_ref`: is a SpawnSpec valid?
    Spawn(worker::SpawnRequest),
    /// With `elapsed_seconds`: what state is a worker in?
    Lifecycle(worker::WorkerStatus),
}

impl<'de> Deserialize<'de> for RuntimeQuestion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        by_member(
            input,
            &[
                ("url", |value| read(value).map(Self::Callback)),
                ("raw_body", |value| read(value).map(Self::Hmac)),
                ("events", |value| read(value).map(Self::Lease)),
                ("dag_hash", |value| read(value).map(Self::Dedup)),
                ("delegated_scope", |value| read(value).map(Self::Delegation)),
                ("spawn_spec", |value| read(value).map(Self::Spawn)),
                ("spawn_spec_ref", |value| read(value).map(Self::Spawn)),
                ("elapsed_seconds", |value| read(value).map(Self::Lifecycle)),
            ],
        )
    }
}

/// The answer, in the form that goes with the question.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum RuntimeAnswer {
    /// For `url`.
    Callback(callback::CallbackDecision),
    /// For `raw_body`.
    Hmac(callback::HmacDecision),
    /// For `events`.
    Lease(lease::LeaseOutcomes),
    /// For `dag_hash`.
    Dedup(lease::DedupKey),
    /// For `delegated_scope`.
    Delegation(delegation::DelegationTargets),
    /// For `spawn_spec` or `spawn_spec_ref`.
    Spawn(MaybeRejection),
    /// For `elapsed_seconds`.
    Lifecycle(worker::WorkerState),
}

pub(super) fn evaluate(question: RuntimeQuestion) -> Result<RuntimeAnswer, Invalid> {
    use {RuntimeAnswer as Answer, RuntimeQuestion as Question};
    Ok(match question {
        Question::Callback(input) => Answer::Callback(callback::check_target(&input)),
        Question::Hmac(input) => Answer::Hmac(callback::check_hmac(&input)),
        Question::Lease(input) => Answer::Lease(lease::play(input)?),
        Question::Dedup(input) => Answer::Dedup(lease::dedup_key(input)),
        Question::Delegation(input) => Answer::Delegation(delegation::delegate(&input)?),
        Question::Spawn(input) => Answer::Spawn(worker::check_spawn_spec(input)?),
        Question::Lifecycle(input) => Answer::Lifecycle(worker::supervise(&input)),
    })
}
