//! Native-mode NCP connections, over TCP or TLS 1.3.

use std::{io, sync::Arc};

use rustls::{ClientConfig, RootCertStore, crypto::ring, pki_types::ServerName, version::TLS13};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite},
    net::TcpStream,
};
use tokio_rustls::TlsConnector;

use super::{
    binding::{message, tier},
    identity::{Identities, Issuer, Validity},
    older_tls,
};
use crate::{
    Invalid,
    live::{Inbox, Mock, Outgoing, Play, Stop, Transport, Try, loopback},
    suites::nps::{
        ncp::frame::{Flags, Tier as TierBits},
        node::wire::frame::{Frame, PREAMBLE, Tier, frame_bytes},
    },
};

/// Opens a channel of NCP frames to this address, and sends the preamble.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Connect {
    connect: String,
    /// `alpn`, the NID of the client's `certificate`, its `issuer` (`trusted`, `untrusted` or `self`) and its
    /// `validity` (`current`, `past` or `future`). With `version` 1.2, only a ClientHello is sent.
    tls: Option<Value>,
}

impl Transport for Connect {
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try {
        let scope = play.scope();
        let endpoint = scope.text(&self.connect)?;
        loopback::address(&endpoint).map_err(Stop::error)?;
        let tls = self.tls.as_ref().map(|tls| scope.typed::<Tls>(tls)).transpose()?;
        if let Some(Tls { version: Version::Older, alpn, .. }) = tls {
            let offer = |inbox, _| async move { older_tls::offer(&endpoint, &alpn, &inbox).await };
            return play.connect(name, encode, offer);
        }
        let tls = tls.map(|tls| tls.connector(Identities::of(scope))).transpose()?;
        play.connect(name, encode, |inbox, outgoing| async move {
            match connect(&endpoint, tls, outgoing, &inbox).await {
                Err(error) if let Some(alert) = alert(&error) => {
                    inbox.end(json!({"reason": error.to_string(), "alert": alert}));
                    Ok(())
                }
                ended => ended,
            }
        })
    }
}

fn encode(payload: Value, encoding: Option<&str>) -> Try<Vec<u8>> {
    if encoding == Some("json-extended") {
        let Frame { kind, payload, .. } = Frame::new(Tier::Json, payload).map_err(Stop::error)?;
        let flags = Flags { ext: true, enc: false, is_final: true, tier: TierBits::Json };
        return frame_bytes(kind, flags, payload.to_string().into()).map_err(Stop::error);
    }
    let tier = encoding.map(tier).transpose()?.unwrap_or_default();
    Frame::new(tier, payload).and_then(|frame| frame.to_bytes()).map_err(Stop::error)
}

/// Serves one connection to an `ncp` mock.
pub(super) async fn serve(mut stream: TcpStream, mock: Arc<Mock>) -> io::Result<()> {
    let mut preamble = [0; PREAMBLE.len()];
    stream.read_exact(&mut preamble).await?;
    mock.record(json!({"preamble": String::from_utf8_lossy(&preamble)}));
    while let Some(frame) = Frame::read(&mut stream).await? {
        for payload in mock.answer(frame_message(frame)).await? {
            Frame::new(Tier::Json, payload)?.write(&mut stream).await?;
        }
    }
    Ok(())
}

/// A `connect` step's `tls`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tls {
    #[serde(default)]
    alpn: Vec<String>,
    /// The NID of the client's certificate, if it has one.
    certificate: Option<String>,
    #[serde(default)]
    issuer: Issuer,
    #[serde(default)]
    validity: Validity,
    #[serde(default)]
    version: Version,
}

#[derive(Default, Deserialize)]
enum Version {
    #[serde(rename = "1.2")]
    Older,
    #[default]
    #[serde(rename = "1.3")]
    Current,
}

impl Tls {
    fn connector(self, identities: Identities) -> Result<TlsConnector, Invalid> {
        let mut roots = RootCertStore::empty();
        roots.add(identities.trust_anchor()?)?;
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, which loopback tests do not need"
        )]
        let builder = ClientConfig::builder_with_provider(ring::default_provider().into())
            .with_protocol_versions(&[&TLS13])?
            .with_root_certificates(roots);
        let mut config = match self.certificate {
            Some(nid) => {
                let (certificate, key) = identities.client_certificate(&nid, self.issuer, self.validity)?;
                builder.with_client_auth_cert(vec![certificate], key)?
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = self.alpn.into_iter().map(String::into_bytes).collect();
        Ok(Arc::new(config).into())
    }
}

/// Connects, sends the preamble and then `outgoing`, and delivers what comes until the peer closes.
async fn connect(
    endpoint: &str,
    tls: Option<TlsConnector>,
    outgoing: Outgoing,
    inbox: &Inbox,
) -> io::Result<()> {
    let stream = loopback::connect(endpoint).await?;
    let Some(tls) = tls else { return converse(stream, outgoing, inbox).await };
    let stream = tls.connect(ServerName::try_from("localhost").map_err(io::Error::other)?, stream).await?;
    // The client offers no other version.
    inbox.push(json!({"tls": {"version": "1.3", "alpn": stream.get_ref().1.alpn_protocol().map(String::from_utf8_lossy)}}));
    converse(stream, outgoing, inbox).await
}

async fn converse(stream: impl AsyncRead + AsyncWrite, outgoing: Outgoing, inbox: &Inbox) -> io::Result<()> {
    let (mut reader, writer) = tokio::io::split(stream);
    let read = async {
        while let Some(frame) = Frame::read(&mut reader).await? {
            inbox.push(frame_message(frame));
        }
        Ok(())
    };
    tokio::select! { ended = read => ended, never = outgoing.write_to(PREAMBLE, writer) => match never {} }
}

fn frame_message(frame: Frame) -> Value {
    let mut message = message(frame.payload, Some(frame.tier));
    message["frame"] = format!("0x{:02X}", frame.kind).into();
    message
}

/// The TLS alert with which the peer ended the connection, if it did so.
fn alert(error: &io::Error) -> Option<u8> {
    match error.get_ref()?.downcast_ref()? {
        rustls::Error::AlertReceived(alert) => Some((*alert).into()),
        _ => None,
    }
}
