//! What a relay knows of a device: its status and its gateway.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Invalid;
use crate::suites::meshline::protocol::json::Object;

/// Answers a `device.status` query. No clock is read.
#[derive(Deserialize, JsonSchema)]
pub struct Query {
    /// The device's certificate in the current authoritative state.
    certificate: Object,
    /// Whether the device is authorised now.
    active: bool,
}

/// The query's result, which never reveals the gateway.
#[derive(Serialize, JsonSchema)]
pub struct Status {
    /// `active` or `inactive`.
    status: &'static str,
    /// The certificate's expiry. Only for an active device.
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<i64>,
}

/// account-queries.md, "device.status".
pub fn status(query: Query) -> Result<Status, Invalid> {
    if !query.active {
        return Ok(Status { status: "inactive", expires_at: None });
    }
    match query.certificate.get("expires_at").and_then(Value::as_i64) {
        None => Err(Invalid::new("the certificate's `expires_at` must be an integer")),
        expires_at => Ok(Status { status: "active", expires_at }),
    }
}

/// Follows the gateway address that a relay holds for one device, starting with none.
#[derive(Deserialize, JsonSchema)]
pub struct Scenario {
    /// What happens, in order.
    steps: Vec<Step>,
}

/// An event. Members that are not listed for it, such as `reason`, have no effect.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Step {
    /// Takes the certificate's `push_gateway`, or clears the address if it has none.
    CertificateAdopted {
        /// The certificate, whose dates play no part.
        certificate: Object,
    },
    /// Clears the address if the device is `inactive`. A cleared address does not come back.
    AuthorizationChecked {
        /// The result of the check.
        status: Authorization,
    },
    /// Clears the address unless it survived.
    RelayRestarted {
        /// Whether it survived.
        gateway_state_available: bool,
    },
    /// Changes nothing.
    DeviceAuthenticationFailed,
    /// Changes nothing.
    HistoricalCertificateRead,
    /// Changes nothing.
    SessionEnded,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Authorization {
    Active,
    Inactive,
    Unavailable,
}

/// The address over time.
#[derive(Serialize, JsonSchema)]
pub struct History {
    /// The state after each step.
    steps: Vec<Held>,
}

/// What the relay holds.
#[derive(Serialize, JsonSchema)]
struct Held {
    /// The gateway's URL, or `null`.
    gateway: Option<String>,
}

/// Push guide, "Certificate adoption and address updates".
pub fn gateway_state(scenario: Scenario) -> Result<History, Invalid> {
    let mut gateway = None;
    let mut steps = Vec::new();
    for step in scenario.steps {
        gateway = match step {
            Step::CertificateAdopted { certificate } => declared_gateway(&certificate)?,
            Step::AuthorizationChecked { status: Authorization::Inactive }
            | Step::RelayRestarted { gateway_state_available: false } => None,
            Step::AuthorizationChecked { status: Authorization::Active | Authorization::Unavailable }
            | Step::RelayRestarted { gateway_state_available: true }
            | Step::DeviceAuthenticationFailed
            | Step::HistoricalCertificateRead
            | Step::SessionEnded => gateway,
        };
        steps.push(Held { gateway: gateway.clone() });
    }
    Ok(History { steps })
}

fn declared_gateway(certificate: &Object) -> Result<Option<String>, Invalid> {
    let declared = certificate.contains_key("push_gateway");
    declared.then(|| certificate.required_text("push_gateway").map(str::to_owned)).transpose()
}
