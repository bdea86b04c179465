//! Announcing the hosted agents, resolving them, and the graph (NPS-4 §3).

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Host, Shared};
use crate::suites::nps::common::sign;
use crate::suites::nps::ndp::{errors, signed_body::signed_body};
use crate::suites::nps::node::reference::directory::refusal;
use crate::suites::nps::node::reference::fault::distort;
use crate::suites::nps::node::reference::nwp::{self, Refusal};
use crate::suites::nps::node::reference::{lock, new_id};
use crate::suites::nps::node::wire::frame::kind;

const ANNOUNCE: u8 = 0x30;
const TTL: u32 = 300;

pub(super) async fn announce_agents(host: Arc<Host>) {
    let Some(registry) = &host.config.announce_to else { return };
    let interval = host.config.announce_interval_ms.unwrap_or(60_000);
    loop {
        for agent in host.agents.values() {
            let now = jiff::Timestamp::now();
            let mut frame = distort(json!({
                "frame": "0x30", "nid": agent.nid, "addresses": [{"host": "127.0.0.1", "port": host.port, "protocol": "nwp"}],
                "capabilities": ["nwp:action"], "ttl": TTL, "timestamp": format!("{now:.3}"), "graph_seq": now.as_millisecond(),
                "activation_mode": "ephemeral", "heartbeat_interval_ms": interval,
            }));
            frame["signature"] =
                sign(&agent.key, &signed_body(frame.as_object().unwrap_or(&Map::new()))).into();
            host.log.sent(ANNOUNCE, &agent.nid, "unknown", frame.to_string().len());
            // A registry that is down gets the next announcement.
            nwp::post(registry, "application/json", frame).await.ok();
        }
        tokio::time::sleep(Duration::from_millis(interval)).await;
    }
}

pub(super) async fn admit(State(host): Shared, body: Bytes) -> Result<Json<Value>, Refusal> {
    // What is not a frame has no signature either.
    let frame: Map<String, Value> = serde_json::from_slice(&body).unwrap_or_default();
    let peer = frame.get("nid").and_then(Value::as_str).unwrap_or("unknown");
    host.log.received(ANNOUNCE, peer, &host.root.nid, body.len());
    let reply = lock(&host.peers)
        .admit(&frame)
        .map(|decision| nwp::caps("nps:system:announce", json!({"decision": decision})));
    match &reply {
        Ok(caps) => host.log.sent(kind::CAPS, &host.root.nid, peer, caps.to_string().len()),
        Err(refusal) => host.log.sent(kind::ERROR, &host.root.nid, peer, json!(refusal).to_string().len()),
    }
    reply.map(Json)
}

#[derive(Deserialize)]
pub(super) struct Resolve {
    target: String,
}

pub(super) async fn resolve(
    State(host): Shared,
    Query(Resolve { target }): Query<Resolve>,
) -> Result<Json<Value>, Refusal> {
    if !host.agents.values().any(|agent| agent.url() == target) {
        return Err(refusal(errors::RESOLVE_NOT_FOUND));
    }
    Ok(Json(distort(
        json!({"target": target, "resolved": {"host": "127.0.0.1", "port": host.port, "ttl": TTL}}),
    )))
}

pub(super) async fn graph(State(host): Shared) -> Json<Value> {
    let mut others: Vec<_> = host.agents.values().map(|agent| agent.nid.clone()).collect();
    others.extend(lock(&host.peers).live().map(|(announce, _)| announce.nid.clone()));
    let nodes: Value = others.iter().chain([&host.root.nid]).map(|nid| json!({"nid": nid})).collect();
    let edges: Value = others.iter().map(|nid| json!({"from_nid": host.root.nid, "to_nid": nid})).collect();
    Json(distort(json!({"frame": "0x32", "graph_id": new_id(), "nodes": nodes, "edges": edges})))
}
