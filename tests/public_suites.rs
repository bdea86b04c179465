//! The built-in layouts for public suites, on small samples of our own in each suite's shape.
//! adapters/public runs the real files against real libraries.
#![cfg(feature = "cli")]

mod common;

use common::Project;
use serde_json::{Value, json};

/// One request's operation and input, the outputs that must pass, and those that must fail.
type Exchange = (&'static str, Value, Value, Value);

fn project(files: &[(&str, &str)]) -> Project {
    files.iter().fold(Project::new().with("runner.toml", ""), |project, (name, text)| {
        project.with(&format!("vectors/{name}"), text)
    })
}

/// Requires the project to ask just these, in this order, and to judge each output as stated.
#[track_caller]
fn check(project: &Project, exchanges: &[Exchange]) {
    let finished = project.vecrun(&["requests"]);
    let requests: Vec<Value> =
        finished.assert(0, "").stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let asked: Vec<_> =
        requests.iter().map(|request| json!([request["operation"], request["input"]])).collect();
    let wanted: Vec<_> = exchanges.iter().map(|(operation, input, ..)| json!([operation, input])).collect();
    assert_eq!(asked, wanted);
    for (position, (request, (_, _, right, wrong))) in requests.iter().zip(exchanges).enumerate() {
        for (outputs, status) in [(right, "pass"), (wrong, "fail")] {
            for output in outputs.as_array().unwrap() {
                project.write("answers", json!({"id": request["id"], "output": output}).to_string());
                let report = project.run(&["--answers", "answers"]);
                assert_eq!(report.cases().len(), exchanges.len());
                assert_eq!(report.statuses()[position], status, "{output}");
            }
        }
    }
}

#[track_caller]
fn check_json(file: Value, exchanges: &[Exchange]) {
    check(&project(&[("sample.json", &file.to_string())]), exchanges);
}

#[test]
fn json_patch() {
    let patch = json!([{"op": "remove", "path": "/a"}]);
    check_json(
        json!([{"doc": {"a": 1}, "patch": patch, "expected": {}}, {"comment": "c"}, {"doc": {}, "patch": patch, "error": "why"}]),
        &[
            (
                "apply-patch",
                json!({"doc": {"a": 1}, "patch": patch}),
                json!([{"doc": {}}]),
                json!([{"doc": {}, "error": true}]),
            ),
            (
                "apply-patch",
                json!({"doc": {}, "patch": patch}),
                json!([{"error": true}]),
                json!([{"doc": {}}]),
            ),
        ],
    );
}

#[test]
fn json_schema() {
    check_json(
        json!([{"description": "d", "schema": false, "tests": [{"description": "t", "data": null, "valid": false}]}]),
        &[(
            "validate",
            json!({"schema": false, "data": null}),
            json!([{"valid": false}]),
            json!([{"valid": true}, {}]),
        )],
    );
}

fn jsonpath_sample() -> Value {
    json!({"description": "d", "tests": [
        {"name": "both", "selector": "$.*", "document": {"a": 1, "b": 2}, "tags": ["wildcard"],
         "results": [[1, 2], [2, 1]], "results_paths": [["a", "b"], ["b", "a"]]},
        {"name": "unclosed", "selector": "$[", "invalid_selector": true},
    ]})
}

#[test]
fn jsonpath() {
    let found = |values: [u8; 2], paths: [&str; 2]| json!({"result": values, "result_paths": paths});
    check_json(
        jsonpath_sample(),
        &[
            (
                "query",
                json!({"selector": "$.*", "document": {"a": 1, "b": 2}}),
                json!([found([1, 2], ["a", "b"]), found([2, 1], ["b", "a"])]),
                json!([found([2, 1], ["a", "b"]), {"result": [1, 2]}]),
            ),
            (
                "query",
                json!({"selector": "$["}),
                json!([{"invalid_selector": true}]),
                json!([{"result": []}]),
            ),
        ],
    );
}

#[test]
fn mustache() {
    check_json(
        json!({"overview": "o", "tests": [{"name": "n", "desc": "d", "template": "{{a}}\n", "data": {"a": 1}, "expected": "1\n"}]}),
        &[("render", json!({"template": "{{a}}\n", "data": {"a": 1}}), json!(["1\n"]), json!(["1"]))],
    );
}

#[test]
fn rlp() {
    check_json(
        json!({"emptystring": {"in": "", "out": "80"}, "listsoflists": {"in": [[]], "out": "C1c0"}, "shortstring": {"in": "a", "out": "61"}}),
        &[
            ("rlp-encode", json!(""), json!(["80"]), json!(["0080"])),
            ("rlp-encode", json!([[]]), json!(["c1c0"]), json!(["c1c1"])),
            ("rlp-encode", json!("a"), json!(["61"]), json!([61])),
        ],
    );
}

#[test]
fn structured_fields() {
    let (failed, item) =
        (json!({"failed": true}), |member: &str, value| json!({"header_type": "item", member: value}));
    check_json(
        json!([
            {"name": "padded", "header_type": "item", "raw": ["07"], "expected": [7, []], "canonical": ["7"]},
            {"name": "optional", "header_type": "item", "raw": ["8"], "expected": [8, []], "can_fail": true},
            {"name": "signs", "header_type": "item", "raw": ["--7"], "must_fail": true},
        ]),
        &[
            ("parse-field", item("raw", json!(["07"])), json!([{"value": [7, []]}]), json!([failed])),
            (
                "serialise-field",
                item("value", json!([7, []])),
                json!([{"canonical": ["7"]}]),
                json!([{"canonical": ["07"]}]),
            ),
            (
                "parse-field",
                item("raw", json!(["8"])),
                json!([{"value": [8, []]}, failed]),
                json!([{"value": [9, []]}]),
            ),
            (
                "serialise-field",
                item("value", json!([8, []])),
                json!([{"canonical": ["8"]}]),
                json!([{"canonical": []}]),
            ),
            ("parse-field", item("raw", json!(["--7"])), json!([failed]), json!([{"value": [7, []]}])),
        ],
    );
    check_json(
        json!([{"name": "large", "header_type": "item", "expected": [1e20, []], "must_fail": true}]),
        &[(
            "serialise-field",
            item("value", json!([1e20, []])),
            json!([failed]),
            json!([{"canonical": ["1e20"]}]),
        )],
    );
}

#[test]
fn wpt_url() {
    check_json(
        json!(["comment", {"input": "a:b", "base": null, "href": "a:b", "pathname": "b"}, {"input": "//", "base": null, "failure": true}]),
        &[
            (
                "parse-url",
                json!({"input": "a:b", "base": null}),
                json!([{"href": "a:b", "pathname": "b", "origin": "null"}]),
                json!([{"href": "a:b", "pathname": "b", "failure": true}, {"href": "a:b"}]),
            ),
            (
                "parse-url",
                json!({"input": "//", "base": null}),
                json!([{"failure": true}]),
                json!([{"href": ""}]),
            ),
        ],
    );
}

#[test]
fn files_that_only_look_alike_are_not_claimed() {
    for file in [
        json!({"empty": {"in": "", "out": ""}}),
        json!([{"doc": {"a": 1}, "patch": {"a": null}, "expected": {}}]),
        json!([{"description": "d", "schema": {}, "tests": [{"instance": 1, "valid": true}]}]),
        json!({"tests": [{"name": "n", "selector": "a > b", "document": "<a/>", "result": []}]}),
        json!({"tests": [{"name": "n", "template": "{{a}}", "data": {}, "expected": ""}]}),
        json!([{"input": "10", "base": 2, "expected": 2}]),
        json!([{"name": "n", "raw": "a", "expected": 1}]),
    ] {
        project(&[("a.json", &file.to_string())]).vecrun(&["list"]).assert(1, "no layout claims this file");
    }
}

#[test]
fn a_layout_of_the_project_comes_first_even_under_the_same_name() {
    let layout = "[layouts.jsonpath]\nhas = ['/tests/*/selector']\ncommentary = ['/description']\n\
                  [[layouts.jsonpath.sections]]\ncases = '/tests/*'\noperation = 'own'\nname = 'name'\n\
                  commentary = ['tags', 'results_paths']\ninput = 'selector'\n\
                  expected = [{from = 'results', as = 'result', any_of = true}, 'invalid_selector', 'document']";
    let project = project(&[("a.json", &jsonpath_sample().to_string())]).with("runner.toml", layout);
    project.vecrun(&["requests"]).assert(0, r#""operation":"own""#);
}
