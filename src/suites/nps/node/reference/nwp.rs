//! NWP over HTTP (NPS-2 §9): reading a frame from a request, and answering with a result or a refusal.

use std::{fmt, io};

use axum::Router;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode, header::CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use bytes::Bytes;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::fault::{Fault, distort};
use crate::live::{
    http::{read_body, send},
    loopback,
};
use crate::suites::nps::common::{Rejection, Status};
use crate::suites::nps::node::wire::{frame::Tier, http};
use crate::suites::nps::nwp::errors;

pub(super) const FRAME_TYPE: &str = "application/nwp-frame";

/// Serves the routes on a free loopback port, and gives their base URL.
pub(super) async fn serve(routes: Router) -> io::Result<String> {
    let (listener, address) = loopback::listen().await?;
    // Without this, an event can sit in the socket until the one before it is acknowledged.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(format!("http://{address}"))
}

/// A request's frame, in whichever encoding it came.
pub(super) struct Inbound<T> {
    pub headers: HeaderMap,
    pub tier: Tier,
    pub frame: T,
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Inbound<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let (head, body) = request.into_parts();
        let body =
            read_body(body).await.map_err(|error| Refusal::new(errors::HTTP_FRAME_BODY_MALFORMED, error))?;
        let (tier, frame) = http::decode_body(&body)
            .ok_or_else(|| Refusal::new(errors::HTTP_FRAME_BODY_MALFORMED, "the body is not a frame"))?;
        let frame = serde_path_to_error::deserialize(frame)
            .map_err(|error| Refusal::new(errors::HTTP_FRAME_BODY_MALFORMED, error))?;
        Ok(Self { headers: head.headers, tier, frame })
    }
}

impl<T> Inbound<T> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// A CapsFrame that holds one record.
pub(super) fn caps(anchor_ref: &str, record: Value) -> Value {
    json!({"frame": "0x04", "anchor_ref": anchor_ref, "count": 1, "data": [record]})
}

/// A successful response, in the encoding of the request.
pub(super) fn capsule(tier: Tier, frame: Value) -> Response {
    match http::encode_body(tier, &distort(frame)) {
        Ok(body) => ([(CONTENT_TYPE, "application/nwp-capsule")], body).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// An error as NPS-2 §9.4 writes it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Refusal {
    pub status: Status,
    pub error: String,
    #[serde(default)]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<Value>,
}

impl Refusal {
    pub fn new(Rejection { status, error }: Rejection, message: impl fmt::Display) -> Self {
        Self { status, error: error.to_owned(), message: message.to_string(), hint: None }
    }

    /// The same error as an ErrorFrame, for a native connection.
    pub fn to_frame(&self) -> Value {
        let mut frame = json!(self);
        frame["frame"] = "0xFE".into();
        frame
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        if Fault::RefusalsDropped.is_on() {
            // The server closes a connection whose body fails.
            let failure = futures_util::stream::iter([Err::<Bytes, _>(self.error)]);
            return axum::body::Body::from_stream(failure).into_response();
        }
        let status =
            if Fault::RefusalsLookSuccessful.is_on() { StatusCode::OK } else { http_status(self.status) };
        (status, [(CONTENT_TYPE, "application/nwp-error+json")], distort(json!(self)).to_string())
            .into_response()
    }
}

/// The table in the specification's status-codes.md.
fn http_status(status: Status) -> StatusCode {
    match status {
        Status::Ok => StatusCode::OK,
        Status::OkAccepted => StatusCode::ACCEPTED,
        Status::OkNoContent => StatusCode::NO_CONTENT,
        Status::ClientBadFrame | Status::ClientBadParam | Status::ProtoPreambleInvalid => {
            StatusCode::BAD_REQUEST
        }
        Status::ClientNotFound | Status::StreamNotFound => StatusCode::NOT_FOUND,
        Status::ClientConflict => StatusCode::CONFLICT,
        Status::ClientGone => StatusCode::GONE,
        Status::ClientUnprocessable | Status::StreamSeqGap => StatusCode::UNPROCESSABLE_ENTITY,
        Status::AuthUnauthenticated => StatusCode::UNAUTHORIZED,
        Status::AuthForbidden => StatusCode::FORBIDDEN,
        Status::LimitRate | Status::LimitBudget | Status::LimitResource | Status::StreamLimit => {
            StatusCode::TOO_MANY_REQUESTS
        }
        Status::LimitPayload => StatusCode::PAYLOAD_TOO_LARGE,
        Status::ServerInternal => StatusCode::INTERNAL_SERVER_ERROR,
        Status::ServerUnsupported => StatusCode::NOT_IMPLEMENTED,
        Status::ServerUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        Status::ServerTimeout => StatusCode::GATEWAY_TIMEOUT,
        Status::ServerEncodingUnsupported => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Status::DownstreamUnavailable => StatusCode::BAD_GATEWAY,
        Status::ProtoVersionIncompatible => StatusCode::UPGRADE_REQUIRED,
    }
}

/// Gets a loopback URL.
pub(super) async fn get(url: &str) -> io::Result<(StatusCode, Bytes)> {
    exchange(Request::get(url), Vec::new()).await
}

/// Posts a frame, as JSON, to a loopback URL.
pub(super) async fn post(url: &str, media_type: &str, frame: Value) -> io::Result<(StatusCode, Bytes)> {
    let request = Request::post(url).header(CONTENT_TYPE, media_type).header("x-nwp-encoding", "json");
    exchange(request, distort(frame).to_string().into_bytes()).await
}

async fn exchange(request: axum::http::request::Builder, body: Vec<u8>) -> io::Result<(StatusCode, Bytes)> {
    let response = send(request.body(body).map_err(io::Error::other)?).await?;
    Ok((response.status(), read_body(response.into_body()).await?))
}
