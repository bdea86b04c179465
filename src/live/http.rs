//! HTTP/1.1 on loopback: requests, and responses that are streams of events.

use std::{io, mem};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    HeaderMap, Method, Request, Response,
    body::{Body, Incoming},
    header::{CONTENT_TYPE, HOST, HeaderName, HeaderValue},
};
use hyper_util::rt::TokioIo;
use serde_json::{Map, Value, json};

use super::{MESSAGE_BYTES, Stop, Try, loopback, scope::as_text};
use crate::model::Invalid;

/// A request's body, with the headers that say what it is.
pub type Encoded = (Vec<(&'static str, String)>, Vec<u8>);

/// How a protocol puts its messages in HTTP bodies.
pub trait Bodies: Send + Sync {
    /// The body of a step that names an `encoding`.
    fn encode(&self, body: &Value, encoding: &str) -> Try<Encoded>;

    /// The message that these bytes are: an object with at least `body`.
    fn decode(&self, bytes: &[u8]) -> Value;

    /// The same, of the data of a server-sent event.
    fn decode_event(&self, data: &[u8]) -> Value {
        self.decode(data)
    }
}

/// Bodies that are JSON, or else text.
pub(super) struct JsonBodies;

impl Bodies for JsonBodies {
    fn encode(&self, _: &Value, encoding: &str) -> Try<Encoded> {
        Err(Stop::error(format_args!("there is no encoding `{encoding}`")))
    }

    fn decode(&self, bytes: &[u8]) -> Value {
        json!({"body": serde_json::from_slice(bytes).unwrap_or_else(|_| text(bytes))})
    }
}

/// A body that holds no message: its text, or `null` if it is empty.
pub fn text(bytes: &[u8]) -> Value {
    if bytes.is_empty() { Value::Null } else { String::from_utf8_lossy(bytes).into() }
}

/// Sends a request, whose URI is an absolute loopback URL, on a connection of its own.
///
/// Dropping the response closes the connection. Redirects are not followed.
pub async fn send(request: Request<Vec<u8>>) -> io::Result<Response<Incoming>> {
    let (mut head, body) = request.into_parts();
    let stream = loopback::connect(&head.uri.to_string()).await?;
    head.headers.insert(HOST, stream.peer_addr()?.to_string().parse().map_err(io::Error::other)?);
    let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    head.uri = format!("{}{query}", head.uri.path()).parse().map_err(io::Error::other)?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(io::Error::other)?;
    tokio::spawn(connection);
    sender
        .send_request(Request::from_parts(head, Full::new(Bytes::from(body))))
        .await
        .map_err(io::Error::other)
}

/// A whole body, up to [`MESSAGE_BYTES`] bytes.
pub async fn read_body<B>(body: B) -> io::Result<Bytes>
where
    B: Body<Error: Into<Box<dyn std::error::Error + Send + Sync>>>,
{
    Ok(Limited::new(body, MESSAGE_BYTES).collect().await.map_err(io::Error::other)?.to_bytes())
}

pub(super) fn request(
    url: &str,
    headers: &Map<String, Value>,
    body: Option<Encoded>,
) -> Result<Request<Vec<u8>>, Invalid> {
    loopback::address(url)?;
    let method = if body.is_some() { Method::POST } else { Method::GET };
    let (describing, bytes) = body.unwrap_or_default();
    let mut request = Request::builder().method(method).uri(url).body(bytes)?;
    let given = headers.iter().map(|(name, value)| (name.as_str(), as_text(value)));
    for (name, value) in describing.into_iter().chain(given) {
        request.headers_mut().insert(HeaderName::try_from(name)?, HeaderValue::try_from(value)?);
    }
    Ok(request)
}

/// The response as one message. Of an event stream, that is the first event which is not a JSON-RPC
/// request or notification.
pub(super) async fn call(request: Request<Vec<u8>>, bodies: &dyn Bodies) -> io::Result<Value> {
    let mut events = Events::new(send(request).await?);
    if !events.is_sse {
        return whole(events.response, bodies).await;
    }
    let mut event = events.next(bodies).await?;
    while event.as_ref().is_some_and(|event| event["body"]["method"].is_string()) {
        event = events.next(bodies).await?;
    }
    Ok(headed(&events.response, event.unwrap_or_else(|| bodies.decode(&[]))))
}

/// Gives `deliver` a message for each event, or for the whole of a refusal.
pub(super) async fn stream(
    request: Request<Vec<u8>>,
    bodies: &dyn Bodies,
    mut deliver: impl FnMut(Value),
) -> io::Result<()> {
    let response = send(request).await?;
    if !response.status().is_success() {
        deliver(whole(response, bodies).await?);
        return Ok(());
    }
    let mut events = Events::new(response);
    while let Some(mut event) = events.next(bodies).await? {
        event["server_sent"] = events.is_sse.into();
        deliver(event);
    }
    Ok(())
}

async fn whole(mut response: Response<Incoming>, bodies: &dyn Bodies) -> io::Result<Value> {
    let body = read_body(response.body_mut()).await?;
    let mut message = bodies.decode(&body);
    message["bytes"] = body.len().into();
    Ok(headed(&response, message))
}

fn headed(response: &Response<Incoming>, mut message: Value) -> Value {
    message["status"] = response.status().as_u16().into();
    message["headers"] = headers(response.headers());
    message
}

pub(super) fn headers(headers: &HeaderMap) -> Value {
    headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()))).collect()
}

/// The events of a body of server-sent events or JSON lines.
struct Events {
    response: Response<Incoming>,
    is_sse: bool,
    unread: Bytes,
}

impl Events {
    fn new(response: Response<Incoming>) -> Self {
        let media_type =
            response.headers().get(CONTENT_TYPE).map(|value| value.as_bytes().to_ascii_lowercase());
        let is_sse = media_type.is_some_and(|media_type| media_type.starts_with(b"text/event-stream"));
        Self { response, is_sse, unread: Bytes::new() }
    }

    async fn next(&mut self, bodies: &dyn Bodies) -> io::Result<Option<Value>> {
        let mut data = Vec::new();
        while let Some(line) = self.line().await? {
            match (line.trim_ascii(), self.is_sse) {
                ([], true) if !data.is_empty() => {
                    return Ok(Some(bodies.decode_event(&data)));
                }
                ([], _) => {}
                (line, false) => return Ok(Some(bodies.decode(line))),
                (line, true) => data.extend(line.strip_prefix(b"data:").unwrap_or_default().trim_ascii()),
            }
            within_limit(&data)?;
        }
        Ok(None)
    }

    async fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.unread) {
                line.extend(self.unread.split_to(end + 1));
                return Ok(Some(line));
            }
            line.extend(mem::take(&mut self.unread));
            within_limit(&line)?;
            match self.response.body_mut().frame().await {
                Some(frame) => self.unread = frame.map_err(io::Error::other)?.into_data().unwrap_or_default(),
                None => return Ok(Some(line).filter(|line| !line.is_empty())),
            }
        }
    }
}

fn within_limit(event: &[u8]) -> io::Result<()> {
    if event.len() > MESSAGE_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("an event is over {MESSAGE_BYTES} bytes"),
        ));
    }
    Ok(())
}
