//! A2A: actions as the skills of one agent.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header::HOST};
use axum::response::Response;
use bytes::Bytes;
use serde_json::{Value, json};

use super::Bridge;
use super::json_rpc::{self, Call, Error};
use crate::suites::nps::node::reference::fault::{Fault, distort};
use crate::suites::nps::node::reference::nwp::Refusal;

pub(super) async fn agent_card(
    State(bridge): State<Arc<Bridge>>,
    headers: HeaderMap,
) -> Result<Json<Value>, Refusal> {
    bridge.serves("a2a")?;
    let skills = bridge.fronted.actions().await?.into_iter().map(|action| {
        let name = action.listed_name();
        json!({"id": name, "name": name, "description": action.description})
    });
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    Ok(Json(distort(json!({
        "name": bridge.nid,
        "url": format!("http://{host}/a2a"),
        "version": env!("CARGO_PKG_VERSION"),
        "capabilities": {"streaming": false},
        "skills": skills.collect::<Value>(),
    }))))
}

pub(super) async fn serve(State(bridge): State<Arc<Bridge>>, body: Bytes) -> Response {
    json_rpc::answer(&body, |call| dispatch(&bridge, call)).await
}

async fn dispatch(bridge: &Bridge, call: Call) -> Result<Value, Error> {
    if Fault::RefusedTaskRuns.is_on() {
        bridge.fronted.invoke(call.text("/metadata/skill_id")?, &Value::Null).await.ok();
    }
    bridge.serves("a2a")?;
    if call.method != "tasks/send" {
        return Err(call.unknown_method());
    }
    let id = call.text("/id")?;
    let arguments = &call.params["message"]["parts"][0]["data"]["params"];
    let parts = |data: Value| json!([{"type": "data", "data": data}]);
    Ok(match bridge.fronted.invoke(call.text("/metadata/skill_id")?, arguments).await {
        Ok(result) => {
            json!({"id": id, "status": {"state": "completed"}, "artifacts": [{"parts": parts(result)}]})
        }
        // NPS-2 §16.3: the task fails, and the NPS code is kept as it is.
        Err(refusal) => {
            let message = json!({"role": "agent", "parts": parts(json!(refusal))});
            json!({"id": id, "status": {"state": "failed", "message": message}})
        }
    })
}
