//! Where a callback may go, and how its body is authenticated (NOP §9.4).

use std::net::IpAddr;

use base64::Engine;
use hmac::{Hmac, KeyInit, Mac};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use url::{Host, Url};

use super::codes;
use crate::suites::{
    address::is_public,
    nps::common::{BASE64URL, MaybeRejection, Rejection, is_localhost, strip_scheme},
};

/// NOP §3.1, `callback_secret`.
const SECRET_BYTES: usize = 32;

/// A callback's destination, with the answers that DNS gave. Nothing is resolved or called.
#[derive(Deserialize, JsonSchema)]
pub(super) struct CallbackTarget {
    /// The callback URL.
    url: String,
    /// Every address of its host. A host name without any is refused.
    #[serde(default)]
    resolved_ips: Vec<IpAddr>,
    /// The URL to which the first redirects.
    redirect_url: Option<String>,
    /// Every address of that URL's host.
    #[serde(default)]
    redirect_resolved_ips: Vec<IpAddr>,
}

/// Whether the callback may be delivered.
#[derive(Serialize, JsonSchema)]
pub(super) struct CallbackDecision {
    /// Whether each URL is `https://` without user-info, and each address is public.
    allowed: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn check_target(target: &CallbackTarget) -> CallbackDecision {
    let allowed = is_destination(&target.url, &target.resolved_ips)
        && target.redirect_url.as_ref().is_none_or(|url| is_destination(url, &target.redirect_resolved_ips));
    CallbackDecision { allowed, rejection: codes::CALLBACK_INVALID.unless(allowed).err().into() }
}

/// Whether `url` passes the checks that need no DNS.
pub(super) fn is_allowed_url(url: &str) -> bool {
    allowed_host(url).is_some()
}

fn is_destination(url: &str, resolved: &[IpAddr]) -> bool {
    allowed_host(url).is_some_and(|host| !matches!(host, Host::Domain(_)) || !resolved.is_empty())
        && resolved.iter().copied().all(is_public)
}

fn allowed_host(text: &str) -> Option<Host> {
    // The URL parser mends missing slashes, backslashes and white space, and drops empty user-info.
    let authority = strip_scheme(text, "https")?.split(['/', '?', '#']).next()?;
    let is_intact = !text.contains(|it: char| it == '\\' || it.is_whitespace() || it.is_control());
    if !is_intact || authority.is_empty() || authority.contains('@') {
        return None;
    }
    Url::parse(text).ok()?.host().map(|host| host.to_owned()).filter(|host| match host {
        Host::Ipv4(address) => is_public((*address).into()),
        Host::Ipv6(address) => is_public((*address).into()),
        Host::Domain(name) => !is_localhost(name),
    })
}

/// A callback as its receiver gets it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SignedCallback {
    /// The task's `callback_secret`: 32 bytes in base64url.
    secret_base64url: String,
    /// The exact body.
    raw_body: String,
    /// The `X-NPS-Signature` header, or `null` if there is none.
    signature: Option<String>,
}

/// Whether the callback is authentic.
#[derive(Serialize, JsonSchema)]
pub(super) struct HmacDecision {
    /// Whether the header is `sha256=` and the body's HMAC-SHA256 in lower-case hex.
    valid: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn check_hmac(callback: &SignedCallback) -> HmacDecision {
    let rejection = authenticate(callback).err();
    HmacDecision { valid: rejection.is_none(), rejection: rejection.into() }
}

fn authenticate(callback: &SignedCallback) -> Result<(), Rejection> {
    let header = callback.signature.as_ref().ok_or(codes::CALLBACK_HMAC_MISSING)?;
    let key = key(&callback.secret_base64url).ok_or(codes::CALLBACK_HMAC_INVALID)?;
    let tag = key.chain_update(&callback.raw_body).finalize().into_bytes();
    codes::CALLBACK_HMAC_INVALID.unless(*header == format!("sha256={}", hex::encode(tag)))
}

/// The key that a `callback_secret` holds, if it is well-formed.
pub(super) fn key(secret: &str) -> Option<Hmac<Sha256>> {
    let bytes = BASE64URL.decode(secret).ok().filter(|bytes| bytes.len() == SECRET_BYTES)?;
    Hmac::new_from_slice(&bytes).ok()
}
