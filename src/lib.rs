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
//! | `formats` | Vector files in YAML, TOML, CSV, TSV, JSON with comments and `key = value` blocks |
//! | `nps` | The NPS evaluators and the Node-L2 manifest rules |
//! | `meshline` | The Meshline layout and evaluators |
//! | `player` | The scenario player, for a live suite of your own, on tokio and hyper |
//! | `live` | `player` and `nps`, with the Node-L2 suite and its reference node, on rustls and tonic |

// In the order of the pipeline. A module imports only from those above it.
mod base;

mod json;

mod model;

mod source;

mod cases;

pub mod implementation;

mod judge;

pub mod report;

mod run;

#[cfg(feature = "player")]
pub mod live;

#[cfg(feature = "cli")]
mod authoring;

#[cfg(feature = "cli")]
pub mod cli;
mod harness;

pub mod suites;

#[cfg(any(test, fuzzing))]
pub mod checks;

pub use base::{Location, SetupError, SetupErrorKind};
pub use harness::Harness;
pub use implementation::{Adapter, Closures, Implementation, Launch};
pub use model::{Invalid, Operation, Schemas};
pub use run::{Node, Player, REFERENCE, Suite};

/// Parts of the engine that a suite may want too.
pub mod support {
    pub use crate::{
        base::{files::read_text, parallel, text},
        model::operation::parse as parse_input,
    };

    /// What serde_json alone would let pass.
    pub mod json {
        pub use crate::json::{check, present};
    }
}

impl Harness {
    /// A harness with the built-in suites, for the configured paths: by default the folder `vectors`.
    pub fn new() -> Self {
        Self::with_suites(suites::built_in())
    }
}

impl Default for Harness {
    fn default() -> Self {
        Self::new()
    }
}

/// Compiles the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/reference/rust.md")]
struct Manual;
