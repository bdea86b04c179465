//! The live player. That each criterion can fail is in `node_faults.rs` and `node_l1/`.
#![cfg(all(feature = "cli", feature = "live"))]

#[path = "../common/mod.rs"]
mod common;

mod certify;
mod handshakes;
mod running;
mod scenarios;

use common::Project;
use serde_json::{Value, json};

/// A project whose implementation is the reference node with these options.
fn node(options: &[&str], settings: &str) -> Project {
    launched_by(json!([&[env!("CARGO_BIN_EXE_vecrun"), "reference-node"], options].concat()), settings)
}

/// A project whose implementation has this launcher: a shell command, or a program and its arguments.
fn launched_by(launcher: Value, settings: &str) -> Project {
    Project::new().with("runner.toml", format!("[implementations.one]\nlauncher = {launcher}\n{settings}\n"))
}

/// What the output says of each criterion that was not met.
fn unmet(case: &Value) -> Vec<(&str, &str)> {
    let differences = case["differences"].as_array().unwrap().iter();
    let mut unmet: Vec<_> = differences
        .map(|found| (found["pointer"].as_str().unwrap(), found["actual"].as_str().unwrap_or("")))
        .collect();
    unmet.sort_unstable();
    unmet
}
