//! The reports, `vecrun report` and `vecrun diff`.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod diff;
mod failures;
mod formats;
mod merging;
mod overwriting;

use common::{Project, utf16, vector_file};
use serde_json::{Value, json};

/// A report of format 1, with every status and field. It is never regenerated.
const STORED: &str = include_str!("../fixtures/report-format-1.json");
const FORMATS: [&str; 5] = ["text", "json", "junit", "markdown", "html"];

/// Records the answers of an implementation in the file `name`.
fn record(project: &Project, name: &str, reply: impl Fn(&Value) -> Value) {
    let requests = project.vecrun(&["requests"]).stdout;
    let answer = |line| {
        let request: Value = serde_json::from_str(line).unwrap();
        let mut reply = reply(&request["input"]);
        reply["id"] = request["id"].clone();
        format!("{reply}\n")
    };
    project.write(name, requests.lines().map(answer).collect::<String>());
}

/// `count` cases, which the answers in `right` all pass and those in `wrong` all fail.
fn project_of(count: usize) -> Project {
    let ids: Vec<_> = (0..count).map(|n| format!("case-{n}")).collect();
    let vectors: Vec<_> = (0..).zip(&ids).map(|(n, id)| (&**id, json!({"n": n}), json!({"n": n}))).collect();
    let project =
        Project::new().with("runner.toml", "").with("vectors/echo.json", vector_file("echo", &vectors));
    record(&project, "right", |input| json!({"output": input}));
    record(&project, "wrong", |_| json!({"output": {"n": "x".repeat(300)}}));
    project
}

/// Runs `vecrun` on the words of `line`.
fn vecrun(project: &Project, line: &str) -> common::Finished {
    project.vecrun(&line.split(' ').collect::<Vec<_>>())
}

fn edit(project: &Project, name: &str, change: impl FnOnce(&mut Value)) {
    let mut report = serde_json::from_str(&project.read(name)).unwrap();
    change(&mut report);
    project.write(name, report.to_string());
}
