//! What NPS adds to the scenario player, as the two bindings in `docs/protocols/` state it.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{grpc::Grpc, identity::Identities, native};
use crate::{
    live::{
        Binding, Stop, Try,
        http::{self, Bodies, Encoded},
    },
    suites::nps::node::wire::{
        frame::Tier,
        http::{decode_body, encode_body},
    },
};

pub(super) fn binding() -> Binding {
    let functions = super::functions::ALL.into_iter();
    functions
        .fold(Binding::default(), |binding, (name, function)| binding.function(name, function))
        .role("anchor", &["single-anchor", "multi-anchor"])
        .role("registry", &[])
        .role("ingress", &[])
        .role("bridge", &[])
        .role("service", &[])
        .role("worker", &[])
        .role("native-server", &[])
        .role("host", &[])
        .control("describe", &[])
        .control("echo", &["frame"])
        .control("handover", &["successor"])
        .control("lease_lost", &["successor", "epoch"])
        .control("quorum", &["available"])
        .control("task_status", &["task_id"])
        .transport::<Grpc>("grpc")
        .transport::<native::Connect>("connect")
        .mock("ncp", |stream, mock| Box::pin(native::serve(stream, mock)))
        .bodies(Frames)
        .function("$key", |scope, nid| Ok(Identities::of(scope).public_key(&typed::<String>(nid)?)?.into()))
        .function("$keys", |scope, nids| Ok(Identities::of(scope).public_keys(typed::<Vec<_>>(nids)?)?))
        .function("$signed", |scope, frame| Ok(Identities::of(scope).sign(typed(frame)?)?))
        .prepare(|scope, folder| {
            scope.set("pki", Identities::of(scope).write_server_files(folder)?);
            Ok(())
        })
}

fn typed<T: DeserializeOwned>(argument: Value) -> Try<T> {
    serde_json::from_value(argument).map_err(Stop::error)
}

/// The encoding of this name. The implementation may have negotiated it, so a wrong one is its failure.
pub(super) fn tier(name: &str) -> Try<Tier> {
    serde_json::from_value(name.into()).map_err(|error| Stop::Unmet(format!("the encoding: {error}")))
}

/// A message with its `body`, and as `content` a CapsFrame's first record, or else the body again.
pub(super) fn message(body: Value, tier: Option<Tier>) -> Value {
    let content = Some(&body["data"][0]).filter(|record| record.is_object()).unwrap_or(&body);
    json!({"content": content, "body": body, "encoding": tier})
}

/// NWP frames in HTTP bodies (NPS-2 §9.1).
pub(super) struct Frames;

impl Bodies for Frames {
    fn encode(&self, body: &Value, encoding: &str) -> Try<Encoded> {
        let headers =
            vec![("content-type", "application/nwp-frame".into()), ("x-nwp-encoding", encoding.into())];
        Ok((headers, encode_body(tier(encoding)?, body).map_err(Stop::error)?))
    }

    fn decode(&self, bytes: &[u8]) -> Value {
        match decode_body(bytes) {
            Some((tier, frame)) => message(frame, Some(tier)),
            None => message(http::text(bytes), None),
        }
    }

    /// NPS-2 §8.1 has a frame in base64, and SDKs send JSON.
    fn decode_event(&self, data: &[u8]) -> Value {
        self.decode(STANDARD.decode(data).as_deref().unwrap_or(data))
    }
}
