//! The `worker` role: the sender of an AlignStream, held back by a CGN window (NPS-5 §3.4).

use std::io;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::fault::Fault;
use super::nwp::Refusal;
use super::{Error, native, new_id, tcp};
use crate::suites::nps::common::{Rejection, Status};
use crate::suites::nps::node::wire::frame::Frame;

const DELEGATE: u8 = 0x41;
const ALIGN_STREAM: u8 = 0x43;
const EVICTED: Rejection = Status::StreamSeqGap.rejection("NOP-STREAM-NAK-UNRESOLVABLE");

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    native: native::Config,
    chunks: u16,
    chunk_cgn: u64,
    initial_window: u64,
}

pub(super) async fn start(config: Config) -> Result<Value, Error> {
    let config = Arc::new(config);
    Ok(json!({"ncp": tcp::serve(move |connection| work(connection, config.clone())).await?}))
}

/// Serves one delegation at a time.
async fn work(mut connection: TcpStream, config: Arc<Config>) -> io::Result<()> {
    let Some(tier) = native::accept(&mut connection, &config.native).await? else {
        return tcp::close(connection).await;
    };
    let mut current = None;
    while let Some(Frame { kind, payload, .. }) = Frame::read(&mut connection).await? {
        let frames = match (kind, &mut current) {
            (DELEGATE, _) => current.insert(Stream::new(&config, payload)).advance(),
            (ALIGN_STREAM, Some(stream)) => stream.hear(&serde_json::from_value(payload)?),
            _ => continue,
        };
        for frame in frames {
            tcp::send(&mut connection, tier, frame).await?;
        }
    }
    Ok(())
}

/// A reverse AlignStream frame.
#[derive(Deserialize)]
struct Feedback {
    window_size: Option<u64>,
    ack_seq: Option<u64>,
    nak_seq: Option<u64>,
}

struct Stream<'a> {
    config: &'a Config,
    id: String,
    delegation: Value,
    window: u64,
    /// The frames that were sent and not yet acknowledged.
    retained: std::ops::Range<u64>,
}

impl<'a> Stream<'a> {
    fn new(config: &'a Config, delegation: Value) -> Self {
        Self { config, id: new_id(), delegation, window: config.initial_window, retained: 0..0 }
    }

    /// The new frames that the window has room for.
    fn advance(&mut self) -> Vec<Value> {
        let cost = if Fault::WindowIgnored.is_on() { 0 } else { self.config.chunk_cgn };
        let mut frames = Vec::new();
        while self.retained.end < self.config.chunks.into() && cost <= self.window {
            frames.push(self.chunk(self.retained.end));
            self.retained.end += 1;
            self.window -= cost;
        }
        frames
    }

    fn hear(&mut self, feedback: &Feedback) -> Vec<Value> {
        if let Some(seq) = feedback.ack_seq.filter(|_| !Fault::AckIgnored.is_on()) {
            self.retained.start = seq.saturating_add(1).clamp(self.retained.start, self.retained.end);
        }
        if let Some(more) = feedback.window_size.filter(|_| !Fault::WindowNeverReopens.is_on()) {
            self.window = if Fault::WindowReplaced.is_on() { more } else { self.window.saturating_add(more) };
        }
        let mut frames = feedback.nak_seq.map(|seq| self.repeat(seq)).unwrap_or_default();
        frames.extend(self.advance());
        frames
    }

    fn repeat(&self, from: u64) -> Vec<Value> {
        if from < self.retained.start && !Fault::NakSkipsEvicted.is_on() {
            return vec![Refusal::new(EVICTED, format_args!("frame {from} was acknowledged")).to_frame()];
        }
        let mut frames: Vec<_> =
            (from.max(self.retained.start)..self.retained.end).map(|seq| self.chunk(seq)).collect();
        if Fault::NakReplaysBackwards.is_on() {
            frames.reverse();
        }
        frames
    }

    fn chunk(&self, seq: u64) -> Value {
        json!({
            "frame": "0x43",
            "stream_id": self.id,
            "task_id": self.delegation["parent_task_id"],
            "subtask_id": self.delegation["subtask_id"],
            "sender_nid": self.config.native.nid,
            "seq": seq,
            "data": {"chunk": seq},
            "is_final": seq + 1 == u64::from(self.config.chunks),
        })
    }
}
