//! The frame header and its wire form (NCP §3.1, §3.2).

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::errors;
use crate::suites::nps::common::Rejection;

/// One byte of a header. JSON may spell it `6` or `"0x06"`; it is written the second way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Byte(pub(crate) u8);

pub(crate) const CAPS: Byte = Byte(0x04);
pub(crate) const HELLO: Byte = Byte(0x06);
pub(crate) const NOP: Byte = Byte(0x07);
pub(crate) const QUERY: Byte = Byte(0x10);
pub(crate) const ERROR: Byte = Byte(0xFE);

/// Whether the frame registry assigns this type.
pub(crate) fn is_registered(frame_type: u8) -> bool {
    matches!(frame_type, 0x01..=0x07 | 0x10..=0x12 | 0x20..=0x22 | 0x30..=0x32 | 0x40..=0x43 | 0xFE)
}

/// How a payload is encoded (NCP §8).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tier {
    /// Tier 1, bits `00`.
    Json = 0b00,
    /// Tier 2, bits `01`.
    Msgpack = 0b01,
    /// Tier 3, bits `10`.
    #[serde(rename = "binary_vector.v1")]
    BinaryVector = 0b10,
    /// Bits `11`, which no frame may carry.
    Reserved = 0b11,
}

impl Tier {
    const ALL: [Self; 4] = [Self::Json, Self::Msgpack, Self::BinaryVector, Self::Reserved];

    /// The name by which peers negotiate the tier.
    pub(crate) fn token(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Msgpack => "msgpack",
            Self::BinaryVector => "binary_vector.v1",
            Self::Reserved => "reserved",
        }
    }

    /// The two tiers that can be a session's default.
    pub(crate) const STABLE: [Self; 2] = [Self::Json, Self::Msgpack];
}

/// The flags byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Flags {
    /// Bit 7: the header is the extended one, of eight bytes.
    #[serde(default)]
    pub(crate) ext: bool,
    /// Bit 3: the payload is encrypted end to end.
    #[serde(default)]
    pub(crate) enc: bool,
    /// Bit 2: this is the last chunk of a stream, or not a stream at all.
    #[serde(default, rename = "final")]
    pub(crate) is_final: bool,
    /// Bits 0 and 1: the payload's encoding.
    pub(crate) tier: Tier,
}

const EXT: u8 = 0x80;
const ENC: u8 = 0x08;
const FINAL: u8 = 0x04;
const TIER: u8 = 0x03;

impl Flags {
    /// Reads the byte. §3.2 has receivers ignore bits 4 to 6.
    pub(crate) fn from_byte(byte: u8) -> Self {
        Self {
            ext: byte & EXT != 0,
            enc: byte & ENC != 0,
            is_final: byte & FINAL != 0,
            tier: Tier::ALL[usize::from(byte & TIER)],
        }
    }

    fn to_byte(self) -> u8 {
        let bit = |set: bool, mask: u8| if set { mask } else { 0 };
        bit(self.ext, EXT) + bit(self.enc, ENC) + bit(self.is_final, FINAL) + self.tier as u8
    }

    /// The length of a header with these flags.
    pub(crate) fn header_len(self) -> usize {
        if self.ext { 8 } else { 4 }
    }

    /// Refuses the reserved tier (NCP §8).
    pub(crate) fn check(self) -> Result<(), Rejection> {
        if self.tier == Tier::Reserved { Err(errors::FLAGS_INVALID) } else { Ok(()) }
    }
}

/// What precedes every payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Header {
    pub(crate) frame_type: u8,
    pub(crate) flags: Flags,
    pub(crate) payload_len: u32,
}

impl Header {
    /// Reads the header at the start of `bytes` without judging it, or gives `None` if it is cut short.
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let (&[frame_type, flags], rest) = bytes.split_first_chunk()?;
        let flags = Flags::from_byte(flags);
        let payload_len = if flags.ext {
            let &[length @ .., _reserved, _] = rest.first_chunk::<6>()?;
            u32::from_be_bytes(length)
        } else {
            u16::from_be_bytes(*rest.first_chunk()?).into()
        };
        Some(Self { frame_type, flags, payload_len })
    }

    /// The header's bytes, unless the length does not fit them.
    pub(crate) fn encode(self) -> Result<Vec<u8>, Rejection> {
        let mut bytes = vec![self.frame_type, self.flags.to_byte()];
        if self.flags.ext {
            bytes.extend(self.payload_len.to_be_bytes());
            bytes.extend([0, 0]);
        } else {
            let length = u16::try_from(self.payload_len).map_err(|_| errors::PAYLOAD_TOO_LARGE)?;
            bytes.extend(length.to_be_bytes());
        }
        Ok(bytes)
    }
}

impl Serialize for Byte {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:#04X}", self.0))
    }
}

impl<'de> Deserialize<'de> for Byte {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Byte;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a byte, such as 6 or \"0x06\"")
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Byte, E> {
                number
                    .try_into()
                    .map(Byte)
                    .map_err(|_| E::invalid_value(de::Unexpected::Unsigned(number), &self))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Byte, E> {
                text.strip_prefix("0x")
                    .and_then(|digits| hex::FromHex::from_hex(digits).ok())
                    .map(|[byte]: [u8; 1]| Byte(byte))
                    .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

impl JsonSchema for Byte {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Byte".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["integer", "string"],
            "minimum": 0,
            "maximum": 255,
            "pattern": "^0x[0-9A-Fa-f]{2}$",
        })
    }
}
