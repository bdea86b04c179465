//! The Neural Protocol Suite, one module a protocol.

use super::Suite;

pub(crate) mod common;
pub(crate) mod ncp;
pub(crate) mod ndp;
pub(crate) mod nip;
pub mod node;
pub(crate) mod nop;
pub(crate) mod nwp;

pub(super) const SUITE: Suite = Suite {
    name: "nps",
    layouts: &[],
    errata: &[
        include_str!("ncp/errata.json"),
        include_str!("nip/errata.json"),
        include_str!("ndp/errata.json"),
        include_str!("nwp/errata.json"),
        include_str!("nop/errata.json"),
    ],
    operations: || {
        [ncp::operations, nip::operations, ndp::operations, nwp::operations, nop::operations]
            .into_iter()
            .flat_map(|operations| operations())
            .collect()
    },
};
