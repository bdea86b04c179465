//! What users stored with version 1 of each format opens whole. The samples are never regenerated.

use serde_json::Value;

use crate::common::{Project, Report, repository};

fn sample(name: &str) -> String {
    repository("tests/fixtures/released").join(name).display().to_string()
}

fn stored_report() -> Report {
    Report {
        status: 0,
        json: serde_json::from_slice(&std::fs::read(sample("report.json")).unwrap()).unwrap(),
    }
}

#[test]
fn a_project_with_its_vectors_lists_errata_and_answers_has_the_same_verdicts() {
    let report = Project::new().run(&["--config", &sample("project/runner.toml")]);
    let stored = stored_report();
    assert_eq!((report.names(), report.statuses(), report.status), (stored.names(), stored.statuses(), 0));
}

#[test]
fn a_report_loses_nothing() {
    let merged = Project::new().vecrun(&["report", &sample("report.json"), "--format", "json"]).json();
    let stored = stored_report().json;
    for (now, before) in merged["cases"].as_array().unwrap().iter().zip(stored["cases"].as_array().unwrap()) {
        before
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value): (_, &Value)| assert_eq!(&now[key], value, "{key}"));
    }
    assert_eq!((&merged["summary"], &merged["files"]), (&stored["summary"], &stored["files"]));
}

#[test]
#[cfg(feature = "live")]
fn scenarios_still_play() {
    let config = format!(
        "[implementations.node]\nlauncher = ['{}', 'reference-node']\nnode = {{ roles = ['ingress'], time_multiplier = 10 }}",
        env!("CARGO_BIN_EXE_vecrun")
    );
    assert_eq!(
        Project::new().with("runner.toml", config).run(&[&sample("scenarios.json")]).statuses(),
        ["pass"; 4]
    );
}
