//! The plain types that pass between the stages.

mod expectation;
mod name;
pub(crate) mod operation;
mod request;
mod status;

pub use self::{
    expectation::Difference,
    operation::{Invalid, Operation, Schemas},
    request::{Answer, Outcome, Request},
    status::{Status, Summary},
};
pub(crate) use self::{
    expectation::{Expectation, Strictness},
    name::endings,
};
