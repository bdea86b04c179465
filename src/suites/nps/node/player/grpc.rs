//! A plain gRPC client for the Bridge's `Invoke`.

use std::{io, net::SocketAddr};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::{Request, client, codegen::http::uri::PathAndQuery, transport::Endpoint};
use tonic_prost::ProstCodec;

use super::binding::Frames;
use crate::{
    live::{Play, Stop, Transport, Try, http::Bodies, loopback},
    suites::nps::node::wire::grpc::{INVOKE_PATH, InvokeRequest, InvokeResponse},
};

/// Calls `NwpIngress/Invoke` at this address.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grpc {
    grpc: String,
    action_id: String,
    params: Value,
}

impl Transport for Grpc {
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try {
        let scope = play.scope();
        let address = loopback::address(&scope.text(&self.grpc)?).map_err(Stop::error)?;
        let (action_id, params) = (scope.text(&self.action_id)?, scope.expand(&self.params)?);
        let request = json!({"line": format!("gRPC Invoke {action_id}"), "body": params});
        play.exchange(request, invoke(address, action_id, &params), name)
    }

    fn judges(&self) -> bool {
        true
    }
}

/// The outcome as a message, whose `code` is the gRPC status.
async fn invoke(address: SocketAddr, action_id: String, params: &Value) -> io::Result<Value> {
    let endpoint = Endpoint::from_shared(format!("http://{address}")).map_err(io::Error::other)?;
    let mut client = client::Grpc::new(endpoint.connect().await.map_err(io::Error::other)?);
    client.ready().await.map_err(io::Error::other)?;
    let request =
        Request::new(InvokeRequest { context: None, action_id, params_json: params.to_string().into() });
    let codec = ProstCodec::<InvokeRequest, InvokeResponse>::default();
    Ok(match client.unary(request, PathAndQuery::from_static(INVOKE_PATH), codec).await {
        Ok(response) => {
            let response = response.into_inner();
            let mut message = Frames.decode(&response.body_json);
            message["code"] = 0.into();
            message["status"] = response.http_status.into();
            message
        }
        Err(status) => json!({"code": i32::from(status.code()), "reason": status.message()}),
    })
}
