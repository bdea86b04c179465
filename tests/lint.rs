//! `vecrun lint`.
#![cfg(all(feature = "cli", unix))]

mod common;

use common::{Project, vector_file};
use serde_json::json;

const CONFIG: &str = r#"
[layouts.own]
has = ["/cases"]
commentary = ["/base"]

[[layouts.own.sections]]
cases = "/cases/*"
operation = "own"
name = "id"
references = ["object"]
input = ["object"]
edits = [{ target = "object", remove = "remove", set = "set" }]
expected = ["valid", { from = "codes", any_of = true }]

[implementations.mine]
command = "touch started"
"#;

/// Each finding as "LINE:COLUMN RULE".
fn findings(project: &Project, path: &str) -> Vec<String> {
    let finished = project.vecrun(&["lint", path, "--format", "json"]);
    let report = finished.json();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(finished.status, i32::from(!findings.is_empty()));
    let brief = |finding: &serde_json::Value| {
        let location = &finding["location"];
        format!("{}:{} {}", location["line"], location["column"], finding["rule"].as_str().unwrap())
    };
    findings.iter().map(brief).collect()
}

#[test]
fn each_fault_is_placed_and_no_process_starts() {
    let file = r#"{"base": {"a": 1}, "extra": [], "cases": [
{"id": "1", "object": 1, "vaild": true},
{"id": "2", "object": 2, "valid": true},
{"id": "2", "object": 3, "valid": true},
{"id": "3", "object_ref": "/bsae", "valid": true},
{"id": "4", "object_ref": "/base", "remove": ["a", "b"], "valid": true},
{"id": "5", "object_ref": "/base", "set": {"a": 1}, "valid": true},
{"id": "6", "object": {"a": 1}, "valid": false},
{"id": "7", "object": 7},
{"id": "8", "object_ref": "/base", "set": {"a": 1.0}, "valid": false}
]}"#;
    let project = Project::new().with("runner.toml", CONFIG).with("a.json", file);
    assert_eq!(
        findings(&project, "a.json"),
        [
            "1:20 malformed",
            "2:26 malformed",
            "4:1 malformed",
            "5:27 malformed",
            "6:52 idle_edit",
            "7:49 idle_edit",
            "8:1 conflict",
            "9:1 no_expectation"
        ]
    );
    project
        .vecrun(&["lint", "a.json"])
        .assert(1, "a.json:2:26: unclaimed field `vaild`; did you mean `valid`?")
        .assert(1, "a.json:8:1: the case at a.json:7:1 has the same input but expects another `/valid`");
    assert!(!project.path("started").exists());
}

#[test]
fn subsets_conflict_only_where_both_expect() {
    let conflicts = |first, second| {
        let file = format!(
            r#"{{"name": "own", "vectors": [{{"id": "1", "input": {{"a": 1, "b": 2}}, "expected": {first}}},
            {{"id": "2", "input": {{"b": 2, "a": 1}}, "expected": {second}}}]}}"#
        );
        findings(&Project::new().with("a.json", file), "a.json").len()
    };
    assert_eq!(conflicts(r#"{"x": 1}"#, r#"{"y": 2}"#), 0);
    assert_eq!(conflicts(r#"{"x": 1, "y": 2}"#, r#"{"x": 1.0}"#), 0);
    assert_eq!(conflicts(r#"{"x": 1, "y": 2}"#, r#"{"y": 3}"#), 1);
    assert_eq!(conflicts(r#"{"x": {"p": 1}}"#, r#"{"x": {"q": 1}}"#), 1);
    assert_eq!(conflicts(r#"{"x": [1]}"#, r#"{"x": [1, 1]}"#), 1);
}

#[test]
fn exact_expectations_conflict_unless_one_answer_meets_both() {
    let conflicts = |first, second| {
        let file = format!(
            r#"{{"cases": [{{"id": "1", "object": 0, {first}}}, {{"id": "2", "object": 0, {second}}}]}}"#
        );
        findings(&Project::new().with("runner.toml", CONFIG).with("a.json", file), "a.json").len()
    };
    assert_eq!(conflicts(r#""valid": true"#, r#""valid": true, "codes": 1"#), 1);
    assert_eq!(conflicts(r#""codes": [1, 2]"#, r#""codes": [2, 3]"#), 0);
    assert_eq!(conflicts(r#""codes": [1, 2]"#, r#""codes": 3"#), 1);
}

#[test]
fn conflicts_are_found_across_files() {
    let file = |answer: u8| vector_file("own", &[("1", json!({}), json!({"x": answer}))]);
    let project = Project::new().with("v/a.json", file(1)).with("v/b.json", file(2));
    project.vecrun(&["lint", "v"]).assert(1, "v/b.json:4:5: the case at v/a.json:4:5");
}

#[test]
fn a_file_that_is_not_json_is_a_finding() {
    assert_eq!(findings(&Project::new().with("a.json", "{\n  \"a\": 1,\n}"), "a.json"), ["3:1 malformed"]);
}

#[cfg(feature = "nps")]
#[test]
fn inputs_must_suit_their_operation_unless_nothing_is_checked() {
    let file = r#"{"name": "ncp-native-server-handshake", "vectors": [{"id": "1", "expected": {"action": "x"},
"input": {"transport": {"preamble_hex": "", "hello_elapsed_ms": "soon"}}}]}"#;
    let project = Project::new().with("a.json", file);
    assert_eq!(findings(&project, "a.json"), ["2:65 input_type"]);

    let shown = project.vecrun(&["show", "a.json::1", "a.json"]).stdout;
    let digest = shown.lines().find_map(|line| line.split_once("digest")).unwrap().1.trim_matches([':', ' ']);
    let erratum = json!({"case": "1", "operation": "ncp-native-server-handshake", "digest": digest,
        "reason": "Prose.", "unchecked": [""]});
    project.write("errata.txt", json!({"errata": [erratum]}).to_string());
    project.write("runner.toml", "errata = ['errata.txt']");
    assert_eq!(findings(&project, "a.json"), [""; 0]);
}

#[cfg(feature = "nps")]
#[test]
fn an_unread_member_is_a_fault_only_if_it_looks_meant_to_be_read() {
    let project = |member: &str| {
        let file = format!(
            r#"{{"name": "ncp-native-server-handshake", "vectors": [{{"id": "1", "expected": {{"action": "x"}},
"input": {{"server": {{}}, "transport": {{"preamble_hex": "",
"{member}": true}}}}}}]}}"#
        );
        Project::new().with("a.json", file)
    };
    let is_found = |member| findings(&project(member), "a.json").contains(&"3:1 unread_member".to_owned());
    for member in ["first_frame_encryptd", "firstFrameEncrypted", "expected_action"] {
        assert!(is_found(member), "{member}");
    }
    for member in ["first_frame_encrypted", "First_Frame_Encrypted", "x_vendor"] {
        assert!(!is_found(member), "{member}");
    }
    project("first_frame_encryptd")
        .vecrun(&["lint", "a.json"])
        .assert(1, "does not read `first_frame_encryptd`; did you mean `first_frame_encrypted`?");
}

#[test]
fn cases_that_both_accept_some_output_do_not_conflict() {
    let config = CONFIG.replace("edits =", "also_accept = [[{ from = 'or', as = 'valid' }]]\nedits =");
    let conflicts = |other: u8| {
        let cases = json!({"cases": [
            {"id": "1", "object": 0, "valid": 1},
            {"id": "2", "object": 0, "valid": 2, "or": other}
        ]});
        let project = Project::new().with("runner.toml", &config).with("a.json", cases.to_string());
        findings(&project, "a.json").len()
    };
    assert_eq!([conflicts(1), conflicts(3)], [0, 1]);
}

#[cfg(feature = "nps")]
#[test]
fn only_a_near_miss_of_an_operation_is_a_fault() {
    let vectors = [("1", json!(1), json!({"x": 1})), ("2", json!(2), json!({"x": 1}))];
    let project = Project::new()
        .with("near.json", vector_file("ncp-native-server-handshak", &vectors))
        .with("far.json", vector_file("acme-native-client-handshake", &vectors));
    assert_eq!(findings(&project, "near.json"), ["2:11 misspelt_operation"]);
    assert_eq!(findings(&project, "far.json"), [""; 0]);
}

#[test]
#[cfg(feature = "meshline")]
fn our_own_vectors_are_clean() {
    let vectors = common::repository("vectors");
    Project::new().vecrun(&["lint", vectors.to_str().unwrap()]).assert(0, "0 findings");
}

#[test]
fn a_fault_that_repeats_is_one_line_and_its_quote_whatever_it_holds() {
    let case = |id| format!(r#"{{"id": "{id}", "input": 1, "expected": 1, "a\nerror: b": 0}}"#);
    let file = format!("{{\"name\": \"echo\", \"vectors\": [\n{},\n{}]}}", case("x"), case("y"));
    let project = Project::new().with("v.json", file);
    for command in ["list", "requests"] {
        let stderr = project.vecrun(&[command, "v.json"]).stderr;
        let lines: Vec<_> = stderr.lines().collect();
        assert!(
            lines.len() == 3 && lines[0].ends_with("(in 2 cases)") && lines[2].ends_with('^'),
            "{stderr}"
        );
    }
}
