//! The error codes of NOP §7, and one of NDP, each with its registered status.

use crate::suites::nps::{
    common::{Rejection, Status},
    ndp,
};

pub(crate) const AGGREGATION_INVALID: Rejection = Status::ClientBadParam.rejection("NOP-AGGREGATION-INVALID");
pub(crate) const CALLBACK_HMAC_INVALID: Rejection =
    Status::AuthUnauthenticated.rejection("NOP-CALLBACK-HMAC-INVALID");
pub(crate) const CALLBACK_HMAC_MISSING: Rejection =
    Status::AuthUnauthenticated.rejection("NOP-CALLBACK-HMAC-MISSING");
pub(crate) const CALLBACK_INVALID: Rejection = Status::ClientBadParam.rejection("NOP-CALLBACK-INVALID");
pub(crate) const COMPENSATION_FAILED: Rejection =
    Status::ClientUnprocessable.rejection("NOP-COMPENSATION-FAILED");
pub(crate) const COMPENSATION_NOT_SUPPORTED: Rejection =
    Status::ClientUnprocessable.rejection("NOP-COMPENSATION-NOT-SUPPORTED");
pub(crate) const CONDITION_EVAL_ERROR: Rejection =
    Status::ClientBadParam.rejection("NOP-CONDITION-EVAL-ERROR");
pub(crate) const DELEGATE_CHAIN_TOO_DEEP: Rejection =
    Status::ClientBadParam.rejection("NOP-DELEGATE-CHAIN-TOO-DEEP");
pub(crate) const DELEGATE_REJECTED: Rejection =
    Status::ClientUnprocessable.rejection("NOP-DELEGATE-REJECTED");
pub(crate) const DELEGATE_SCOPE_VIOLATION: Rejection =
    Status::AuthForbidden.rejection("NOP-DELEGATE-SCOPE-VIOLATION");
pub(crate) const DELEGATE_TIMEOUT: Rejection = Status::ServerTimeout.rejection("NOP-DELEGATE-TIMEOUT");
pub(crate) const INPUT_MAPPING_ERROR: Rejection =
    Status::ClientUnprocessable.rejection("NOP-INPUT-MAPPING-ERROR");
pub(crate) const REPLAY_CONFLICT: Rejection = Status::ClientConflict.rejection("NOP-REPLAY-CONFLICT");
pub(crate) const REPLAY_LIMIT: Rejection = Status::LimitResource.rejection("NOP-REPLAY-LIMIT");
pub(crate) const RESOURCE_INSUFFICIENT: Rejection =
    Status::ServerUnavailable.rejection("NOP-RESOURCE-INSUFFICIENT");
pub(crate) const RUNTIME_IDLE_TIMEOUT: Rejection =
    Status::ServerTimeout.rejection("NOP-RUNTIME-IDLE-TIMEOUT");
pub(crate) const RUNTIME_MAX_RUNTIME: Rejection = Status::ServerTimeout.rejection("NOP-RUNTIME-MAX-RUNTIME");
pub(crate) const SPAWN_SPEC_INVALID: Rejection = Status::ClientBadParam.rejection("NOP-SPAWN-SPEC-INVALID");
pub(crate) const SYNC_DEPENDENCY_FAILED: Rejection =
    Status::ClientUnprocessable.rejection("NOP-SYNC-DEPENDENCY-FAILED");
pub(crate) const TASK_CANCELLED: Rejection = Status::ClientConflict.rejection("NOP-TASK-CANCELLED");
pub(crate) const TASK_DAG_CYCLE: Rejection = Status::ClientBadFrame.rejection("NOP-TASK-DAG-CYCLE");
pub(crate) const TASK_DAG_INVALID: Rejection = Status::ClientBadFrame.rejection("NOP-TASK-DAG-INVALID");
pub(crate) const TASK_DAG_TOO_LARGE: Rejection = Status::ClientBadFrame.rejection("NOP-TASK-DAG-TOO-LARGE");
pub(crate) const TASK_RESULT_EXPIRED: Rejection = Status::ClientNotFound.rejection("NOP-TASK-RESULT-EXPIRED");
pub(crate) const TASK_TIMEOUT: Rejection = Status::ServerTimeout.rejection("NOP-TASK-TIMEOUT");
pub(crate) const CLUSTER_SPLIT: Rejection = Status::ClientConflict.rejection(ndp::errors::CLUSTER_SPLIT);
