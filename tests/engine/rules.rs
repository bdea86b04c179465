//! Comparison rules: what each lets through, and the nearest wrong answers, which it must not.

use serde_json::json;

use crate::{
    ECHO,
    common::{Project, Report},
    with_section,
};

/// A project with a case for each expected and actual value, which are JSON text.
fn project(rules: &str, pairs: &[(&str, &str)]) -> Project {
    let cases: Vec<_> =
        pairs.iter().map(|(expected, actual)| format!(r#"{{"in": {actual}, "out": {expected}}}"#)).collect();
    with_section(&format!("cases = '/*'\ninput = 'in'\nexpected = 'out'\nrules = [{rules}]"), &json!(null))
        .with("v.json", format!("[{}]", cases.join(",\n")))
}

#[track_caller]
fn check(rules: &str, passing: &[(&str, &str)], failing: &[(&str, &str)]) {
    let pairs = [passing, failing].concat();
    let mut finished = project(rules, &pairs).vecrun(&["run", "--format", "json", ECHO[0], ECHO[1]]);
    // serde_json's `Value` cannot hold a number beyond the doubles.
    finished.stdout = finished.stdout.replace("e99", "e");
    let report = Report { status: finished.status, json: finished.json() };
    assert_eq!(report.cases().len(), pairs.len());
    for (position, (pair, status)) in pairs.iter().zip(report.statuses()).enumerate() {
        assert_eq!(status, if position < passing.len() { "pass" } else { "fail" }, "{pair:?}");
    }
}

/// Like [`check`], for one rule on the contents of two strings.
#[track_caller]
fn check_strings(rules: &str, passing: &[(&str, &str)], failing: &[(&str, &str)]) {
    fn borrowed(pairs: &[[String; 2]]) -> Vec<(&str, &str)> {
        pairs.iter().map(|[expected, actual]| (expected.as_str(), actual.as_str())).collect()
    }
    let [passing, failing] = [passing, failing].map(|pairs| {
        pairs.iter().map(|(a, b)| [a, b].map(|text| json!(text).to_string())).collect::<Vec<_>>()
    });
    check(rules, &borrowed(&passing), &borrowed(&failing));
}

#[test]
fn the_same_double() {
    check(
        "{at = '', rule = 'double'}",
        &[("0.1", "0.10000000000000001"), ("333333333.33333329", "333333333.3333333"), ("1e999", "10e998")],
        &[
            ("0.3", "0.30000000000000004"),
            ("0.0", "-0.0"),
            ("1e999", "2e999"),
            ("1", "\"1\""),
            ("\"1\"", "\"1.0\""),
            ("0", "null"),
            ("[0.1]", "[0.10000000000000001]"),
        ],
    );
}

#[test]
fn a_tolerance_is_measured_from_the_expected_number() {
    check(
        "{at = '', rule = 'tolerance', absolute = 0.5}",
        &[("1", "1.5"), ("1", "0.5"), ("0", "-0.0")],
        &[("1", "1.51"), ("1", "0.49"), ("1e999", "2e999"), ("1.7e308", "-1.7e308"), ("0", "false")],
    );
    check(
        "{at = '', rule = 'tolerance', relative = 0.5}",
        &[("100", "150"), ("-100", "-50")],
        &[("100", "151"), ("100", "49"), ("0", "1e-300"), ("100", "1e999")],
    );
    check(
        "{at = '', rule = 'tolerance', absolute = 1, relative = 0.25}",
        &[("0", "1"), ("100", "125")],
        &[("0", "1.1"), ("100", "125.5")],
    );
}

#[test]
fn any_order_counts_each_item_and_leaves_inner_lists_in_order() {
    check(
        "{at = '', rule = 'any_order'}",
        &[("[1, 2, 2]", "[2, 1.0, 2]"), (r#"[{"a": 1, "b": 2}, []]"#, r#"[[], {"b": 2, "a": 1}]"#)],
        &[
            ("[1, 2, 2]", "[1, 1, 2]"),
            ("[1, 2]", "[2, 1, 1]"),
            ("[1, 2]", "[2]"),
            ("[]", "[1]"),
            ("[[1, 2]]", "[[2, 1]]"),
            ("[[]]", "[{}]"),
            (r#"[{"a": 1}]"#, r#"[{"a": 1, "b": 2}]"#),
        ],
    );
}

#[test]
fn rules_hold_inside_a_list_in_any_order() {
    check(
        "{at = '/**', rule = 'any_order'}, {at = '/*/*', rule = 'tolerance', absolute = 1}, {at = '/*', rule = 'hex'}",
        &[
            (r#"["aa", "BB", [1, 5]]"#, r#"[[5.5, 0], "bb", "AA"]"#),
            ("[[1], [2]]", "[[3], [2]]"),
            (r#"[{"x": 0, "y": 0}, {"x": 1, "y": 9}]"#, r#"[{"x": 0, "y": 9}, {"x": 1, "y": 0}]"#),
        ],
        &[("[[1], [4]]", "[[1], [2]]"), (r#"["aa", "bb"]"#, r#"["AA", "aa"]"#)],
    );
}

#[test]
fn hex_differs_only_in_case() {
    check_strings(
        "{at = '', rule = 'hex'}",
        &[("00ff", "00FF"), ("0xAb", "0XaB"), ("aa:bb", "AA:BB")],
        &[("00ff", "ff"), ("0xff", "ff"), ("ff", "ff "), ("aa:bb", "aabb"), ("Zg==", "zG=="), ("", "00")],
    );
}

#[test]
fn a_number_in_a_string_is_exact_unless_a_rule_says_otherwise() {
    let rule = "{at = '', rule = 'number_text'}";
    check_strings(
        rule,
        &[("1000", "+1e3"), ("0.5", ".50"), ("inf", "+Infinity"), ("nan", "-NaN"), ("-0", "-0.0")],
        &[
            ("9007199254740993", "9007199254740992"),
            ("inf", "-inf"),
            ("inf", "1e999"),
            ("nan", "inf"),
            ("0", ""),
            ("0", "-0"),
            ("0", "."),
            ("1", " 1"),
            ("1", "+-1"),
            ("16", "0x10"),
        ],
    );
    check(rule, &[], &[("\"1\"", "1"), ("1", "\"1\"")]);
    check_strings(
        &format!("{rule}, {{at = '', rule = 'tolerance', absolute = 0.5}}"),
        &[("1", "1.25"), ("nan", "NaN")],
        &[("1", "2"), ("1", "nan"), ("inf", "1e308")],
    );
}

#[test]
fn a_date_time_is_an_instant_only_if_it_has_an_offset() {
    check_strings(
        "{at = '', rule = 'date_time'}",
        &[
            ("1987-07-05T17:45:56.600Z", "1987-07-05 17:45:56.6+00:00"),
            ("2000-03-01T00:30:00+01:00", "2000-02-29t23:30:00z"),
            ("1900-03-01T00:30:00+01:00", "1900-02-28T23:30:00Z"),
            ("2023-12-31T23:30:00-01:00", "2024-01-01T00:30:00Z"),
            ("10:00:00", "10:00:00.000"),
        ],
        &[
            ("1987-07-05T17:45:56Z", "1987-07-05T17:45:56"),
            ("1987-07-05T17:45:56Z", "1987-07-05T17:45:56+01:00"),
            ("1987-07-05T17:45:56.6Z", "1987-07-05T17:45:56.06Z"),
            ("1987-07-05T17:45:56.0000000001Z", "1987-07-05T17:45:56Z"),
            ("1987-07-05", "1987-07-05T00:00:00"),
            ("2016-12-31T23:59:60Z", "2017-01-01T00:00:00Z"),
            ("2023-03-01T00:00:00Z", "2023-02-29T00:00:00Z"),
            ("10:00:00", "10:00:00 pm"),
            ("soon", "later"),
        ],
    );
}

#[test]
fn json_in_a_string_is_compared_as_an_output_is() {
    check_strings(
        "{at = '', rule = 'json_text'}, {at = '/id', rule = 'hex'}",
        &[(r#"{"a": [1, "é"], "id": "ff"}"#, r#" {"id":"FF","a":[1.0,"\u00e9"]}"#), ("1", "1.0")],
        &[
            (r#"{"a": 1}"#, r#"{"a": 1, "b": 2}"#),
            (r#"{"a": 1}"#, r#"{"a": 1, "a": 1}"#),
            (r#"{"a": 1}"#, r#"{"a": 1} x"#),
            (r#""1""#, r#""1.0""#),
            ("[1]", r#""[1]""#),
            ("{a", "{ a"),
        ],
    );
    check("{at = '', rule = 'json_text'}", &[], &[("\"[1]\"", "[1]"), ("[1]", "\"[1]\"")]);
}

#[test]
fn unicode_is_normalised_only_as_far_as_asked() {
    let (composed, ligature) = (("\u{e9}", "e\u{301}"), ("\u{fb01}", "fi"));
    check_strings("{at = '', rule = 'nfc'}", &[composed], &[ligature, ("\u{e9}", "e"), ("a", "A")]);
    check_strings("{at = '', rule = 'nfkc'}", &[composed, ligature], &[("\u{e9}", "e"), ("a", "\u{430}")]);
}

#[test]
fn the_expected_sibling_chooses_the_rule() {
    let typed = |kind: &str, value: &str| json!({"t": [{"type": kind, "value": value}]}).to_string();
    check(
        "{at = '/**/value', when = {type = ['integer', 'float']}, rule = 'number_text'}",
        &[(&typed("float", "1"), &typed("float", "1.0"))],
        &[
            (&typed("string", "1"), &typed("string", "1.0")),
            (&typed("string", "1"), &typed("float", "1.0")),
            (r#"{"value": "1"}"#, r#"{"value": "1.0"}"#),
            (r#"{"type": "float", "other": "1"}"#, r#"{"type": "float", "other": "1.0"}"#),
        ],
    );
}

#[test]
fn a_failure_names_the_rule() {
    let rules = "{at = '/a/*', rule = 'tolerance', absolute = 1e-9}, {at = '/b', rule = 'any_order'}";
    let project =
        project(rules, &[(r#"{"a": [1], "b": [1, 2], "c": 1}"#, r#"{"a": [2], "b": [2, 3], "c": 2}"#)]);
    let rules: Vec<_> =
        (0..3).map(|n| project.run(&ECHO).cases()[0]["differences"][n]["rule"].clone()).collect();
    assert_eq!(
        json!(rules),
        json!(["tolerance (absolute 1e-9)", "any_order (expected item 0 is missing)", null])
    );
    project.vecrun(&["run", ECHO[0], ECHO[1]]).assert(1, "/a/0, compared by tolerance (absolute 1e-9)");
}

#[test]
fn tied_results_come_from_one_position() {
    let section = "cases = '/*'\ninput = 'in'\nrules = [{at = '/a', rule = 'hex'}]\n\
                   expected = [{from = 'as', as = 'a', tied = true}, {from = 'bs', as = 'b', tied = true}, 'c']";
    let case = |a: &str, b: u8, c: u8| json!({"in": {"a": a, "b": b, "c": c}, "as": ["a", "b"], "bs": [1, 2], "c": 0});
    let file = json!([
        case("a", 1, 0), case("B", 2, 0), case("a", 2, 0), case("b", 2, 1),
        {"in": {}, "as": [1], "bs": [1, 2]}, {"in": {}, "as": [], "bs": []}, {"in": {}, "as": {"0": 1}},
    ]);
    let report = with_section(section, &file).run(&ECHO);
    assert_eq!(report.statuses(), ["pass", "pass", "fail", "fail", "error", "error", "error"]);
    assert_eq!(report.case("3")["differences"], json!([{"pointer": "/c", "expected": 0, "actual": 1}]));
    report.assert("4", "error", "tied to a list of 1");
}

#[test]
fn rules_hold_for_choices_and_errata() {
    let section = "cases = '/*'\ninput = 'in'\nexpected = [{from = 'out', as = '', any_of = true}]\n\
                   rules = [{at = '', rule = 'hex'}]";
    let project =
        with_section(section, &json!([{"in": "AB", "out": ["00", "ab"]}, {"in": "CD", "out": "00"}]));
    let shown = project.vecrun(&["show", "v.json::1", "--format", "json", ECHO[0], ECHO[1]]).json();
    let erratum = json!({"case": "1", "operation": "echo", "digest": shown["digest"], "reason": "r", "corrected": "cd"});
    project.write("errata.txt", json!({"errata": [erratum]}).to_string());
    project.write("runner.toml", format!("errata = ['errata.txt']\n{}", project.read("runner.toml")));
    assert_eq!(project.run(&ECHO).statuses(), ["pass", "known_failure"]);
}

#[test]
fn a_case_may_carry_its_own_comparison() {
    let case = |id: &str, comparison| json!({"id": id, "operation": "echo", "input": "A", "expected": "a", "comparison": comparison});
    let vectors = [
        case("hex", json!({"rules": [{"at": "", "rule": "hex"}]})),
        case("exact", json!({})),
        case("wrong", json!({"rules": [{"at": "", "rule": "tolerance"}]})),
    ];
    let project =
        crate::echo_project().with("v.json", json!({"layout": "vecrun", "vectors": vectors}).to_string());
    assert_eq!(project.run(&ECHO).statuses(), ["pass", "fail", "error"]);
}

#[test]
fn lint_finds_a_conflict_only_where_the_rules_leave_one() {
    let rules = "{at = '/h', rule = 'hex'}, {at = '/l', rule = 'any_order'}, {at = '/n', rule = 'tolerance', absolute = 1}";
    let first = r#"{"h": "ab", "l": [1, 2], "n": 0}"#;
    let lint = |second| project(rules, &[(first, "0"), (second, "0")]).vecrun(&["lint"]);
    lint(r#"{"h": "AB", "l": [2, 1], "n": 2}"#).assert(0, "0 findings");
    lint(r#"{"h": "AC", "l": [2, 1], "n": 2}"#).assert(1, "another `/h`");
    lint(r#"{"h": "AB", "l": [2, 2], "n": 2}"#).assert(1, "another `/l`");
    lint(r#"{"h": "AB", "l": [2, 1], "n": 3}"#).assert(1, "another `/n`");
}

#[test]
fn a_rule_that_makes_no_sense_is_refused() {
    for (rule, cause) in [
        ("at = 'out', rule = 'hex'", "did you mean `/out`"),
        ("at = '/otu', rule = 'hex'", "nothing is expected in `otu`"),
        ("at = '/out', rule = 'regex'", "unknown variant `regex`"),
        ("at = '/out', rule = 'tolerance'", "needs `absolute`"),
        ("at = '/out', rule = 'tolerance', absolute = inf", "finite"),
        ("at = '/out', rule = 'tolerance', absolute = nan", "finite"),
        ("at = '/out', rule = 'tolerance', relative = 1", "below 1"),
        ("at = '/out', rule = 'double', absolute = 1", "for `tolerance` only"),
        ("at = '/out', rule = 'double', only_below = true", "for `tolerance` only"),
        ("at = '/out', rule = 'tolerance', absolute = -1", "not negative"),
        ("at = '/out/**/**/**', rule = 'hex'", "more than twice"),
    ] {
        let section = format!("cases = '/*'\ninput = 'in'\nexpected = ['out']\nrules = [{{{rule}}}]");
        with_section(&section, &json!([])).vecrun(&["run"]).assert(2, cause);
    }
}

#[test]
fn only_below_allows_no_greater_answer() {
    check(
        "{at = '', rule = 'tolerance', absolute = 1, only_below = true}",
        &[("5", "4"), ("0.1", "0.10000000000000001")],
        &[("5", "5.5"), ("5", "3.5")],
    );
}

#[test]
fn a_rule_holds_at_its_place_only() {
    for (at, inside, outside) in [
        ("/a/*", r#"{"a": ["?"]}"#, r#"{"b": ["?"]}"#),
        ("/a/**", r#"{"a": [["?"]]}"#, r#"{"b": [["?"]]}"#),
        ("/a/b", r#"{"a": {"b": "?"}}"#, r#"{"c": {"b": "?"}}"#),
        ("/**/a/**/b", r#"[{"a": [{"b": "?"}]}]"#, r#"[{"b": [{"a": "?"}]}]"#),
    ] {
        let [inside, outside] = [inside, outside].map(|value| ["f", "F"].map(|hex| value.replace('?', hex)));
        let rule = format!("{{at = '{at}', rule = 'hex'}}");
        check(&rule, &[(&inside[0], &inside[1])], &[(&outside[0], &outside[1])]);
    }
}

#[test]
fn no_other_rule_frees_the_order_of_a_list() {
    check("{at = '/**', rule = 'hex'}", &[(r#"["a", "b"]"#, r#"["A", "B"]"#)], &[("[1, 2]", "[2, 1]")]);
}

#[test]
fn rules_combine() {
    let tolerance = "{at = '', rule = 'tolerance', absolute = 1}";
    for rule in ["number_text", "json_text"] {
        check(
            &format!("{{at = '', rule = '{rule}'}}, {tolerance}"),
            &[(r#""1""#, r#""2""#)],
            &[(r#""1""#, r#""3""#), (r#""1""#, "1"), ("1", r#""1""#)],
        );
    }
    for (rule, same, other) in [
        ("any_order", ("[[1, 2], [3]]", "[[3], [2, 1]]"), ("[[1, 2], [3]]", "[[1], [2, 3]]")),
        ("json_text", (r#"["[1]", "2"]"#, r#"["2", "[ 1 ]"]"#), (r#"["[1]"]"#, "[[1]]")),
        ("nfkc", (r#"["2", "x"]"#, r#"["x", "²"]"#), (r#"["2"]"#, r#"["2.0"]"#)),
    ] {
        check(&format!("{{at = '', rule = 'any_order'}}, {{at = '/*', rule = '{rule}'}}"), &[same], &[other]);
    }
}
