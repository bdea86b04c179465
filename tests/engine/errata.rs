//! Errata: prose, and vectors at odds with their specification.

use serde_json::{Value, json};

use crate::{
    common::{Project, Report, shell_adapter, vector_file},
    echo_project,
};

fn with_erratum(erratum: &Value) -> Project {
    let project = echo_project()
        .with("v.json", vector_file("echo", &[("a", json!({}), json!({"ok": true, "note": "prose"}))]));
    let mut erratum = erratum.clone();
    erratum["digest"] = project.vecrun(&["show", "a", "--format", "json"]).json()["digest"].take();
    for (key, value) in [("case", "a"), ("operation", "echo"), ("reason", "the reason")] {
        erratum[key] = value.into();
    }
    let errata = json!({"errata": [erratum]}).to_string();
    project.with("runner.toml", "paths = ['v.json']\nerrata = ['errata.json']").with("errata.json", errata)
}

fn answering(project: &Project, output: &Value) -> Report {
    project.write("a.sh", shell_adapter(&format!("reply '{output}'")));
    project.run(&["--impl-cmd", "sh a.sh"])
}

#[test]
fn unchecked_fields_give_partial_and_the_rest_is_still_checked() {
    let project = with_erratum(&json!({"unchecked": ["/note"]}));
    let report = answering(&project, &json!({"ok": true}));
    assert_eq!(report.assert("a", "partial", "the reason").case("a")["unchecked"], json!(["/note"]));
    answering(&project, &json!({"ok": false})).assert("a", "fail", "");
}

#[test]
fn nothing_left_to_check_is_a_skip() {
    let project = with_erratum(&json!({"unchecked": ["/note", "/ok"]}));
    assert_eq!(answering(&project, &json!({})).assert("a", "skip", "the reason").status, 1);
}

#[test]
fn either_side_of_a_contradiction_is_accepted_and_no_third() {
    let project = with_erratum(&json!({"corrected": {"ok": false}}));
    answering(&project, &json!({"ok": true, "note": "prose"})).assert("a", "pass", "");
    answering(&project, &json!({"ok": false})).assert("a", "known_failure", "the reason");
    answering(&project, &json!({"ok": null})).assert("a", "fail", "");
}

#[test]
fn an_erratum_follows_the_content_and_not_the_name() {
    let project = with_erratum(&json!({"unchecked": ["/note"]}));
    let same = r#"{"id": "renamed", "expected": {"ok": true, "note": "\u0070rose"}, "input": { }}"#;
    let changed = r#"{"id": "a", "input": {}, "expected": {"ok": true, "note": "corrected"}}"#;
    project.write("v.json", format!(r#"{{"name": "echo", "vectors": [{same}, {changed}]}}"#));
    assert_eq!(answering(&project, &json!({"ok": true})).statuses(), ["partial", "fail"]);
}
