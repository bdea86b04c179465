//! The scheme of a node's URL (NWP §3.1).

/// What follows `nwp://`. The scheme's case makes no difference (RFC 5234 §2.3, RFC 3986 §3.1).
pub(crate) fn strip_nwp_scheme(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    scheme.eq_ignore_ascii_case("nwp").then_some(rest)
}
