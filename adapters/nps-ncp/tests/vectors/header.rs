//! `ncp-frame-header`, answered by `FrameHeader`.

use nps_core::{
    error::NpsResult,
    frames::{EncodingTier, FrameHeader, FrameType},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vecrun::Invalid;

/// The crate has no constants for these two flags.
const ENC: u8 = 0x08;
const EXT: u8 = 0x80;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Input {
    Decode { header_hex: String },
    Encode { frame_type: u8, flags: Flags, payload_len: u64 },
}

#[derive(Serialize, Deserialize)]
pub struct Flags {
    pub ext: bool,
    pub enc: bool,
    pub r#final: bool,
    #[serde(with = "Tier")]
    pub tier: EncodingTier,
}

/// The vectors' names for the crate's tiers.
#[derive(Serialize, Deserialize)]
#[serde(remote = "EncodingTier", rename_all = "lowercase")]
pub enum Tier {
    Json,
    MsgPack,
    #[serde(rename = "binary_vector.v1")]
    BinaryVector,
    Reserved,
}

pub fn answer(input: Input) -> Result<Value, Invalid> {
    let output = match input {
        Input::Decode { header_hex } => FrameHeader::parse(&hex::decode(header_hex)?).map(fields),
        Input::Encode { frame_type, flags, payload_len } => build(frame_type, &flags, payload_len)
            .map(|header| json!({"header_hex": hex::encode(header.to_bytes()), "header_len": header.header_size()})),
    };
    // The crate's errors carry no NCP code, and choosing one here would be doing its work.
    Ok(output.unwrap_or_else(|error| json!({"refusal": error.to_string()})))
}

/// `FrameHeader::new` has no say in ENC, and sets EXT only for a long payload, so both are added after.
pub fn build(frame_type: u8, flags: &Flags, payload_len: u64) -> NpsResult<FrameHeader> {
    let mut header =
        FrameHeader::new(FrameType::from_u8(frame_type)?, flags.tier, flags.r#final, payload_len);
    if flags.enc {
        header.flags |= ENC;
    }
    if flags.ext {
        header.flags |= EXT;
        header.is_extended = true;
    }
    Ok(header)
}

fn fields(header: FrameHeader) -> Value {
    let flags = Flags {
        ext: header.is_extended,
        enc: header.flags & ENC != 0,
        r#final: header.is_final(),
        tier: header.encoding_tier(),
    };
    json!({"frame_type": header.frame_type.as_u8(), "flags": flags, "payload_len": header.payload_length})
}
