//! How a relay confirms that a URL is a push gateway (push guide, "Sending conditions and gateway
//! confirmation").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::http::Response;
use crate::Invalid;
use crate::suites::meshline::protocol::json::Nullable;

/// Builds the request with which a relay asks a gateway to confirm itself.
#[derive(Deserialize, JsonSchema)]
pub struct Gateway {
    /// The gateway's URL.
    push_gateway: String,
}

/// The confirmation request.
#[derive(Serialize, JsonSchema)]
pub struct Probe {
    /// What is sent.
    request: Request,
}

/// An HTTP request.
#[derive(Serialize, JsonSchema)]
struct Request {
    /// The method.
    method: &'static str,
    /// The whole URL, not normalised in any way.
    url: String,
    /// The length of the body.
    body_utf8_bytes: usize,
}

pub fn request(gateway: Gateway) -> Result<Probe, Invalid> {
    Ok(Probe { request: Request { method: "OPTIONS", url: gateway.push_gateway, body_utf8_bytes: 0 } })
}

/// Judges a gateway's response to the confirmation request.
#[derive(Deserialize, JsonSchema)]
pub struct Reply {
    /// The response, or `null` if none arrived.
    response: Nullable<Response>,
}

/// The relay's conclusion.
#[derive(Serialize, JsonSchema)]
pub struct Confirmation {
    /// Whether the status is 204 and the whole `Meshline-Push` header is `push.notify.v1`.
    confirmed: bool,
    /// Whether the relay follows the redirect. Only for a 3xx, or a response with a `Location` header.
    #[serde(skip_serializing_if = "Option::is_none")]
    follow_redirect: Option<bool>,
}

pub fn response(reply: Reply) -> Result<Confirmation, Invalid> {
    let Nullable(Some(response)) = reply.response else {
        return Ok(Confirmation { confirmed: false, follow_redirect: None });
    };
    let status = response.http_status.0;
    let redirects = (300..400).contains(&status) || response.header("Location").is_some();
    Ok(Confirmation {
        confirmed: status == 204 && response.header("Meshline-Push").as_deref() == Some("push.notify.v1"),
        follow_redirect: redirects.then_some(false),
    })
}

/// Decides whether an earlier confirmation holds for a device's current gateway.
#[derive(Deserialize, JsonSchema)]
pub struct Binding {
    /// The URL that was confirmed, or `null` if none was.
    confirmed_url: Nullable<String>,
    /// The current gateway's URL.
    push_gateway: String,
}

/// The decision.
#[derive(Serialize, JsonSchema)]
pub struct Applicability {
    /// Whether the two URLs are the same, character for character.
    applies: bool,
}

pub fn binding(binding: Binding) -> Result<Applicability, Invalid> {
    Ok(Applicability { applies: binding.confirmed_url.0 == Some(binding.push_gateway) })
}
