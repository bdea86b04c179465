//! The topology's version, its recent events and its subscribers (NPS-2 §12.2, §12.3).

use std::collections::VecDeque;

use serde_json::{Value, json};
use tokio::sync::mpsc::{Receiver, Sender, channel};

use super::members::Member;
use super::request::{Selection, Subscription};
use crate::suites::nps::node::reference::fault::Fault;

/// A subscriber that falls this many events behind is cut off. It can resume from its last `seq`.
const BACKLOG: usize = 1024;

/// An event that has no `seq` yet.
pub(super) struct Change {
    event_type: &'static str,
    payload: Value,
    /// The member by which a subscriber's filter judges the event.
    subject: Option<Member>,
}

impl Change {
    pub fn about(member: &Member, event_type: &'static str, payload: Value) -> Self {
        Self { event_type, payload, subject: Some(member.clone()) }
    }

    pub fn anchor_state(field: &str, details: Value) -> Self {
        Self {
            event_type: "anchor_state",
            payload: json!({"field": field, "details": details}),
            subject: None,
        }
    }
}

pub(super) struct Feed {
    version: u64,
    retention: usize,
    history: VecDeque<(u64, Change)>,
    subscribers: Vec<Subscriber>,
}

impl Feed {
    pub fn new(version: u64, retention: usize) -> Self {
        Self { version, retention, history: VecDeque::new(), subscribers: Vec::new() }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn publish(&mut self, change: Change) {
        self.version += 1;
        self.subscribers.retain(|subscriber| subscriber.push(self.version, &change));
        self.history.push_back((self.version, change));
        if self.history.len() > self.retention {
            self.history.pop_front();
        }
    }

    /// The DiffFrames that the subscriber has missed, and then those to come.
    pub fn subscribe(&mut self, subscription: Subscription) -> Receiver<Value> {
        let (sender, receiver) = channel(BACKLOG + self.history.len());
        let since = subscription.since_version.unwrap_or(self.version);
        let subscriber = Subscriber { subscription, sender };
        let oldest = self.version - self.history.len() as u64
            + u64::from(Fault::ResyncOneEarly.is_on() && self.history.len() == self.retention);
        let oldest = oldest.saturating_sub(Fault::ResyncOneLate.is_on().into());
        let replayable = (oldest..=self.version).contains(&since);
        if (replayable || Fault::ReplayBeforeResync.is_on()) && !Fault::NothingReplayed.is_on() {
            self.replay(&subscriber, since);
        }
        if !replayable || (Fault::ResyncAfterReplay.is_on() && since < self.version) {
            let payload = json!({"reason": "version_too_old"});
            subscriber.push(self.version, &Change { event_type: "resync_required", payload, subject: None });
        }
        if Fault::OnlyNewestSubscriberServed.is_on() {
            self.close();
        }
        if replayable && !Fault::SubscribersForgotten.is_on() {
            self.subscribers.push(subscriber);
        }
        receiver
    }

    fn replay(&self, subscriber: &Subscriber, since: u64) {
        let missed = |seq| seq > since || (seq == since && Fault::BoundaryReplayed.is_on());
        for (seq, change) in self.history.iter().filter(|(seq, _)| missed(*seq)) {
            if change.event_type != "member_left" || !Fault::LeavesNotReplayed.is_on() {
                subscriber.push(*seq, change);
            }
        }
    }

    /// Ends every subscription, after the events already published.
    pub fn close(&mut self) {
        self.subscribers.clear();
    }
}

struct Subscriber {
    subscription: Subscription,
    sender: Sender<Value>,
}

impl Subscriber {
    /// Whether the subscriber is still there, and keeping up.
    fn push(&self, seq: u64, change: &Change) -> bool {
        let selection = &self.subscription.selection;
        let hides_the_rest = Fault::FilterHidesAnchorState.is_on() && *selection != Selection::default();
        if change.subject.as_ref().map_or(hides_the_rest, |member| !selection.includes(member)) {
            return !self.sender.is_closed();
        }
        let frame = json!({
            "frame": "0x02",
            "subscription_id": self.subscription.id,
            "seq": seq,
            "event_type": change.event_type,
            "payload": change.payload,
        });
        self.sender.try_send(frame).is_ok()
    }
}
