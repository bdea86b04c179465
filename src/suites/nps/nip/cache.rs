//! What an applied revocation reaches (NIP §5.3, §7 step R5).

use schemars::JsonSchema;
use serde::Deserialize;

use super::frame::Serial;
use crate::suites::nps::common::{Entity, Nid};

pub(super) const CA_COMPROMISE: &str = "ca_compromise";

/// A revocation in the receiver's cache.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Revoked {
    /// The revoked NID.
    target_nid: String,
    /// The one revoked certificate. Absent means all of the NID's.
    serial: Option<Serial>,
    /// With `ca_compromise`, every certificate under the compromised CA is revoked too. That CA is the
    /// target if the target is an organisation, and otherwise the target's issuer.
    reason: Option<String>,
    /// The CA that issued the target. Default: the `org` NID of the target's domain.
    target_issuing_ca: Option<String>,
}

impl Revoked {
    pub(super) fn covers_certificate(&self, nid: &str, serial: &Serial, issuer: &str) -> bool {
        self.target_nid == nid && self.serial.as_ref().is_none_or(|revoked| revoked == serial)
            || self.compromises(issuer)
    }

    /// Whether `nid` has no certificate left.
    pub(super) fn covers_party(&self, nid: &str) -> bool {
        self.target_nid == nid && self.serial.is_none() || self.compromises(nid)
    }

    fn compromises(&self, ca: &str) -> bool {
        let Some((target, party)) = Nid::parse(&self.target_nid).zip(Nid::parse(ca)) else { return false };
        self.reason.as_deref() == Some(CA_COMPROMISE)
            && match &self.target_issuing_ca {
                _ if target.entity == Entity::Org => self.target_nid == ca,
                Some(issuer) => issuer == ca,
                None => party.is_in(Entity::Org, target.domain),
            }
    }
}
