//! A known failure must fail just as it says.

use serde_json::json;

use crate::{
    common::{Project, shell_adapter, vector_file},
    echo_project, numbered,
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

/// The statuses of a run with `entries`, each of which is given a reason.
fn statuses(entries: &[&str], change: impl Fn(Project) -> Project) -> String {
    let entries: Vec<_> = entries.iter().map(|entry| format!("{{{entry}, reason = 'why'}}")).collect();
    change(listing(&entries.join(", "))).run(&[]).statuses().join(" ")
}

#[test]
fn each_field_must_differ_only_for_one_case_that_is_not_flaky() {
    for entry in [
        "glob = 'bad', fields = ['/a', '/b', '/c']",
        "case = 'bad', flaky = true, fields = ['/a', '/b', '/c']",
        "case = 'bad', fields = ['']",
    ] {
        assert_eq!(statuses(&[entry], |project| project), "pass known_failure pass", "{entry}");
    }
}

#[test]
fn a_group_does_not_excuse_a_case_whose_own_entry_is_stale() {
    for (first, wanted) in [("case = 'bad'", "pass fail pass"), ("glob = 'b*'", "pass known_failure pass")] {
        let entries = [&format!("{first}, fields = ['/a']"), "glob = 'bad'"];
        assert_eq!(statuses(&entries, |project| project), wanted, "{first}");
    }
}

#[test]
fn an_entry_for_a_disabled_case_is_stale_unless_it_expects_a_skip_or_is_a_group() {
    let file = json!([{"in": 1, "out": 2, "off": true}, {"in": 1, "out": 1}]);
    for (entry, status) in
        [("case = '0'", "fail"), ("case = '0', expect = 'skip'", "skip"), ("glob = '0'", "skip")]
    {
        let project =
            crate::with_section("cases = '/*'\ninput = 'in'\nexpected = 'out'\nskip = 'off'", &file);
        let mine = format!("command = 'sh echo.sh'\nknown_failures = [{{{entry}, reason = 'why'}}]");
        project.write("runner.toml", format!("{}\n[implementations.a]\n{mine}", project.read("runner.toml")));
        assert_eq!(project.run(&[]).statuses(), [status, "pass"], "{entry}");
    }
}

#[test]
fn an_entry_for_what_an_erratum_accounts_for_is_stale_unless_it_is_a_group() {
    let with_erratum = |project: Project| {
        let digest = project.vecrun(&["show", "bad", "--format", "json"]).json()["digest"].take();
        let erratum = json!({"case": "bad", "operation": "echo", "digest": digest, "reason": "r", "corrected": {"b": 0}});
        let config = format!("errata = ['e.json']\n{}", project.read("runner.toml"));
        project.with("runner.toml", config).with("e.json", json!({"errata": [erratum]}).to_string())
    };
    for (entry, status) in [
        ("case = 'bad'", "fail"),
        ("case = 'bad', expect = 'skip'", "fail"),
        ("glob = 'bad'", "known_failure"),
    ] {
        assert_eq!(statuses(&[entry], with_erratum), format!("pass {status} pass"), "{entry}");
    }
}

#[test]
fn excluding_a_case_does_not_make_its_entry_stale() {
    let exclude = |project: Project| {
        let config = project.read("runner.toml") + "exclude = ['bad']";
        project.with("runner.toml", config)
    };
    assert_eq!(statuses(&["case = 'bad'"], exclude), "pass skip pass");
}

#[test]
fn pins_that_pin_nothing_are_refused() {
    for (pins, cause) in [("", "no pins left"), ("'abc'", "not a pin"), ("'0123456789ab-1'", "not a pin")] {
        listing(&format!("{{case = 'bad', reason = 'why', pins = [{pins}]}}"))
            .vecrun(&["run"])
            .assert(2, cause);
    }
}

#[test]
fn a_group_may_expect_more_crashes_than_a_run_puts_up_with() {
    let project = listing("{glob = 'c[1-9]*', expect = 'error', reason = 'why'}")
        .with("d/v.json", numbered(80))
        .with("echo.sh", shell_adapter(r#"case $input in 1|*:0}) reply "$input";; *) exit 1;; esac"#));
    assert_eq!(project.run(&[]).status, 0);
}

#[test]
fn an_unused_entry_is_stale_unless_a_file_may_hold_its_case() {
    let gone = vector_file("echo", &[("gone", json!(1), json!(2))]);
    let unread_case = r#"{"layout": "vecrun", "vectors": [{"id": "x", "input": 1, "expected": 1}]}"#;
    for (entry, path, content, is_stale) in [
        ("gone", "d/x.json", "{", false),
        ("x.json::gone", "d/x.json", "{", false),
        ("w.json::gone", "d/x.json", "{", true),
        ("x.json::gone", "d/x.json", unread_case, false),
        ("x.json::gone", "d/x.json", r#"{"layout": "vecrun", "vectors": []}"#, true),
        ("missing.json::gone", "d/x.json", &gone, true),
        ("gone", "d/excluded.json", &gone, false),
        ("gone", "d/excluded.json", "{", true),
        ("elsewhere/x.json::gone", "elsewhere/x.json", &gone, false),
        ("elsewhere/y.json::gone", "elsewhere/x.json", &gone, true),
    ] {
        let project = listing(&format!("{{case = '{entry}', reason = 'why'}}")).with(path, content);
        let paths = if entry.starts_with("missing") { "['d', 'missing.json']" } else { "['d']" };
        let config = project.read("runner.toml").replace("['d']", paths);
        project.write("runner.toml", format!("exclude = ['excluded.json']\n{config}"));
        let wanted = if is_stale { vec!["pass", "error"] } else { vec!["pass"] };
        assert_eq!(project.run(&["d/w.json"]).statuses(), wanted, "{entry} {path} {content}");
    }
}

#[test]
fn an_excluded_file_is_no_second_match() {
    let project = listing("{case = 'bad', reason = 'why'}, {case = 'only', reason = 'why'}")
        .with("d/x.json", vector_file("echo", &["bad", "only"].map(|id| (id, json!(id), json!(2)))));
    assert_eq!(project.run(&["--exclude", "x.json"]).statuses(), ["pass", "known_failure", "pass"]);
}
