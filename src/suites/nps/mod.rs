//! The Neural Protocol Suite, one module a protocol.

use crate::Suite;

pub(crate) mod common;
pub(crate) mod ncp;
pub(crate) mod ndp;
pub(crate) mod nip;
pub mod node;
pub(crate) mod nop;
pub(crate) mod nwp;

pub(super) fn suite() -> Suite {
    let operations = [ncp::operations, nip::operations, ndp::operations, nwp::operations, nop::operations];
    Suite::new("nps")
        .bounded()
        .errata(include_str!("ncp/errata.json"))
        .errata(include_str!("nip/errata.json"))
        .errata(include_str!("ndp/errata.json"))
        .errata(include_str!("nwp/errata.json"))
        .errata(include_str!("nop/errata.json"))
        .operations(operations.into_iter().flat_map(|operations| operations()))
}
