//! The rules for a URL that a node is asked to call (§15.2, §15.6). No name is ever resolved.

use std::cell::Cell;

use url::{Host, SyntaxViolation, Url};

use crate::suites::address::is_internal;
use crate::suites::nps::common::is_localhost;

/// Reads an absolute `http` or `https` URL, and refuses text that the parser would have to repair.
pub(super) fn parse(text: &str) -> Option<Url> {
    let repaired = Cell::new(false);
    let note = |violation| {
        use SyntaxViolation::{Backslash, C0SpaceIgnored, ExpectedDoubleSlash, TabOrNewlineIgnored};
        if matches!(violation, Backslash | C0SpaceIgnored | ExpectedDoubleSlash | TabOrNewlineIgnored) {
            repaired.set(true);
        }
    };
    let url = Url::options().syntax_violation_callback(Some(&note)).parse(text).ok()?;
    (!repaired.get() && matches!(url.scheme(), "http" | "https")).then_some(url)
}

/// Whether the host is an internal address, however spelt, or a name for loopback (RFC 6761 §6.3).
pub(super) fn has_internal_host(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_internal(address.into()),
        Some(Host::Ipv6(address)) => is_internal(address.into()),
        Some(Host::Domain(name)) => is_localhost(name),
        None => true,
    }
}

/// Whether `url` has the origin of `prefix` and lies at or below its path, by whole segments.
pub(super) fn is_under(url: &Url, prefix: &Url) -> bool {
    let rest = url.path().strip_prefix(prefix.path().trim_end_matches('/'));
    // `Url::origin` would copy the host for each prefix.
    let same_origin =
        url.scheme() == prefix.scheme() && url.host() == prefix.host() && url.port() == prefix.port();
    same_origin && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
