//! What the portable Node and Bridge profiles report about every request (§16.5).

use schemars::JsonSchema;
use serde::Serialize;

/// A server's decision on one request.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Served{D}")]
pub(super) struct Served<D> {
    #[serde(flatten)]
    pub(super) decision: D,
    /// The request's correlation identifier, echoed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) correlation_id: Option<String>,
    /// The one outcome that the server records.
    pub(super) telemetry_outcome: Telemetry,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Telemetry {
    Success,
    Rejected,
    Cancelled,
    Timeout,
}

/// What a cancelled request gets.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum NoResponse {
    None,
}
