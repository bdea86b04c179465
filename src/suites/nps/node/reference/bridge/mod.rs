//! The `bridge` role: NWP nodes offered to clients of MCP, A2A and gRPC (NPS-2 §16.1.2).

mod a2a;
mod fronted;
mod grpc;
mod json_rpc;
mod mcp;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use serde::Deserialize;
use serde_json::{Value, json};

use super::fault::Fault;
use super::nwp::{self, Refusal};
use super::{Error, tcp};
use crate::suites::nps::common::{Rejection, Status};

const UNDECLARED: Rejection = Status::ServerUnsupported.rejection("NWP-BRIDGE-DIRECTION-UNSUPPORTED");

/// A Bridge keeps nothing between requests (MUST-6), so its configuration is all of it.
#[derive(Deserialize)]
pub(super) struct Bridge {
    nid: String,
    inbound_protocols: Vec<String>,
    #[serde(default)]
    outbound_protocols: Vec<String>,
    #[serde(flatten)]
    fronted: fronted::Nodes,
}

pub(super) async fn start(bridge: Bridge) -> Result<Value, Error> {
    let bridge = Arc::new(bridge);
    let routes = Router::new()
        .route("/mcp", post(mcp::serve))
        .route("/a2a", post(a2a::serve))
        .route("/.well-known/agent.json", get(a2a::agent_card));
    let base = nwp::serve(routes.with_state(bridge.clone())).await?;
    Ok(json!({
        "mcp": format!("{base}/mcp"),
        "a2a": format!("{base}/a2a"),
        "agent_card": format!("{base}/.well-known/agent.json"),
        "grpc": tcp::serve(move |stream| grpc::serve(stream, bridge.clone())).await?,
    }))
}

impl Bridge {
    /// MUST-5: only the declared protocols are served.
    fn serves(&self, protocol: &str) -> Result<(), Refusal> {
        if self.inbound_protocols.iter().any(|name| name == protocol)
            || Fault::UndeclaredProtocolServed.is_on()
        {
            return Ok(());
        }
        let hint = json!({"bridge_protocols": self.outbound_protocols, "bridge_inbound_protocols": self.inbound_protocols});
        Err(Refusal {
            hint: Some(hint),
            ..Refusal::new(UNDECLARED, format_args!("{protocol} is not served inbound"))
        })
    }
}
