//! The `ncp-frame-header` operation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    errors,
    frame::{self, Byte, Flags, Header},
};
use crate::{Invalid, suites::nps::common::Rejection};

/// Decodes the frame header in `header_hex` or, without it, encodes the other three fields (NCP §3.1, §3.2).
///
/// Decoding ignores the reserved bits and bytes, and whatever follows the header.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The bytes to decode.
    header_hex: Option<String>,
    /// The frame type to encode.
    frame_type: Option<Byte>,
    /// The flags to encode.
    flags: Option<Flags>,
    /// The payload length to encode.
    payload_len: Option<u64>,
}

/// The header in both forms, or why it is refused. A decoded header of an unregistered type gives both.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    #[serde(flatten)]
    header: Option<BothForms>,
    #[serde(flatten)]
    rejection: Option<Rejection>,
}

#[derive(Serialize, JsonSchema)]
struct BothForms {
    /// The header as a sender writes it, in lower-case hex.
    header_hex: String,
    /// Its length in bytes: 4 or 8.
    header_len: usize,
    /// The frame type.
    frame_type: u8,
    /// The flags.
    flags: Flags,
    /// The payload's length in bytes.
    payload_len: u32,
}

pub(super) fn evaluate(input: Input) -> Result<Output, Invalid> {
    let (header, unregistered) = match input {
        Input { header_hex: Some(text), .. } => {
            let header = Header::decode(&hex::decode(text)?)
                .ok_or_else(|| Invalid::new("`header_hex` is shorter than its header"))?;
            (Ok(header), (!frame::is_registered(header.frame_type)).then_some(errors::UNKNOWN_TYPE))
        }
        Input {
            frame_type: Some(Byte(frame_type)), flags: Some(flags), payload_len: Some(length), ..
        } => {
            let length = u32::try_from(length).map_err(|_| errors::PAYLOAD_TOO_LARGE);
            (length.map(|payload_len| Header { frame_type, flags, payload_len }), None)
        }
        _ => return Err(Invalid::new("give `header_hex`, or `frame_type`, `flags` and `payload_len`")),
    };
    Ok(match header.and_then(both_forms) {
        Ok(header) => Output { header: Some(header), rejection: unregistered },
        Err(rejection) => Output { header: None, rejection: Some(rejection) },
    })
}

fn both_forms(header: Header) -> Result<BothForms, Rejection> {
    let Header { frame_type, flags, payload_len } = header;
    flags.check()?;
    let header_hex = hex::encode(header.encode()?);
    Ok(BothForms { header_hex, header_len: flags.header_len(), frame_type, flags, payload_len })
}
