//! Runs JSON conformance vectors against any implementation of a protocol, one test per vector. A green
//! run means that every selected expectation was checked.
//!
//! As a test target with `harness = false`, this makes a test of each vector under `vectors/`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     vecrun::Harness::new().run()
//! }
//! ```
//!
//! An implementation is a set of [`Closures`], an [`Adapter`] process in any language, or whatever else
//! implements [`Implementation`]. [`Harness::report`] returns its results as data:
//!
//! ```
//! use vecrun::{Closures, Harness, report::Status};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(
//!     folder.path().join("sum.json"),
//!     r#"{"name": "sum", "vectors": [
//!         {"id": "small", "input": [1, 2], "expected": 3},
//!         {"id": "carries", "input": [200, 100], "expected": 300}
//!     ]}"#,
//! )?;
//!
//! let bytes = Closures::new("bytes").operation("sum", |(a, b): (u8, u8)| Ok(a.wrapping_add(b)));
//! let report = Harness::new().path(folder.path()).implementation(bytes).report()?;
//!
//! assert_eq!(report.cases[0].status, Status::Pass);
//! assert_eq!(report.cases[1].status, Status::Fail);
//! assert!(!report.summary.is_green());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! All are on by default. With none, the crate is only the engine and the harness.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | The `vecrun` command |
//! | `nps` | The NPS evaluators and the Node-L2 manifest rules |
//! | `meshline` | The Meshline layout and evaluators |
//! | `live` | The Node-L2 scenario player and reference node, on tokio and rustls |
#![cfg_attr(
    not(all(feature = "cli", feature = "live", feature = "meshline")),
    allow(
        dead_code,
        unused_imports,
        reason = "parts of the engine serve one feature; the full build checks them"
    )
)]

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

/// Compiles the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/running.md")]
#[doc = include_str!("../docs/evaluators.md")]
struct Manual;
