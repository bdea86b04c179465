//! The origin of a relay's endpoint (authentication-and-sessions.md, "Relay Origin Calculation").

use std::net::Ipv4Addr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::Invalid;
use crate::suites::meshline::protocol::url::host_of;

/// An `https://` or `wss://` address of a relay, without query, fragment or userinfo.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
pub struct Endpoint {
    pub origin: String,
}

impl TryFrom<String> for Endpoint {
    type Error = &'static str;

    fn try_from(endpoint: String) -> Result<Self, Self::Error> {
        origin_of(&endpoint).map(|origin| Self { origin }).ok_or("not a well-formed relay endpoint")
    }
}

/// The form is judged first, on the text (relay-descriptor.md, "Relay Endpoint Addresses").
fn origin_of(endpoint: &str) -> Option<String> {
    let written_host = ["https://", "wss://"].into_iter().find_map(|scheme| host_of(endpoint, scheme))?;
    let url = Url::parse(endpoint).ok().filter(|url| url.query().is_none())?;
    let host = url.host()?;
    // `url` reads `0x7f.1` as an IPv4 address too.
    if matches!(host, Host::Ipv4(_)) && written_host.parse::<Ipv4Addr>().is_err() {
        return None;
    }
    // 443 is the default port of both schemes, so `port` leaves it out.
    Some(match url.port() {
        Some(port) => format!("https://{host}:{port}"),
        None => format!("https://{host}"),
    })
}

/// Computes the origin to which a session with a relay is bound.
#[derive(Deserialize, JsonSchema)]
pub struct Relay {
    /// The relay's `https://` or `wss://` endpoint.
    endpoint: Endpoint,
}

/// The origin.
#[derive(Serialize, JsonSchema)]
pub struct Origin {
    /// `https://`, the host in canonical ASCII, and the port unless it is 443.
    origin: String,
    /// Its bytes in lower-case hex.
    origin_utf8_hex: String,
}

pub fn normalize(relay: Relay) -> Result<Origin, Invalid> {
    let Endpoint { origin } = relay.endpoint;
    Ok(Origin { origin_utf8_hex: hex::encode(&origin), origin })
}

/// Compares the origins of two relay endpoints.
#[derive(Deserialize, JsonSchema)]
pub struct Endpoints {
    /// One endpoint.
    left_endpoint: Endpoint,
    /// The other.
    right_endpoint: Endpoint,
}

/// The result of the comparison.
#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    /// Whether the origins are equal.
    same_origin: bool,
}

pub fn compare(endpoints: Endpoints) -> Result<Comparison, Invalid> {
    Ok(Comparison { same_origin: endpoints.left_endpoint.origin == endpoints.right_endpoint.origin })
}
