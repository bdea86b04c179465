//! Subscriptions (§13) and `topology.stream` (§12.2).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::errors::SUBSCRIBE_STREAM_NOT_FOUND;
use crate::{Invalid, suites::nps::common::Rejection};

mod event;
mod open;
mod sequence;

/// Opens a subscription, reads its events, or ends it (NWP §13, §12.2).
///
/// The first of these in the input says which: `frame`, `diff`, `events_in_order`,
/// `client_closes_transport`, `server_operation`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SubscribeInput {
    /// A SubscribeFrame for the node to answer.
    frame: Option<open::SubscribeFrame>,
    #[serde(flatten)]
    node: open::Publisher,
    /// A pushed DiffFrame for the subscriber to decode, well formed or not.
    diff: Option<Value>,
    /// Pushed DiffFrames whose `seq` the subscriber checks.
    events_in_order: Option<Vec<sequence::Numbered>>,
    /// The subscription that the events or the operation concern.
    subscription_id: Option<String>,
    /// Whether the client closes the transport of its open subscription.
    client_closes_transport: Option<bool>,
    /// Names something that the server does to the subscription.
    server_operation: Option<String>,
    /// The subscriptions that are open when it does.
    #[serde(default)]
    open_subscriptions: BTreeSet<String>,
}

/// What the node or the subscriber concludes.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum SubscribeOutput {
    /// For `frame`.
    Opened(open::Opened),
    /// For `diff`.
    Event(event::Decoding),
    /// For `events_in_order`.
    Sequence(sequence::SequenceReport),
    /// For `client_closes_transport`.
    Transport {
        /// Whether the subscription has ended.
        subscription_closed: bool,
        /// Whether it ended with no further SubscribeFrame.
        no_subscribe_action_required: bool,
    },
    /// For `server_operation`.
    Found {
        /// The open subscription.
        subscription_id: String,
    },
    /// A refusal.
    Rejected(Rejection),
}

pub(super) fn evaluate(input: SubscribeInput) -> Result<SubscribeOutput, Invalid> {
    Ok(match input {
        SubscribeInput { frame: Some(frame), node, .. } => {
            if frame.lacks_target() {
                return Err(Invalid::new("`frame` needs `anchor_ref` or `type`"));
            }
            match node.open(frame) {
                Ok(opened) => SubscribeOutput::Opened(opened),
                Err(halt) => SubscribeOutput::Rejected(halt.rejection()?),
            }
        }
        SubscribeInput { diff: Some(diff), .. } => SubscribeOutput::Event(event::decode(&diff)),
        SubscribeInput { events_in_order: Some(events), subscription_id, .. } => {
            SubscribeOutput::Sequence(sequence::check(subscription_id.as_deref(), &events))
        }
        // §13.2 step 3.
        SubscribeInput { client_closes_transport: Some(closes), .. } => {
            SubscribeOutput::Transport { subscription_closed: closes, no_subscribe_action_required: closes }
        }
        // §13.3.
        SubscribeInput {
            server_operation: Some(_), subscription_id: Some(id), open_subscriptions, ..
        } => {
            if open_subscriptions.contains(&id) {
                SubscribeOutput::Found { subscription_id: id }
            } else {
                SubscribeOutput::Rejected(SUBSCRIBE_STREAM_NOT_FOUND)
            }
        }
        _ => {
            return Err(Invalid::new(
                "give `frame`, `diff`, `events_in_order`, `client_closes_transport`, \
                 or `server_operation` with `subscription_id`",
            ));
        }
    })
}
