//! gRPC: the `Invoke` call of `nwp_ingress.proto`.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::Value;
use tokio::net::TcpStream;
use tonic::Code;
use tonic::server::{Grpc, UnaryService};
use tonic_prost::ProstCodec;

use super::Bridge;
use crate::suites::nps::common::Status;
use crate::suites::nps::node::reference::fault::{Fault, distort};
use crate::suites::nps::node::reference::nwp::Refusal;
use crate::suites::nps::node::wire::grpc::{INVOKE_PATH, InvokeRequest, InvokeResponse};

pub(super) async fn serve(stream: TcpStream, bridge: Arc<Bridge>) -> io::Result<()> {
    let route = hyper::service::service_fn(move |request: hyper::Request<Incoming>| {
        let method = Invoke(bridge.clone());
        async move {
            Ok::<_, Infallible>(match request.uri().path() {
                INVOKE_PATH => Grpc::new(ProstCodec::default()).unary(method, request).await,
                _ => tonic::Status::unimplemented("only Invoke is served").into_http(),
            })
        }
    });
    let connection = http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), route);
    connection.await.map_err(io::Error::other)
}

struct Invoke(Arc<Bridge>);

impl UnaryService<InvokeRequest> for Invoke {
    type Response = InvokeResponse;
    type Future = BoxFuture<'static, tonic::Result<tonic::Response<InvokeResponse>>>;

    fn call(&mut self, request: tonic::Request<InvokeRequest>) -> Self::Future {
        Box::pin(invoke(self.0.clone(), request.into_inner()))
    }
}

async fn invoke(
    bridge: Arc<Bridge>,
    request: InvokeRequest,
) -> tonic::Result<tonic::Response<InvokeResponse>> {
    bridge.serves("grpc").map_err(status)?;
    let params = match request.params_json.as_slice() {
        [] => Value::Null,
        json => serde_json::from_slice(json)
            .map_err(|error| tonic::Status::invalid_argument(error.to_string()))?,
    };
    let name = match request.context.filter(|context| !context.upstream.is_empty()) {
        Some(context) => format!("{}__{}", context.upstream, request.action_id).replace('.', "_"),
        None if Fault::GrpcNeedsContext.is_on() => return Err(tonic::Status::invalid_argument("no context")),
        None => request.action_id,
    };
    let body = match bridge.fronted.invoke(&name, &params).await {
        Err(_) if Fault::GrpcFailureIsOk.is_on() => Value::Null,
        outcome => distort(outcome.map_err(status)?),
    };
    Ok(InvokeResponse { http_status: 200, body_json: body.to_string().into(), task_id: String::new() }.into())
}

/// The table of NPS-2 §16.3.
fn status(refusal: Refusal) -> tonic::Status {
    let code = match refusal.status {
        Status::ClientBadFrame | Status::ClientBadParam | Status::ClientUnprocessable => {
            Code::InvalidArgument
        }
        Status::ClientNotFound | Status::ClientGone => Code::NotFound,
        Status::ClientConflict => Code::Aborted,
        Status::AuthUnauthenticated => Code::Unauthenticated,
        Status::AuthForbidden => Code::PermissionDenied,
        Status::LimitRate | Status::LimitBudget | Status::LimitPayload | Status::LimitResource => {
            Code::ResourceExhausted
        }
        Status::ServerUnsupported => Code::Unimplemented,
        Status::ServerUnavailable | Status::DownstreamUnavailable => Code::Unavailable,
        Status::ServerTimeout => Code::DeadlineExceeded,
        _ => Code::Internal,
    };
    tonic::Status::new(code, format!("{}: {}", refusal.error, refusal.message))
}
