//! Opening, renewing, closing and expiring a leased subscription (§13.4).

use std::num::NonZeroU32;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Invalid,
    suites::nps::{
        common::{Rejection, Time},
        nwp::errors::{AUTH_NID_SCOPE_VIOLATION, SUBSCRIBE_LEASE_EXPIRED, SUBSCRIBE_LEASE_INVALID},
    },
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct LeaseInput {
    /// The SubscribeFrame.
    request: Option<LeaseRequest>,
    #[serde(flatten)]
    inline_request: LeaseRequest,
    /// The node's `subscription_policy`. Without it, `open` grants no lease and `renew` is not clamped.
    policy: Option<LeasePolicy>,
    /// When the server handles the request. Required to set or test a deadline.
    accepted_at: Option<Time>,
    /// Another name for `accepted_at`.
    now: Option<Time>,
    /// The subscription's deadline so far. With no request, the server only checks it.
    expires_at: Option<Time>,
    /// Who opened the subscription.
    owner_nid: Option<String>,
    /// Who sends the request.
    caller_nid: Option<String>,
    /// The subscription's last `seq`.
    prior_seq: Option<u64>,
    /// The subscription's last cursor.
    prior_cursor: Option<String>,
    /// Whether a terminal event can still be sent; true by default.
    transport_writable: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct LeaseRequest {
    /// `open`, which is the default, `renew` or `close`.
    operation: Option<String>,
    /// The lease asked for, valid or not.
    lease_seconds: Option<Value>,
    /// Allowed only on `open`.
    anchor_ref: Option<Value>,
    /// Allowed only on `open`.
    filter: Option<Value>,
    /// Allowed only on `open`.
    #[serde(rename = "type")]
    reserved_type: Option<Value>,
    /// Allowed only on `open`.
    topology: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct LeasePolicy {
    /// The lease if none is asked for. Must be positive.
    default_lease_seconds: i64,
    /// The longest lease. Must be positive.
    max_lease_seconds: i64,
    /// How early to renew. Must be less than the longest lease.
    #[serde(default)]
    renew_before_seconds: i64,
}

#[derive(Default, Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct LeaseDecision {
    /// Whether the request is granted.
    accepted: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'static str>,
    /// The subscription's state afterwards, if the caller learns it.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<State>,
    /// The lease granted.
    #[serde(skip_serializing_if = "Option::is_none")]
    lease_seconds: Option<i64>,
    /// The deadline afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Time>,
    /// The last `seq` afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    seq: Option<u64>,
    /// The last cursor afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
    /// How many events announce the expiry.
    terminal_event_count: u8,
    /// Whether the subscription changed.
    state_mutated: bool,
    /// Whether the answer tells anything about the subscription.
    state_disclosed: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    Open,
    Closed,
}

/// A request that is well formed and authorized, with the length of its lease.
enum Step {
    Open(Option<i64>),
    Renew(Option<i64>),
    Close,
    CheckDeadline,
}

impl LeaseInput {
    pub(super) fn is_present(&self) -> bool {
        self.has_request() || self.policy.is_some() || self.expires_at.is_some()
    }

    pub(super) fn decide(self) -> Result<LeaseDecision, Invalid> {
        let step = match self.admit() {
            Ok(step) => step,
            Err(rejection) => {
                return Ok(LeaseDecision { error: Some(rejection.error), ..Default::default() });
            }
        };
        let changed = |status| LeaseDecision {
            accepted: true,
            status: Some(status),
            state_mutated: true,
            state_disclosed: true,
            ..Default::default()
        };
        Ok(match step {
            // NWP-P19-06.
            Step::Open(lease) => self.leased(lease, changed(State::Open))?,
            // NWP-P19-09.
            _ if self.has_expired()? => LeaseDecision {
                accepted: false,
                error: Some(SUBSCRIBE_LEASE_EXPIRED.error),
                terminal_event_count: u8::from(self.transport_writable != Some(false)),
                ..changed(State::Closed)
            },
            // NWP-P19-08.
            Step::Renew(None) => return Err(Invalid::new("a renewal needs `lease_seconds` or `policy`")),
            Step::Renew(lease) => {
                let renewed = self.leased(lease, changed(State::Open))?;
                LeaseDecision { seq: self.prior_seq, cursor: self.prior_cursor, ..renewed }
            }
            Step::Close => changed(State::Closed),
            Step::CheckDeadline => {
                LeaseDecision { expires_at: self.expires_at, state_mutated: false, ..changed(State::Open) }
            }
        })
    }

    fn has_request(&self) -> bool {
        self.request.is_some() || self.inline_request.operation.is_some()
    }

    fn admit(&self) -> Result<Step, Rejection> {
        let request = self.request.as_ref().unwrap_or(&self.inline_request);
        match request.operation.as_deref() {
            None if !self.has_request() && self.expires_at.is_some() => Ok(Step::CheckDeadline),
            None | Some("open") => {
                // NWP-P19-05.
                SUBSCRIBE_LEASE_INVALID.unless(self.policy.is_some() || request.lease_seconds.is_none())?;
                self.lease(request).map(Step::Open)
            }
            Some("renew") => self.address_existing(request).map(Step::Renew),
            Some("close") => self.address_existing(request).map(|_| Step::Close),
            // NWP-P19-10.
            Some(_) => Err(SUBSCRIBE_LEASE_INVALID),
        }
    }

    fn address_existing(&self, request: &LeaseRequest) -> Result<Option<i64>, Rejection> {
        // NWP-P19-07, whose "existing authorization error" is that of §15.1.
        let principals = self.owner_nid.as_ref().zip(self.caller_nid.as_ref());
        AUTH_NID_SCOPE_VIOLATION.unless(principals.is_none_or(|(owner, caller)| owner == caller))?;
        // NWP-P19-10.
        let targets = [&request.anchor_ref, &request.filter, &request.reserved_type, &request.topology];
        SUBSCRIBE_LEASE_INVALID.unless(targets.into_iter().all(Option::is_none))?;
        self.lease(request)
    }

    /// NWP-P19-05, -06 and -10: the length of the lease to grant.
    fn lease(&self, request: &LeaseRequest) -> Result<Option<i64>, Rejection> {
        let requested = request.lease_seconds.as_ref().map(NonZeroU32::deserialize).transpose();
        let requested = requested.map_err(|_| SUBSCRIBE_LEASE_INVALID)?.map(|seconds| seconds.get().into());
        let Some(policy) = &self.policy else { return Ok(requested) };
        let bounded = policy.default_lease_seconds > 0
            && (0..policy.max_lease_seconds).contains(&policy.renew_before_seconds);
        SUBSCRIBE_LEASE_INVALID.unless(bounded)?;
        Ok(Some(requested.unwrap_or(policy.default_lease_seconds).min(policy.max_lease_seconds)))
    }

    fn leased(&self, lease_seconds: Option<i64>, decision: LeaseDecision) -> Result<LeaseDecision, Invalid> {
        let Some(seconds) = lease_seconds else { return Ok(decision) };
        let deadline = self.clock()?.0.checked_add(SignedDuration::from_secs(seconds))?;
        Ok(LeaseDecision { lease_seconds, expires_at: Some(Time(deadline)), ..decision })
    }

    fn has_expired(&self) -> Result<bool, Invalid> {
        self.expires_at.map_or(Ok(false), |deadline| Ok(self.clock()? >= deadline))
    }

    fn clock(&self) -> Result<Time, Invalid> {
        self.accepted_at.or(self.now).ok_or_else(|| Invalid::new("a deadline needs `accepted_at` or `now`"))
    }
}
