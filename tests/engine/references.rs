//! References, look-ups and edits.

use serde_json::{Value, json};

use crate::{ECHO, common::Report, with_section};

const SECTION: &str = "
cases = '/cases/*'
references = ['x', 'steps/*/x']
input = [
  '/shared/context', {from = 'candidate', as = 'context'}, 'x', 'steps/*/x',
  {from = 'picks/*', lookup = '/shared/list/*/v'},
  {from = 'label', lookup = '/shared/list/*/v', by = 'id'},
]
edits = [{target = 'x', original = 'original', path = 'path', remove = 'remove', set = 'set', value = 'value'}]
expected = 'want'
";

fn run(cases: &[Value]) -> Report {
    let shared = json!({
        "context": "root",
        "a/b": {"~": {"k": 1, "n": {"p": 1, "q": [1, 2]}}},
        "signed": {"x_ref": "/nowhere", "set": {"k": 2}, "remove": ["set"]},
        "list": [{"id": "one", "v": 1}, {"id": "two", "v": 2}],
    });
    let with_expectation = |case: &Value| {
        let mut case = case.clone();
        case["want"] = 0.into();
        case
    };
    with_section(
        SECTION,
        &json!({"shared": shared, "cases": cases.iter().map(with_expectation).collect::<Vec<_>>()}),
    )
    .run(&ECHO)
}

fn input(case: Value) -> Value {
    let report = run(&[case]);
    report.assert("0", "fail", "").case("0")["input"].clone()
}

const OBJECT: &str = "/shared/a~1b/~0";

#[test]
fn nothing_inside_a_referenced_value_is_an_instruction() {
    let signed = json!({"x_ref": "/nowhere", "set": {"k": 2}, "remove": ["set"]});
    assert_eq!(input(json!({"x_ref": "/shared/signed"}))["x"], signed);
    assert_eq!(input(json!({"x": signed}))["x"], signed);
}

#[test]
fn references_are_followed_in_steps() {
    let steps = json!([{"x_ref": "/shared/list/1/v"}, {}, {"x": 5}]);
    assert_eq!(input(json!({"steps": steps}))["steps"], json!([{"x": 2}, {}, {"x": 5}]));
}

#[test]
fn positions_and_labels_pick_values() {
    assert_eq!(
        input(json!({"picks": [1, 0, 1], "label": "two"})),
        json!({"context": "root", "picks": [2, 1, 2], "label": 2})
    );
}

#[test]
fn remove_comes_before_set_on_root_members_of_a_private_copy() {
    let edited = json!({"x_ref": OBJECT, "remove": ["k", "n/p", "absent"], "set": {"k": null, "n": {"r": 1}}, "candidate": "other"});
    let report = run(&[edited, json!({"x_ref": OBJECT})]);
    let original = json!({"k": 1, "n": {"p": 1, "q": [1, 2]}});
    assert_eq!(
        report.cases()[0]["input"],
        json!({"context": "other", "x": {"k": null, "n": {"r": 1}}, "original": original})
    );
    assert_eq!(report.cases()[1]["input"], json!({"context": "root", "x": original, "original": original}));
}

#[test]
fn a_path_leads_to_the_place_to_edit() {
    assert_eq!(
        input(json!({"x_ref": OBJECT, "path": ["n", "q", 0], "value": null}))["x"]["n"]["q"],
        json!([null, 2])
    );
    assert_eq!(
        input(json!({"x_ref": OBJECT, "path": ["n", "q", 0], "remove": true}))["x"]["n"]["q"],
        json!([2])
    );
    assert_eq!(input(json!({"x_ref": OBJECT, "path": [], "remove": true})).get("x"), None);
}

#[test]
fn bad_references_and_edits_are_errors() {
    for (case, cause) in [
        (json!({"x_ref": "/shared/sigend"}), "did you mean `signed`"),
        (json!({"x_ref": "/shared/list/2"}), "dangling"),
        (json!({"x_ref": "/shared/list/01"}), "dangling"),
        (json!({"x_ref": "/cases/0/x_ref"}), "chained"),
        (json!({"x_ref": "/cases/0/x"}), "chained"),
        (json!({"x_ref": "other.json#/a"}), "not a JSON Pointer"),
        (json!({"x_ref": ""}), "not a JSON Pointer"),
        (json!({"x_ref": 1}), "not a JSON Pointer"),
        (json!({"x_ref": OBJECT, "x": 1}), "beside"),
        (json!({"candidate_ref": OBJECT}), "unclaimed field"),
        (json!({"picks": [2]}), "dangling"),
        (json!({"picks": ["0"]}), "dangling"),
        (json!({"label": "three"}), "dangling"),
        (json!({"x": {}, "remove": "k"}), "list of member names"),
        (json!({"x": {}, "set": []}), "must be an object"),
        (json!({"x": 1, "set": {"k": 1}}), "no object"),
        (json!({"x": {}, "path": ["a", "b"], "value": 1}), "no place"),
    ] {
        run(&[case]).assert("0", "error", cause);
    }
}

#[test]
fn expansion_through_references_is_bounded() {
    let steps = vec![json!({"x_ref": "/shared"}); 2000];
    let file = json!({"shared": ["x".repeat(1 << 20)], "cases": [{"steps": steps, "want": 0}]});
    with_section(SECTION, &file).run(&ECHO).assert("0", "error", "limit of 16 MiB");
}

#[test]
fn a_reference_in_commentary_must_lead_somewhere() {
    let section = "cases = '/*'\nreferences = ['see']\ncommentary = ['see']\ninput = 'a'\nexpected = 'b'";
    let file = json!([{"a": 1, "b": 1, "see_ref": "/1/a"}, {"a": 1, "b": 1, "see_ref": "/nowhere"}]);
    assert_eq!(
        with_section(section, &file).run(&ECHO).assert("1", "error", "dangling").statuses(),
        ["pass", "error"]
    );
}
