//! What a relay does after sending a notification (push guide, "Gateway deduplication and responses").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::http::Response;
use crate::Invalid;
use crate::suites::meshline::protocol::{
    fields::Fields,
    json::{MAX_SAFE_INTEGER, Nullable, Object},
};

/// Decides what a relay does with a gateway's response to a notification.
#[derive(Deserialize, JsonSchema)]
pub struct Delivery {
    /// The response, or `null` if none arrived.
    response: Nullable<Response>,
}

/// The relay's next step.
#[derive(Serialize, JsonSchema)]
pub struct NextAction {
    /// Whether to send the notification again.
    action: Action,
    /// The wait that `Retry-After` demands, in whole seconds. Only with `optional_retry`.
    #[serde(skip_serializing_if = "Option::is_none")]
    minimum_delay_seconds: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Action {
    /// Send no more: a 200 whose JSON `status` is `accepted`, `skipped` or `duplicate`, or a 4xx but 429.
    Stop,
    /// Success was not confirmed: no response, a 1xx or any other 2xx.
    Unknown,
    /// A retry is allowed but not owed: 429 or a 5xx.
    OptionalRetry,
    /// Do not send to the redirect's target: a 3xx.
    DoNotFollow,
}

pub fn next_action(delivery: Delivery) -> Result<NextAction, Invalid> {
    let Nullable(Some(response)) = delivery.response else {
        return Ok(NextAction { action: Action::Unknown, minimum_delay_seconds: None });
    };
    let (action, minimum_delay_seconds) = match response.http_status.0 {
        200 if confirms_success(&response) => (Action::Stop, None),
        ..300 => (Action::Unknown, None),
        300..400 => (Action::DoNotFollow, None),
        429 | 500.. => (Action::OptionalRetry, retry_after(&response)),
        400..500 => (Action::Stop, None),
    };
    Ok(NextAction { action, minimum_delay_seconds })
}

fn confirms_success(response: &Response) -> bool {
    let is_success = |status: &str| matches!(status, "accepted" | "skipped" | "duplicate");
    response.is_json()
        && Object::parse(&response.body)
            .is_some_and(|body| Fields::of(&body).text("status", is_success).invalid().is_empty())
}

/// Only `delay-seconds` (RFC 9110 §10.2.3): a date would need the clock.
fn retry_after(response: &Response) -> Option<u64> {
    let digits = response.header("Retry-After").filter(|text| text.bytes().all(|b| b.is_ascii_digit()))?;
    digits.parse().ok().filter(|&seconds| seconds <= MAX_SAFE_INTEGER)
}
