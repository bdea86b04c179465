//! The announcements that an Anchor or a Registry has admitted (NPS-4 §7.4).

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::fault::Fault;
use super::nwp::Refusal;
use crate::suites::nps::common::{Status, Time, verifies};
use crate::suites::nps::ndp::registry::{Decision, Registry};
use crate::suites::nps::ndp::{announce::Announce, errors, profile::Profile, signed_body::signed_body};

/// Each publisher's public key, by NID.
pub(super) type Keys = BTreeMap<String, String>;

pub(super) struct Directory {
    keys: Keys,
    registry: Registry,
    /// The last frame of each NID in `registry`, for the members that its rules do not need.
    frames: BTreeMap<String, Value>,
}

impl Directory {
    pub fn new(keys: Keys) -> Self {
        Self { keys, registry: Registry::new(Profile::LocalDev), frames: BTreeMap::new() }
    }

    pub fn admit(&mut self, frame: &Map<String, Value>) -> Result<Decision, Refusal> {
        let text = |name| frame.get(name).and_then(Value::as_str).unwrap_or_default();
        let key = self.keys.get(text("nid"));
        let signed = key.is_some_and(|key| verifies(key, signed_body(frame).as_bytes(), text("signature")));
        let mut frame = frame.clone();
        if let Some(ttl) = frame.get_mut("ttl").filter(|_| Fault::TtlHalved.is_on()) {
            *ttl = ttl.as_u64().map(|ttl| (ttl / 2).max(ttl.min(1))).into();
        }
        let decision = self.registry.admit(&frame, signed, Time(Timestamp::now())).map_err(refusal)?;
        self.frames.insert(text("nid").to_owned(), frame.into());
        Ok(decision)
    }

    /// The announcements that are neither withdrawn nor past their TTL, each with its frame.
    pub fn live(&self) -> impl Iterator<Item = (&Announce, &Value)> {
        let now = Time(Timestamp::now());
        self.registry
            .registered()
            .filter(move |announce| announce.is_fresh(now) || Fault::NothingExpires.is_on())
            .filter_map(|announce| Some((announce, self.frames.get(&announce.nid)?)))
    }
}

/// An NDP error with its status (NPS-4 §6).
pub(super) fn refusal(error: &'static str) -> Refusal {
    let status = match error {
        errors::SIGNATURE_INVALID => Status::AuthUnauthenticated,
        errors::PROFILE_VIOLATION => Status::AuthForbidden,
        errors::CONFLICT | errors::CLUSTER_SPLIT => Status::ClientConflict,
        errors::STALE | errors::RESOLVE_NOT_FOUND => Status::ClientNotFound,
        _ => Status::ClientBadFrame,
    };
    Refusal::new(status.rejection(error), "see NPS-4 §6")
}
