//! HTTP/1.1 on loopback, and the forms that a frame takes in a body (NPS-1 §2.2).

use std::io;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Request, Response,
    body::{Body, Incoming},
    header::HOST,
};
use hyper_util::rt::TokioIo;
use serde_json::Value;

use super::{
    frame::{Frame, MAX_PAYLOAD, Tier, malformed},
    loopback,
};

/// Sends a request, whose URI is an absolute loopback URL, on a connection of its own.
///
/// Dropping the response closes the connection. Redirects are not followed.
pub(crate) async fn send(request: Request<Vec<u8>>) -> io::Result<Response<Incoming>> {
    let (mut head, body) = request.into_parts();
    let stream = loopback::connect(&head.uri.to_string()).await?;
    head.headers.insert(HOST, stream.peer_addr()?.to_string().parse().map_err(malformed)?);
    let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    head.uri = format!("{}{query}", head.uri.path()).parse().map_err(malformed)?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(io::Error::other)?;
    tokio::spawn(connection);
    sender
        .send_request(Request::from_parts(head, Full::new(Bytes::from(body))))
        .await
        .map_err(io::Error::other)
}

/// A whole body, up to [`MAX_PAYLOAD`] bytes.
pub(crate) async fn read_body<B>(body: B) -> io::Result<Bytes>
where
    B: Body<Error: Into<Box<dyn std::error::Error + Send + Sync>>>,
{
    Ok(Limited::new(body, MAX_PAYLOAD).collect().await.map_err(io::Error::other)?.to_bytes())
}

/// The body that carries `frame`: bare JSON, or one NCP frame in MsgPack.
pub(crate) fn encode_body(tier: Tier, frame: &Value) -> io::Result<Vec<u8>> {
    match tier {
        Tier::Json => tier.encode(frame),
        Tier::Msgpack => Frame::new(tier, frame.clone())?.to_bytes(),
    }
}

/// The frame in a body of bare JSON, one NCP frame or bare MsgPack, with the encoding that it had.
pub(crate) fn decode_body(bytes: &[u8]) -> Option<(Tier, Value)> {
    let bare = |tier: Tier| tier.decode(bytes).ok().filter(Value::is_object).map(|frame| (tier, frame));
    bare(Tier::Json)
        .or_else(|| Frame::from_bytes(bytes).map(|frame| (frame.tier, frame.payload)))
        .or_else(|| bare(Tier::Msgpack))
}
