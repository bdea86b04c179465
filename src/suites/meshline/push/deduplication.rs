//! How a gateway recognises a notification that it has seen (push guide, "Gateway deduplication").

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Invalid;
use crate::suites::meshline::protocol::network::Network;

const SERVICE_UNAVAILABLE: u16 = 503;

/// Not a validated object: some vectors break other members on purpose.
type Notification = Map<String, Value>;

/// The scope is the trusted context, never the notification's own `network`.
fn key<'a>(network: &'a Network, notification: &'a Notification) -> (&'a str, [Option<&'a Value>; 4]) {
    (network.context(), ["to", "to_device_id", "from", "message_id"].map(|name| notification.get(name)))
}

/// Compares the deduplication keys of two notifications: the trusted context, `to`, `to_device_id`,
/// `from` and `message_id`. Fields are not validated.
#[derive(Deserialize, JsonSchema)]
pub struct Pair {
    /// The trusted context of `original`.
    original_network_context: Network,
    /// The first notification.
    original: Notification,
    /// The trusted context of `notification`.
    network_context: Network,
    /// The second notification.
    notification: Notification,
}

/// The result of the comparison.
#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    /// Whether the keys are equal.
    same_key: bool,
}

pub fn compare_keys(pair: Pair) -> Result<Comparison, Invalid> {
    let original = key(&pair.original_network_context, &pair.original);
    Ok(Comparison { same_key: original == key(&pair.network_context, &pair.notification) })
}

/// Gives authenticated notifications, in order, to a gateway that starts with no records and forgets
/// none.
#[derive(Deserialize, JsonSchema)]
pub struct Scenario {
    /// The trusted network context.
    network_context: Network,
    /// Whether the gateway can consult its records.
    deduplication_available: bool,
    /// What the gateway decides about a new notification. May be absent if it never has to.
    initial_decision: Option<Decision>,
    /// The notifications.
    #[serde(default)]
    requests: Vec<Notification>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Decision {
    Accepted,
    Skipped,
}

/// What the gateway did.
#[derive(Serialize, JsonSchema)]
pub struct Processed {
    /// For each request: 503 without deduplication, `duplicate` for a known key, else the decision.
    statuses: Vec<Status>,
    /// How many requests were `accepted`.
    new_tasks: usize,
}

#[derive(Serialize, JsonSchema, PartialEq)]
#[serde(untagged)]
#[schemars(inline)]
enum Status {
    Success(&'static str),
    HttpError(u16),
}

const ACCEPTED: Status = Status::Success("accepted");

pub fn process(scenario: Scenario) -> Result<Processed, Invalid> {
    let mut recorded = HashSet::new();
    let mut statuses = Vec::new();
    for notification in &scenario.requests {
        statuses.push(if !scenario.deduplication_available {
            Status::HttpError(SERVICE_UNAVAILABLE)
        } else if !recorded.insert(key(&scenario.network_context, notification)) {
            Status::Success("duplicate")
        } else {
            match scenario.initial_decision {
                Some(Decision::Accepted) => ACCEPTED,
                Some(Decision::Skipped) => Status::Success("skipped"),
                None => return Err(Invalid::new("a new notification needs an `initial_decision`")),
            }
        });
    }
    Ok(Processed { new_tasks: statuses.iter().filter(|&status| *status == ACCEPTED).count(), statuses })
}
