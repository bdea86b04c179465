//! A plain gRPC client for the Bridge's `Invoke`.

use std::{io, net::SocketAddr};

use serde_json::{Value, json};
use tonic::{Request, client::Grpc, codegen::http::uri::PathAndQuery, transport::Endpoint};
use tonic_prost::ProstCodec;

use super::{decode, message};
use crate::suites::nps::node::wire::grpc::{INVOKE_PATH, InvokeRequest, InvokeResponse};

/// The outcome as a message, whose `code` is the gRPC status.
pub async fn invoke(address: SocketAddr, action_id: String, params: &Value) -> io::Result<Value> {
    let endpoint = Endpoint::from_shared(format!("http://{address}")).map_err(io::Error::other)?;
    let mut client = Grpc::new(endpoint.connect().await.map_err(io::Error::other)?);
    client.ready().await.map_err(io::Error::other)?;
    let request =
        Request::new(InvokeRequest { context: None, action_id, params_json: params.to_string().into() });
    let codec = ProstCodec::<InvokeRequest, InvokeResponse>::default();
    Ok(match client.unary(request, PathAndQuery::from_static(INVOKE_PATH), codec).await {
        Ok(response) => {
            let response = response.into_inner();
            let mut message = message(decode(&response.body_json));
            message["code"] = 0.into();
            message["status"] = response.http_status.into();
            message
        }
        Err(status) => json!({"code": i32::from(status.code()), "reason": status.message()}),
    })
}
