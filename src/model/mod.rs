//! The plain types that pass between the stages.

mod comparison;
mod expectation;
mod name;
pub(crate) mod operation;
mod place;
mod remarks;
mod request;
mod status;

pub(crate) use self::{
    comparison::{Choice, Comparison, Rule, RuleKind, Strictness},
    expectation::Expectation,
    name::endings,
    place::{Place, Token},
};
pub use self::{
    expectation::Difference,
    operation::{Invalid, Operation, Schemas},
    remarks::{Caveat, CaveatKind, Evidence},
    request::{Answer, Outcome, Request},
    status::{Status, Summary},
};
