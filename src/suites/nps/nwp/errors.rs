//! NWP's error codes with their statuses (§14 and §16.5).

use crate::suites::nps::common::{Rejection, Status};

pub(super) const AUTH_NID_EXPIRED: Rejection = Status::AuthUnauthenticated.rejection("NWP-AUTH-NID-EXPIRED");
pub(super) const AUTH_NID_REVOKED: Rejection = Status::AuthUnauthenticated.rejection("NWP-AUTH-NID-REVOKED");
pub(super) const AUTH_NID_SCOPE_VIOLATION: Rejection =
    Status::AuthForbidden.rejection("NWP-AUTH-NID-SCOPE-VIOLATION");
pub(super) const AUTH_REPUTATION_BLOCKED: Rejection =
    Status::AuthForbidden.rejection("NWP-AUTH-REPUTATION-BLOCKED");

pub(super) const QUERY_AGGREGATE_INVALID: Rejection =
    Status::ClientBadParam.rejection("NWP-QUERY-AGGREGATE-INVALID");
pub(super) const QUERY_AGGREGATE_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-QUERY-AGGREGATE-UNSUPPORTED");
pub(super) const QUERY_FIELD_UNKNOWN: Rejection = Status::ClientBadParam.rejection("NWP-QUERY-FIELD-UNKNOWN");
pub(super) const QUERY_FILTER_INVALID: Rejection =
    Status::ClientBadParam.rejection("NWP-QUERY-FILTER-INVALID");
pub(super) const QUERY_REGEX_UNSAFE: Rejection = Status::ClientBadParam.rejection("NWP-QUERY-REGEX-UNSAFE");
pub(super) const RESERVED_TYPE_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-RESERVED-TYPE-UNSUPPORTED");

pub(super) const ACTION_IDEMPOTENCY_CONFLICT: Rejection =
    Status::ClientConflict.rejection("NWP-ACTION-IDEMPOTENCY-CONFLICT");
pub(super) const ACTION_NOT_FOUND: Rejection = Status::ClientNotFound.rejection("NWP-ACTION-NOT-FOUND");
pub(super) const ACTION_PARAMS_INVALID: Rejection =
    Status::ClientUnprocessable.rejection("NWP-ACTION-PARAMS-INVALID");
pub(super) const TASK_ALREADY_CANCELLED: Rejection =
    Status::ClientConflict.rejection("NWP-TASK-ALREADY-CANCELLED");
pub(super) const TASK_ALREADY_COMPLETED: Rejection =
    Status::ClientConflict.rejection("NWP-TASK-ALREADY-COMPLETED");
pub(super) const TASK_ALREADY_FAILED: Rejection = Status::ClientConflict.rejection("NWP-TASK-ALREADY-FAILED");
pub(super) const TASK_NOT_FOUND: Rejection = Status::ClientNotFound.rejection("NWP-TASK-NOT-FOUND");

pub(super) const CONTEXT_BINDING_MISMATCH: Rejection =
    Status::ClientConflict.rejection("NWP-LLM-CONTEXT-BINDING-MISMATCH");
pub(super) const CONTEXT_EXPIRED: Rejection = Status::ClientGone.rejection("NWP-LLM-CONTEXT-EXPIRED");
pub(super) const CONTEXT_FORBIDDEN: Rejection = Status::AuthForbidden.rejection("NWP-LLM-CONTEXT-FORBIDDEN");
pub(super) const CONTEXT_LIMIT_EXCEEDED: Rejection =
    Status::LimitResource.rejection("NWP-LLM-CONTEXT-LIMIT-EXCEEDED");
pub(super) const CONTEXT_NOT_FOUND: Rejection = Status::ClientNotFound.rejection("NWP-LLM-CONTEXT-NOT-FOUND");
pub(super) const CONTEXT_OPERATION_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-LLM-CONTEXT-OPERATION-UNSUPPORTED");
pub(super) const CONTEXT_VERSION_CONFLICT: Rejection =
    Status::ClientConflict.rejection("NWP-LLM-CONTEXT-VERSION-CONFLICT");

pub(super) const SUBSCRIBE_FILTER_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-SUBSCRIBE-FILTER-UNSUPPORTED");
pub(super) const SUBSCRIBE_INTERRUPTED: Rejection =
    Status::ServerUnavailable.rejection("NWP-SUBSCRIBE-INTERRUPTED");
pub(super) const SUBSCRIBE_LEASE_EXPIRED: Rejection =
    Status::ClientGone.rejection("NWP-SUBSCRIBE-LEASE-EXPIRED");
pub(super) const SUBSCRIBE_LEASE_INVALID: Rejection =
    Status::ClientBadParam.rejection("NWP-SUBSCRIBE-LEASE-INVALID");
pub(super) const SUBSCRIBE_SEQ_TOO_OLD: Rejection =
    Status::ClientConflict.rejection("NWP-SUBSCRIBE-SEQ-TOO-OLD");
pub(super) const SUBSCRIBE_STREAM_NOT_FOUND: Rejection =
    Status::ClientNotFound.rejection("NWP-SUBSCRIBE-STREAM-NOT-FOUND");

pub(super) const TOPOLOGY_DEPTH_UNSUPPORTED: Rejection =
    Status::ClientBadParam.rejection("NWP-TOPOLOGY-DEPTH-UNSUPPORTED");
pub(super) const TOPOLOGY_FILTER_UNSUPPORTED: Rejection =
    Status::ClientBadParam.rejection("NWP-TOPOLOGY-FILTER-UNSUPPORTED");
pub(super) const TOPOLOGY_UNAUTHORIZED: Rejection =
    Status::AuthForbidden.rejection("NWP-TOPOLOGY-UNAUTHORIZED");
pub(super) const TOPOLOGY_UNSUPPORTED_SCOPE: Rejection =
    Status::ClientBadParam.rejection("NWP-TOPOLOGY-UNSUPPORTED-SCOPE");

pub(super) const HTTP_ACCEPT_UNSATISFIABLE: Rejection =
    Status::ClientBadParam.rejection("NWP-HTTP-ACCEPT-UNSATISFIABLE");
pub(super) const HTTP_BODY_TOO_LARGE: Rejection = Status::LimitPayload.rejection("NWP-HTTP-BODY-TOO-LARGE");
pub(super) const HTTP_CONTENT_TYPE_UNSUPPORTED: Rejection =
    Status::ClientBadFrame.rejection("NWP-HTTP-CONTENT-TYPE-UNSUPPORTED");
pub(super) const HTTP_FRAME_BODY_MALFORMED: Rejection =
    Status::ClientBadFrame.rejection("NWP-HTTP-FRAME-BODY-MALFORMED");
pub(super) const NATIVE_FRAME_UNSUPPORTED: Rejection =
    Status::ClientBadFrame.rejection("NWP-NATIVE-FRAME-UNSUPPORTED");

pub(super) const BRIDGE_ENDPOINT_INVALID: Rejection =
    Status::ClientUnprocessable.rejection("NWP-BRIDGE-ENDPOINT-INVALID");
pub(super) const BRIDGE_PROTOCOL_UNSUPPORTED: Rejection =
    Status::ServerUnsupported.rejection("NWP-BRIDGE-PROTOCOL-UNSUPPORTED");
pub(super) const BRIDGE_TARGET_INVALID: Rejection =
    Status::ClientUnprocessable.rejection("NWP-BRIDGE-TARGET-INVALID");
/// With the status that §16.5.2 gives an exhausted deadline; the registry lists another.
pub(super) const BRIDGE_UPSTREAM_FAILED: Rejection =
    Status::ServerTimeout.rejection("NWP-BRIDGE-UPSTREAM-FAILED");

/// Goes on if `condition` holds, and otherwise refuses with `rejection`.
pub(super) fn require(condition: bool, rejection: Rejection) -> Result<(), Rejection> {
    if condition { Ok(()) } else { Err(rejection) }
}
