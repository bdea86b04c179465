//! A handshake vector, played as bytes against a live native-mode server (NPS-1 §2.6.2).

use std::{io, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use crate::{
    implementation::{Answer, Outcome},
    live::{self, Host, ScenarioPlayer, Stop, Try, loopback},
    suites::nps::{
        ncp::{
            frame::{Flags, Tier as TierBits},
            handshake::{
                DEFAULT_HELLO_TIMEOUT_MS, DEFAULT_MAX_HELLO_PAYLOAD, DEFAULT_PREAMBLE_TIMEOUT_MS, Server,
                Transport,
            },
        },
        node::wire::frame::{Frame, PREAMBLE, Tier, frame_bytes, kind},
    },
    support::json::present,
};

const NID: &str = "urn:nps:node:vecrun.test:native";
/// What the server's time-out is cut down to, where the vector misses it.
const SHORT_TIMEOUT_MS: u32 = 300;
/// How long the server then has to close.
const CLOSING_MS: u32 = 4000;
/// How soon a server must close after a wrong preamble (§2.6.1).
const BAD_PREAMBLE_MS: u32 = 500;
/// How often a wrong preamble is sent, so that one stall of a busy machine is not held against the server.
const BAD_PREAMBLE_TRIES: usize = 3;
/// However time is stretched, the wait ends this long before the default time-out, so that a server which
/// ignores the setting fails.
const MARGIN_MS: u64 = 1000;
/// What §2.6.1 lets a server write before it closes on a future major version.
const VERSION_DIAGNOSTIC: &[u8] = b"NPS-PREAMBLE-UNSUPPORTED-VERSION\n";
/// The members of the CapsFrame that a vector can expect.
const TERMS: [&str; 7] = [
    "session_version",
    "negotiated_encoding",
    "enabled_encodings",
    "supported_protocols",
    "max_frame_payload",
    "ext_support",
    "max_concurrent_streams",
];

#[derive(Deserialize)]
pub(super) struct Vector {
    #[serde(default)]
    server: Server,
    transport: Transport,
    /// A `null` is a payload too.
    #[serde(default, deserialize_with = "present")]
    hello: Option<Value>,
}

/// What the client does.
struct Client {
    bytes: Vec<u8>,
    /// Whether it then says that no more will come.
    hangs_up: bool,
    wait: Duration,
    /// How many connections the server gets to act within `wait`.
    tries: usize,
}

pub(super) fn answer(player: &ScenarioPlayer, mut vector: Vector) -> Try<Answer> {
    let client = vector.stage(player)?;
    let mut config = serde_json::to_value(&vector.server).map_err(Stop::error)?;
    config["nid"] = player.variables.get("IUT").cloned().unwrap_or(NID.into());
    let _turn = player.take_turn()?;
    if let Value::Object(settings) = &mut config {
        settings.retain(|_, setting| !setting.is_null());
    }
    let host = Host::start(player, "native-server", config)?;
    let output = live::runtime()?.block_on(client.observe(&host.endpoint("ncp")?));
    // A crash looks like a silent close, so every handshake is checked for one.
    host.stop(true)?;
    Ok(Answer {
        unobservable: vec!["/diagnostic_error".into()],
        ..Outcome::Output(output.map_err(Stop::error)?.to_string()).into()
    })
}

impl Vector {
    /// The client's part. A time-out that it is to miss is shortened in `self.server`.
    ///
    /// Whatever the vector leaves out is filled in soundly, so that a server which overlooks the
    /// vector's fault goes on to answer, and does not close for some other reason.
    fn stage(&mut self, player: &ScenarioPlayer) -> Try<Client> {
        let mut bytes = hex::decode(&self.transport.preamble_hex)
            .map_err(|error| Stop::error(format_args!("transport.preamble_hex: {error}")))?;
        bytes.truncate(PREAMBLE.len());

        let preamble_timeout = self.server.preamble_timeout_ms.unwrap_or(DEFAULT_PREAMBLE_TIMEOUT_MS);
        let hello_timeout = self.server.hello_timeout_ms.unwrap_or(DEFAULT_HELLO_TIMEOUT_MS);
        let is_preamble_late = self.transport.preamble_elapsed_ms >= preamble_timeout;
        let is_hello_late = self.transport.hello_elapsed_ms >= hello_timeout;
        let missed_default =
            if is_preamble_late { DEFAULT_PREAMBLE_TIMEOUT_MS } else { DEFAULT_HELLO_TIMEOUT_MS };
        let closing = player.scaled(CLOSING_MS).min(Duration::from_millis(missed_default - MARGIN_MS));
        let short_timeout = player.scaled(SHORT_TIMEOUT_MS).min(closing / 2).as_millis() as u64;
        // A time-out that the vector just meets must not be missed on a busy machine.
        let setting = |is_late, default| Some(if is_late { short_timeout } else { default });
        self.server.preamble_timeout_ms =
            setting(is_preamble_late, preamble_timeout.max(DEFAULT_PREAMBLE_TIMEOUT_MS));
        self.server.hello_timeout_ms = setting(is_hello_late, hello_timeout.max(DEFAULT_HELLO_TIMEOUT_MS));

        let hangs_up = !is_preamble_late && bytes.len() < PREAMBLE.len();
        let is_preamble_wrong = !is_preamble_late && !hangs_up && bytes != PREAMBLE;
        let limit = self.server.max_hello_payload.unwrap_or(DEFAULT_MAX_HELLO_PAYLOAD);
        let is_oversized = self.transport.hello_payload_length > limit;
        if is_preamble_late {
            bytes.truncate(PREAMBLE.len() - 1);
        } else if !hangs_up {
            bytes.extend(self.first_frame()?);
            if is_oversized {
                // §2.6.2: the header alone must be enough to refuse it.
                bytes.truncate(PREAMBLE.len() + Flags::from_byte(bytes[PREAMBLE.len() + 1]).header_len());
            }
            bytes.truncate(bytes.len() - usize::from(is_hello_late));
        }
        let (wait, tries) = if is_preamble_wrong {
            (player.scaled(BAD_PREAMBLE_MS).min(closing), BAD_PREAMBLE_TRIES)
        } else if is_preamble_late || is_hello_late || is_oversized {
            (closing, 1)
        } else {
            (player.timeout(), 1)
        };
        Ok(Client { bytes, hangs_up, wait, tries })
    }

    fn first_frame(&self) -> Try<Vec<u8>> {
        let transport = &self.transport;
        let (tier, tier_bits) = match transport.first_frame_tier.as_deref() {
            None | Some("json") => (Tier::Json, TierBits::Json),
            Some("msgpack") => (Tier::Msgpack, TierBits::Msgpack),
            Some("binary_vector.v1") => (Tier::Json, TierBits::BinaryVector),
            Some(_) => (Tier::Json, TierBits::Reserved),
        };
        let sound_hello = json!({
            "nps_version": self.server.nps_version.as_deref().unwrap_or("0.11"),
            "supported_encodings": ["json"],
            "supported_protocols": ["ncp"],
        });
        let mut payload = tier.encode(self.hello.as_ref().unwrap_or(&sound_hello)).map_err(Stop::error)?;

        let unplayable = |why| Stop::Unsupported(format!("the vector cannot be put on the wire: {why}"));
        let limit = self.server.max_hello_payload.unwrap_or(DEFAULT_MAX_HELLO_PAYLOAD);
        let declared = u16::try_from(transport.hello_payload_length);
        let declared = declared.map_err(|_| unplayable("its Hello is longer than a plain header can say"))?;
        if tier == Tier::Json {
            payload.resize(payload.len().max(declared.into()), b' ');
        }
        if self.hello.is_some() && u64::from(declared) <= limit && payload.len() as u64 > limit {
            return Err(unplayable(
                "its Hello is longer than its hello_payload_length and the server's limit",
            ));
        }

        let flags = Flags {
            ext: transport.first_frame_extended,
            enc: transport.first_frame_encrypted,
            is_final: true,
            tier: tier_bits,
        };
        frame_bytes(transport.first_frame_type.map_or(kind::HELLO, |byte| byte.0), flags, payload)
            .map_err(Stop::error)
    }
}

impl Client {
    /// What the server did, in the shape of a vector's expectation.
    async fn observe(self, endpoint: &str) -> io::Result<Value> {
        let mut output = Value::Null;
        for _ in 0..self.tries {
            let mut stream = BufReader::new(loopback::connect(endpoint).await?);
            output = json!({"action": "left open without an answer", "emit_error": false});
            let unanswered = output.clone();
            timeout(self.wait, self.converse(&mut stream, &mut output)).await.ok();
            if output != unanswered {
                break;
            }
        }
        Ok(output)
    }

    /// Writes to `output` as it learns, since the server may leave it waiting at any point.
    async fn converse(&self, stream: &mut BufReader<TcpStream>, output: &mut Value) {
        // The server may well close before it has read everything.
        if stream.write_all(&self.bytes).await.is_ok() && self.hangs_up {
            stream.shutdown().await.ok();
        }
        let names_a_version = self.bytes.starts_with(b"NPS/") && !self.bytes.starts_with(b"NPS/1.");
        if names_a_version && stream.fill_buf().await.is_ok_and(|bytes| bytes.starts_with(VERSION_DIAGNOSTIC))
        {
            stream.consume(VERSION_DIAGNOSTIC.len());
        }
        if is_closed(stream).await {
            output["action"] = "silent_close".into();
            return;
        }
        output["action"] = "sent bytes that are neither a CapsFrame nor an ErrorFrame".into();
        let Ok(Some(frame)) = Frame::read(stream).await else { return };
        let (action, members) = match frame.kind {
            kind::CAPS if !names_the_server(&frame.payload) => {
                ("sent a CapsFrame without `node_id` or `caps`", &TERMS[..])
            }
            kind::CAPS => ("accept", &TERMS[..]),
            kind::ERROR => ("sent an ErrorFrame and did not close", &["status", "error"][..]),
            _ => return,
        };
        *output = members.iter().filter_map(|name| Some((*name, frame.payload.get(name)?.clone()))).collect();
        output["emit_error"] = (frame.kind == kind::ERROR).into();
        output["action"] = action.into();
        if frame.kind == kind::ERROR && is_closed(stream).await {
            output["action"] = "error_close".into();
        }
    }
}

/// §2.6.2 requires both members, though no vector expects them.
fn names_the_server(caps: &Value) -> bool {
    caps["node_id"].as_str().is_some_and(|nid| !nid.is_empty())
        && caps["caps"].as_array().is_some_and(|names| names.iter().all(Value::is_string))
}

/// Waits for a byte or a close. Closing with bytes unread resets the connection, which counts.
async fn is_closed(stream: &mut BufReader<TcpStream>) -> bool {
    stream.fill_buf().await.map_or(true, <[u8]>::is_empty)
}
