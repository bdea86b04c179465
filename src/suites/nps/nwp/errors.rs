//! NWP's error codes with their statuses (§14 and §16.5).

use crate::suites::nps::common::{Rejection, Status};

pub(crate) const AUTH_NID_EXPIRED: Rejection = Status::AuthUnauthenticated.rejection("NWP-AUTH-NID-EXPIRED");
pub(crate) const AUTH_NID_REVOKED: Rejection = Status::AuthUnauthenticated.rejection("NWP-AUTH-NID-REVOKED");
pub(crate) const AUTH_NID_SCOPE_VIOLATION: Rejection =
    Status::AuthForbidden.rejection("NWP-AUTH-NID-SCOPE-VIOLATION");
pub(crate) const AUTH_REPUTATION_BLOCKED: Rejection =
    Status::AuthForbidden.rejection("NWP-AUTH-REPUTATION-BLOCKED");

pub(crate) const QUERY_AGGREGATE_INVALID: Rejection =
    Status::ClientBadParam.rejection("NWP-QUERY-AGGREGATE-INVALID");
pub(crate) const QUERY_AGGREGATE_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-QUERY-AGGREGATE-UNSUPPORTED");
pub(crate) const QUERY_FIELD_UNKNOWN: Rejection = Status::ClientBadParam.rejection("NWP-QUERY-FIELD-UNKNOWN");
pub(crate) const QUERY_FILTER_INVALID: Rejection =
    Status::ClientBadParam.rejection("NWP-QUERY-FILTER-INVALID");
pub(crate) const QUERY_REGEX_UNSAFE: Rejection = Status::ClientBadParam.rejection("NWP-QUERY-REGEX-UNSAFE");
pub(crate) const RESERVED_TYPE_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-RESERVED-TYPE-UNSUPPORTED");

pub(crate) const ACTION_IDEMPOTENCY_CONFLICT: Rejection =
    Status::ClientConflict.rejection("NWP-ACTION-IDEMPOTENCY-CONFLICT");
pub(crate) const ACTION_NOT_FOUND: Rejection = Status::ClientNotFound.rejection("NWP-ACTION-NOT-FOUND");
pub(crate) const ACTION_PARAMS_INVALID: Rejection =
    Status::ClientUnprocessable.rejection("NWP-ACTION-PARAMS-INVALID");
pub(crate) const TASK_ALREADY_CANCELLED: Rejection =
    Status::ClientConflict.rejection("NWP-TASK-ALREADY-CANCELLED");
pub(crate) const TASK_ALREADY_COMPLETED: Rejection =
    Status::ClientConflict.rejection("NWP-TASK-ALREADY-COMPLETED");
pub(crate) const TASK_ALREADY_FAILED: Rejection = Status::ClientConflict.rejection("NWP-TASK-ALREADY-FAILED");
pub(crate) const TASK_NOT_FOUND: Rejection = Status::ClientNotFound.rejection("NWP-TASK-NOT-FOUND");

pub(crate) const CONTEXT_BINDING_MISMATCH: Rejection =
    Status::ClientConflict.rejection("NWP-LLM-CONTEXT-BINDING-MISMATCH");
pub(crate) const CONTEXT_EXPIRED: Rejection = Status::ClientGone.rejection("NWP-LLM-CONTEXT-EXPIRED");
pub(crate) const CONTEXT_FORBIDDEN: Rejection = Status::AuthForbidden.rejection("NWP-LLM-CONTEXT-FORBIDDEN");
pub(crate) const CONTEXT_LIMIT_EXCEEDED: Rejection =
    Status::LimitResource.rejection("NWP-LLM-CONTEXT-LIMIT-EXCEEDED");
pub(crate) const CONTEXT_NOT_FOUND: Rejection = Status::ClientNotFound.rejection("NWP-LLM-CONTEXT-NOT-FOUND");
pub(crate) const CONTEXT_OPERATION_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-LLM-CONTEXT-OPERATION-UNSUPPORTED");
pub(crate) const CONTEXT_VERSION_CONFLICT: Rejection =
    Status::ClientConflict.rejection("NWP-LLM-CONTEXT-VERSION-CONFLICT");

pub(crate) const SUBSCRIBE_FILTER_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-SUBSCRIBE-FILTER-UNSUPPORTED");
pub(crate) const SUBSCRIBE_INTERRUPTED: Rejection =
    Status::ServerUnavailable.rejection("NWP-SUBSCRIBE-INTERRUPTED");
pub(crate) const SUBSCRIBE_LEASE_EXPIRED: Rejection =
    Status::ClientGone.rejection("NWP-SUBSCRIBE-LEASE-EXPIRED");
pub(crate) const SUBSCRIBE_LEASE_INVALID: Rejection =
    Status::ClientBadParam.rejection("NWP-SUBSCRIBE-LEASE-INVALID");
pub(crate) const SUBSCRIBE_SEQ_TOO_OLD: Rejection =
    Status::ClientConflict.rejection("NWP-SUBSCRIBE-SEQ-TOO-OLD");
pub(crate) const SUBSCRIBE_STREAM_NOT_FOUND: Rejection =
    Status::ClientNotFound.rejection("NWP-SUBSCRIBE-STREAM-NOT-FOUND");

pub(crate) const TOPOLOGY_DEPTH_UNSUPPORTED: Rejection =
    Status::ClientBadParam.rejection("NWP-TOPOLOGY-DEPTH-UNSUPPORTED");
pub(crate) const TOPOLOGY_FILTER_UNSUPPORTED: Rejection =
    Status::ClientBadParam.rejection("NWP-TOPOLOGY-FILTER-UNSUPPORTED");
pub(crate) const TOPOLOGY_UNAUTHORIZED: Rejection =
    Status::AuthForbidden.rejection("NWP-TOPOLOGY-UNAUTHORIZED");
pub(crate) const TOPOLOGY_UNSUPPORTED_SCOPE: Rejection =
    Status::ClientBadParam.rejection("NWP-TOPOLOGY-UNSUPPORTED-SCOPE");

pub(crate) const HTTP_ACCEPT_UNSATISFIABLE: Rejection =
    Status::ClientBadParam.rejection("NWP-HTTP-ACCEPT-UNSATISFIABLE");
pub(crate) const HTTP_BODY_TOO_LARGE: Rejection = Status::LimitPayload.rejection("NWP-HTTP-BODY-TOO-LARGE");
pub(crate) const HTTP_CONTENT_TYPE_UNSUPPORTED: Rejection =
    Status::ClientBadFrame.rejection("NWP-HTTP-CONTENT-TYPE-UNSUPPORTED");
pub(crate) const HTTP_FRAME_BODY_MALFORMED: Rejection =
    Status::ClientBadFrame.rejection("NWP-HTTP-FRAME-BODY-MALFORMED");
pub(crate) const NATIVE_FRAME_UNSUPPORTED: Rejection =
    Status::ClientBadFrame.rejection("NWP-NATIVE-FRAME-UNSUPPORTED");

pub(crate) const BRIDGE_ENDPOINT_INVALID: Rejection =
    Status::ClientUnprocessable.rejection("NWP-BRIDGE-ENDPOINT-INVALID");
pub(crate) const BRIDGE_PROTOCOL_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-BRIDGE-PROTOCOL-UNSUPPORTED");
pub(crate) const BRIDGE_TARGET_INVALID: Rejection =
    Status::ClientUnprocessable.rejection("NWP-BRIDGE-TARGET-INVALID");
/// With the status that §16.5.2 gives an exhausted deadline; the registry lists another.
pub(crate) const BRIDGE_UPSTREAM_FAILED: Rejection =
    Status::ServerTimeout.rejection("NWP-BRIDGE-UPSTREAM-FAILED");
pub(crate) const BUDGET_EXCEEDED: Rejection = Status::LimitBudget.rejection("NWP-BUDGET-EXCEEDED");
