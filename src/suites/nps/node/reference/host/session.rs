//! A native connection: the handshake, and then IdentFrames and AnchorFrames.

use std::io;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::{Host, identity};
use crate::suites::nps::ncp::handshake::Server;
use crate::suites::nps::node::reference::fault::{Fault, distort};
use crate::suites::nps::node::reference::nwp::Refusal;
use crate::suites::nps::node::reference::{lock, native, tcp};
use crate::suites::nps::node::wire::frame::{Arriving, Frame, Tier, kind};
use crate::suites::nps::nwp::errors::NATIVE_FRAME_UNSUPPORTED;

const ANCHOR: u8 = 0x01;

struct Session {
    stream: TcpStream,
    host: Arc<Host>,
    tier: Tier,
    peer: String,
}

pub(super) async fn serve(stream: TcpStream, host: Arc<Host>) -> io::Result<()> {
    let mut session = Session { stream, host, tier: Tier::Json, peer: "unknown".into() };
    session.converse().await?;
    tcp::close(session.stream).await
}

impl Session {
    async fn converse(&mut self) -> io::Result<()> {
        let host = self.host.clone();
        let encodings = host.config.encodings.clone().filter(|_| !Fault::Tier2StaysOn.is_on());
        let server = Server { supported_encodings: encodings, ..Server::default() };
        let config = native::Config { nid: host.root.nid.clone(), server };
        let Some((hello, size)) = native::read_opening(&mut self.stream, &config.server).await else {
            return Ok(());
        };
        host.log.received(kind::HELLO, &self.peer, &host.root.nid, size);
        match native::answer(&config, &hello) {
            Ok((tier, caps)) => {
                self.tier = tier;
                self.send(caps).await?;
            }
            Err(refusal) => return self.send(refusal.to_frame()).await,
        }
        while let Some(arriving) = Arriving::begin(&mut self.stream).await? {
            let size = arriving.header.payload_len as usize;
            let Frame { kind, payload, .. } = arriving.into_frame(&mut self.stream).await?;
            host.log.received(kind, &self.peer, &host.root.nid, size);
            let reply = match kind {
                ANCHOR => Ok(self.cache(payload).await),
                kind::IDENT => identity::admit(&payload, &host.config.trusted_issuers).map(|peer| {
                    self.peer = peer;
                    host.root.certify(&host.root, &json!([]))
                }),
                _ => Err(NATIVE_FRAME_UNSUPPORTED),
            };
            match reply {
                Ok(reply) => self.send(reply).await?,
                Err(rejection) => {
                    return self.send(Refusal::new(rejection, "the frame is refused").to_frame()).await;
                }
            }
        }
        Ok(())
    }

    async fn cache(&self, anchor: Value) -> Value {
        super::stall_if(Fault::HostSlow.is_on()).await;
        let id = anchor["anchor_id"].as_str().unwrap_or_default().to_owned();
        lock(&self.host.anchors).insert(id.clone(), anchor);
        json!({"frame": "0x04", "anchor_ref": id, "count": 0, "data": [], "cached": true})
    }

    async fn send(&mut self, payload: Value) -> io::Result<()> {
        let frame = Frame::new(self.tier, distort(payload))?;
        self.host.log.sent(
            frame.kind,
            &self.host.root.nid,
            &self.peer,
            self.tier.encode(&frame.payload)?.len(),
        );
        frame.write(&mut self.stream).await
    }
}
