//! NCP's error codes, each with its status (NCP §6).

use crate::suites::nps::common::{Rejection, Status};

pub(crate) const ANCHOR_ID_MISMATCH: Rejection = Status::ClientConflict.rejection("NCP-ANCHOR-ID-MISMATCH");
pub(crate) const ANCHOR_SCHEMA_INVALID: Rejection = bad_frame("NCP-ANCHOR-SCHEMA-INVALID");
pub(crate) const ENCODING_UNSUPPORTED: Rejection =
    Status::ServerEncodingUnsupported.rejection("NCP-ENCODING-UNSUPPORTED");
pub(crate) const FLAGS_INVALID: Rejection = bad_frame("NCP-FRAME-FLAGS-INVALID");
pub(crate) const KEEPALIVE_TIMEOUT: Rejection = Status::ServerTimeout.rejection("NCP-KEEPALIVE-TIMEOUT");
pub(crate) const NID_MISMATCH: Rejection = Status::AuthUnauthenticated.rejection("NCP-NID-MISMATCH");
pub(crate) const PAYLOAD_TOO_LARGE: Rejection = Status::LimitPayload.rejection("NCP-FRAME-PAYLOAD-TOO-LARGE");
pub(crate) const PREAMBLE_INVALID: Rejection = Status::ProtoPreambleInvalid.rejection("NCP-PREAMBLE-INVALID");
pub(crate) const UNKNOWN_TYPE: Rejection = bad_frame("NCP-FRAME-UNKNOWN-TYPE");
pub(crate) const VECTOR_DIM_MISMATCH: Rejection = bad_frame("NCP-BINARY-VECTOR-DIM-MISMATCH");
pub(crate) const VECTOR_DTYPE_UNSUPPORTED: Rejection = bad_frame("NCP-BINARY-VECTOR-DTYPE-UNSUPPORTED");
pub(crate) const VECTOR_INDEX_INVALID: Rejection = bad_frame("NCP-BINARY-VECTOR-INDEX-INVALID");
pub(crate) const VECTOR_MALFORMED: Rejection = bad_frame("NCP-BINARY-VECTOR-MALFORMED");
pub(crate) const VECTOR_TRUNCATED: Rejection = bad_frame("NCP-BINARY-VECTOR-TRUNCATED");
pub(crate) const VERSION_INCOMPATIBLE: Rejection =
    Status::ProtoVersionIncompatible.rejection("NCP-VERSION-INCOMPATIBLE");

const fn bad_frame(error: &'static str) -> Rejection {
    Status::ClientBadFrame.rejection(error)
}
