//! The Neural Web Protocol (NPS-2). Section numbers in this module are that document's.

use crate::Operation;

mod action;
mod bridge;
mod endpoint;
pub(crate) mod errors;
mod filter;
mod frames;
mod hardening;
mod llm_context;
mod portable_node;
mod query;
mod serving;
mod subscribe;
mod topology;
mod values;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("nwp-action-frame", action::evaluate),
        Operation::documented("nwp-alpha19-hardening", hardening::evaluate)
            .with_stipulated(&["/manifest_valid"]),
        Operation::documented("nwp-bridge-lifecycle", bridge::evaluate),
        Operation::documented("nwp-filter-dsl", filter::evaluate),
        Operation::documented("nwp-llm-context", llm_context::evaluate)
            .with_stipulated(llm_context::STIPULATED),
        Operation::documented("nwp-portable-node-server", portable_node::evaluate),
        Operation::documented("nwp-query-aggregation", query::evaluate),
        Operation::documented("nwp-subscribe-frame", subscribe::evaluate),
    ]
}
