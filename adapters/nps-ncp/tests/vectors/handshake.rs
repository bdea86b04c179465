//! `ncp-native-server-handshake`, answered by the crate's three stages in the order of its own server.

use std::time::Duration;

use nps_core::frames::EncodingTier;
use nps_ncp::{
    HelloFrame, NcpHandshakeAction as Action, NcpHandshakeDecision, NcpHandshakeProfile, NcpServerOptions,
    evaluate_hello_header, evaluate_preamble, negotiate_handshake,
};
use serde::Deserialize;
use serde_json::{Value, json};
use vecrun::Invalid;

use crate::header::{self, Flags, Tier};

#[derive(Deserialize)]
pub struct Input {
    server: Server,
    transport: Transport,
    #[serde(default)]
    hello: Value,
}

/// What a vector leaves out keeps the crate's default.
#[derive(Deserialize)]
struct Server {
    min_version: Option<String>,
    nps_version: Option<String>,
    supported_encodings: Option<Vec<String>>,
    supported_protocols: Option<Vec<String>>,
    max_frame_payload: Option<u64>,
    ext_support: Option<bool>,
    max_concurrent_streams: Option<u64>,
    max_hello_payload: Option<u64>,
    preamble_timeout_ms: Option<u64>,
    hello_timeout_ms: Option<u64>,
}

#[derive(Deserialize)]
struct Transport {
    preamble_hex: String,
    preamble_elapsed_ms: u64,
    #[serde(flatten)]
    first_frame: Option<FirstFrame>,
}

#[derive(Deserialize)]
struct FirstFrame {
    first_frame_type: String,
    #[serde(with = "Tier")]
    first_frame_tier: EncodingTier,
    first_frame_encrypted: bool,
    first_frame_extended: bool,
    hello_payload_length: u64,
    hello_elapsed_ms: u64,
}

pub fn answer(Input { server, transport, hello }: Input) -> Result<Value, Invalid> {
    // `NcpServer` drops the connection, writing nothing, when it cannot read the header or the Hello.
    let unreadable = || Ok(json!({"action": "silent_close", "emit_error": false}));
    let options = server.into_options();

    let elapsed = Duration::from_millis(transport.preamble_elapsed_ms);
    let decision =
        evaluate_preamble(&hex::decode(transport.preamble_hex)?, elapsed, options.preamble_read_timeout);
    let (Action::Continue, Some(frame)) = (decision.action, transport.first_frame) else {
        return Ok(output(decision));
    };

    let frame_type = u8::from_str_radix(frame.first_frame_type.trim_start_matches("0x"), 16)?;
    let flags = Flags {
        ext: frame.first_frame_extended,
        enc: frame.first_frame_encrypted,
        r#final: true,
        tier: frame.first_frame_tier,
    };
    let Ok(header) = header::build(frame_type, &flags, frame.hello_payload_length) else {
        return unreadable();
    };
    let elapsed = Duration::from_millis(frame.hello_elapsed_ms);
    let decision =
        evaluate_hello_header(&header, elapsed, options.hello_read_timeout, options.max_hello_payload);
    if decision.action != Action::Continue {
        return Ok(output(decision));
    }

    match hello.as_object().map(HelloFrame::from_dict) {
        Some(Ok(hello)) => Ok(output(negotiate_handshake(&options.handshake_profile, &hello))),
        _ => unreadable(),
    }
}

impl Server {
    fn into_options(self) -> NcpServerOptions {
        let (options, profile) = (NcpServerOptions::default(), NcpHandshakeProfile::default());
        NcpServerOptions {
            max_hello_payload: self.max_hello_payload.unwrap_or(options.max_hello_payload),
            preamble_read_timeout: self
                .preamble_timeout_ms
                .map_or(options.preamble_read_timeout, Duration::from_millis),
            hello_read_timeout: self
                .hello_timeout_ms
                .map_or(options.hello_read_timeout, Duration::from_millis),
            handshake_profile: NcpHandshakeProfile {
                min_version: self.min_version.unwrap_or(profile.min_version),
                nps_version: self.nps_version.unwrap_or(profile.nps_version),
                supported_encodings: self.supported_encodings.unwrap_or(profile.supported_encodings),
                supported_protocols: self.supported_protocols.unwrap_or(profile.supported_protocols),
                max_frame_payload: self.max_frame_payload.unwrap_or(profile.max_frame_payload),
                ext_support: self.ext_support.unwrap_or(profile.ext_support),
                max_concurrent_streams: self.max_concurrent_streams.unwrap_or(profile.max_concurrent_streams),
            },
        }
    }
}

fn output(decision: NcpHandshakeDecision) -> Value {
    json!({
        "action": match decision.action {
            Action::Continue => "continue",
            Action::Accept => "accept",
            Action::SilentClose => "silent_close",
            Action::ErrorClose => "error_close",
        },
        "emit_error": decision.error.is_some(),
        "status": decision.status,
        "error": decision.error,
        "diagnostic_error": decision.diagnostic_error,
        "session_version": decision.session_version,
        "negotiated_encoding": decision.negotiated_encoding,
        "enabled_encodings": decision.enabled_encodings,
        "supported_protocols": decision.supported_protocols,
        "max_frame_payload": decision.max_frame_payload,
        "ext_support": decision.ext_support,
        "max_concurrent_streams": decision.max_concurrent_streams,
    })
}
