//! What the roles that speak raw TCP have in common.

use std::io;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::fault::distort;
use crate::live::loopback;
use crate::suites::nps::node::wire::frame::{Frame, Tier};

const LINGER: Duration = Duration::from_secs(1);

/// Runs `session` for each connection to a free loopback port, and gives the address.
pub(super) async fn serve<F>(session: impl Fn(TcpStream) -> F + Send + 'static) -> io::Result<String>
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    let (listener, address) = loopback::listen().await?;
    accept(listener, session);
    Ok(address.to_string())
}

/// Runs `session` for each connection to `listener`.
pub(super) fn accept<F>(listener: TcpListener, session: impl Fn(TcpStream) -> F + Send + 'static)
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    tokio::spawn(async move {
        while let Ok((stream, peer)) = listener.accept().await {
            let session = stream.set_nodelay(true).map(|()| session(stream));
            tokio::spawn(async move {
                if let Err(error) = async { session?.await }.await {
                    eprintln!("{peer}: {error}");
                }
            });
        }
    });
}

/// Writes a frame, whose type is in its `frame` member.
pub(super) async fn send(stream: &mut (impl AsyncWrite + Unpin), tier: Tier, frame: Value) -> io::Result<()> {
    Frame::new(tier, distort(frame))?.write(stream).await
}

/// Ends a connection. Closing with input unread would reset it, and the peer could lose our last words.
pub(super) async fn close(mut stream: impl AsyncRead + AsyncWrite + Unpin) -> io::Result<()> {
    stream.shutdown().await?;
    drop(tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await);
    Ok(())
}
