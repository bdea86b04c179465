//! Whether this Anchor may change its cluster, and at which epoch (NPS-2 §12.2, NPS-CR-0009 §3).
//!
//! The specification leaves consensus to the implementation. Here the launcher reports its outcomes.

use ed25519_dalek::SigningKey;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::feed::Change;
use crate::suites::nps::common::{Rejection, Status, sign};
use crate::suites::nps::ndp::{errors, signed_body::signed_body};
use crate::suites::nps::node::reference::Error;
use crate::suites::nps::node::reference::directory::refusal;
use crate::suites::nps::node::reference::fault::Fault;
use crate::suites::nps::node::reference::nwp::{self, Refusal};

const NOT_LEADER: Rejection = Status::ClientConflict.rejection("NWP-ANCHOR-NOT-LEADER");
const FENCED: Rejection = Status::ClientConflict.rejection("NWP-ANCHOR-EPOCH-FENCED");
const ALONE: &str = "this Anchor was started without `ha`";

#[derive(Deserialize)]
pub(super) struct Config {
    cluster: String,
    epoch: u64,
    state: Standing,
    quorum_size: u32,
    announce_to: Option<String>,
    #[serde(default)]
    peers: Vec<Peer>,
}

#[derive(Deserialize)]
struct Peer {
    announce: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Standing {
    Active,
    Standby,
    /// The owner, but without a quorum.
    Degraded,
}

pub(super) struct Ownership {
    nid: String,
    key: SigningKey,
    /// `None` for the only Anchor of a cluster, which owns it for ever at epoch 1.
    ha: Option<Config>,
    restarted: bool,
}

impl Ownership {
    pub fn new(nid: &str, mut ha: Option<Config>, saved_epoch: Option<u64>) -> Result<Self, Error> {
        if let (Some(ha), Some(saved)) = (&mut ha, saved_epoch)
            && saved > ha.epoch
        {
            // Ownership has moved since the configuration was written.
            (ha.epoch, ha.state) = (saved, Standing::Standby);
        }
        let seed =
            ring::rand::generate(&ring::rand::SystemRandom::new()).map_err(|_| "no source of randomness")?;
        Ok(Self {
            nid: nid.to_owned(),
            key: SigningKey::from_bytes(&seed.expose()),
            ha,
            restarted: saved_epoch.is_some(),
        })
    }

    pub fn cluster(&self) -> &str {
        self.ha.as_ref().map_or(&self.nid, |ha| &ha.cluster)
    }

    pub fn epoch(&self) -> u64 {
        let alone = if self.restarted && Fault::RestartRaisesEpoch.is_on() { 2 } else { 1 };
        self.ha.as_ref().map_or(alone, |ha| ha.epoch)
    }

    /// Anyone may read, a standby and an owner without a quorum too, unless the reader knows of a later epoch.
    pub fn permit_read(&self, stated: Option<u64>) -> Result<(), Refusal> {
        if Fault::ReadsNeedQuorum.is_on() && self.ha.as_ref().is_some_and(|ha| ha.state == Standing::Degraded)
        {
            return Err(Refusal::new(NOT_LEADER, "this Anchor has no quorum"));
        }
        self.fence(stated.filter(|_| !Fault::ReadsUnfenced.is_on()))
    }

    pub fn permit_write(&self, frame: &Map<String, Value>) -> Result<(), Refusal> {
        let stated = frame.get("cluster_epoch").and_then(Value::as_u64);
        if stated.is_none() && Fault::EpochRequired.is_on() {
            return Err(refusal(errors::PROFILE_VIOLATION));
        }
        let is_unguarded = Fault::LeavesUnguarded.is_on() && frame.get("ttl").is_some_and(|ttl| ttl == 0);
        let Some(ha) = self.ha.as_ref().filter(|_| !is_unguarded) else { return Ok(()) };
        if ha.state != Standing::Active && !Fault::AnyAnchorWrites.is_on() {
            return Err(Refusal::new(NOT_LEADER, "this Anchor is a standby, or has no quorum"));
        }
        self.fence(stated)
    }

    fn fence(&self, stated: Option<u64>) -> Result<(), Refusal> {
        let Some(ha) = &self.ha else { return Ok(()) };
        let inbound = stated.unwrap_or(1);
        let superseded = inbound > ha.epoch || (inbound == ha.epoch && Fault::EqualEpochFenced.is_on());
        if superseded && !Fault::NoEpochFence.is_on() {
            return Err(Refusal::new(FENCED, format_args!("this Anchor is at epoch {}", ha.epoch)));
        }
        Ok(())
    }

    /// Where the owner takes announcements, if this Anchor is its standby.
    pub fn owner_url(&self) -> Option<String> {
        let ha = self.ha.as_ref().filter(|ha| ha.state == Standing::Standby)?;
        Some(ha.peers.first()?.announce.clone())
    }

    /// Becomes a standby of the peer that owns the cluster at `epoch`.
    pub fn step_down(&mut self, epoch: u64) -> Result<(), Error> {
        let ha = self.ha.as_mut().ok_or(ALONE)?;
        if epoch <= ha.epoch {
            return Err(format!("epoch {epoch} is not after {}", ha.epoch).into());
        }
        (ha.epoch, ha.state) = (epoch, Standing::Standby);
        Ok(())
    }

    /// Loses or regains the quorum, if `available` makes the difference, and gives the event for that.
    pub fn update_quorum(&mut self, available: u32) -> Result<Option<Change>, Error> {
        let ha = self.ha.as_mut().ok_or(ALONE)?;
        let (change, health) =
            match (ha.state, available >= ha.quorum_size + u32::from(Fault::QuorumNeedsOneMore.is_on())) {
                (Standing::Active, false) => {
                    ha.state = Standing::Degraded;
                    let details = json!({"quorum_size": ha.quorum_size, "available": available});
                    (Change::anchor_state("anchor_quorum_lost", details), "degraded")
                }
                (Standing::Degraded, true) => {
                    if !Fault::StaysDegraded.is_on() {
                        ha.state = Standing::Active;
                    }
                    if !Fault::RecoveryKeepsEpoch.is_on() {
                        ha.epoch = ha.epoch.saturating_add(1);
                    }
                    // CR-0009 §3.3 names no sub-type for this, and subscribers ignore those that they do not know.
                    (
                        Change::anchor_state("anchor_quorum_restored", json!({"cluster_epoch": ha.epoch})),
                        "healthy",
                    )
                }
                _ => return Ok(None),
            };
        if let Some(url) = ha.announce_to.clone() {
            let frame = self.announcement(health);
            tokio::spawn(async move {
                if let Err(error) = nwp::post(&url, "application/json", frame).await {
                    eprintln!("{url}: {error}");
                }
            });
        }
        Ok(Some(change))
    }

    fn announcement(&self, health: &str) -> Value {
        let now = Timestamp::now();
        let mut frame = json!({
            "frame": "0x30",
            "nid": self.nid,
            "node_type": "anchor",
            "node_roles": ["anchor"],
            "addresses": [],
            "capabilities": ["nwp:query"],
            "ttl": 300,
            "timestamp": now.to_string(),
            "graph_seq": now.as_microsecond(),
            "activation_mode": "ephemeral",
            "cluster_anchor": self.cluster(),
            "cluster_epoch": self.epoch(),
            "health": health,
        });
        frame["signature"] = json!(frame.as_object().map(|body| sign(&self.key, &signed_body(body))));
        frame
    }
}
