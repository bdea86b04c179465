//! The scheme and host of a URL.

/// What follows `SCHEME://`. The scheme's case makes no difference (RFC 5234 §2.3, RFC 3986 §3.1).
pub(crate) fn strip_scheme<'a>(url: &'a str, scheme: &str) -> Option<&'a str> {
    let (written, rest) = url.split_once("://")?;
    written.eq_ignore_ascii_case(scheme).then_some(rest)
}

/// Whether a lower-case name is loopback, whatever DNS says (RFC 6761 §6.3).
pub(crate) fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}
