//! Where a relay may push to (push guide, "Address validation").

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::suites::{
    address,
    meshline::protocol::{json::Unchecked, url},
};

/// Checks the form of a push gateway's URL, exactly as it is written.
#[derive(Deserialize, JsonSchema)]
pub struct GatewayUrl {
    /// Any JSON value. Only a string can be valid.
    value: Unchecked,
}

/// The verdict on the URL.
#[derive(Serialize, JsonSchema)]
pub struct Format {
    /// Whether it is an `https://` URL of at most 512 bytes with a host, and without userinfo,
    /// fragment, whitespace or backslash. The host may be a private address.
    format_valid: bool,
}

pub fn gateway_url(input: GatewayUrl) -> Result<Format, Invalid> {
    Ok(Format { format_valid: input.value.text().is_some_and(|text| url::is_gateway(&text)) })
}

/// Decides whether a relay may connect to an address. Nothing is resolved or contacted.
#[derive(Deserialize, JsonSchema)]
pub struct Target {
    /// An IPv4 or IPv6 address.
    address: IpAddr,
}

/// The verdict on the address.
#[derive(Serialize, JsonSchema)]
pub struct Permission {
    /// Whether it is public. An IPv4-mapped address is judged by the address inside it.
    allowed: bool,
}

pub fn connection(target: Target) -> Result<Permission, Invalid> {
    Ok(Permission { allowed: address::is_public(target.address) })
}
