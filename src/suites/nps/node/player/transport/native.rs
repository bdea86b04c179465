//! Native-mode NCP connections, over TCP or TLS 1.3.

use std::{io, sync::Arc};

use rustls::{ClientConfig, RootCertStore, crypto::ring, pki_types::ServerName, version::TLS13};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::mpsc::UnboundedReceiver,
};
use tokio_rustls::TlsConnector;

use super::message;
use crate::{
    Invalid,
    suites::nps::node::{
        player::{
            identity::{Identities, Issuer},
            inbox::Inbox,
        },
        wire::{
            frame::{Frame, PREAMBLE},
            loopback,
        },
    },
};

/// A `connect` step's `tls`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    #[serde(default)]
    alpn: Vec<String>,
    /// The NID of the client's certificate, if it has one.
    certificate: Option<String>,
    #[serde(default)]
    issuer: Issuer,
}

impl Tls {
    pub fn connector(self, identities: Identities) -> Result<TlsConnector, Invalid> {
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
                let (certificate, key) = identities.client_certificate(&nid, self.issuer)?;
                builder.with_client_auth_cert(vec![certificate], key)?
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = self.alpn.into_iter().map(String::into_bytes).collect();
        Ok(Arc::new(config).into())
    }
}

/// Connects, sends the preamble and then `outgoing`, and delivers what comes until the peer closes.
pub async fn connect(
    endpoint: &str,
    tls: Option<TlsConnector>,
    outgoing: UnboundedReceiver<Vec<u8>>,
    inbox: &Inbox,
) -> io::Result<()> {
    let stream = loopback::connect(endpoint).await?;
    let Some(tls) = tls else { return converse(stream, outgoing, inbox).await };
    let stream = tls.connect(ServerName::try_from("localhost").map_err(io::Error::other)?, stream).await?;
    // The client offers no other version.
    inbox.push(json!({"tls": {"version": "1.3", "alpn": stream.get_ref().1.alpn_protocol().map(String::from_utf8_lossy)}}));
    converse(stream, outgoing, inbox).await
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite,
    mut outgoing: UnboundedReceiver<Vec<u8>>,
    inbox: &Inbox,
) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let write = async {
        let mut next = Some(PREAMBLE.to_vec());
        while let Some(bytes) = next {
            if writer.write_all(&bytes).await.is_err() || writer.flush().await.is_err() {
                break;
            }
            next = outgoing.recv().await;
        }
        // Why a write failed is for the reader to find: a TLS alert may be waiting there.
        std::future::pending().await
    };
    let read = async {
        while let Some(frame) = Frame::read(&mut reader).await? {
            inbox.push(frame_message(frame));
        }
        Ok(())
    };
    tokio::select! { ended = read => ended, never = write => never }
}

pub(super) fn frame_message(frame: Frame) -> Value {
    let mut message = message(frame.payload);
    message["frame"] = format!("0x{:02X}", frame.kind).into();
    message["encoding"] = json!(frame.tier);
    message
}

/// The TLS alert with which the peer ended the connection, if it did so.
pub fn alert(error: &io::Error) -> Option<u8> {
    match error.get_ref()?.downcast_ref()? {
        rustls::Error::AlertReceived(alert) => Some((*alert).into()),
        _ => None,
    }
}
