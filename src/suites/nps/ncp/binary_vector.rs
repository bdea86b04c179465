//! The Tier-3 BinaryVector v1 payload (NCP §8.1).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::errors;
use crate::{Invalid, suites::nps::common::Rejection};

const MAGIC: &str = "NPBV";
const VERSION: u8 = 1;
/// Deep enough for any frame, and shallow enough for the answer to be read back as JSON.
const MAX_METADATA_DEPTH: usize = 100;

/// Decodes a BinaryVector v1 payload: prefix, MessagePack metadata and float32 segments (NCP §8.1).
///
/// The one binding in v1 is `vector_search.vector`, so only there does a marker stand for a segment.
/// Bytes after the last segment, and metadata that is not a JSON-like map, are malformed.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The payload, without the frame header.
    payload_hex: String,
}

/// The decoded payload, or why it is refused.
#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    #[serde(flatten)]
    payload: Option<Payload>,
    #[serde(flatten)]
    rejection: Option<Rejection>,
}

#[derive(Serialize, JsonSchema)]
struct Payload {
    /// The first four bytes, as text.
    magic: &'static str,
    /// The layout's version.
    version: u8,
    /// The number of segments.
    vector_count: u16,
    /// The metadata's length in bytes.
    metadata_len: u32,
    /// The metadata as sent, with its marker.
    metadata: Map<String, Value>,
    /// Each segment's values, widened exactly to binary64. One that is not finite is `null`.
    vectors: Vec<Vec<f64>>,
    /// The metadata with its marker replaced by the segment.
    decoded_frame: Map<String, Value>,
}

pub(super) fn evaluate(input: Input) -> Result<Output, Invalid> {
    let decoded = decode(&hex::decode(input.payload_hex)?);
    Ok(Output { rejection: decoded.as_ref().err().copied(), payload: decoded.ok() })
}

fn decode(mut bytes: &[u8]) -> Result<Payload, Rejection> {
    let (vector_count, metadata_len) = read_prefix(&mut bytes).ok_or(errors::VECTOR_MALFORMED)?;
    let metadata = read_metadata(&mut bytes, metadata_len).ok_or(errors::VECTOR_MALFORMED)?;
    let vectors = (0..vector_count)
        .map(|_| read_segment(&mut bytes).ok_or(errors::VECTOR_TRUNCATED))
        .collect::<Result<Vec<_>, _>>()?;
    if !bytes.is_empty() {
        return Err(errors::VECTOR_MALFORMED);
    }

    let mut decoded_frame = metadata.clone();
    let bound = decoded_frame.get_mut("vector_search").and_then(|search| search.get_mut("vector"));
    if let Some(marker) = bound.filter(|vector| vector.is_object()) {
        *marker = resolve(marker, &vectors)?.into();
    }
    Ok(Payload {
        magic: MAGIC,
        version: VERSION,
        vector_count,
        metadata_len,
        metadata,
        vectors,
        decoded_frame,
    })
}

fn read_prefix(bytes: &mut &[u8]) -> Option<(u16, u32)> {
    let magic = take::<4>(bytes)?;
    let [version, flags] = take(bytes)?;
    let vector_count = u16::from_be_bytes(take(bytes)?);
    let metadata_len = u32::from_be_bytes(take(bytes)?);
    let reserved = u32::from_be_bytes(take(bytes)?);
    (magic == MAGIC.as_bytes() && version == VERSION && flags == 0 && reserved == 0)
        .then_some((vector_count, metadata_len))
}

fn read_metadata(bytes: &mut &[u8], length: u32) -> Option<Map<String, Value>> {
    let mut unread = bytes.split_off(..usize::try_from(length).ok()?)?;
    let mut deserializer = rmp_serde::Deserializer::new(&mut unread);
    deserializer.set_max_depth(MAX_METADATA_DEPTH);
    match Value::deserialize(&mut deserializer) {
        Ok(Value::Object(metadata)) if unread.is_empty() => Some(metadata),
        _ => None,
    }
}

fn read_segment(bytes: &mut &[u8]) -> Option<Vec<f64>> {
    let dim = u32::from_be_bytes(take(bytes)?);
    (0..dim).map(|_| take(bytes).map(|value| f32::from_le_bytes(value).into())).collect()
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// The segment for which a marker stands.
fn resolve<'a>(marker: &Value, vectors: &'a [Vec<f64>]) -> Result<&'a [f64], Rejection> {
    let (Some(index), Some(dtype), Some(dim)) =
        (marker["$nps_binary_vector"].as_i64(), marker["dtype"].as_str(), marker["dim"].as_i64())
    else {
        return Err(errors::VECTOR_MALFORMED);
    };
    let segment = usize::try_from(index)
        .ok()
        .and_then(|index| vectors.get(index))
        .ok_or(errors::VECTOR_INDEX_INVALID)?;
    if dtype != "float32" {
        return Err(errors::VECTOR_DTYPE_UNSUPPORTED);
    }
    if usize::try_from(dim) != Ok(segment.len()) {
        return Err(errors::VECTOR_DIM_MISMATCH);
    }
    Ok(segment)
}
