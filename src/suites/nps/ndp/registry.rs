//! A registry's admission of announcements, and what it then holds (NDP §7.4, §7.5).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{announce::Announce, errors, profile::Profile, signed_body::signed_body};
use crate::suites::nps::common::Time;

/// What a registry did with an announcement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Decision {
    /// It is the NID's new entry.
    Accepted,
    /// It repeats the NID's last announcement, and changed nothing.
    Duplicate,
    /// It changed only `health` or `last_seen`.
    Refreshed,
    /// Its `ttl` is 0: the entry is gone, and the sequence fence stays.
    Removed,
    /// It is refused, and changed nothing.
    Rejected,
}

/// The last announcement admitted for a NID. Even withdrawn or stale, it keeps lower sequences out.
struct Entry {
    sequence: u64,
    body: String,
    announce: Announce,
}

pub(crate) struct Registry {
    profile: Profile,
    entries: BTreeMap<String, Entry>,
}

impl Registry {
    pub(crate) fn new(profile: Profile) -> Self {
        Self { profile, entries: BTreeMap::new() }
    }

    /// Applies the normative admission order of §7.4. A refusal leaves the registry as it was.
    pub(crate) fn admit(
        &mut self,
        frame: &Map<String, Value>,
        signature_valid: bool,
        received_at: Time,
    ) -> Result<Decision, &'static str> {
        let announce = Announce::parse(frame)?;

        let skew = received_at.0.duration_since(announce.timestamp.0).abs();
        if !signature_valid || self.profile.replay_window().is_some_and(|window| skew > window) {
            return Err(errors::SIGNATURE_INVALID);
        }
        // §3.1: only `local-dev` may take a missing sequence as 0.
        let sequence = (announce.graph_seq.or((self.profile == Profile::LocalDev).then_some(0)))
            .filter(|_| announce.is_consistent())
            .ok_or(errors::PROFILE_VIOLATION)?;

        let mut entry = Entry { sequence, body: signed_body(frame), announce };
        let decision = match self.entries.get(&entry.announce.nid) {
            Some(held) => entry.follow(held)?,
            None => Decision::Accepted,
        };
        let decision = match decision {
            Decision::Duplicate => return Ok(decision),
            _ if entry.announce.ttl == 0 => Decision::Removed,
            _ if entry.announce.is_fresh(received_at) => decision,
            _ => return Err(errors::STALE),
        };
        // §9: a cluster's epoch never falls, even if its owner announces a lower one.
        if let Some(Entry { announce: held, .. }) = self.entries.get(&entry.announce.nid)
            && held.cluster_anchor == entry.announce.cluster_anchor
        {
            entry.announce.cluster_epoch = entry.announce.cluster_epoch.max(held.cluster_epoch);
        }
        self.entries.insert(entry.announce.nid.clone(), entry);
        Ok(decision)
    }

    /// The announcements that have not been withdrawn, fresh or not, in NID order.
    pub(crate) fn registered(&self) -> impl Iterator<Item = &Announce> {
        self.entries.values().map(|entry| &entry.announce).filter(|announce| announce.ttl != 0)
    }

    /// The highest sequence admitted for each NID.
    pub(super) fn fences(&self) -> BTreeMap<String, u64> {
        self.entries.iter().map(|(nid, entry)| (nid.clone(), entry.sequence)).collect()
    }
}

impl Entry {
    /// How this entry stands to the one `held` for its NID (§7.5).
    fn follow(&self, held: &Self) -> Result<Decision, &'static str> {
        use std::cmp::Ordering::{Equal, Greater, Less};

        let advisory = |entry: &Self| (entry.announce.health, entry.announce.last_seen);
        match self.sequence.cmp(&held.sequence) {
            Less => Err(errors::ROLLBACK),
            Greater => Ok(Decision::Accepted),
            Equal if self.body != held.body => Err(errors::CONFLICT),
            Equal if advisory(self) == advisory(held) => Ok(Decision::Duplicate),
            Equal => Ok(Decision::Refreshed),
        }
    }
}
