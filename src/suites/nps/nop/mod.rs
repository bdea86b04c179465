//! NOP evaluators: task graphs, their execution, replay protection and the runner's guards.

use crate::Operation;

mod aggregate;
mod callback;
pub(crate) mod codes;
mod condition;
mod dag;
mod delegation;
pub(crate) mod graph;
mod lease;
mod ledger;
mod orchestrator;
mod path;
mod replay;
mod runtime;
mod transcript;
mod worker;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("nop-dag-validation", dag::evaluate),
        Operation::documented("nop-orchestrator-transcripts", orchestrator::evaluate),
        Operation::documented("nop-alpha19-replay-retention", replay::evaluate)
            .with_stipulated(&["/record_mutated", "/inputs_mutated"]),
        Operation::documented("nop-runtime-security-vectors", runtime::evaluate),
    ]
}
