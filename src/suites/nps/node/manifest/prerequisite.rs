//! What shows that an implementation passed L1, as §1 of the L2 suite requires.

use ed25519_dalek::VerifyingKey;
use jiff::{Timestamp, civil::Date, tz::Offset};
use url::Url;

use super::{Coverage, Error, Iut, Level, Verified, page::Page, verify};

/// The evidence of L1 that an L2 attestation gives.
#[derive(Debug, Clone)]
pub enum Prerequisite {
    /// The day on which it passed.
    Date(Date),
    /// Where its L1 attestation is. That is never fetched.
    Address(Url),
    /// Its L1 attestation.
    Attestation(Box<Verified>),
}

impl Prerequisite {
    /// What can serve as one.
    pub const FORMS: &str = "give the file of the L1 attestation, its http(s) address, or the date of passing \
                             L1, such as 2026-09-01";

    /// The date or the address that `text` is.
    pub fn stated(text: &str) -> Option<Self> {
        let is_web =
            |url: &Url| matches!(url.scheme(), "http" | "https") && !text.contains(char::is_whitespace);
        let date = text.parse::<Timestamp>().map(|time| Offset::UTC.to_datetime(time).date());
        let date = date.or_else(|_| text.parse()).ok().map(Self::Date);
        date.or_else(|| Url::parse(text).ok().filter(is_web).map(Self::Address))
    }

    /// The attestation that `page` is, if it holds.
    pub fn attested(page: &str) -> Result<Self, Error> {
        // Only the manifest is relied on, so a page that was filled in from the template will do.
        let coverage = Page::read(page).signature().map_or(Coverage::Manifest, |_| Coverage::Page);
        verify(page, None, coverage).map(|verified| Self::Attestation(verified.into()))
    }

    pub(super) fn check(&self, iut: &Iut, key: &VerifyingKey, now: Timestamp) -> Result<(), String> {
        // The signer's today may be ahead of UTC's, by up to 14 hours.
        let today = Offset::constant(14).to_datetime(now).date();
        let named = |iut: &Iut| format!("{:?} {:?} ({})", iut.name, iut.version, iut.nid);
        match self {
            Self::Date(date) if *date > today => Err(format!("the L1 date, {date}, has not come yet")),
            Self::Date(_) | Self::Address(_) => Ok(()),
            Self::Attestation(l1) if l1.level != Level::L1 => {
                Err(format!("the L1 attestation is one of {}", l1.level.profile()))
            }
            Self::Attestation(l1) if l1.public_key != hex::encode(key) => {
                Err(format!("the L1 attestation is signed by another key, {}", l1.public_key))
            }
            Self::Attestation(l1) if l1.manifest.iut != *iut => {
                Err(format!("the L1 attestation is of {}, not of {}", named(&l1.manifest.iut), named(iut)))
            }
            Self::Attestation(l1) if l1.is_own_peer => {
                Err("in the L1 attestation, the implementation is its own peer".into())
            }
            Self::Attestation(_) => Ok(()),
        }
    }
}
