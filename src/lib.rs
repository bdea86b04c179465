//! Runs JSON conformance vectors against any implementation of a protocol, one test per vector.

#[cfg(feature = "cli")]
mod authoring;
#[cfg(feature = "cli")]
pub mod cli;
mod compare;
mod config;
mod document;
mod errata;
#[cfg(fuzzing)]
pub mod fuzzing;
mod harness;
pub mod implementation;
mod json;
mod judge;
mod known_failures;
mod layout;
mod limits;
#[cfg(feature = "nps")]
pub mod node_l2;
mod operation;
mod parallel;
mod plan;
mod problem;
mod process;
mod project;
pub mod report;
mod resolve;
mod runner;
mod strays;
mod subject;
pub mod suites;

pub use harness::Harness;
pub use implementation::{Adapter, Closures, Implementation};
pub use operation::{Invalid, Operation, Schemas};
pub use problem::{Location, SetupError};
pub use process::Launch;
