//! Workers that a runner spawns: their SpawnSpec and their limits (NOP §8.2, §8.3).

use std::{collections::BTreeMap, sync::LazyLock};

use base64::Engine;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::codes;
use crate::{
    Invalid,
    suites::nps::common::{BASE64URL, MaybeRejection, strip_scheme},
};

/// An OCI image reference: `[HOST[:PORT]/]NAME[:TAG][@DIGEST]`.
static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::[0-9]+)?";
    let part = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*";
    let tag = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}";
    let digest = r"[a-z0-9]+(?:[+._-][a-z0-9]+)*:[A-Za-z0-9=_-]+";
    Regex::new(&format!("^(?:{host}/)?{part}(?:/{part})*(?::{tag})?(?:@{digest})?$"))
        .expect("the pattern is valid")
});

/// A SpawnSpec to validate.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SpawnRequest {
    /// The SpawnSpec: an OCI reference `image`, and optionally `command` (strings), `env` (string values),
    /// `resource_limits` (strings `cpu` and `memory`, a count `cgn_budget`), and `idle_timeout_seconds`
    /// and `max_runtime_seconds` (uint32).
    #[serde(default)]
    spawn_spec: Value,
    /// In place of `spawn_spec`: `spawnspec:` followed by its JSON in base64url.
    spawn_spec_ref: Option<String>,
}

/// NPS-CR-0007 §5.
#[derive(Deserialize)]
#[expect(dead_code, reason = "reading a field checks its type, which is all that the schema asks")]
struct SpawnSpec {
    image: String,
    command: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    resource_limits: Option<ResourceLimits>,
    idle_timeout_seconds: Option<u32>,
    max_runtime_seconds: Option<u32>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "reading a field checks its type, which is all that the schema asks")]
struct ResourceLimits {
    cpu: Option<String>,
    memory: Option<String>,
    cgn_budget: Option<u64>,
}

pub(super) fn check_spawn_spec(request: SpawnRequest) -> Result<MaybeRejection, Invalid> {
    let spec = match request.spawn_spec_ref {
        None => Some(request.spawn_spec),
        Some(url) if ["https", "nwp"].iter().any(|scheme| strip_scheme(&url, scheme).is_some()) => {
            return Err(Invalid::new(
                "a remote `spawn_spec_ref` is never fetched: give its body as `spawn_spec`",
            ));
        }
        Some(inline) => decode_inline(&inline),
    };
    // serde would also fill a struct from an array.
    let spec = spec.filter(|spec| spec.is_object() && !spec["resource_limits"].is_array());
    let spec = spec.and_then(|spec| SpawnSpec::deserialize(spec).ok());
    Ok(codes::SPAWN_SPEC_INVALID.unless(spec.is_some_and(|spec| IMAGE.is_match(&spec.image))).err().into())
}

fn decode_inline(reference: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64URL.decode(reference.strip_prefix("spawnspec:")?).ok()?).ok()
}

/// A worker at one moment. A limit is breached once it is exceeded.
#[derive(Deserialize, JsonSchema)]
pub(super) struct WorkerStatus {
    /// How long the worker has run.
    elapsed_seconds: u64,
    /// How long it has been idle.
    #[serde(default)]
    idle_seconds: u64,
    #[serde(flatten)]
    spawn_spec: WorkerLimits,
    /// The runner's own limits, for those that the SpawnSpec does not set.
    #[serde(default)]
    runner_policy: WorkerLimits,
    /// What the worker has reported, if anything.
    worker_terminal: Option<WorkerReport>,
}

/// Limits on a worker.
#[derive(Default, Deserialize, JsonSchema)]
struct WorkerLimits {
    /// The longest idle time.
    idle_timeout_seconds: Option<u64>,
    /// The longest running time.
    max_runtime_seconds: Option<u64>,
}

/// A worker's last word.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WorkerReport {
    Done,
    Failed,
}

/// The state that the runner reports for the node.
#[derive(Serialize, JsonSchema)]
pub(super) struct WorkerState {
    /// `running`, `completed` or `failed`. A breach outranks the worker's report, and of two breaches the
    /// maximum runtime is named.
    state: &'static str,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn supervise(status: &WorkerStatus) -> WorkerState {
    let (spec, policy) = (&status.spawn_spec, &status.runner_policy);
    let max_runtime = spec.max_runtime_seconds.or(policy.max_runtime_seconds);
    let idle_timeout = spec.idle_timeout_seconds.or(policy.idle_timeout_seconds);
    let breach = codes::RUNTIME_MAX_RUNTIME
        .unless(max_runtime.is_none_or(|limit| status.elapsed_seconds <= limit))
        .and(
            codes::RUNTIME_IDLE_TIMEOUT.unless(idle_timeout.is_none_or(|limit| status.idle_seconds <= limit)),
        )
        .err();
    let state = match (breach, &status.worker_terminal) {
        (Some(_), _) | (_, Some(WorkerReport::Failed)) => "failed",
        (None, Some(WorkerReport::Done)) => "completed",
        (None, None) => "running",
    };
    WorkerState { state, rejection: breach.into() }
}
