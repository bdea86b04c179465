//! Whether a server would speak TLS 1.2. Its answer to a ClientHello tells, so no TLS 1.2 stack is needed.

use std::io;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::live::{Inbox, loopback};

const HANDSHAKE: u8 = 22;
const CLIENT_HELLO: u8 = 1;
const VERSION: [u8; 2] = [3, 3];
/// ECDHE with ECDSA, as the server's certificate needs: AES-128-GCM, AES-256-GCM and ChaCha20-Poly1305.
const CIPHER_SUITES: [u8; 6] = [0xC0, 0x2B, 0xC0, 0x2C, 0xCC, 0xA9];

/// Offers TLS 1.2 alone, and delivers a `tls` message if the server goes on with the handshake.
pub(super) async fn offer(endpoint: &str, alpn: &[String], inbox: &Inbox) -> io::Result<()> {
    let mut stream = loopback::connect(endpoint).await?;
    stream.write_all(&client_hello(alpn)).await?;
    if stream.read_u8().await? == HANDSHAKE {
        inbox.push(json!({"tls": {"version": "1.2"}}));
    }
    Ok(())
}

/// RFC 5246 §7.4.1.2.
fn client_hello(alpn: &[String]) -> Vec<u8> {
    let protocols: Vec<_> = alpn.iter().flat_map(|name| counted(1, name.as_bytes())).collect();
    let extensions = [
        (10, counted(2, &[0, 29, 0, 23, 0, 24])), // supported_groups: X25519, P-256, P-384
        (11, counted(1, &[0])),                   // ec_point_formats: uncompressed
        (13, counted(2, &[4, 3, 5, 3, 8, 7, 8, 4])), // signature_algorithms: ECDSA, Ed25519, RSA-PSS
        (16, counted(2, &protocols)),             // application_layer_protocol_negotiation
        (23, Vec::new()),                         // extended_master_secret
        (0xFF01_u16, counted(1, &[])),            // renegotiation_info
    ];
    let extensions = extensions.map(|(kind, data)| [&kind.to_be_bytes()[..], &counted(2, &data)].concat());
    let (random, no_session, no_compression) = ([7; 32], counted(1, &[]), counted(1, &[0]));
    let (suites, extensions) = (counted(2, &CIPHER_SUITES), counted(2, &extensions.concat()));
    let hello = [&VERSION[..], &random, &no_session, &suites, &no_compression, &extensions].concat();
    let message = [vec![CLIENT_HELLO], counted(3, &hello)].concat();
    [&[HANDSHAKE][..], &VERSION, &counted(2, &message)].concat()
}

/// `bytes` after their length, which takes `width` bytes.
fn counted(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&bytes.len().to_be_bytes()[size_of::<usize>() - width..], bytes].concat()
}
