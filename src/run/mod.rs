//! A project's configuration and suites, and the one function that runs a selection of its cases.

pub(crate) mod ask;
pub(crate) mod config;
mod project;
mod result;
mod runner;
mod suite;
mod tested;
mod unused;

pub use self::{
    project::REFERENCE,
    suite::{Node, Player, Suite},
};
pub(crate) use self::{
    project::{Overrides, Project},
    result::{Detail, case_result},
    runner::{Options, Run, prepare},
    suite::run_subprogram,
    tested::{ImplementationUnderTest, node},
};
