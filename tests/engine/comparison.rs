//! What counts as a difference.

use serde_json::{Value, json};

use crate::{ECHO, echo_project, with_section};

/// The pointers at which `actual` differs from `expected` in the NPS layout. Both are JSON text.
fn pointers(expected: &str, actual: &str) -> Vec<String> {
    let file = format!(
        r#"{{"name": "echo", "vectors": [{{"id": "a", "input": {actual}, "expected": {expected}}}]}}"#
    );
    let report = echo_project().with("v.json", file).run(&ECHO);
    let differences = report.case("a")["differences"].as_array().unwrap();
    report.assert("a", if differences.is_empty() { "pass" } else { "fail" }, "");
    differences.iter().map(|difference| difference["pointer"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn spelling_and_member_order_do_not_matter() {
    assert!(
        pointers(
            r#"{"a": 3, "b": {"x": "é/", "y": 1e2}}"#,
            r#"{"b": {"y": 100, "\u0078": "\u00e9\/"}, "a": 3.0}"#
        )
        .is_empty()
    );
}

#[test]
fn every_difference_is_found() {
    let expected = r#"{"a/b": 1, "c": [1, 2, 3], "d": {"e": "1", "~": true}}"#;
    assert_eq!(
        pointers(expected, r#"{"a/b": 2, "c": [2, 2], "d": {"e": 1, "f": 0}}"#),
        ["/a~1b", "/c/0", "/c/2", "/d/e", "/d/~0", "/d/f"]
    );
}

#[test]
fn large_integers_are_not_rounded() {
    let expected = r#"{"a": 9007199254740993, "b": 36893488147419103233, "c": 18446744073709551615}"#;
    let actual = r#"{"a": 9007199254740992.0, "b": 36893488147419103232, "c": -1}"#;
    assert_eq!(pointers(expected, actual), ["/a", "/b", "/c"]);
}

#[test]
fn a_subset_is_of_the_top_level_only() {
    assert_eq!(
        pointers(r#"{"a": {"b": 1}, "l": [{}]}"#, r#"{"a": {"b": 1, "c": 2}, "l": [{"x": 0}], "d": 3}"#),
        ["/a/c", "/l/0/x"]
    );
}

#[test]
fn absent_is_not_null_and_exact_allows_nothing_more() {
    let file = json!([{"in": {"b": null}, "out": {"a": null}}]);
    let report = with_section("cases = '/*'\ninput = 'in'\nexpected = 'out'", &file).run(&ECHO);
    let differences: Value = json!([{"pointer": "/a", "expected": null}, {"pointer": "/b", "actual": null}]);
    assert_eq!(report.cases()[0]["differences"], differences);
}

#[test]
fn half_a_surrogate_pair_compares_by_value_too() {
    let file = r#"{"name": "echo", "vectors": [
        {"id": "same", "input": "\ud800", "expected": "\uD800"},
        {"id": "other", "input": "\ud800", "expected": "\ud801"}
    ]}"#;
    let finished = echo_project().with("v.json", file).vecrun(&["run", ECHO[0], ECHO[1]]);
    finished.assert(1, "fail v.json::other").assert(1, "1 pass");
}

#[test]
fn zero_has_a_sign() {
    assert_eq!(
        pointers(r#"{"a": -0.0, "b": [0], "c": -0}"#, r#"{"a": 0.0, "b": [-0.0], "c": -0e3}"#),
        ["/a", "/b/0"]
    );
}

#[test]
fn a_subset_does_not_overlook_a_rejection() {
    let file = json!([
        {"in": {"port": 1, "error": "E"}, "out": {"port": 1}},
        {"in": {"port": 1, "error": null, "rejected": false, "log": "E"}, "out": {"port": 1}},
        {"in": {"rejected": true, "error": "E"}, "out": {"rejected": true}},
        {"in": {"rejected": false, "error": "E"}, "out": {"rejected": false}},
        {"in": {"port": 1, "fault": 0}, "out": {"port": 1}},
    ]);
    let section = "cases = '/*'\ninput = 'in'\nexpected = 'out'\ncompare = 'subset'\n";
    assert_eq!(with_section(section, &file).run(&ECHO).statuses(), ["fail", "pass", "pass", "fail", "pass"]);
    let named = with_section(&format!("{section}rejections = ['fault']"), &file);
    assert_eq!(named.run(&ECHO).statuses(), ["pass", "pass", "pass", "pass", "fail"]);
}

#[test]
fn false_in_quotes_does_not_disable() {
    let file = json!(["false", "FALSE ", "no", "slow"].map(|off| json!({"in": 1, "out": 2, "off": off})));
    let project = with_section("cases = '/*'\ninput = 'in'\nexpected = 'out'\nskip = 'off'", &file);
    assert_eq!(project.run(&ECHO).statuses(), ["fail", "fail", "fail", "skip"]);
}

#[test]
fn only_null_false_and_an_empty_list_are_no_rejection() {
    for (error, rejects) in [("[]", false), (r#"["E"]"#, true), ("{}", true), (r#""""#, true), ("0", true)] {
        let found = pointers(r#"{"a": 1}"#, &format!(r#"{{"a": 1, "error": {error}}}"#));
        assert_eq!(found == ["/error"], rejects, "{error}");
    }
}

#[test]
fn a_rejection_is_at_the_top_level() {
    let file = json!([
        {"in": {"a": {"b": 1, "error": "E"}}, "out": 1},
        {"in": {"a": {"b": 1}, "error": "E"}, "out": 1},
    ]);
    let section = "cases = '/*'\ninput = 'in'\nexpected = [{from = 'out', as = 'a/b'}]\ncompare = 'subset'";
    assert_eq!(with_section(section, &file).run(&ECHO).statuses(), ["pass", "fail"]);
}

#[test]
fn what_cannot_be_observed_does_not_make_another_output_acceptable() {
    let section = "cases = '/*'\ninput = 'in'\nexpected = ['n', 'failed']\ncompare = 'subset'\n\
                   also_accept = [[{from = 'can_fail', as = 'failed', present = true}]]";
    let file = json!([{"in": {"n": 2}, "n": 1, "failed": false, "can_fail": true}]);
    let blind = crate::shell_adapter(r#"reply "$input"',"unobservable":["/failed"]'"#);
    with_section(section, &file).with("echo.sh", blind).run(&ECHO).assert("0", "fail", "not as expected");
}
