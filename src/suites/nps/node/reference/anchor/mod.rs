//! The `anchor` role: a cluster's members, as snapshots and as a stream of changes (NPS-2 §12).

mod feed;
mod members;
mod ownership;
mod request;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::feed::Feed;
use self::members::Members;
use self::ownership::Ownership;
use self::request::Request;
use super::directory::{Directory, Keys};
use super::fault::{Fault, distort};
use super::nwp::{self, Inbound, Refusal};
use super::{Error, lock};
use crate::suites::nps::node::wire::frame::{Frame, Tier};

/// How often to look for members whose TTL has run out.
const SWEEP: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
pub(super) struct Config {
    nid: String,
    member_keys: Keys,
    state_dir: PathBuf,
    retention: usize,
    max_depth: u64,
    ha: Option<ownership::Config>,
}

pub(super) type Handle = Arc<Mutex<Anchor>>;

pub(super) struct Anchor {
    nid: String,
    max_depth: u64,
    state_file: PathBuf,
    directory: Directory,
    members: Members,
    feed: Feed,
    ownership: Ownership,
}

/// The counters that must not go back over a restart. Members are not kept: they announce again.
#[derive(Serialize, Deserialize)]
struct Saved {
    version: u64,
    epoch: u64,
}

pub(super) async fn start(config: Config) -> Result<(Handle, Value), Error> {
    let anchor = Arc::new(Mutex::new(Anchor::restore(config)?));
    tokio::spawn(sweep(anchor.clone()));
    let routes = Router::new()
        .route("/query", post(query))
        .route("/subscribe", post(subscribe))
        .route("/v1/announce", post(announce));
    let base = nwp::serve(routes.with_state(anchor.clone())).await?;
    Ok((anchor, json!({"nwp": base, "announce": format!("{base}/v1/announce")})))
}

async fn sweep(anchor: Handle) {
    loop {
        tokio::time::sleep(SWEEP).await;
        lock(&anchor).reconcile();
    }
}

async fn announce(
    State(anchor): State<Handle>,
    request: Inbound<Map<String, Value>>,
) -> Result<Json<Value>, Refusal> {
    let owner_url = lock(&anchor).ownership.owner_url();
    if let Some(url) = owner_url.filter(|_| Fault::StandbyProxies.is_on()) {
        drop(nwp::post(&url, "application/json", json!(request.frame)).await);
    }
    let shared = anchor.clone();
    let mut anchor = lock(&anchor);
    let permission = anchor.ownership.permit_write(&request.frame);
    if permission.is_err() && Fault::RefusedWritesApplyLater.is_on() {
        let frame = request.frame.clone();
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_millis(150)).await;
            lock(&shared).directory.admit(&frame).ok();
        });
    }
    if !Fault::RefusedWritesApply.is_on() {
        permission.clone()?;
    }
    let decision = anchor.directory.admit(&request.frame)?;
    anchor.reconcile();
    permission.map(|()| Json(json!({"decision": decision})))
}

async fn query(State(anchor): State<Handle>, request: Inbound<Request>) -> Result<Response, Refusal> {
    let anchor = lock(&anchor);
    let selection = request::snapshot(&request, anchor.max_depth)?;
    anchor.ownership.permit_read(request.frame.cluster_epoch)?;
    let members: Vec<_> = anchor.members.all().filter(|member| selection.includes(member)).collect();
    let snapshot = json!({
        "version": anchor.feed.version(),
        "anchor_nid": anchor.nid,
        "cluster_epoch": anchor.ownership.epoch(),
        "cluster_size": anchor.members.all().count(),
        "members": members,
        "truncated": false,
    });
    Ok(nwp::capsule(request.tier, nwp::caps("nps:system:topology:snapshot", snapshot)))
}

/// Answers with server-sent events, each an NCP frame in base64 (§8.1).
async fn subscribe(State(anchor): State<Handle>, request: Inbound<Request>) -> Result<Response, Refusal> {
    let subscription = request::subscription(&request)?;
    let mut anchor = lock(&anchor);
    anchor.ownership.permit_read(request.frame.cluster_epoch)?;
    let opened = json!({
        "subscription_id": subscription.id,
        "status": "open",
        "last_seq": anchor.feed.version(),
        "cluster_epoch": anchor.ownership.epoch(),
    });
    let mut events = anchor.feed.subscribe(subscription);
    let frames = stream::iter([nwp::caps("nps:system:subscribe:ack", opened)])
        .chain(stream::poll_fn(move |context| events.poll_recv(context)));
    Ok(Sse::new(frames.map(server_sent)).into_response())
}

fn server_sent(frame: Value) -> io::Result<Event> {
    let bytes = Frame::new(Tier::Json, distort(frame))?.to_bytes()?;
    Ok(Event::default().data(BASE64_STANDARD.encode(bytes)))
}

impl Anchor {
    fn restore(config: Config) -> Result<Self, Error> {
        let state_file = config.state_dir.join("anchor.json");
        let saved = match fs::read(&state_file) {
            Ok(bytes) => Some(serde_json::from_slice::<Saved>(&bytes)?),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        // Forgetting the members is a change too, and one that cannot be replayed.
        let version = saved.as_ref().map_or(0, |saved| saved.version.saturating_add(1));
        Ok(Self {
            ownership: Ownership::new(&config.nid, config.ha, saved.map(|saved| saved.epoch))?,
            directory: Directory::new(config.member_keys),
            members: Members::default(),
            feed: Feed::new(version, config.retention),
            nid: config.nid,
            max_depth: config.max_depth,
            state_file,
        })
    }

    /// Brings the members into line with the live announcements, and publishes what changed.
    fn reconcile(&mut self) {
        for change in self.members.update(&self.directory, self.ownership.cluster()) {
            self.publish(change);
        }
    }

    fn publish(&mut self, change: feed::Change) {
        self.feed.publish(change);
        let saved = Saved { version: self.feed.version(), epoch: self.ownership.epoch() };
        // Renaming keeps a kill in mid-write from leaving half a file.
        let draft = self.state_file.with_extension("new");
        let written =
            fs::write(&draft, json!(saved).to_string()).and_then(|()| fs::rename(draft, &self.state_file));
        if let Err(error) = written {
            eprintln!("{}: {error}", self.state_file.display());
        }
    }

    /// Gives the cluster to a peer, at the next epoch.
    pub fn hand_over(&mut self, successor: &str) -> Result<(), Error> {
        self.fail_over(successor, self.ownership.epoch().saturating_add(1), "planned")
    }

    /// Learns that a peer has taken the cluster.
    pub fn lose_lease(&mut self, successor: &str, epoch: u64) -> Result<(), Error> {
        self.fail_over(successor, epoch, "active_lost")
    }

    /// §12.2: the former owner says who succeeds it, and then ends its streams.
    fn fail_over(&mut self, successor: &str, epoch: u64, reason: &str) -> Result<(), Error> {
        self.ownership.step_down(epoch)?;
        let details = json!({"successor_nid": successor, "cluster_epoch": epoch, "reason": reason});
        if !Fault::SilentFailover.is_on() {
            self.publish(feed::Change::anchor_state("anchor_failover", details));
        }
        if !Fault::StreamsOutliveFailover.is_on() {
            self.feed.close();
        }
        Ok(())
    }

    /// Learns how many Anchors can be reached.
    pub fn update_quorum(&mut self, available: u32) -> Result<(), Error> {
        if let Some(change) = self.ownership.update_quorum(available)? {
            self.publish(change);
        }
        Ok(())
    }
}
