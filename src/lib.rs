//! Runs JSON conformance vectors against any implementation of a protocol, one test per vector.

pub mod implementation;
mod json;
mod limits;
#[cfg(feature = "nps")]
pub mod node_l2;
mod operation;
mod parallel;
mod problem;
mod process;
pub mod suites;

pub use operation::{Invalid, Operation, Schemas};
pub use problem::{Location, SetupError};
pub use process::Launch;
