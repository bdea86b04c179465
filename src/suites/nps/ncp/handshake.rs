//! A native server's admission of a connection: preamble, first frame, negotiation (NCP §2.6.1, §2.6.2).

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{
    errors,
    frame::{self, Byte, Tier},
    negotiation::{Offer, Session, negotiate},
};
use crate::{Invalid, suites::nps::common::Rejection};

/// The bytes with which a client opens a native connection.
pub(crate) const PREAMBLE: &[u8; 8] = b"NPS/1.0\n";
pub(crate) const DEFAULT_PREAMBLE_TIMEOUT_MS: u64 = 10_000;
pub(crate) const DEFAULT_HELLO_TIMEOUT_MS: u64 = 5_000;
pub(crate) const DEFAULT_MAX_HELLO_PAYLOAD: u64 = 65_535;

/// Decides what a native-mode server does with a new connection (NCP §2.6.1, §2.6.2).
///
/// The stages are the preamble, the first frame's header, its payload and the negotiation. The first to
/// fail decides, and what only later stages need may be left out. A read that takes exactly its time
/// limit has timed out. A malformed version and a zero limit give `NCP-VERSION-INCOMPATIBLE`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Input {
    /// How the server is configured.
    #[serde(default)]
    pub(crate) server: Server,
    /// What arrived, and when.
    pub(crate) transport: Transport,
    /// The first frame's payload. Anything but a well-typed HelloFrame closes the connection silently.
    #[serde(default, deserialize_with = "payload")]
    #[schemars(with = "Option<Offer>")]
    pub(crate) hello: Option<Payload>,
}

/// A server's profile and its bounds on reading.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Server {
    /// The highest version, as `major.minor`. Negotiation needs it.
    pub(crate) nps_version: Option<String>,
    /// The lowest version. Default: `nps_version`.
    pub(crate) min_version: Option<String>,
    /// The enabled encoding tokens. Negotiation needs them.
    pub(crate) supported_encodings: Option<Vec<String>>,
    /// The protocols served. Negotiation needs them.
    pub(crate) supported_protocols: Option<Vec<String>>,
    /// The largest payload of a session, in bytes. Default: 65535.
    pub(crate) max_frame_payload: Option<u32>,
    /// Whether extended headers are understood. Default: `false`.
    pub(crate) ext_support: Option<bool>,
    /// The most streams open at once. Default: 32.
    pub(crate) max_concurrent_streams: Option<u32>,
    /// The largest Hello payload, in bytes. Default: 65535.
    pub(crate) max_hello_payload: Option<u64>,
    /// The time allowed for the preamble. Default: 10000.
    pub(crate) preamble_timeout_ms: Option<u64>,
    /// The time allowed for the whole first frame, after the preamble. Default: 5000.
    pub(crate) hello_timeout_ms: Option<u64>,
}

/// What the server read from the connection.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub(crate) struct Transport {
    /// All that arrived for the preamble. Only the first eight bytes count.
    pub(crate) preamble_hex: String,
    /// How long that read took.
    #[serde(default)]
    pub(crate) preamble_elapsed_ms: u64,
    /// The first frame's type.
    pub(crate) first_frame_type: Option<Byte>,
    /// Its encoding: `json` (the default), `msgpack`, `binary_vector.v1` or `reserved`.
    pub(crate) first_frame_tier: Option<String>,
    /// Its ENC flag.
    #[serde(default)]
    pub(crate) first_frame_encrypted: bool,
    /// Its EXT flag.
    #[serde(default)]
    pub(crate) first_frame_extended: bool,
    /// The payload length in its header.
    #[serde(default)]
    pub(crate) hello_payload_length: u64,
    /// How long reading its header and payload took.
    #[serde(default)]
    pub(crate) hello_elapsed_ms: u64,
}

/// The first frame's payload. A client can send anything, so a malformed one is not an invalid input.
#[derive(Debug)]
pub(super) enum Payload {
    Hello(Offer),
    Malformed,
}

fn payload<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Payload>, D::Error> {
    let text = <&RawValue>::deserialize(deserializer)?;
    // serde would also fill a struct from an array.
    let hello = serde_json::from_str(text.get()).ok().filter(|_| text.get().starts_with('{'));
    Ok(Some(hello.map_or(Payload::Malformed, Payload::Hello)))
}

/// What becomes of the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    /// The server sends a CapsFrame, and the session is established.
    Accept,
    /// The server closes without writing a frame.
    SilentClose,
    /// The server sends an ErrorFrame and closes.
    ErrorClose,
}

/// The server's decision: with the session's terms for `accept`, and the error for `error_close`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub(super) struct Output {
    /// What becomes of the connection.
    pub(crate) action: Action,
    /// Whether an ErrorFrame is sent.
    pub(crate) emit_error: bool,
    /// The code that the server logs, and does not send, for a wrong preamble.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diagnostic_error: Option<&'static str>,
    #[serde(flatten)]
    pub(crate) rejection: Option<Rejection>,
    #[serde(flatten)]
    pub(crate) session: Option<Session>,
}

const SILENT_CLOSE: Output = Output {
    action: Action::SilentClose,
    emit_error: false,
    diagnostic_error: None,
    rejection: None,
    session: None,
};

impl From<Result<Session, Rejection>> for Output {
    fn from(negotiated: Result<Session, Rejection>) -> Self {
        let (action, session, rejection) = match negotiated {
            Ok(session) => (Action::Accept, Some(session), None),
            Err(rejection) => (Action::ErrorClose, None, Some(rejection)),
        };
        Self { action, emit_error: rejection.is_some(), diagnostic_error: None, rejection, session }
    }
}

pub(super) fn evaluate(Input { server, transport, hello }: Input) -> Result<Output, Invalid> {
    if let Some(close) = refuse_preamble(&server, &transport)? {
        return Ok(close);
    }
    if !admits_first_frame(&server, &transport)? {
        return Ok(SILENT_CLOSE);
    }
    Ok(match needed(hello, "hello")? {
        Payload::Hello(client) => negotiate(&server.into_offer()?, &client).into(),
        Payload::Malformed => SILENT_CLOSE,
    })
}

/// §2.6.1. A read that timed out or ended early compared nothing, so it has no diagnostic.
fn refuse_preamble(server: &Server, transport: &Transport) -> Result<Option<Output>, Invalid> {
    let received = hex::decode(&transport.preamble_hex)
        .map_err(|error| Invalid::new(format_args!("transport.preamble_hex: {error}")))?;
    let timeout = server.preamble_timeout_ms.unwrap_or(DEFAULT_PREAMBLE_TIMEOUT_MS);
    Ok(match received.first_chunk().filter(|_| transport.preamble_elapsed_ms < timeout) {
        Some(PREAMBLE) => None,
        Some(_) => Some(Output { diagnostic_error: Some(errors::PREAMBLE_INVALID.error), ..SILENT_CLOSE }),
        None => Some(SILENT_CLOSE),
    })
}

/// §2.6.2, boundaries 3 to 5.
fn admits_first_frame(server: &Server, transport: &Transport) -> Result<bool, Invalid> {
    Ok(transport.hello_elapsed_ms < server.hello_timeout_ms.unwrap_or(DEFAULT_HELLO_TIMEOUT_MS)
        && needed(transport.first_frame_type, "transport.first_frame_type")? == frame::HELLO
        && transport.first_frame_tier.as_ref().is_none_or(|tier| tier == Tier::Json.token())
        && !transport.first_frame_encrypted
        && !transport.first_frame_extended
        && transport.hello_payload_length <= server.max_hello_payload.unwrap_or(DEFAULT_MAX_HELLO_PAYLOAD))
}

impl Server {
    fn into_offer(self) -> Result<Offer, Invalid> {
        Ok(Offer {
            nps_version: needed(self.nps_version, "server.nps_version")?,
            min_version: self.min_version,
            supported_encodings: needed(self.supported_encodings, "server.supported_encodings")?,
            supported_protocols: needed(self.supported_protocols, "server.supported_protocols")?,
            max_frame_payload: self.max_frame_payload,
            ext_support: self.ext_support,
            max_concurrent_streams: self.max_concurrent_streams,
            e2e_enc_algorithms: None,
        })
    }
}

fn needed<T>(value: Option<T>, name: &str) -> Result<T, Invalid> {
    value.ok_or_else(|| Invalid::new(format_args!("`{name}` is missing, and the handshake gets that far")))
}

/// What vectors cannot say: that a field is absent, or that an input has no answer.
#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn answer(input: &Value) -> Result<Output, Invalid> {
        evaluate(serde_json::from_str(&input.to_string())?)
    }

    #[test]
    fn a_short_or_late_preamble_has_no_diagnostic() {
        for (bytes, elapsed) in [("474554", 1), ("474554202f204854", 10_000)] {
            let input = json!({"transport": {"preamble_hex": bytes, "preamble_elapsed_ms": elapsed}});
            assert_eq!(answer(&input), Ok(SILENT_CLOSE));
        }
    }

    #[test]
    fn a_stage_that_is_reached_needs_its_input() {
        let preamble = hex::encode(PREAMBLE);
        let transport = json!({"preamble_hex": preamble, "first_frame_type": 6});
        let hello = json!({"nps_version": "0.11", "supported_encodings": [], "supported_protocols": []});
        for (input, complaint) in [
            (json!({"transport": {"preamble_hex": "NPS/1.0"}}), "transport.preamble_hex"),
            (json!({"transport": {"preamble_hex": preamble}}), "`transport.first_frame_type`"),
            (json!({"transport": {"preamble_hex": preamble, "first_frame_type": 262}}), "a byte"),
            (json!({"transport": {"preamble_hex": preamble, "first_frame_type": "6"}}), "a byte"),
            (json!({"transport": transport}), "`hello`"),
            (json!({"transport": transport, "hello": hello}), "`server.nps_version`"),
        ] {
            let error = answer(&input).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
