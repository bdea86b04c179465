//! A project's configuration and suites, and the one function that runs a selection of its cases.

#[cfg(feature = "accept")]
pub(crate) mod accept;
pub(crate) mod ask;
pub(crate) mod config;
mod guard;
mod judging;
mod last_words;
mod project;
mod result;
mod runner;
mod suite;
mod tested;
mod unread;
mod unused;

#[cfg(feature = "accept")]
use self::judging::Observation;
pub(crate) use self::{
    judging::{listed, prepare},
    project::{Overrides, Project},
    result::{Detail, case_result},
    runner::{Options, Run},
    suite::run_subprogram,
    tested::ImplementationUnderTest,
    unread::InputSchemas,
};
pub use self::{
    project::REFERENCE,
    suite::{Node, Player, Suite},
};
#[cfg(feature = "cli")]
pub(crate) use self::{tested::node, unread::nearest};
