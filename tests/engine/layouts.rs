//! The layout language: what is selected, how it is named, and what is refused.

use serde_json::json;

use crate::{ECHO, echo_project, with_section};

#[test]
fn expectations_inside_steps_are_checked_and_never_sent() {
    let section = "cases = '/*'\ninput = ['steps']\nstrip_prefix = 'expected_'\ncompare = 'subset'\n\
                   expected = ['steps/*/expected_n']";
    let file = json!([{"steps": [{"n": 1, "expected_n": 1}, {"n": 2}, {"n": 3, "expected_n": 4}]}]);
    let report = with_section(section, &file).run(&ECHO);
    assert_eq!(report.cases()[0]["input"], json!({"steps": [{"n": 1}, {"n": 2}, {"n": 3}]}));
    assert_eq!(
        report.cases()[0]["differences"],
        json!([{"pointer": "/steps/2/n", "expected": 4, "actual": 3}])
    );
}

#[test]
fn a_field_of_a_step_must_be_claimed_too() {
    let section = "cases = '/*'\ninput = ['steps/*/n']\nexpected = ['steps/*/want']";
    let report =
        with_section(section, &json!([{"steps": [{"n": 1, "want": 1}, {"n": 1, "wnat": 1}]}])).run(&ECHO);
    report.assert("0", "error", "unclaimed field `wnat`; did you mean `want`");
    with_section(section, &json!([{"steps": [{"n": 1}]}])).run(&ECHO).assert(
        "0",
        "error",
        "empty expectation",
    );
}

#[test]
fn the_whole_case_as_input_holds_no_name_comment_or_expectation() {
    let section = "cases = '/*'\nname = 'id'\ncommentary = ['why']\ninput = '.'\nexpected = 'out'";
    let report = with_section(section, &json!([{"id": "a", "why": "w", "x": 1, "out": {"x": 1}}])).run(&ECHO);
    assert_eq!(report.statuses(), ["pass"]);
}

#[test]
fn groups_share_values_and_lend_their_names() {
    let section = "cases = '/*/tests/*'\ntitle = ''\nname = ['../../group', 'id']\nunique_names = false\n\
                   input = ['../../g', 'x']\nexpected = 'out'";
    let case = |id: Option<&str>| json!({"id": id.unwrap_or(""), "x": 1, "out": {"g": 7, "x": 1}});
    let file = json!([{"group": "G", "g": 7, "tests": [case(Some("a")), case(Some("a")), case(Some("a#2")), case(None)]}]);
    let report = with_section(section, &file).run(&ECHO);
    assert_eq!(report.names(), ["v.json::G::a", "v.json::G::a#3", "v.json::G::a#2", "v.json::G::3"]);
    assert_eq!(report.statuses(), ["pass"; 4]);
}

#[test]
fn comments_are_no_cases_and_disabled_cases_are_skips() {
    let section =
        "cases = '/*'\ncomments = true\ndescription = 'note'\nskip = 'off'\ninput = 'in'\nexpected = 'out'";
    let project = with_section(section, &json!(null));
    project.write(
        "v.json",
        r#"["c", ["c"], {"note": "c"}, {"in": 1, "out": 1, "off": false}, {"off": "slow", "in": 1, "in": 2}, {"off": 1}]"#,
    );
    assert_eq!(project.run(&ECHO).assert("4", "skip", "slow").statuses(), ["pass", "skip", "error"]);
}

#[test]
fn presence_alternatives_and_mapped_words() {
    let section = "cases = '/*'\ninput = '0'\nexpected = [{from = '1/error', present = true}, \
                   {from = '1/r', any_of = true, map = {either = ['yes', 'no']}}]";
    let file = json!([
        [{"error": true}, {"error": "some prose"}],
        [{"r": 2}, {"r": [1, 2.0]}],
        [{"r": "no"}, {"r": "either"}],
        [{"r": 1}, {"error": "some prose"}],
        [{"r": 3}, {"r": [1, 2]}],
        [{"r": []}, {"r": []}],
        [{"r": 1}, {"r": 1, "error": null}],
    ]);
    assert_eq!(
        with_section(section, &file).run(&ECHO).statuses(),
        ["pass", "pass", "pass", "fail", "fail", "fail", "pass"]
    );
}

#[test]
fn a_layout_that_makes_no_sense_is_refused() {
    for (section, cause) in [
        ("cases = 'list/*'\ninput = 'a'\nexpected = 'b'", "did you mean `/list/*`"),
        ("cases = '/*'\ninput = '../../a'\nexpected = 'b'", "above the root"),
        ("cases = '/*'\ninput = ['a']\nexpected = ['a']", "keep_in_input"),
        ("cases = '/*'\ninput = 'a'\nexpected = []", "is empty"),
        ("cases = '/*'\ninput = [{from = 'a/*', as = 'x'}]\nexpected = 'b'", "one `*` for each"),
        ("cases = '/*'\ninput = [{form = 'a'}]\nexpected = 'b'", "unknown field `form`"),
        ("cases = '/*'\ninput = 'a'\nexpected = 'b'\nreferences = ['c']", "no field uses"),
    ] {
        with_section(section, &json!([])).vecrun(&["run"]).assert(2, cause);
    }
}

#[test]
fn two_layouts_may_not_claim_one_file() {
    let layout = |name| format!("[layouts.{name}]\nhas = ['/*/a']\nsections = []\n");
    let project =
        echo_project().with("runner.toml", layout("one") + &layout("two")).with("v.json", r#"[1, {"a": 1}]"#);
    project.run(&["v.json"]).assert("v.json", "error", "`one` and `two` both claim");
}

#[test]
fn a_shared_expectation_that_no_case_checks_is_an_error() {
    let section = "cases = '/cases/*'\ninput = 'in'\nexpected = '/want'";
    with_section(section, &json!({"want": 1, "cases": [{"in": 1}]})).run(&ECHO).assert("0", "pass", "");
    with_section(section, &json!({"want": 1, "cases": []})).run(&ECHO).assert(
        "v.json",
        "error",
        "nothing checks this",
    );
}

#[test]
fn so_is_that_of_one_group_without_cases() {
    let section = "cases = '/*/tests/*'\ninput = 'in'\nexpected = '../../want'";
    let file = json!([{"want": 1, "tests": [{"in": 1}]}, {"want": 5, "tests": []}, {"want": 7}]);
    assert_eq!(with_section(section, &file).run(&ECHO).statuses(), ["pass", "error", "error"]);
}

#[test]
fn an_empty_alternative_accepts_nothing() {
    let section = "cases = '/*'\ninput = 'in'\nexpected = 'out'\nalso_accept = ['or']\ncompare = 'subset'";
    let file = json!([{"in": {"a": 1}, "out": {"a": 2}, "or": {}}, {"in": {"a": 1}, "out": {"a": 2}, "or": {"a": 1}}]);
    assert_eq!(with_section(section, &file).run(&ECHO).statuses(), ["fail", "pass"]);
}

#[test]
fn a_section_with_has_adds_a_check_and_hides_nothing() {
    let further = "cases = '/*'\ntitle = 'further'\nhas = ['in/b']\ninput = [{ from = 'in/b', as = 'a' }]\n\
                   expected = [{ from = 'out/a' }, { from = 'extra' }]";
    let sections = format!(
        "cases = '/*'\ninput = 'in'\nexpected = 'out'\ncompare = 'subset'\n[[layouts.test.sections]]\noperation = 'echo'\n{further}"
    );
    let file = json!([
        {"in": {"a": 1}, "out": {"a": 1}},
        {"in": {"a": 1, "b": 2}, "out": {"a": 1}},
        {"in": {"a": 1}, "out": {"a": 1}, "extra": 1},
    ]);
    let report = with_section(&sections, &file).run(&ECHO);
    assert_eq!(report.statuses(), ["pass", "pass", "fail", "error"]);
    report.assert("further::1", "fail", "").assert("2", "error", "unclaimed field `extra`");

    with_section(further, &file).vecrun(&["run"]).assert(2, "none has the same `cases`");
}

#[test]
fn a_field_with_has_is_otherwise_only_input() {
    let section = "cases = '/*'\ninput = 'in'\ncompare = 'subset'\n\
                   expected = ['n', { from = 'in/claimed', as = 'derived', keep_in_input = true, has = ['in/key'] }]";
    let file =
        json!([{"in": {"n": 1, "claimed": 2}, "n": 1}, {"in": {"n": 1, "claimed": 2, "key": 3}, "n": 1}]);
    assert_eq!(with_section(section, &file).run(&ECHO).statuses(), ["pass", "fail"]);

    let unread = section.replace("keep_in_input = true, ", "");
    with_section(&unread, &file).vecrun(&["run"]).assert(2, "needs `keep_in_input`");
}

#[test]
fn a_refused_file_is_one_error() {
    let section = "cases = '/*'\ninput = 'in'\nexpected = 'out'\n[[layouts.test.refuse]]\n\
                   at = ['/*/kind', '/*/in']\nequals = 'group'\nreason = 'groups are not covered'";
    let file = |input| json!([{"in": "a", "out": "a"}, {"in": input, "out": input}]);
    assert_eq!(with_section(section, &file("b")).run(&ECHO).statuses(), ["pass", "pass"]);
    let report = with_section(section, &file("group")).run(&ECHO);
    assert_eq!(report.statuses(), ["error"]);
    report.assert("", "error", "groups are not covered; leave the file out");
}

#[test]
fn declared_commentary_is_never_taken_for_cases() {
    let section = "cases = '/*/*'\ninput = 'in'\nexpected = 'out'\ncommentary = ['../note']";
    let case = json!({"in": 1, "out": 1});
    let file =
        json!({"$schema": "s", "shared": {"x": case}, "g": {"note": {"in": 1}, "a": case, "shared": case}});
    let report = with_section(section, &file).run(&ECHO);
    assert_eq!(report.names(), ["v.json::g::a", "v.json::g::shared"]);
    assert_eq!(report.status, 0);
    // A wildcard in commentary hides no case.
    let section = "cases = '/*'\ninput = 'in'\nexpected = 'out'\ncommentary = ['../*']";
    assert_eq!(with_section(section, &json!([{"in": 1, "out": 2}])).run(&ECHO).statuses(), ["fail"]);
}

#[test]
fn a_case_with_only_the_input_that_names_it_is_no_comment() {
    let section = "cases = '/*'\ncomments = true\nname = 'in'\ninput = 'in'\nexpected = 'out'";
    let report = with_section(section, &json!([{"in": "a", "out": "a"}, {"in": "b"}])).run(&ECHO);
    assert_eq!(report.statuses(), ["pass", "error"]);
}

#[test]
fn a_constant_can_be_all_that_a_case_expects() {
    let statuses = |expected: &str, file| {
        let section = format!("cases = '/*'\ninput = 'in'\nexpected = {expected}");
        with_section(&section, file).run(&ECHO).statuses().join(" ")
    };
    let file = json!([{"in": true}, {"in": false}]);
    assert_eq!(statuses("{value = true}", &file), "pass fail");
    let file = json!([{"in": {"ok": true}}, {"in": {"ok": false}}, {"in": {"ok": true}, "n": 1}]);
    assert_eq!(statuses("[{value = true, as = 'ok', suffices = true}, 'n']", &file), "pass fail fail");
    assert_eq!(statuses("[{value = true, as = 'ok'}, 'n']", &file), "error error fail");
}

#[test]
fn keys_defaults_and_the_rest_of_a_case() {
    let statuses = |section: &str, file| {
        with_section(&format!("cases = '/*'\n{section}"), &file).run(&ECHO).statuses().join(" ")
    };
    assert_eq!(statuses("input = {key = '.'}\nexpected = '.'", json!({"a": "a", "b": "c"})), "pass fail");
    let file = json!([{"id": "a", "in": {"x": 1, "y": 2}, "x": 1, "y": 2}, {"id": "b", "in": {"x": 1}, "x": 1, "y": 2}]);
    assert_eq!(statuses("name = 'id'\ninput = 'in'\nexpected = '.'", file), "pass fail");
    let section = "input = 'in'\nexpected = [{from = 'must', as = 'failed', default = false}]\n\
                   also_accept = [[{from = 'can', as = 'failed', present = true}]]";
    let (yes, no) = (json!({"failed": true}), json!({"failed": false}));
    let file = json!([{"in": no}, {"in": yes}, {"in": yes, "must": true}, {"in": yes, "can": true}, {"in": {}, "can": true}]);
    assert_eq!(statuses(section, file), "pass fail pass pass fail");
}

#[test]
fn when_sorts_cases_into_sections_and_loses_neither_a_case_nor_a_field() {
    let section = |title, kinds, field| {
        format!(
            "cases = '/*'\ntitle = '{title}'\nwhen = {{kind = {kinds}}}\ninput = 'in'\nexpected = '{field}'\n"
        )
    };
    let sections = section("a", "['a', 1]", "a")
        + "[[layouts.test.sections]]\noperation = 'echo'\n"
        + &section("b", "'b'", "b");
    let file = json!([
        {"kind": "a", "in": 1, "a": 1}, {"kind": 1.0, "in": 1, "a": 2}, {"kind": "b", "in": 1, "b": 1},
        {"kind": "b", "in": 1, "b": 1, "a": 2}, {"kind": "c", "in": 1, "a": 1}, {"in": 1, "a": 1},
    ]);
    let report = with_section(&sections, &file).run(&ECHO);
    assert_eq!(report.statuses(), ["pass", "fail", "pass", "error", "error", "error"]);
    report.assert("b::3", "error", "unclaimed field `a`").assert("/4", "error", "no section takes this case");
}

#[test]
fn an_unclaimed_field_is_reported_once_with_a_count() {
    let case = |n: usize| json!({"in": n, "out": n, "first": 0, (["second", "third"][n % 2]): 0});
    let groups: Vec<_> =
        (0..20).map(|n| json!({"level": 1, "tests": [case(2 * n), case(2 * n + 1)]})).collect();
    let project = with_section("cases = '/*/tests/*'\ninput = 'in'\nexpected = 'out'", &json!(groups));
    assert_eq!(project.run(&ECHO).statuses(), ["error"; 60]);
    for command in [&["lint"][..], &["list"], &["run", ECHO[0], ECHO[1]]] {
        let finished = project.vecrun(command);
        let text = finished.stdout + &finished.stderr;
        assert_eq!(finished.status, 1);
        for (name, count) in [("`level`", 20), ("`first`", 40), ("`second`", 20), ("`third`", 20)] {
            let lines: Vec<_> = text.lines().filter(|line| line.contains(name)).collect();
            assert!(lines.len() == 1 && lines[0].contains(&format!("{count} cases")), "{text}");
        }
    }
}

#[test]
fn a_layout_extends_a_built_in_one_or_another_of_the_project() {
    let file = json!({"name": "other", "vectors": [{"id": "a", "input": "A", "expected": "a", "kind": "k", "ticket": 1}]});
    let project = echo_project().with("v.json", file.to_string()).with("w.json", file.to_string());
    let statuses = |config: &str| {
        project.write("runner.toml", format!("paths = ['v.json', 'w.json']\n{config}"));
        project.run(&ECHO).statuses().join(" ")
    };
    assert_eq!(statuses(""), "error error");
    let own = "[layouts.nps]\nextends = 'nps'\nsections = [{commentary = ['ticket'], operation = 'echo'}]\n";
    assert_eq!(statuses(own), "fail fail");
    let hex = "[layouts.hex]\nextends = 'nps'\nfiles = ['w.json']\n\
               sections = [{cases = '/vectors/*', rules = [{at = '', rule = 'hex'}]}]\n";
    assert_eq!(statuses(&format!("{own}{hex}")), "fail pass");
}

#[test]
fn a_base_needs_no_conditions_and_extending_it_must_make_sense() {
    let base = "[layouts.base]\nsections = [{cases = '/a/*', input = 'in', expected = 'out'}]\n";
    let case = json!([{"in": 1, "out": 1}]);
    let project = echo_project().with("v.json", json!({"a": case, "b": case}).to_string());
    let run = |own: &str| {
        project.write("runner.toml", format!("{base}[layouts.own]\nfiles = ['v.json']\n{own}"));
        project.vecrun(&["run", "v.json", ECHO[0], ECHO[1]])
    };
    let added = "{cases = '/b/*', operation = 'echo', input = 'in', expected = 'out'}";
    run(&format!("extends = 'base'\nsections = [{{operation = 'echo'}}, {added}]")).assert(0, "2 pass");
    run("extends = 'base'").assert(2, "give one of `operation`");
    run("extends = 'base'\nsections = [{cases = '/c/*', operation = 'echo'}]")
        .assert(2, "none that it inherits");
    run("extends = 'base'\n[layouts.a]\nextends = 'bsae'").assert(2, "did you mean `base`");
    run("extends = 'base'\n[layouts.a]\nextends = 'b'\n[layouts.b]\nextends = 'a'").assert(2, "in a circle");
    run("sections = []").assert(2, "layout `base`: it needs `has`");
}
