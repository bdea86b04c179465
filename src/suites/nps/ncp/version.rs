//! Protocol versions, and the ranges of them that peers declare (NCP §2.6.2).

use std::fmt;

/// A `major.minor` version. The parts are numbers, so 0.10 is later than 0.9.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    major: u64,
    minor: u64,
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        // `parse` alone would take a leading `+`.
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        let (major, minor) = text.split_once('.')?;
        Some(Self { major: number(major)?, minor: number(minor)? })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

/// An inclusive range of versions, which is empty if its ends are the wrong way round.
#[derive(Debug, Clone, Copy)]
pub(super) struct VersionRange {
    lowest: Version,
    highest: Version,
}

impl VersionRange {
    /// Reads a range. Without a lowest version it holds the highest alone.
    pub(super) fn parse(lowest: Option<&str>, highest: &str) -> Option<Self> {
        let highest = Version::parse(highest)?;
        Some(Self { lowest: lowest.map_or(Some(highest), Version::parse)?, highest })
    }

    /// The highest version that is in both ranges.
    pub(super) fn highest_shared(self, other: Self) -> Option<Version> {
        let highest = self.highest.min(other.highest);
        (highest >= self.lowest.max(other.lowest)).then_some(highest)
    }
}
