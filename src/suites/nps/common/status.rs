//! NPS status codes, and the pair of codes with which a protocol refuses something.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An NPS status code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) enum Status {
    #[serde(rename = "NPS-OK")]
    Ok,
    #[serde(rename = "NPS-OK-ACCEPTED")]
    OkAccepted,
    #[serde(rename = "NPS-OK-NO-CONTENT")]
    OkNoContent,
    #[serde(rename = "NPS-CLIENT-BAD-FRAME")]
    ClientBadFrame,
    #[serde(rename = "NPS-CLIENT-BAD-PARAM")]
    ClientBadParam,
    #[serde(rename = "NPS-CLIENT-NOT-FOUND")]
    ClientNotFound,
    #[serde(rename = "NPS-CLIENT-CONFLICT")]
    ClientConflict,
    #[serde(rename = "NPS-CLIENT-GONE")]
    ClientGone,
    #[serde(rename = "NPS-CLIENT-UNPROCESSABLE")]
    ClientUnprocessable,
    #[serde(rename = "NPS-AUTH-UNAUTHENTICATED")]
    AuthUnauthenticated,
    #[serde(rename = "NPS-AUTH-FORBIDDEN")]
    AuthForbidden,
    #[serde(rename = "NPS-LIMIT-RATE")]
    LimitRate,
    #[serde(rename = "NPS-LIMIT-BUDGET")]
    LimitBudget,
    #[serde(rename = "NPS-LIMIT-PAYLOAD")]
    LimitPayload,
    #[serde(rename = "NPS-LIMIT-RESOURCE")]
    LimitResource,
    #[serde(rename = "NPS-SERVER-INTERNAL")]
    ServerInternal,
    #[serde(rename = "NPS-SERVER-UNSUPPORTED")]
    ServerUnsupported,
    #[serde(rename = "NPS-SERVER-UNAVAILABLE")]
    ServerUnavailable,
    #[serde(rename = "NPS-SERVER-TIMEOUT")]
    ServerTimeout,
    #[serde(rename = "NPS-SERVER-ENCODING-UNSUPPORTED")]
    ServerEncodingUnsupported,
    #[serde(rename = "NPS-DOWNSTREAM-UNAVAILABLE")]
    DownstreamUnavailable,
    #[serde(rename = "NPS-STREAM-SEQ-GAP")]
    StreamSeqGap,
    #[serde(rename = "NPS-STREAM-NOT-FOUND")]
    StreamNotFound,
    #[serde(rename = "NPS-STREAM-LIMIT")]
    StreamLimit,
    #[serde(rename = "NPS-PROTO-VERSION-INCOMPATIBLE")]
    ProtoVersionIncompatible,
    #[serde(rename = "NPS-PROTO-PREAMBLE-INVALID")]
    ProtoPreambleInvalid,
}

/// A protocol's refusal. Outputs take it in with `#[serde(flatten)]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub(crate) struct Rejection {
    /// The protocol's error code.
    pub(crate) error: &'static str,
    /// The status that goes with the error code.
    pub(crate) status: Status,
}

impl Status {
    /// A refusal with this status and the code `error`.
    pub(crate) const fn rejection(self, error: &'static str) -> Rejection {
        Rejection { error, status: self }
    }
}

/// A possible refusal, for outputs that say "no error" with `null`.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub(crate) struct MaybeRejection {
    /// The protocol's error code, or `null` if there is no error.
    error: Option<&'static str>,
    /// The status that goes with the error code, or `null`.
    status: Option<Status>,
}

impl From<Option<Rejection>> for MaybeRejection {
    fn from(rejection: Option<Rejection>) -> Self {
        Self { error: rejection.map(|it| it.error), status: rejection.map(|it| it.status) }
    }
}

impl Rejection {
    /// This refusal, unless the rule that it enforces `holds`.
    pub(crate) fn unless(self, holds: bool) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(self) }
    }
}
