//! The nodes behind the Bridge: what they offer, under which names, and calling them.

use std::io;
use std::time::Duration;

use axum::http::StatusCode;
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::suites::nps::common::{Rejection, Status};
use crate::suites::nps::node::reference::nwp::{self, FRAME_TYPE, Refusal};
use crate::suites::nps::node::reference::{fault::Fault, new_id};
use crate::suites::nps::node::wire::http;

const UNKNOWN_TOOL: Rejection = Status::ClientNotFound.rejection("NWP-BRIDGE-SERVER-TOOL-NOT-FOUND");
/// The specification has no code for a name that fits two actions, or for an unknown resource.
const BAD_NAME: Rejection = Status::ClientBadParam.rejection("NWP-ACTION-PARAMS-INVALID");
const UPSTREAM_FAILED: Rejection = Status::DownstreamUnavailable.rejection("NWP-BRIDGE-UPSTREAM-FAILED");
const UPSTREAM_SILENT: Rejection = Rejection { status: Status::ServerTimeout, ..UPSTREAM_FAILED };

#[derive(Deserialize)]
pub(super) struct Nodes {
    upstreams: Vec<Node>,
    upstream_timeout_ms: u64,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub name: String,
    url: String,
}

impl Node {
    pub fn uri(&self) -> String {
        format!("nwp://{}/", self.name)
    }
}

pub(super) struct Action<'a> {
    node: &'a Node,
    id: String,
    pub description: String,
}

impl Action<'_> {
    /// `node__action` (NPS-CR-0010 §5.1), without the dots that tool names may not have.
    fn qualified_name(&self) -> String {
        format!("{}__{}", self.node.name, self.id).replace('.', "_")
    }

    /// The name of the tool or skill.
    pub fn listed_name(&self) -> String {
        if Fault::NamesUnqualified.is_on() { self.id.clone() } else { self.qualified_name() }
    }

    fn has_bare_name(&self, name: &str) -> bool {
        (self.id == name || self.id.replace('.', "_") == name) && !Fault::BareNamesRefused.is_on()
    }
}

impl Nodes {
    pub async fn actions(&self) -> Result<Vec<Action<'_>>, Refusal> {
        let mut actions = Vec::new();
        for node in self.of_type(&["action", "complex"]).await? {
            let listing = self.answer(nwp::get(&format!("{}/actions", node.url))).await?;
            actions.extend(listing["actions"].as_object().into_iter().flatten().map(|(id, action)| Action {
                node,
                id: id.clone(),
                description: action["description"].as_str().unwrap_or(id).to_owned(),
            }));
        }
        Ok(actions)
    }

    pub async fn memories(&self) -> Result<Vec<&Node>, Refusal> {
        self.of_type(&["memory"]).await
    }

    /// Calls the action with this qualified name, or the only one with this bare name.
    pub async fn invoke(&self, name: &str, params: &Value) -> Result<Value, Refusal> {
        let (mut matching, others): (Vec<_>, _) =
            self.actions().await?.into_iter().partition(|action| action.qualified_name() == name);
        if matching.is_empty() {
            matching = others.into_iter().filter(|action| action.has_bare_name(name)).collect();
        }
        if matching.len() > 1 && !Fault::AmbiguityResolved.is_on() {
            if Fault::AmbiguousCallMade.is_on() {
                self.call(&matching[0], params).await?;
            }
            let mut candidates: Vec<_> = matching.iter().map(Action::qualified_name).collect();
            candidates.extend(Fault::AmbiguityErrorVaries.is_on().then(new_id));
            return Err(Refusal::new(BAD_NAME, format_args!("{name} could be {}", candidates.join(" or "))));
        }
        let action = matching
            .first()
            .ok_or_else(|| Refusal::new(UNKNOWN_TOOL, format_args!("no action is named {name:?}")))?;
        self.call(action, params).await
    }

    async fn call(&self, action: &Action<'_>, params: &Value) -> Result<Value, Refusal> {
        let params = if params.is_null() { &json!({}) } else { params };
        let frame = json!({"frame": "0x11", "action_id": action.id, "params": params});
        self.answer(nwp::post(&format!("{}/invoke", action.node.url), FRAME_TYPE, frame)).await
    }

    /// Reads the Memory Node with this [`Node::uri`].
    pub async fn query(&self, uri: &str) -> Result<Value, Refusal> {
        let node = self.memories().await?.into_iter().find(|node| node.uri() == uri);
        let node = node.ok_or_else(|| Refusal::new(BAD_NAME, format_args!("no resource is at {uri:?}")))?;
        self.answer(nwp::post(&format!("{}/query", node.url), FRAME_TYPE, json!({"frame": "0x10"}))).await
    }

    async fn of_type(&self, node_types: &[&str]) -> Result<Vec<&Node>, Refusal> {
        let mut nodes = Vec::new();
        for node in &self.upstreams {
            let manifest = self.answer(nwp::get(&format!("{}/.nwm", node.url))).await?;
            if node_types.iter().any(|node_type| manifest["node_type"] == *node_type) {
                nodes.push(node);
            }
        }
        Ok(nodes)
    }

    /// A node's response body. Its refusal keeps its status, so that the client can be told the class.
    async fn answer(
        &self,
        exchange: impl Future<Output = io::Result<(StatusCode, Bytes)>>,
    ) -> Result<Value, Refusal> {
        let limit = Duration::from_millis(self.upstream_timeout_ms)
            / if Fault::UpstreamTimeoutEarly.is_on() { 10 } else { 1 };
        let (status, body) = tokio::time::timeout(limit, exchange)
            .await
            .map_err(|_| Refusal::new(UPSTREAM_SILENT, "the node did not answer in time"))?
            .map_err(|error| Refusal::new(UPSTREAM_FAILED, error))?;
        let unreadable =
            || Refusal::new(UPSTREAM_FAILED, format_args!("the node answered {status} with no frame"));
        let (_, frame) = http::decode_body(&body).ok_or_else(unreadable)?;
        if status.is_success() {
            Ok(frame)
        } else {
            Err(Refusal::deserialize(frame).unwrap_or_else(|_| unreadable()))
        }
    }
}
