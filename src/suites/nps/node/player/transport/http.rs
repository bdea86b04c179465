//! HTTP requests, and responses that are streams of events.

use std::{io, mem};

use base64::{Engine, engine::general_purpose::STANDARD};
use http_body_util::BodyExt;
use hyper::{
    Method, Request, Response,
    body::Incoming,
    header::{CONTENT_TYPE, HeaderName, HeaderValue},
};
use serde_json::{Map, Value};

use super::{decode, headers, message};
use crate::{
    Invalid,
    suites::nps::node::{
        player::scope::as_text,
        wire::{
            frame::{MAX_PAYLOAD, Tier},
            http, loopback,
        },
    },
};

/// A request. With an `encoding` its body is an NWP frame (NPS-2 §9.1), and otherwise plain JSON.
pub fn request(
    url: &str,
    headers: &Map<String, Value>,
    body: Option<&Value>,
    encoding: Option<Tier>,
) -> Result<Request<Vec<u8>>, Invalid> {
    loopback::address(url)?;
    let mut request = Request::builder().uri(url);
    let mut bytes = Vec::new();
    if let Some(body) = body {
        bytes = http::encode_body(encoding.unwrap_or_default(), body)?;
        request = request.method(Method::POST);
        request = match encoding {
            Some(tier) => request
                .header(CONTENT_TYPE, "application/nwp-frame")
                .header("x-nwp-encoding", as_text(&serde_json::to_value(tier)?)),
            None => request.header(CONTENT_TYPE, "application/json"),
        };
    }
    let mut request = request.body(bytes)?;
    for (name, value) in headers {
        request.headers_mut().insert(HeaderName::try_from(name)?, HeaderValue::try_from(as_text(value))?);
    }
    Ok(request)
}

/// The response as one message. Of an event stream, as MCP may send, the body is the JSON-RPC response.
pub async fn call(request: Request<Vec<u8>>) -> io::Result<Value> {
    let mut events = Events::new(http::send(request).await?);
    if !events.is_sse {
        return whole(events.response).await;
    }
    let mut body = events.next().await?;
    while body.as_ref().is_some_and(|event| event["method"].is_string()) {
        body = events.next().await?;
    }
    Ok(headed(&events.response, body.unwrap_or_default()))
}

/// Gives `deliver` a message for each event, or for the whole of a refusal.
pub async fn stream(
    request: Request<Vec<u8>>,
    mut deliver: impl FnMut(Value),
    mut note: impl FnMut(&str),
) -> io::Result<()> {
    let response = http::send(request).await?;
    if !response.status().is_success() {
        deliver(whole(response).await?);
        return Ok(());
    }
    let mut events = Events::new(response);
    if !events.is_sse {
        note("the stream is JSON lines, where NPS-2 §8.1 has server-sent events");
    }
    while let Some(event) = events.next().await? {
        deliver(message(event));
    }
    Ok(())
}

async fn whole(mut response: Response<Incoming>) -> io::Result<Value> {
    let body = decode(&http::read_body(response.body_mut()).await?);
    Ok(headed(&response, body))
}

fn headed(response: &Response<Incoming>, body: Value) -> Value {
    let mut message = message(body);
    message["status"] = response.status().as_u16().into();
    message["headers"] = headers(response.headers());
    message
}

/// The events of a body of server-sent events or JSON lines.
struct Events {
    response: Response<Incoming>,
    is_sse: bool,
    unread: bytes::Bytes,
}

impl Events {
    fn new(response: Response<Incoming>) -> Self {
        let media_type =
            response.headers().get(CONTENT_TYPE).map(|value| value.as_bytes().to_ascii_lowercase());
        let is_sse = media_type.is_some_and(|media_type| media_type.starts_with(b"text/event-stream"));
        Self { response, is_sse, unread: bytes::Bytes::new() }
    }

    async fn next(&mut self) -> io::Result<Option<Value>> {
        let mut data = Vec::new();
        while let Some(line) = self.line().await? {
            match (line.trim_ascii(), self.is_sse) {
                ([], true) if !data.is_empty() => {
                    return Ok(Some(decode(&STANDARD.decode(&data).unwrap_or(data))));
                }
                ([], _) => {}
                (line, false) => return Ok(Some(decode(line))),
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
    if event.len() > MAX_PAYLOAD {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("an event is over {MAX_PAYLOAD} bytes"),
        ));
    }
    Ok(())
}
