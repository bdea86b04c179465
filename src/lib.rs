//! Runs JSON conformance vectors against any implementation of a protocol, one test per vector.

pub mod implementation;
mod json;
#[cfg(feature = "nps")]
pub mod node_l2;
mod operation;
pub mod suites;

pub use operation::{Invalid, Operation, Schemas};
