//! A subscriber's check of event numbers (§13.2).

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Numbered {
    /// The subscription that the event belongs to.
    subscription_id: Option<String>,
    /// Its number. An event without one, such as `resync_required`, is passed over.
    seq: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct SequenceReport {
    /// Whether each `seq` is above the one before it in its subscription.
    monotonic_strictly_increasing: bool,
    /// Whether the first `seq` is 1.
    starts_at_1: bool,
    /// Whether all the events belong to the one subscription.
    per_subscription: bool,
    /// The first fault, if any.
    client_detects: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Fault {
    SeqNotMonotonic,
    SeqGap,
}

pub(super) fn check(subscription_id: Option<&str>, events: &[Numbered]) -> SequenceReport {
    let mut latest = HashMap::new();
    let mut faults = Vec::new();
    for event in events {
        let Some(seq) = event.seq else { continue };
        // `None` stands for `subscription_id`, which would otherwise be hashed again for every event.
        let other = event.subscription_id.as_deref().filter(|id| Some(*id) != subscription_id);
        match latest.insert(other, seq) {
            Some(previous) if seq <= previous => faults.push(Fault::SeqNotMonotonic),
            Some(previous) if seq - previous > 1 => faults.push(Fault::SeqGap),
            _ => {}
        }
    }
    let owner = events
        .first()
        .filter(|_| subscription_id.is_none())
        .and_then(|first| first.subscription_id.as_deref());
    SequenceReport {
        monotonic_strictly_increasing: !faults.contains(&Fault::SeqNotMonotonic),
        starts_at_1: events.iter().find_map(|event| event.seq) == Some(1),
        per_subscription: latest.keys().all(|id| *id == owner),
        client_detects: faults.first().copied(),
    }
}
