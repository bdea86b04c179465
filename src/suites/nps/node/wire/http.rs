//! The forms that a frame takes in an HTTP body (NPS-1 §2.2).

use std::io;

use serde_json::Value;

use super::frame::{Frame, Tier};

/// The body that carries `frame`: bare JSON, or one NCP frame in MsgPack.
pub(crate) fn encode_body(tier: Tier, frame: &Value) -> io::Result<Vec<u8>> {
    match tier {
        Tier::Json => tier.encode(frame),
        Tier::Msgpack => Frame::new(tier, frame.clone())?.to_bytes(),
    }
}

/// The frame in a body of bare JSON, one NCP frame or bare MsgPack, with the encoding that it had.
pub(crate) fn decode_body(bytes: &[u8]) -> Option<(Tier, Value)> {
    let bare = |tier: Tier| tier.decode(bytes).ok().filter(Value::is_object).map(|frame| (tier, frame));
    bare(Tier::Json)
        .or_else(|| Frame::from_bytes(bytes).map(|frame| (frame.tier, frame.payload)))
        .or_else(|| bare(Tier::Msgpack))
}
