//! The `host` role: a daemon of Node-Profile L1, with a root identity, hosted agents and their inboxes.

mod discovery;
mod identity;
mod inbox;
mod log;
mod session;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use self::identity::Identity;
use super::directory::{Directory, Keys};
use super::fault::{Fault, distort};
use super::{Error, lock, nwp, tcp};
use crate::suites::nps::node::wire::frame::Frame;

const DEFAULT_PORT: u16 = 17433;

#[derive(Deserialize)]
pub(super) struct Config {
    state_dir: PathBuf,
    agents: Vec<String>,
    trusted_issuers: Keys,
    member_keys: Keys,
    #[serde(default)]
    default_address: bool,
    encodings: Option<Vec<String>>,
    announce_to: Option<String>,
    announce_interval_ms: Option<u64>,
    #[serde(default)]
    resident: BTreeMap<String, Address>,
    log_to: Option<log::Destination>,
}

#[derive(Deserialize)]
struct Address {
    host: String,
    port: u16,
}

pub(super) struct Host {
    config: Config,
    root: Identity,
    /// By name.
    agents: BTreeMap<String, Identity>,
    port: u16,
    log: log::Log,
    inboxes: Mutex<inbox::Inboxes>,
    peers: Mutex<Directory>,
    anchors: Mutex<BTreeMap<String, Value>>,
}

type Shared = State<Arc<Host>>;

pub(super) async fn start(config: Config) -> Result<(Arc<Host>, Value), Error> {
    let port = if config.default_address && !Fault::DefaultAddressIgnored.is_on() { DEFAULT_PORT } else { 0 };
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
    let ncp = listener.local_addr()?;
    let root = Identity::root(&config.state_dir)?;
    let host = Arc::new(Host {
        agents: config.agents.iter().map(|name| (name.clone(), root.agent(name))).collect(),
        port: ncp.port(),
        log: log::Log::open(config.log_to, &config.state_dir)?,
        inboxes: inbox::Inboxes::open(&config.state_dir)?.into(),
        peers: Directory::new(config.member_keys.clone()).into(),
        anchors: Mutex::default(),
        root,
        config,
    });
    let served = host.clone();
    tcp::accept(listener, move |stream| session::serve(stream, served.clone()));
    let routes = Router::new()
        .route("/v1/inbox/{nid}", post(inbox::deposit).get(inbox::pull))
        .route("/v1/inbox/{nid}/depth", get(inbox::depth))
        .route("/v1/inbox/{nid}/{id}", delete(inbox::acknowledge))
        .route("/v1/announce", post(discovery::admit))
        .route("/v1/resolve", get(discovery::resolve))
        .route("/v1/graph", get(discovery::graph))
        .route("/v1/anchors/{id}", get(cached_anchor))
        .route("/v1/agents", post(issue));
    let base = nwp::serve(routes.with_state(host.clone())).await?;
    tokio::spawn(discovery::announce_agents(host.clone()));
    let mut endpoints = json!({"ncp": ncp, "push": format!("{base}/v1/inbox")});
    for name in ["inbox", "announce", "resolve", "graph", "anchors", "agents"] {
        endpoints[name] = format!("{base}/v1/{name}").into();
    }
    Ok((host, endpoints))
}

impl Host {
    pub fn describe(&self) -> Value {
        let describe = |agent: &Identity| json!({"nid": agent.nid, "public_key": agent.public_key(), "url": agent.url()});
        let agents: Value = self.agents.iter().map(|(name, agent)| (name, describe(agent))).collect();
        distort(json!({
            "nid": self.root.nid, "public_key": self.root.public_key(), "agents": agents,
            "key_file": self.config.state_dir.join(identity::KEY_FILE), "log_file": self.log.path,
        }))
    }
}

pub(super) fn echo(encoded: &str) -> Result<Value, Error> {
    let Some(mut frame) = Frame::from_bytes(&BASE64_STANDARD.decode(encoded)?) else {
        return Ok(json!({"error": "the bytes are not a frame"}));
    };
    frame.payload = distort(frame.payload);
    Ok(distort(json!({"frame": BASE64_STANDARD.encode(frame.to_bytes()?)})))
}

async fn cached_anchor(State(host): Shared, Path(id): Path<String>) -> Result<Json<Value>, StatusCode> {
    lock(&host.anchors).get(&id).map(|frame| Json(distort(frame.clone()))).ok_or(StatusCode::NOT_FOUND)
}

async fn issue(State(host): Shared, Json(request): Json<Value>) -> (StatusCode, Json<Value>) {
    let agent = host.root.agent(&super::new_id());
    (StatusCode::CREATED, Json(host.root.certify(&agent, &request["capabilities"])))
}

/// The delay of the faults that make a host slow.
async fn stall_if(is_on: bool) {
    if is_on {
        tokio::time::sleep(std::time::Duration::from_millis(2100)).await;
    }
}
