//! The `ingress` role: ends TLS, binds the session to the certificate's NID, and relays (NPS-RFC-0006 §6).

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use rustls::server::{Acceptor, WebPkiClientVerifier};
use rustls::{RootCertStore, ServerConfig};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio_rustls::{LazyConfigAcceptor, server::TlsStream};
use x509_parser::extensions::GeneralName;

use super::fault::{AnyIssuer, Fault};
use super::nwp::Refusal;
use super::{Error, tcp};
use crate::live::loopback;
use crate::suites::nps::common::Nid;
use crate::suites::nps::ncp::errors::NID_MISMATCH;
use crate::suites::nps::node::wire::frame::{ALPN, Arriving, Frame, PREAMBLE, Tier, kind};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// A plaintext record with the fatal alert 120, `no_application_protocol` (RFC 8446 §5.1, §6).
const NO_APPLICATION_PROTOCOL: [u8; 7] = [21, 3, 3, 0, 2, 2, 120];

#[derive(Deserialize)]
pub(super) struct Config {
    certificate: PathBuf,
    private_key: PathBuf,
    trust_anchor: PathBuf,
    backend: String,
}

pub(super) async fn start(config: Config) -> Result<Value, Error> {
    loopback::address(&config.backend)?;
    let tls = Arc::new(tls_config(&config)?);
    let address = tcp::serve(move |stream| session(stream, tls.clone(), config.backend.clone())).await?;
    Ok(json!({"tls": address}))
}

fn tls_config(config: &Config) -> Result<ServerConfig, Error> {
    let certificates = |path: &Path| CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>();
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, which a node on loopback does not need"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut roots = RootCertStore::empty();
    for root in certificates(&config.trust_anchor)? {
        roots.add(root)?;
    }
    let mut clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
    let lax = [Fault::ClientCertificateOptional, Fault::AnonymousClientKept, Fault::AnonymousHelloForwarded];
    if lax.into_iter().any(Fault::is_on) {
        clients = clients.allow_unauthenticated();
    }
    let mut clients = clients.build()?;
    if Fault::AnyIssuerTrusted.is_on() {
        clients = Arc::new(AnyIssuer(clients));
    }
    let mut tls = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_client_cert_verifier(clients)
        .with_single_cert(
            certificates(&config.certificate)?,
            PrivateKeyDer::from_pem_file(&config.private_key)?,
        )?;
    if !Fault::AlpnIgnored.is_on() {
        tls.alpn_protocols = vec![ALPN.to_vec()];
    }
    Ok(tls)
}

async fn session(stream: TcpStream, tls: Arc<ServerConfig>, backend: String) -> io::Result<()> {
    let Some(client) = tokio::time::timeout(HANDSHAKE_LIMIT, handshake(stream, tls)).await?? else {
        return Ok(());
    };
    let nid = client.get_ref().1.peer_certificates().and_then(|chain| subject_nid(chain.first()?));
    if nid.is_none() && Fault::AnonymousClientKept.is_on() {
        std::future::pending::<()>().await;
    }
    let (mut from_backend, mut to_backend) = loopback::connect(&backend).await?.into_split();
    let (mut from_client, to_client) = tokio::io::split(client);
    // Both directions write to the client, a whole frame at a time.
    let to_client = Mutex::new(to_client);

    let inward = async {
        if let Some(refusal) = forward(&mut from_client, &mut to_backend, nid.as_deref()).await? {
            tcp::send(&mut *to_client.lock().await, Tier::Json, refusal.to_frame()).await?;
            if Fault::SessionOutlivesMismatch.is_on() {
                std::future::pending::<()>().await;
            }
        }
        io::Result::Ok(())
    };
    let outward = async {
        while let Some((_, bytes)) = read_frame(&mut from_backend).await? {
            let mut to_client = to_client.lock().await;
            to_client.write_all(&bytes).await?;
            to_client.flush().await?;
        }
        io::Result::Ok(())
    };
    tokio::select! { ended = inward => ended?, ended = outward => ended? }
    drop((from_backend, to_backend));
    tcp::close(from_client.unsplit(to_client.into_inner())).await
}

/// rustls refuses a client that offers only other protocols. One that offers none is ours to refuse.
async fn handshake(
    stream: TcpStream,
    mut tls: Arc<ServerConfig>,
) -> io::Result<Option<TlsStream<TcpStream>>> {
    let mut opening = LazyConfigAcceptor::new(Acceptor::default(), stream).await?;
    let offered: Vec<_> = opening.client_hello().alpn().into_iter().flatten().map(<[u8]>::to_vec).collect();
    if offered.is_empty() && !Fault::AlpnOptional.is_on() {
        opening.io.write_all(&NO_APPLICATION_PROTOCOL).await?;
        return tcp::close(opening.io).await.map(|()| None);
    }
    let offers_tls_13 =
        || opening.client_hello().cipher_suites().iter().any(|suite| u16::from(*suite) >> 8 == 0x13);
    if Fault::OlderTlsAnswered.is_on() && !offers_tls_13() {
        return opening.io.write_all(&[22, 3, 3]).await.map(|()| None);
    }
    if Fault::AnyAlpnAccepted.is_on() {
        Arc::make_mut(&mut tls).alpn_protocols = offered;
    } else if Fault::AlpnUnconfirmed.is_on() && offered == [ALPN] {
        Arc::make_mut(&mut tls).alpn_protocols.clear();
    }
    opening.into_stream(tls).await.map(Some)
}

/// The NID among the certificate's alternative names (NPS-RFC-0002 §4.1).
fn subject_nid(certificate: &CertificateDer<'_>) -> Option<String> {
    let (_, certificate) = x509_parser::parse_x509_certificate(certificate).ok()?;
    certificate.subject_alternative_name().ok()??.value.general_names.iter().find_map(|name| match name {
        GeneralName::URI(uri) => Nid::parse(uri).map(|_| (*uri).to_owned()),
        _ => None,
    })
}

/// Passes the client's frames on, until they end or one claims an identity that is not the certificate's.
///
/// Each goes at once: the client sends its Ident only after the backend has answered its Hello.
async fn forward(
    client: &mut (impl AsyncRead + Unpin),
    backend: &mut (impl AsyncWrite + Unpin),
    certified_nid: Option<&str>,
) -> io::Result<Option<Refusal>> {
    let mut preamble = [0; PREAMBLE.len()];
    client.read_exact(&mut preamble).await?;
    if preamble != *PREAMBLE {
        return Ok(None);
    }
    backend.write_all(&preamble).await?;
    let (mut bound_nid, mut is_checking) = (certified_nid.map(String::from), !Fault::NidUnbound.is_on());
    while let Some((frame_type, bytes)) = read_frame(client).await? {
        let text = |name| Some(Frame::from_bytes(&bytes)?.payload[name].as_str()?.to_owned());
        if frame_type == kind::HELLO && Fault::NidComparedWithHello.is_on() {
            bound_nid = text("agent_id").or(bound_nid);
        }
        let is_bound = |(claimed, bound): (String, &String)| {
            claimed == *bound || (Fault::NidComparedByPrefix.is_on() && claimed.starts_with(bound))
        };
        let is_ident = frame_type == kind::IDENT;
        let impostor = is_ident && is_checking && !text("nid").zip(bound_nid.as_ref()).is_some_and(is_bound);
        is_checking &= !(is_ident && Fault::OnlyFirstIdentChecked.is_on());
        let withheld = match frame_type {
            kind::HELLO => Fault::HelloWithheld.is_on(),
            kind::IDENT => (impostor && !Fault::IdentForwardedFirst.is_on()) || Fault::IdentWithheld.is_on(),
            _ => false,
        };
        if !withheld {
            backend.write_all(&bytes).await?;
        }
        if certified_nid.is_none() && Fault::AnonymousHelloForwarded.is_on() {
            break;
        }
        if impostor {
            return Ok(Some(Refusal::new(NID_MISMATCH, "the IdentFrame's NID is not the certificate's")));
        }
    }
    Ok(None)
}

/// The next frame's type and bytes, header and all, so that it can be relayed whatever its encoding.
async fn read_frame(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<(u8, Vec<u8>)>> {
    let Some(arriving) = Arriving::begin(stream).await? else { return Ok(None) };
    Ok(Some((arriving.header.frame_type, arriving.into_bytes(stream).await?)))
}
