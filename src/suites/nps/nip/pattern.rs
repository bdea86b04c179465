//! `nwp://` URL patterns (NIP §5.2; the URL syntax is that of NWP §3.1).

use url::Host;

use crate::{
    Invalid,
    suites::nps::common::{check_product, strip_scheme},
};

const DEFAULT_PORT: u16 = 17433;
/// Matching takes the product of two lengths, so longer text is not read as a pattern or URL.
const MAX_BYTES: usize = 2048;

/// Refuses to match each of `patterns` against each of `others` if that would take too long.
pub(super) fn check_cost<'a>(
    patterns: impl IntoIterator<Item = &'a String>,
    others: impl IntoIterator<Item = &'a String>,
) -> Result<(), Invalid> {
    let slashes = |text: &String| if text.len() <= MAX_BYTES { text.matches('/').count() } else { 0 };
    check_product(
        patterns.into_iter().map(slashes).sum(),
        others.into_iter().map(slashes).sum(),
        "the slashes in node patterns times those in what they must cover",
    )
}

/// A set of nodes. A plain URL is the set of one.
pub(super) struct Pattern<'a> {
    /// `None` stands for every host.
    authority: Option<(Host, u16)>,
    path: Vec<Segment<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Segment<'a> {
    Literal(&'a str),
    /// `*`
    One,
    /// `**`: one segment or more.
    Many,
}

impl<'a> Pattern<'a> {
    /// An entry of a TrustFrame's `nodes`, where a wildcard is a whole path segment (NIP §5.2).
    pub(super) fn grant(text: &'a str) -> Option<Self> {
        Self::parse(text).filter(|pattern| pattern.authority.is_some())
    }

    /// An entry of `scope.nodes`. Nodes check scopes by prefix (NWP §4.3), so a final `*` takes in
    /// all that follows, and `nwp://*` is every node.
    pub(super) fn scope(text: &'a str) -> Option<Self> {
        let mut pattern = Self::parse(text)?;
        match pattern.path.last_mut() {
            Some(last @ Segment::One) => *last = Segment::Many,
            None if pattern.authority.is_none() => pattern.path.push(Segment::Many),
            _ => {}
        }
        Some(pattern)
    }

    /// The URL of one node.
    pub(super) fn node(text: &'a str) -> Option<Self> {
        Self::grant(text).filter(|url| url.path.iter().all(|segment| matches!(segment, Segment::Literal(_))))
    }

    /// Whether every node of `other` is one of this pattern's.
    pub(super) fn covers(&self, other: &Pattern) -> bool {
        if self.authority.is_some() && self.authority != other.authority {
            return false;
        }
        // `matched[n]`: the segments taken so far can stand for the first `n` of `other`.
        let mut matched = vec![false; other.path.len() + 1];
        matched[0] = true;
        for segment in &self.path {
            let mut next = vec![false; matched.len()];
            for (n, candidate) in other.path.iter().enumerate() {
                next[n + 1] = match segment {
                    Segment::Literal(_) => matched[n] && segment == candidate,
                    Segment::One => matched[n] && *candidate != Segment::Many,
                    Segment::Many => matched[n] || next[n],
                };
            }
            matched = next;
        }
        matched[other.path.len()]
    }

    fn parse(text: &'a str) -> Option<Self> {
        let mut parts = strip_scheme(text, "nwp").filter(|_| text.len() <= MAX_BYTES)?.split('/');
        let authority = match parts.next()? {
            "*" => None,
            text => Some(authority(text)?),
        };
        Some(Self { authority, path: parts.map(segment).collect::<Option<_>>()? })
    }
}

fn authority(text: &str) -> Option<(Host, u16)> {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => (host, port.parse().ok()?),
        _ => (text, DEFAULT_PORT),
    };
    Host::parse(host).ok().filter(|_| !host.contains('*')).map(|host| (host, port))
}

fn segment(text: &str) -> Option<Segment<'_>> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    match text {
        "*" => Some(Segment::One),
        "**" => Some(Segment::Many),
        // A dot segment could climb out of the prefix that a pattern grants.
        "" | "." | ".." => None,
        _ => text.bytes().all(is_allowed).then_some(Segment::Literal(text)),
    }
}
