//! Deterministic negotiation of a session from what two peers offer (NCP §2.6.2).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{errors, frame::Tier, version::VersionRange};
use crate::suites::nps::common::Rejection;

/// The defaults of NCP §4.6.
const DEFAULT_MAX_FRAME_PAYLOAD: u32 = 65_535;
const DEFAULT_MAX_CONCURRENT_STREAMS: u32 = 32;

/// What a peer supports: a client's HelloFrame (NCP §4.6), or a server's profile.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) struct Offer {
    /// The highest version, as `major.minor`.
    pub(crate) nps_version: String,
    /// The lowest version. Default: `nps_version`.
    pub(crate) min_version: Option<String>,
    /// Encoding tokens, the most preferred first.
    pub(crate) supported_encodings: Vec<String>,
    /// Protocol names, the most preferred first.
    pub(crate) supported_protocols: Vec<String>,
    /// The largest payload, in bytes. Default: 65535.
    pub(crate) max_frame_payload: Option<u32>,
    /// Whether extended headers are understood. Default: `false`.
    pub(crate) ext_support: Option<bool>,
    /// The most streams open at once. Default: 32.
    pub(crate) max_concurrent_streams: Option<u32>,
    /// End-to-end encryption algorithms, the most preferred first.
    pub(crate) e2e_enc_algorithms: Option<Vec<String>>,
}

/// The terms of a session, as the handshake CapsFrame states them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub(crate) struct Session {
    /// The highest version in both peers' ranges.
    pub(crate) session_version: String,
    /// The first of `msgpack` and `json` in the client's list that the server has too.
    pub(crate) negotiated_encoding: Tier,
    /// That encoding, then `binary_vector.v1` if both peers have it.
    pub(crate) enabled_encodings: Vec<Tier>,
    /// The protocols that both have, in the client's order.
    pub(crate) supported_protocols: Vec<String>,
    /// The lower of the two payload limits.
    pub(crate) max_frame_payload: u32,
    /// Whether both peers understand extended headers.
    pub(crate) ext_support: bool,
    /// The lower of the two stream limits.
    pub(crate) max_concurrent_streams: u32,
}

/// The session that `server` grants `client`, or the error that it sends before closing.
///
/// The checks run in the order of §2.6.2. That section names no code for a malformed version or a zero
/// limit, so they get the one that §2.6 gives any failed handshake.
pub(crate) fn negotiate(server: &Offer, client: &Offer) -> Result<Session, Rejection> {
    let version = (server.versions().zip(client.versions()))
        .and_then(|(server, client)| server.highest_shared(client))
        .ok_or(errors::VERSION_INCOMPATIBLE)?;

    let encodings = intersection(&client.supported_encodings, &server.supported_encodings);
    let stable = (encodings.iter())
        .find_map(|&token| Tier::STABLE.into_iter().find(|tier| tier.token() == token))
        .ok_or(errors::ENCODING_UNSUPPORTED)?;
    let extension = encodings.contains(&Tier::BinaryVector.token()).then_some(Tier::BinaryVector);

    let protocols = intersection(&client.supported_protocols, &server.supported_protocols);
    if !protocols.contains(&"ncp") {
        return Err(errors::VERSION_INCOMPATIBLE);
    }

    let limit = |of: fn(&Offer) -> Option<u32>, default| match of(server)
        .unwrap_or(default)
        .min(of(client).unwrap_or(default))
    {
        0 => Err(errors::VERSION_INCOMPATIBLE),
        limit => Ok(limit),
    };
    Ok(Session {
        session_version: version.to_string(),
        negotiated_encoding: stable,
        enabled_encodings: std::iter::once(stable).chain(extension).collect(),
        supported_protocols: protocols.into_iter().map(String::from).collect(),
        max_frame_payload: limit(|offer| offer.max_frame_payload, DEFAULT_MAX_FRAME_PAYLOAD)?,
        ext_support: server.ext_support == Some(true) && client.ext_support == Some(true),
        max_concurrent_streams: limit(|offer| offer.max_concurrent_streams, DEFAULT_MAX_CONCURRENT_STREAMS)?,
    })
}

/// The names in both lists, each once, in the order of `preferred`.
pub(super) fn intersection<'a>(preferred: &'a [String], other: &[String]) -> Vec<&'a str> {
    let mut unclaimed: BTreeSet<&str> = other.iter().map(String::as_str).collect();
    preferred.iter().map(String::as_str).filter(|name| unclaimed.remove(name)).collect()
}

impl Offer {
    fn versions(&self) -> Option<VersionRange> {
        VersionRange::parse(self.min_version.as_deref(), &self.nps_version)
    }
}
