//! The error codes of NIP §9, each with its registered status.

use crate::suites::nps::common::{Rejection, Status};

pub(super) const ASSURANCE_MISMATCH: Rejection = Status::ClientBadFrame.rejection("NIP-ASSURANCE-MISMATCH");
pub(super) const ASSURANCE_UNKNOWN: Rejection = Status::ClientBadFrame.rejection("NIP-ASSURANCE-UNKNOWN");
pub(super) const CA_RENEWAL_TOO_EARLY: Rejection =
    Status::ClientBadParam.rejection("NIP-CA-RENEWAL-TOO-EARLY");
pub(super) const CA_SCOPE_EXPANSION_DENIED: Rejection =
    Status::AuthForbidden.rejection("NIP-CA-SCOPE-EXPANSION-DENIED");
pub(super) const CA_SERIAL_DUPLICATE: Rejection = Status::ClientConflict.rejection("NIP-CA-SERIAL-DUPLICATE");
pub(super) const CA_SESSION_VALIDITY_INVALID: Rejection =
    Status::ClientBadParam.rejection("NIP-CA-SESSION-VALIDITY-INVALID");
pub(super) const CERT_CAPABILITIES_EXCEEDED: Rejection =
    Status::AuthForbidden.rejection("NIP-CERT-CAPABILITIES-EXCEEDED");
pub(super) const CERT_CAPABILITY_MISSING: Rejection =
    Status::AuthForbidden.rejection("NIP-CERT-CAPABILITY-MISSING");
pub(super) const CERT_EXPIRED: Rejection = Status::AuthUnauthenticated.rejection("NIP-CERT-EXPIRED");
pub(super) const CERT_NODE_ROLES_MISMATCH: Rejection =
    Status::ClientBadFrame.rejection("NIP-CERT-NODE-ROLES-MISMATCH");
pub(super) const CERT_PARENT_REVOKED: Rejection =
    Status::AuthUnauthenticated.rejection("NIP-CERT-PARENT-REVOKED");
pub(super) const CERT_REVOKED: Rejection = Status::AuthUnauthenticated.rejection("NIP-CERT-REVOKED");
pub(super) const CERT_SIGNATURE_INVALID: Rejection =
    Status::AuthUnauthenticated.rejection("NIP-CERT-SIGNATURE-INVALID");
pub(super) const CERT_UNTRUSTED_ISSUER: Rejection =
    Status::AuthUnauthenticated.rejection("NIP-CERT-UNTRUSTED-ISSUER");
pub(super) const OCSP_STAPLE_EXPIRED: Rejection =
    Status::AuthUnauthenticated.rejection("NIP-OCSP-STAPLE-EXPIRED");
pub(super) const OCSP_UNAVAILABLE: Rejection = Status::ServerUnavailable.rejection("NIP-OCSP-UNAVAILABLE");
pub(super) const OCSP_UNKNOWN: Rejection = Status::AuthUnauthenticated.rejection("NIP-OCSP-UNKNOWN");
pub(super) const REVOCATION_STATE_STALE: Rejection =
    Status::ServerUnavailable.rejection("NIP-REVOCATION-STATE-STALE");
pub(super) const REVOKE_FRAME_INVALID: Rejection =
    Status::ClientBadFrame.rejection("NIP-REVOKE-FRAME-INVALID");
pub(super) const REVOKE_FRAME_REASON_UNKNOWN: Rejection =
    Status::ClientBadFrame.rejection("NIP-REVOKE-FRAME-REASON-UNKNOWN");
pub(super) const REVOKE_FRAME_SERIAL_MISMATCH: Rejection =
    Status::ClientBadParam.rejection("NIP-REVOKE-FRAME-SERIAL-MISMATCH");
pub(super) const REVOKE_FRAME_UNAUTHORIZED_ISSUER: Rejection =
    Status::AuthForbidden.rejection("NIP-REVOKE-FRAME-UNAUTHORIZED-ISSUER");
pub(super) const TRUST_FRAME_EXPIRED: Rejection =
    Status::AuthUnauthenticated.rejection("NIP-TRUST-FRAME-EXPIRED");
pub(super) const TRUST_FRAME_GRANTOR_REVOKED: Rejection =
    Status::AuthUnauthenticated.rejection("NIP-TRUST-FRAME-GRANTOR-REVOKED");
pub(super) const TRUST_FRAME_INVALID: Rejection = Status::ClientBadFrame.rejection("NIP-TRUST-FRAME-INVALID");
pub(super) const TRUST_FRAME_NODES_PATTERN_INVALID: Rejection =
    Status::ClientBadFrame.rejection("NIP-TRUST-FRAME-NODES-PATTERN-INVALID");
pub(super) const TRUST_FRAME_SCOPE_EXCEEDS_GRANTOR: Rejection =
    Status::AuthForbidden.rejection("NIP-TRUST-FRAME-SCOPE-EXCEEDS-GRANTOR");
