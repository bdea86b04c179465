//! NCP frames (NPS-1 §3) and their two stable encodings.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::suites::nps::ncp::frame::{self as codec, Flags};
pub(crate) use crate::suites::nps::ncp::handshake::PREAMBLE;

/// The ALPN token of native mode (RFC-0006 §6.1).
pub(crate) const ALPN: &[u8] = b"nps/1.0";
/// The most bytes that are read as one payload or HTTP body.
pub(crate) const MAX_PAYLOAD: usize = 1 << 20;
/// Deeper MsgPack is refused, as serde_json refuses deeper JSON.
const MAX_DEPTH: usize = 128;

/// Frame type bytes.
pub(crate) mod kind {
    pub(crate) const CAPS: u8 = 0x04;
    pub(crate) const HELLO: u8 = 0x06;
    pub(crate) const IDENT: u8 = 0x20;
    pub(crate) const ERROR: u8 = 0xFE;
}

/// Bits of the flags byte (§3.2).
pub(crate) mod flag {
    pub(crate) const TIER: u8 = 0x03;
    pub(crate) const FINAL: u8 = 0x04;
    pub(crate) const ENCRYPTED: u8 = 0x08;
    pub(crate) const EXTENDED: u8 = 0x80;
}

/// A stable encoding, named as in a HelloFrame and in `X-NWP-Encoding`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tier {
    #[default]
    Json = 0,
    Msgpack = 1,
}

impl Tier {
    pub(crate) fn encode(self, value: &Value) -> io::Result<Vec<u8>> {
        match self {
            Self::Json => Ok(serde_json::to_vec(value)?),
            Self::Msgpack => rmp_serde::to_vec_named(value).map_err(malformed),
        }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> io::Result<Value> {
        match self {
            Self::Json => serde_json::from_slice(bytes).map_err(malformed),
            Self::Msgpack => {
                let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
                reader.set_max_depth(MAX_DEPTH);
                Value::deserialize(&mut reader).map_err(malformed)
            }
        }
    }
}

/// A frame header (§3.1).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Header {
    pub(crate) kind: u8,
    pub(crate) flags: u8,
    pub(crate) length: u32,
}

impl Header {
    /// The header that `bytes` begins with, and what follows it.
    fn split(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let header = codec::Header::decode(bytes)?;
        let rest = &bytes[header.flags.header_len()..];
        Some((Self { kind: header.frame_type, flags: bytes[1], length: header.payload_len }, rest))
    }

    /// The next header, or `None` if the stream ends before it.
    pub(crate) async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Self>> {
        let mut bytes = [0; 8];
        if stream.read(&mut bytes[..1]).await? == 0 {
            return Ok(None);
        }
        stream.read_exact(&mut bytes[1..4]).await?;
        if bytes[1] & flag::EXTENDED != 0 {
            stream.read_exact(&mut bytes[4..]).await?;
        }
        Ok(Self::split(&bytes).map(|(header, _)| header))
    }

    /// Reads the payload that follows this header.
    pub(crate) async fn read_payload(self, stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Frame> {
        if self.length as usize > MAX_PAYLOAD {
            return Err(malformed(format!(
                "a payload of {} bytes is over the limit of {MAX_PAYLOAD}",
                self.length
            )));
        }
        let mut payload = vec![0; self.length as usize];
        stream.read_exact(&mut payload).await?;
        self.frame(&payload)
    }

    pub(crate) fn to_bytes(self) -> io::Result<Vec<u8>> {
        let header = codec::Header {
            frame_type: self.kind,
            flags: Flags::from_byte(self.flags),
            payload_len: self.length,
        };
        header
            .encode()
            .map_err(|_| malformed(format!("a length of {} needs the extended header", self.length)))
    }

    fn frame(self, payload: &[u8]) -> io::Result<Frame> {
        let tier = match self.flags & flag::TIER {
            0 => Tier::Json,
            1 => Tier::Msgpack,
            _ => return Err(malformed("a frame is neither JSON nor MsgPack")),
        };
        Ok(Frame { kind: self.kind, tier, payload: tier.decode(payload)? })
    }
}

/// A whole frame, decoded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) kind: u8,
    pub(crate) tier: Tier,
    pub(crate) payload: Value,
}

impl Frame {
    /// The frame whose type `payload` gives in its `frame` member, such as `"0x04"`.
    pub(crate) fn new(tier: Tier, payload: Value) -> io::Result<Self> {
        let kind = payload["frame"].as_str().and_then(parse_kind);
        let kind = kind.ok_or_else(|| malformed("a frame needs a `frame` member such as \"0x04\""))?;
        Ok(Self { kind, tier, payload })
    }

    /// The frame that is the whole of `bytes`, if they are one.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (header, payload) = Header::split(bytes)?;
        (header.length as usize == payload.len()).then(|| header.frame(payload).ok())?
    }

    pub(crate) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let payload = self.tier.encode(&self.payload)?;
        let length = u32::try_from(payload.len()).map_err(malformed)?;
        let extended = if length > u16::MAX.into() { flag::EXTENDED } else { 0 };
        let header = Header { kind: self.kind, flags: flag::FINAL | self.tier as u8 | extended, length };
        Ok([header.to_bytes()?, payload].concat())
    }

    /// The next frame, or `None` if the stream ends before it. Not safe to cancel and call again.
    pub(crate) async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Self>> {
        let Some(header) = Header::read(stream).await? else { return Ok(None) };
        header.read_payload(stream).await.map(Some)
    }

    pub(crate) async fn write(&self, stream: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        stream.write_all(&self.to_bytes()?).await?;
        stream.flush().await
    }
}

/// The type byte written as `"0x04"`.
pub(crate) fn parse_kind(text: &str) -> Option<u8> {
    u8::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

pub(super) fn malformed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn frames_have_the_bytes_of_the_specification() {
        for (tier, bytes) in [
            (Tier::Json, &b"\x04\x04\x00\x07{\"a\":1}"[..]),
            (Tier::Msgpack, b"\x04\x05\x00\x04\x81\xa1a\x01"),
        ] {
            let frame = Frame { kind: kind::CAPS, tier, payload: json!({"a": 1}) };
            assert_eq!(frame.to_bytes().unwrap(), bytes);
            assert_eq!(Frame::from_bytes(bytes), Some(frame));
            assert_eq!(Frame::from_bytes(&bytes[..bytes.len() - 1]), None);
        }
    }

    #[test]
    fn a_long_payload_gets_the_extended_header() {
        let frame = Frame { kind: kind::CAPS, tier: Tier::Json, payload: json!("x".repeat(65_534)) };
        let bytes = frame.to_bytes().unwrap();
        assert_eq!(bytes[..8], [0x04, 0x84, 0, 1, 0, 0, 0, 0]);
        assert_eq!(Frame::from_bytes(&bytes), Some(frame));
    }

    #[test]
    fn deep_msgpack_is_refused() {
        assert!(Tier::Msgpack.decode(&[0x91; 100_000]).is_err());
    }
}
