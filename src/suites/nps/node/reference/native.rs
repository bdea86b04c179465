//! The `native-server` role: the server's side of the NCP handshake (NPS-1 §2.6).

use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::nwp::{self, Refusal};
use super::{Error, tcp};
use crate::suites::nps::ncp::frame::Tier as TierBits;
use crate::suites::nps::ncp::handshake::{self, Server};
use crate::suites::nps::ncp::negotiation::{Offer, negotiate};
use crate::suites::nps::node::wire::frame::{Arriving, PREAMBLE, Tier, kind};

#[derive(Deserialize)]
pub(super) struct Config {
    pub nid: String,
    #[serde(flatten)]
    pub server: Server,
}

pub(super) async fn start(config: Config) -> Result<Value, Error> {
    let config = Arc::new(config);
    let address = tcp::serve(move |mut stream| {
        let config = config.clone();
        async move {
            if accept(&mut stream, &config).await?.is_some() {
                // This role has nothing to say after the handshake.
                tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
            }
            tcp::close(stream).await
        }
    });
    Ok(json!({"ncp": address.await?}))
}

/// Performs the handshake, and gives the session's encoding. With `None`, the connection is to be closed.
pub(super) async fn accept(stream: &mut TcpStream, config: &Config) -> io::Result<Option<Tier>> {
    // §2.6.2: until it has sent a valid Hello, a peer is told nothing.
    let Some((hello, _)) = read_opening(stream, &config.server).await else { return Ok(None) };
    match answer(config, &hello) {
        Ok((tier, caps)) => tcp::send(stream, tier, caps).await.map(|()| Some(tier)),
        Err(refusal) => tcp::send(stream, Tier::Json, refusal.to_frame()).await.map(|()| None),
    }
}

/// The session's encoding, and the CapsFrame that says so.
pub(super) fn answer(config: &Config, hello: &Offer) -> Result<(Tier, Value), Refusal> {
    let refusal = |rejection| Refusal::new(rejection, "the Hello has too little in common with this server");
    let session = json!(negotiate(&offer(&config.server), hello).map_err(refusal)?);
    // §2.6.2 has the terms beside `node_id`, and §4.4 has them in `data`. Clients read either.
    let mut caps = nwp::caps("nps:system:caps", session.clone());
    for (name, term) in session.as_object().into_iter().flatten() {
        caps[name] = term.clone();
    }
    caps["node_id"] = json!(config.nid);
    caps["caps"] = json!([]);
    Ok((Tier::deserialize(&session["negotiated_encoding"]).unwrap_or_default(), caps))
}

/// The Hello and the size of its payload, if it and the preamble are valid and in time.
pub(super) async fn read_opening(stream: &mut TcpStream, server: &Server) -> Option<(Offer, usize)> {
    let limit = |configured: Option<u64>, default| Duration::from_millis(configured.unwrap_or(default));
    let mut preamble = [0; PREAMBLE.len()];
    let preamble_limit = limit(server.preamble_timeout_ms, handshake::DEFAULT_PREAMBLE_TIMEOUT_MS);
    timeout(preamble_limit, stream.read_exact(&mut preamble)).await.ok()?.ok()?;
    if preamble != *PREAMBLE {
        return None;
    }
    let hello_limit = limit(server.hello_timeout_ms, handshake::DEFAULT_HELLO_TIMEOUT_MS);
    timeout(hello_limit, read_hello(stream, server)).await.ok()?
}

async fn read_hello(stream: &mut TcpStream, server: &Server) -> Option<(Offer, usize)> {
    let arriving = Arriving::begin(stream).await.ok()??;
    let header = arriving.header;
    let plain_json = header.flags.tier == TierBits::Json && !header.flags.enc && !header.flags.ext;
    let fits = u64::from(header.payload_len)
        <= server.max_hello_payload.unwrap_or(handshake::DEFAULT_MAX_HELLO_PAYLOAD);
    if header.frame_type != kind::HELLO || !plain_json || !fits {
        return None;
    }
    let hello = arriving.into_frame(stream).await.ok()?.payload;
    Offer::deserialize(&hello)
        .ok()
        .filter(|_| hello.is_object())
        .map(|offer| (offer, header.payload_len as usize))
}

fn offer(server: &Server) -> Offer {
    let server = server.clone();
    let all_versions = server.nps_version.is_none().then(|| "0.1".to_owned());
    Offer {
        nps_version: server.nps_version.unwrap_or_else(|| "0.11".into()),
        min_version: server.min_version.or(all_versions),
        supported_encodings: server
            .supported_encodings
            .unwrap_or_else(|| vec!["msgpack".into(), "json".into()]),
        supported_protocols: server.supported_protocols.unwrap_or_else(|| vec!["ncp".into(), "nop".into()]),
        max_frame_payload: server.max_frame_payload,
        ext_support: server.ext_support,
        max_concurrent_streams: server.max_concurrent_streams,
        e2e_enc_algorithms: None,
    }
}
