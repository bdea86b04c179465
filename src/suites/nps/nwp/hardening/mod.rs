//! The alpha.19 additions: manifest metadata (§4.4c) and subscription leases (§13.4).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;

mod lease;
mod metadata;

/// Decides a subscription lease (NWP §13.4), or normalizes manifest metadata (§4.4c).
///
/// An input with `request`, `operation`, `policy` or `expires_at` is about a lease. A request's
/// members may stand in `request` or at the top level. Metadata has `stability`, `sla`, `billing`,
/// `top_level` or `action`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct HardeningInput {
    #[serde(flatten)]
    lease: lease::LeaseInput,
    #[serde(flatten)]
    metadata: metadata::MetadataInput,
}

/// The decision or the metadata.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum HardeningOutput {
    /// For a lease.
    Lease(lease::LeaseDecision),
    /// For metadata.
    Metadata(Box<metadata::Normalized>),
}

pub(super) fn evaluate(input: HardeningInput) -> Result<HardeningOutput, Invalid> {
    if input.lease.is_present() {
        input.lease.decide().map(HardeningOutput::Lease)
    } else if input.metadata.is_present() {
        Ok(HardeningOutput::Metadata(Box::new(input.metadata.normalize())))
    } else {
        Err(Invalid::new(
            "give a lease (`request`, `operation`, `policy` or `expires_at`) \
             or metadata (`stability`, `sla`, `billing`, `top_level` or `action`)",
        ))
    }
}
