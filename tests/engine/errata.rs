//! Errata: prose, and vectors at odds with their specification.

use serde_json::{Value, json};
use vecrun::{Closures, Harness, Operation, report::Status};

use crate::{
    ECHO,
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

#[test]
fn a_match_that_proves_too_little_is_partial() {
    let project = with_erratum(&json!({"partial": true}));
    answering(&project, &json!({"ok": true, "note": "prose"})).assert("a", "partial", "the reason");
    answering(&project, &json!({"ok": false, "note": "prose"})).assert("a", "fail", "");
}

#[test]
fn every_way_of_asking_sends_the_patched_input() {
    let (input, patched) =
        (json!({"a": {"b": 1, "c": 2}, "d": 3}), json!({"a": {"b": 1, "c": 4}, "d": {"e": [5]}}));
    let project = echo_project().with("v.json", vector_file("echo", &[("a", input, patched.clone())]));
    let digest = project.vecrun(&["show", "a", "--format", "json"]).json()["digest"].take();
    let patch = json!({"a": {"c": 4, "absent": null}, "d": {"e": [5], "f": null}});
    let erratum =
        json!({"case": "a", "operation": "echo", "digest": digest, "reason": "r", "input_patch": patch});
    project.run(&ECHO).assert("a", "fail", "");

    project.write("errata.json", json!({"errata": [erratum]}).to_string());
    project.write("runner.toml", format!("errata = ['errata.json']\n{}", project.read("runner.toml")));
    project.run(&ECHO).assert("a", "pass", "");
    let shown = project.vecrun(&["show", "a", "--format", "json"]).json();
    assert_eq!([&shown["input"], &shown["digest"]], [&patched, &digest]);

    let request = project.vecrun(&["requests"]).json();
    project.write("answers.jsonl", json!({"id": request["id"], "output": request["input"]}).to_string());
    let report = project.run(&["--answers", "answers.jsonl"]);
    assert_eq!((report.statuses(), report.status), (vec!["pass"], 0));
}

#[test]
fn a_patch_is_an_object_that_changes_something() {
    for patch in [json!({}), json!([1])] {
        with_erratum(&json!({"input_patch": patch})).vecrun(&["run"]).assert(2, "`input_patch`");
    }
}

#[test]
#[cfg(feature = "nps")]
fn what_the_reference_only_stipulates_is_partial_for_it_alone() {
    let input = json!({"digest": "a", "recorded_digest": "a"});
    let expecting = |mutated| json!({"accepted": true, "record_mutated": mutated});
    let vectors = [("a", input.clone(), expecting(false)), ("b", input, expecting(true))];
    let project = Project::new().with("v.json", vector_file("nop-alpha19-replay-retention", &vectors));
    let report = project.run(&["v.json"]);
    assert_eq!(report.statuses(), ["partial", "fail"]);
    assert_eq!(report.case("a")["unchecked"], json!(["/record_mutated"]));

    project.write("a.sh", shell_adapter(&format!("reply '{}'", expecting(false))));
    assert_eq!(project.run(&["v.json", "--impl-cmd", "sh a.sh"]).statuses(), ["pass", "fail"]);
}

#[test]
fn a_stipulated_value_makes_only_the_reference_s_match_partial() {
    let vectors = [
        ("copied", json!({"kept": true}), json!({"kept": true})),
        ("wrong", json!({"kept": true}), json!({"kept": false})),
        ("not expected", json!({"n": 1}), json!({"n": 1})),
    ];
    let project =
        Project::new().with("runner.toml", "").with("vectors/v.json", vector_file("echo", &vectors));
    let harness = || {
        let echo = Operation::new("echo", |input: Value| Ok(input)).with_stipulated(&["/kept"]);
        Harness::new().config(project.path("runner.toml")).operation(echo)
    };
    let mine = Closures::new("mine").operation("echo", |input: Value| Ok(input));
    for (harness, first) in [(harness(), Status::Partial), (harness().implementation(mine), Status::Pass)] {
        let cases = harness.report().unwrap().cases;
        let statuses: Vec<_> = cases.iter().map(|case| case.status).collect();
        assert_eq!(statuses, [first, Status::Fail, Status::Pass]);
        assert_eq!(cases[0].unchecked == ["/kept"], first == Status::Partial);
    }
}

#[test]
fn an_erratum_that_says_nothing_or_is_ambiguous_is_refused() {
    for erratum in [json!({}), json!({"corrected": {}}), json!({"corrected": {}, "partial": true})] {
        with_erratum(&erratum).vecrun(&["run"]).assert(2, "a `corrected` that is not empty");
    }
    let project = with_erratum(&json!({"corrected": {"x": 1, "y": 2}}));
    project.write("errata.json", project.read("errata.json").replace("\"y\"", "\"x\""));
    project.vecrun(&["run"]).assert(2, "`x`");
}

#[test]
fn null_in_a_patch_removes_a_member() {
    let project = with_erratum(&json!({"input_patch": {"b": null}}));
    let old = project.vecrun(&["show", "a", "--format", "json"]).json()["digest"].take();
    project.write("v.json", vector_file("echo", &[("a", json!({"a": 1, "b": 2}), json!({"a": 1}))]));
    let new = project.vecrun(&["show", "a", "--format", "json"]).json()["digest"].take();
    project.write("errata.json", project.read("errata.json").replace(&old.to_string(), &new.to_string()));
    assert_eq!(project.vecrun(&["requests"]).json()["input"], json!({"a": 1}));
}

#[test]
fn a_correction_of_which_nothing_is_checked_accepts_no_answer() {
    let project = with_erratum(&json!({"corrected": {"note": "other"}, "unchecked": ["/note"]}));
    answering(&project, &json!({"ok": true})).assert("a", "partial", "the reason");
    answering(&project, &json!({"ok": "anything"})).assert("a", "fail", "not as expected");
}

#[test]
fn an_erratum_does_not_account_for_what_an_adapter_cannot_observe() {
    for (erratum, ok, reason) in [
        (json!({"partial": true}), true, "nothing accounts for the unchecked"),
        (json!({"corrected": {"ok": false}}), false, "nothing accounts for the unchecked"),
        (json!({"corrected": {"note": "other"}}), false, "not as expected"),
        (json!({"unchecked": ["/ok"]}), true, "nothing accounts for this skip"),
    ] {
        let blind = shell_adapter(&format!(r#"reply '{{"ok":{ok}}},"unobservable":["/note"]'"#));
        with_erratum(&erratum).with("echo.sh", blind).run(&ECHO).assert("a", "fail", reason);
    }
}
