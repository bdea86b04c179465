//! The player's connections and mocks. Each turns what arrives into JSON messages.

pub(super) mod grpc;
pub(super) mod http;
pub(super) mod mock;
pub(super) mod native;

use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::stop::{Stop, Try};
use crate::suites::nps::node::wire::http::decode_body;

/// A runtime for one play. Dropping it ends every connection and mock.
pub(super) fn runtime() -> Try<Runtime> {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(Stop::error)
}

/// A message with its `body`, and as `content` a CapsFrame's first record, or else the body again.
fn message(body: Value) -> Value {
    let content = Some(&body["data"][0]).filter(|record| record.is_object()).unwrap_or(&body);
    json!({"content": content, "body": body})
}

/// A body as a value: the frame in it, or else its text.
fn decode(bytes: &[u8]) -> Value {
    match decode_body(bytes) {
        Some((_, frame)) => frame,
        None if bytes.is_empty() => Value::Null,
        None => String::from_utf8_lossy(bytes).into(),
    }
}

fn headers(headers: &hyper::HeaderMap) -> Value {
    headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()))).collect()
}
