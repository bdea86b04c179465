//! The engine, through the `vecrun` command and the library.
#![cfg(all(unix, feature = "cli", feature = "nps", feature = "meshline"))]

#[path = "../common/mod.rs"]
mod common;

mod accept;
mod adapters;
mod command_line;
mod comparison;
mod errata;
mod files;
mod jobs;
mod known_failures;
mod layouts;
mod library;
mod properties;
mod recorded;
mod references;
mod released;
mod rules;
mod skips;

use common::{Project, shell_adapter, vector_file};
use serde_json::{Value, json};

/// The arguments that judge the adapter of [`echo_project`].
const ECHO: [&str; 2] = ["--impl-cmd", "sh echo.sh"];

/// A project whose adapter answers with its input, so that a vector shows what it was sent.
fn echo_project() -> Project {
    Project::new()
        .with("echo.sh", shell_adapter(r#"reply "$input""#))
        .with("runner.toml", "paths = ['v.json']\n")
}

/// Vectors `c0`, `c1`… with the input `{"n": position}`, which an echo passes.
fn numbered(count: usize) -> String {
    let ids: Vec<_> = (0..count).map(|n| format!("c{n}")).collect();
    let vectors: Vec<_> =
        ids.iter().zip(0..).map(|(id, n)| (id.as_str(), json!({"n": n}), json!({"n": n}))).collect();
    vector_file("echo", &vectors)
}

/// An echo project with one layout of one section, which claims `v.json`.
fn with_section(section: &str, file: &Value) -> Project {
    let config = format!(
        "paths = ['v.json']\n[layouts.test]\nfiles = ['v.json']\ncommentary = ['/shared']\n\
         [[layouts.test.sections]]\noperation = 'echo'\n{section}"
    );
    echo_project().with("runner.toml", config).with("v.json", format!("{file:#}"))
}
