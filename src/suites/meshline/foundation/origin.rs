//! The origin of a relay's endpoint (authentication-and-sessions.md, "Relay Origin Calculation").

use std::net::Ipv4Addr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::Invalid;
use crate::suites::meshline::protocol::{
    domain,
    url::{host_of, is_host},
};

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
        origin_of(&endpoint)
            .map(|origin| Self { origin })
            .ok_or("not a well-formed relay endpoint with a host that IDNA2008 allows")
    }
}

/// The form is judged first, on the text (relay-descriptor.md, "Relay Endpoint Addresses").
fn origin_of(endpoint: &str) -> Option<String> {
    let written_host = ["https://", "wss://"].into_iter().find_map(|scheme| host_of(endpoint, scheme))?;
    let url = Url::parse(endpoint).ok().filter(|url| url.query().is_none())?;
    let host = url.host()?;
    let is_valid = match host {
        // `url` has mapped the name by UTS #46, which RFC 5891 §5.2 leaves to the application.
        Host::Domain(name) => is_host(name) && domain::follows_idna2008(name),
        // `url` reads `0x7f.1` as an IPv4 address too.
        Host::Ipv4(_) => written_host.parse::<Ipv4Addr>().is_ok(),
        Host::Ipv6(_) => is_host(written_host),
    };
    if !is_valid {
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
    /// `https://`, the host in canonical ASCII (A-labels under IDNA2008), and the port unless it is 443.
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

/// Vectors cannot say that an endpoint has no origin.
#[cfg(test)]
mod tests {
    use super::origin_of;

    #[test]
    fn a_name_that_idna2008_disallows_has_no_origin() {
        let too_long = "\u{fc}".repeat(60);
        for (host, why) in [
            ("\u{2603}", "a symbol"),
            ("xn--n3h", "the same symbol, encoded"),
            ("\u{1f600}", "an emoji"),
            ("a\u{2044}b", "a fraction slash"),
            ("\u{628}\u{640}\u{628}", "an exception"),
            ("a\u{20d0}", "an ignorable block"),
            ("\u{1100}", "an old Hangul jamo"),
            ("a\u{200d}b", "a joiner out of context"),
            ("\u{301}a", "a leading mark"),
            ("a\u{5d0}", "mixed directions"),
            ("\u{fc}b--c", "hyphens in the third and fourth places"),
            ("\u{fc}_a", "an underscore in a U-label"),
            ("a\u{ff01}", "what is mapped to punctuation"),
            ("a\u{3002}", "what is mapped to an empty label"),
            (&too_long, "an A-label of more than 63 bytes"),
        ] {
            assert_eq!(origin_of(&format!("https://{host}.example/")), None, "{why}");
        }
    }

    #[test]
    fn an_endpoint_is_not_repaired() {
        for rest in
            ["/a.example", "a@b.example", "@b.example", "%61.example", "0x7f.1", "a.example?", "a:1:2"]
        {
            assert_eq!(origin_of(&format!("wss://{rest}")), None, "{rest}");
        }
    }
}
