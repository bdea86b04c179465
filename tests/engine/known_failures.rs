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

#[test]
fn an_entry_for_one_case_that_matches_two_fails() {
    let project = listing("{case = 'bad', reason = 'why'}")
        .with("d/x.json", vector_file("echo", &[("bad", json!(1), json!(2))]));
    for part in [&[][..], &["d/x.json"]] {
        project.run(part).assert("known.toml::bad", "error", "is for one case, but matches");
    }
}

#[test]
fn an_excluded_file_keeps_its_entries() {
    let project = listing("{case = 'bad', reason = 'why'}");
    assert_eq!(project.run(&["--exclude", "v.json"]).statuses(), ["pass"]);
    project.write("runner.toml", format!("exclude = ['v.json']\n{}", project.read("runner.toml")));
    assert_eq!(project.run(&[]).statuses(), ["pass"]);
}

#[test]
fn a_group_covers_its_cases_and_each_must_fail_unless_it_is_flaky() {
    let statuses =
        |entry: &str| listing(&format!("{{{entry}, reason = 'why'}}")).run(&[]).statuses().join(" ");
    assert_eq!(statuses("glob = 'v.json::b*'"), "pass known_failure pass");
    assert_eq!(statuses("file = 'v.json'"), "fail known_failure pass");
    assert_eq!(statuses("operation = 'echo', flaky = true"), "pass known_failure pass");
    assert_eq!(statuses("operation = 'echo', flaky = true, fields = ['/a']"), "pass fail pass");
    assert_eq!(statuses("operation = 'echo', file = 'x.json'"), "pass fail pass error");
    assert_eq!(statuses("case = 'bad', expect = 'skip'"), "pass fail pass");
    listing("{reason = 'why'}").vecrun(&["run"]).assert(2, "needs either `case`");
}

#[test]
fn tags_select_cases_for_a_run_an_entry_and_an_exclusion() {
    let file = json!([{"in": 1, "out": 2, "flags": ["odd", "slow"]}, {"in": 1, "out": 1, "flags": "even"}]);
    let project = crate::with_section(
        "cases = '/*'\ninput = 'in'\nexpected = 'out'\ntags = ['flags', {value = 'all'}]",
        &file,
    );
    let config = project.read("runner.toml") + "\n[implementations.a]\ncommand = 'sh echo.sh'\n";
    project.write("runner.toml", format!("{config}known_failures = [{{tag = 'slow', reason = 'why'}}]"));
    assert_eq!(project.run(&["--tag", "all"]).statuses(), ["known_failure", "pass"]);
    assert_eq!(project.run(&["--tag", "even"]).statuses(), ["pass"]);
    assert_eq!(project.run(&["--skip", "::1"]).statuses(), ["known_failure"]);
    project.vecrun(&["run", "--tag", "slwo"]).assert(1, "no case has the tag");
    project.write("runner.toml", format!("{config}exclude_tags = ['odd']"));
    assert_eq!(project.run(&[]).statuses(), ["skip", "pass"]);
}

#[test]
fn a_file_under_a_second_name_is_no_second_match() {
    let project = listing("{case = 'bad', reason = 'why'}");
    std::os::unix::fs::symlink("d", project.path("link")).unwrap();
    assert_eq!(project.run(&["link"]).status, 0);
}
