//! The syntax of gateway and relay URLs.
//!
//! The text is judged as given (push guide): the `url` crate would trim it, turn `\` into `/` and
//! take a missing host from the path.

use std::net::Ipv6Addr;

const MAX_URL_BYTES: usize = 512;
const MAX_LABEL_CHARACTERS: usize = 63;

pub fn is_gateway(url: &str) -> bool {
    host_of(url, "https://").is_some_and(is_host)
}

/// The host, not yet judged, of an otherwise well-formed URL that begins with `scheme`.
pub fn host_of<'a>(url: &'a str, scheme: &str) -> Option<&'a str> {
    // Rust's whitespace is Unicode's `White_Space`, as in general.md, "Text whitespace characters".
    let forbidden = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\\' | '#');
    if url.len() > MAX_URL_BYTES || url.contains(forbidden) {
        return None;
    }
    let rest = url.strip_prefix(scheme)?;
    let (authority, resource) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        Some(host_and_port) if !authority.ends_with(']') => host_and_port,
        _ => (authority, ""),
    };
    // A parser would drop userinfo from the host, and decode escapes in it.
    (!host.is_empty() && !host.contains(['@', '%']) && is_port(port) && is_path_and_query(resource))
        .then_some(host)
}

pub fn is_host(host: &str) -> bool {
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None => host.strip_suffix('.').unwrap_or(host).split('.').all(is_label),
    }
}

fn is_label(label: &str) -> bool {
    (1..=MAX_LABEL_CHARACTERS).contains(&label.chars().count())
        && label.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '\u{80}'..='\u{ffff}'))
}

fn is_port(port: &str) -> bool {
    port.is_empty() || (port.bytes().all(|digit| digit.is_ascii_digit()) && port.parse::<u16>().is_ok())
}

fn is_path_and_query(text: &str) -> bool {
    let is_escape = |rest: &str| rest.get(..2).is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()));
    !text.contains(['<', '>', '"', '^', '`', '{', '|', '}', '[', ']'])
        && text.split('%').skip(1).all(is_escape)
}
