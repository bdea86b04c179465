//! NCP frames (NPS-1 §3) and their two stable encodings.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::live::MESSAGE_BYTES;
use crate::suites::nps::ncp::frame::{Flags, Header, Tier as TierBits};
pub(crate) use crate::suites::nps::ncp::handshake::PREAMBLE;

/// The ALPN token of native mode (RFC-0006 §6.1).
pub(crate) const ALPN: &[u8] = b"nps/1.0";
/// Deeper MsgPack is refused, as serde_json refuses deeper JSON.
const MAX_DEPTH: usize = 128;

/// Frame type bytes.
pub(crate) mod kind {
    pub(crate) const CAPS: u8 = 0x04;
    pub(crate) const HELLO: u8 = 0x06;
    pub(crate) const IDENT: u8 = 0x20;
    pub(crate) const ERROR: u8 = 0xFE;
}

/// A stable encoding, named as in a HelloFrame and in `X-NWP-Encoding`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tier {
    #[default]
    Json,
    Msgpack,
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

/// A frame that is being read: its header, and its bytes so far, just as they came.
pub(crate) struct Arriving {
    pub(crate) header: Header,
    bytes: Vec<u8>,
}

impl Arriving {
    /// Reads the next header, or gives `None` if the stream ends before it.
    pub(crate) async fn begin(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Self>> {
        let mut bytes = vec![0; 2];
        if stream.read(&mut bytes[..1]).await? == 0 {
            return Ok(None);
        }
        stream.read_exact(&mut bytes[1..]).await?;
        bytes.resize(Flags::from_byte(bytes[1]).header_len(), 0);
        stream.read_exact(&mut bytes[2..]).await?;
        Ok(Header::decode(&bytes).map(|header| Self { header, bytes }))
    }

    /// Reads the payload, and gives the bytes of the whole frame.
    pub(crate) async fn into_bytes(mut self, stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
        let (start, length) = (self.bytes.len(), self.header.payload_len as usize);
        if length > MESSAGE_BYTES {
            return Err(malformed(format!(
                "a payload of {length} bytes is over the limit of {MESSAGE_BYTES}"
            )));
        }
        self.bytes.resize(start + length, 0);
        stream.read_exact(&mut self.bytes[start..]).await?;
        Ok(self.bytes)
    }

    pub(crate) async fn into_frame(self, stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Frame> {
        let header = self.header;
        Frame::decode(header, &self.into_bytes(stream).await?[header.flags.header_len()..])
    }
}

/// A header with these flags, and then `payload`.
pub(crate) fn frame_bytes(frame_type: u8, flags: Flags, payload: Vec<u8>) -> io::Result<Vec<u8>> {
    let payload_len = u32::try_from(payload.len()).map_err(malformed)?;
    let header = Header { frame_type, flags, payload_len }.encode();
    let header =
        header.map_err(|_| malformed(format!("a length of {payload_len} needs the extended header")))?;
    Ok([header, payload].concat())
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
        let header = Header::decode(bytes)?;
        let payload = &bytes[header.flags.header_len()..];
        (header.payload_len as usize == payload.len()).then(|| Self::decode(header, payload).ok())?
    }

    fn decode(header: Header, payload: &[u8]) -> io::Result<Self> {
        let tier = match header.flags.tier {
            TierBits::Json => Tier::Json,
            TierBits::Msgpack => Tier::Msgpack,
            _ => return Err(malformed("a frame is neither JSON nor MsgPack")),
        };
        Ok(Self { kind: header.frame_type, tier, payload: tier.decode(payload)? })
    }

    pub(crate) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let payload = self.tier.encode(&self.payload)?;
        let tier = match self.tier {
            Tier::Json => TierBits::Json,
            Tier::Msgpack => TierBits::Msgpack,
        };
        let flags = Flags { ext: payload.len() > u16::MAX.into(), enc: false, is_final: true, tier };
        frame_bytes(self.kind, flags, payload)
    }

    /// The next frame, or `None` if the stream ends before it. Not safe to cancel and call again.
    pub(crate) async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Self>> {
        let Some(arriving) = Arriving::begin(stream).await? else { return Ok(None) };
        arriving.into_frame(stream).await.map(Some)
    }

    pub(crate) async fn write(&self, stream: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        stream.write_all(&self.to_bytes()?).await?;
        stream.flush().await
    }
}

/// The type byte written as `"0x04"`.
fn parse_kind(text: &str) -> Option<u8> {
    u8::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

fn malformed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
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

    #[tokio::test]
    async fn a_frame_keeps_the_flag_bits_that_receivers_ignore() {
        let sent = b"\x04\x74\x00\x02{}";
        let stream = &mut &sent[..];
        let arriving = Arriving::begin(stream).await.unwrap().unwrap();
        assert_eq!(arriving.into_bytes(stream).await.unwrap(), sent);
    }

    #[test]
    fn deep_msgpack_is_refused() {
        assert!(Tier::Msgpack.decode(&[0x91; 100_000]).is_err());
    }
}
