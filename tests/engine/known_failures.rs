//! A known failure must fail just as it says.

use serde_json::json;

use crate::{
    common::{Project, vector_file},
    echo_project,
};

fn listing(entries: &str) -> Project {
    let vectors = [
        ("good", json!({"a": 1}), json!({"a": 1})),
        ("bad", json!({"a": [0], "b": 0}), json!({"a": [1], "b": 1})),
    ];
    let config =
        "paths = ['d']\n[implementations.echo]\ncommand = 'sh echo.sh'\nknown_failures = ['known.toml']\n";
    echo_project()
        .with("runner.toml", config)
        .with("known.toml", format!("known_failures = [{entries}]"))
        .with("d/v.json", vector_file("echo", &vectors))
        .with("d/w.json", vector_file("echo", &[("other", json!(1), json!(1))]))
}

#[test]
fn a_listed_failure_is_green_by_any_ending_of_its_name() {
    for case in ["bad", "v.json::bad", "d/v.json::bad"] {
        let report = listing(&format!("{{case = '{case}', reason = 'why', fields = ['/a', 'b']}}")).run(&[]);
        assert_eq!(report.assert("bad", "known_failure", "why").status, 0);
    }
}

#[test]
fn an_entry_that_no_longer_fits_fails() {
    listing("{case = 'good', reason = 'why'}").run(&[]).assert("good", "fail", "now passes");
    listing("{case = 'bad', reason = 'why', fields = ['/a']}").run(&[]).assert(
        "bad",
        "fail",
        "does not list `/b`",
    );
    listing("{case = 'bad', reason = 'why', fields = ['/a', '/b', '/c']}").run(&[]).assert(
        "bad",
        "fail",
        "`/c` no longer",
    );
}

#[test]
fn an_entry_that_names_no_case_fails() {
    let report = listing("{case = 'bad', reason = 'why'}, {case = 'ad', reason = 'why'}").run(&[]);
    assert_eq!(report.assert("known.toml::ad", "error", "no case is named").status, 1);
}

#[test]
fn an_entry_for_a_file_that_is_not_run_is_left_alone() {
    assert_eq!(listing("{case = 'bad', reason = 'why'}").run(&["d/w.json"]).statuses(), ["pass"]);
}

#[test]
fn an_entry_excuses_no_error() {
    listing("{case = 'bad', reason = 'why'}")
        .with("echo.sh", "exit 1")
        .run(&[])
        .assert("bad", "error", "exited");
}

#[test]
fn an_entry_needs_a_reason_and_stands_once() {
    listing("{case = 'bad', reason = ' '}").vecrun(&["run"]).assert(2, "needs a reason");
    listing("{case = 'bad', reason = 'a'}, {case = 'bad', reason = 'b'}").vecrun(&["run"]).assert(2, "twice");
}

#[test]
fn an_entry_that_a_longer_one_shadows_fails() {
    let report = listing("{case = 'bad', reason = 'a'}, {case = 'v.json::bad', reason = 'b'}").run(&[]);
    report.assert("v.json::bad", "known_failure", "b").assert("known.toml::bad", "error", "longer entry");
}
