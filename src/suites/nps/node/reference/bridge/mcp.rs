//! MCP: actions as tools, and Memory Nodes as resources.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use bytes::Bytes;
use serde_json::{Value, json};

use super::Bridge;
use super::json_rpc::{self, Call, Error};

/// The revisions of MCP whose handshake this is, the latest first.
const REVISIONS: [&str; 3] = ["2025-06-18", "2025-03-26", "2024-11-05"];

pub(super) async fn serve(State(bridge): State<Arc<Bridge>>, body: Bytes) -> Response {
    json_rpc::answer(&body, |call| dispatch(&bridge, call)).await
}

async fn dispatch(bridge: &Bridge, call: Call) -> Result<Value, Error> {
    bridge.serves("mcp")?;
    Ok(match call.method.as_str() {
        "initialize" => {
            let shared = REVISIONS.into_iter().find(|revision| call.params["protocolVersion"] == *revision);
            json!({
                "protocolVersion": shared.unwrap_or(REVISIONS[0]),
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": bridge.nid, "version": env!("CARGO_PKG_VERSION")},
            })
        }
        "ping" => json!({}),
        "tools/list" => {
            let tools = bridge.fronted.actions().await?.into_iter().map(|action| {
                let schema = json!({"type": "object"});
                json!({"name": action.listed_name(), "description": action.description, "inputSchema": schema})
            });
            json!({"tools": tools.collect::<Value>()})
        }
        "tools/call" => {
            let result = bridge.fronted.invoke(call.text("/name")?, &call.params["arguments"]).await?;
            json!({"content": [{"type": "text", "text": result.to_string()}], "isError": false})
        }
        "resources/list" => {
            let nodes = bridge.fronted.memories().await?.into_iter();
            let resources = nodes
                .map(|node| json!({"uri": node.uri(), "name": node.name, "mimeType": "application/json"}));
            json!({"resources": resources.collect::<Value>()})
        }
        "resources/read" => {
            let uri = call.text("/uri")?;
            let records = bridge.fronted.query(uri).await?;
            json!({"contents": [{"uri": uri, "mimeType": "application/json", "text": records.to_string()}]})
        }
        _ => return Err(call.unknown_method()),
    })
}
