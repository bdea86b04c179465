//! `vecrun accept` writes entries that excuse just what was seen.

use serde_json::json;

use crate::common::{Project, shell_adapter, vector_file};

const CONFIG: &str = "# Mine.\npaths = ['d']\n\n[implementations.echo]\ncommand = 'sh a.sh' # quick\n";
const LIST: &str = "known-failures.toml";

/// Vectors by id, input and expected `n`. The adapter echoes, unless `first` deals with the request.
fn project(vectors: &[(&str, i32, i32)], first: &str) -> Project {
    let project = Project::new().with("runner.toml", CONFIG);
    write_vectors(&project, "d/v.json", vectors);
    write_adapter(&project, first);
    project
}

fn write_vectors(project: &Project, path: &str, vectors: &[(&str, i32, i32)]) {
    let vectors: Vec<_> =
        vectors.iter().map(|(id, n, want)| (*id, json!({"n": n}), json!({"n": want}))).collect();
    project.write(path, vector_file("echo", &vectors));
}

fn write_adapter(project: &Project, first: &str) {
    let functions = r#"say() { echo "{\"id\":\"$id\",$1}"; }"#;
    project.write(
        "a.sh",
        shell_adapter(&format!(r#"{functions}; case $line in {first} *) reply "$input";; esac"#)),
    );
}

fn entries(project: &Project) -> usize {
    project.read(LIST).matches("[[known_failures]]").count()
}

#[test]
fn failures_errors_crashes_and_skips_become_green() {
    let vectors = [("ok", 0, 0), ("wrong", 1, 9), ("errs", 2, 2), ("dies", 3, 3), ("skips", 4, 4)];
    let project =
        project(&vectors, r#"*:2}*) say '"error":"no"';; *:3}*) exit 1;; *:4}*) say '"unsupported":"no"';;"#);
    assert_eq!(project.run(&[]).statuses(), ["pass", "fail", "error", "error", "fail"]);
    project.vecrun(&["accept", "--reason", "first look"]).assert(0, "4 new entries");
    assert_eq!(project.read("runner.toml"), format!("{CONFIG}known_failures = [\"{LIST}\"]\n"));
    let report = project.run(&[]);
    assert_eq!(report.statuses(), ["pass", "known_failure", "known_failure", "known_failure", "skip"]);
    assert_eq!(report.assert("dies", "known_failure", "first look").status, 0);

    let before = project.read(LIST);
    project.vecrun(&["accept"]).assert(0, "0 new entries for 0 cases, 0 changed, 0 removed");
    assert_eq!(project.read(LIST), before);
}

#[test]
fn an_entry_follows_its_vector_and_excuses_no_other() {
    let project = project(&[("a", 0, 0), ("b", 1, 9)], "");
    project.vecrun(&["accept", "--reason", "old"]).assert(0, "wrote");
    write_vectors(&project, "d/v.json", &[("a", 0, 0), ("c", 1, 9)]);
    assert_eq!(project.run(&[]).assert("c", "known_failure", "old").status, 0);
    write_vectors(&project, "d/v.json", &[("b", 2, 9), ("c", 1, 9)]);
    assert_eq!(project.run(&[]).statuses(), ["fail", "known_failure"]);
    project.vecrun(&["accept", "--reason", "new"]).assert(0, "1 new entry for 1 case, 1 changed");
    project.run(&[]).assert("b", "known_failure", "new").assert("c", "known_failure", "old");
}

#[test]
fn an_entry_excuses_no_other_wrong_answer() {
    let project = project(&[("a", 0, 0), ("b", 1, 9)], "");
    project.vecrun(&["accept", "--reason", "kept"]).assert(0, "wrote");
    for (first, status) in [
        (r#"*:1}*) reply '{"n":7}';;"#, "fail"),
        ("*:1}*) exit 1;;", "error"),
        (r#"*:1}*) say '"unsupported":"no"';;"#, "fail"),
    ] {
        write_adapter(&project, first);
        project.run(&[]).assert("b", status, "stale known failure");
        project.vecrun(&["accept", "--prune"]).assert(0, "0 changed, 0 removed");
        project.vecrun(&["accept"]).assert(0, "0 new entries for 0 cases, 1 changed");
        let report = project.run(&[]);
        assert_eq!((report.status, &report.case("b")["reason"]), (0, &json!("kept")));
    }
}

#[test]
fn one_cause_is_one_entry_which_still_pins_each_case() {
    let ids: Vec<_> = (0..200).map(|n| format!("c{n}")).collect();
    let mut vectors: Vec<_> = ids.iter().zip(0..).map(|(id, n)| (id.as_str(), n, -1)).collect();
    let project = project(&vectors, r#"*other*) say '"unsupported":"no"';;"#);
    for file in ["d/x.json", "d/y.json"] {
        project.write(file, vector_file("other", &[("a", json!(1), json!(1)), ("b", json!(2), json!(2))]));
    }
    project.vecrun(&["accept"]).assert(0, "2 new entries for 204 cases");
    assert!(project.read(LIST).lines().count() < 15);
    assert_eq!(project.run(&[]).status, 0);

    vectors[3] = ("c3", 3, 3);
    vectors.push(("new", 500, -1));
    write_vectors(&project, "d/v.json", &vectors);
    project.run(&[]).assert("new", "fail", "not as expected").assert(
        "file d/v.json",
        "error",
        "1 vector that it pins",
    );
    project.vecrun(&["accept", "--prune"]).assert(0, "0 new entries for 0 cases, 1 changed");
    assert_eq!(
        project.run(&[]).json["summary"],
        json!({"pass": 1, "partial": 0, "known_failure": 199, "skip": 4, "fail": 1, "error": 0})
    );
}

#[test]
fn more_crashes_than_a_run_puts_up_with_can_be_accepted() {
    let ids: Vec<_> = (0..100).map(|n| format!("c{n}")).collect();
    let vectors: Vec<_> = ids.iter().zip(0..).map(|(id, n)| (id.as_str(), n, n)).collect();
    let project = project(&vectors, "*:0}*) reply \"$input\";; *id*) exit 1;;");
    project.vecrun(&["accept"]).assert(0, "1 new entry for 99 cases");
    assert_eq!(project.run(&[]).status, 0);
}

#[test]
fn comments_reasons_and_order_stay() {
    let entry = |case: &str| {
        format!("# About {case}.\n[[known_failures]]\ncase = '{case}'\nreason = 'why {case}' # said\n")
    };
    let project = project(&[("a", 0, 9), ("b", 1, 1), ("c", 2, 9), ("d", 3, 9)], "");
    project.write("runner.toml", format!("{CONFIG}known_failures = [\n  '{LIST}', # the list\n  {{ case = 'gone', reason = 'x' }}, # gone\n]\n"));
    let list = format!("# The list.\n\n{}\n# A heading.\n\n{}\n{}", entry("c"), entry("b"), entry("a"));
    project.write(LIST, list.replace('\n', "\r\n"));
    project.vecrun(&["accept", "--prune"]).assert(0, "0 new entries for 0 cases, 0 changed, 2 removed");
    let pruned =
        format!("# The list.\n\n{}\n# A heading.\n\n{}", entry("c"), entry("a")).replace('\n', "\r\n");
    assert_eq!(project.read(LIST), pruned);
    assert_eq!(
        project.read("runner.toml"),
        format!("{CONFIG}known_failures = [\n  '{LIST}', # the list\n]\n")
    );
    project.vecrun(&["accept"]).assert(0, "1 new entry");
    assert!(project.read(LIST).starts_with(&pruned));
    assert_eq!(project.run(&[]).status, 0);
}

#[test]
fn a_group_that_covers_too_much_is_narrowed() {
    let project = project(&[("a", 0, 9), ("b", 1, 1)], "");
    project.write("runner.toml", format!("{CONFIG}known_failures = ['{LIST}']\n"));
    project.write(LIST, "[[known_failures]]\noperation = 'echo'\nreason = 'all'\n");
    project.vecrun(&["accept", "--filter", "b"]).assert(1, "only a whole run");
    project.vecrun(&["accept", "--prune"]).assert(0, "1 changed");
    assert_eq!(project.run(&[]).assert("a", "known_failure", "all").status, 0);
}

#[test]
fn a_part_of_the_run_leaves_the_other_entries_alone() {
    let project = project(&[("a", 0, 9), ("ok", 1, 1)], "");
    write_vectors(&project, "d/w.json", &[("b", 2, 9), ("ok", 1, 1)]);
    project.vecrun(&["accept"]).assert(0, "2 new entries");
    for part in [&["d/w.json"][..], &["--exclude", "v.json"], &["--filter", "w.json"]] {
        project.vecrun(&[&["accept", "--prune"], part].concat()).assert(0, "0 removed");
    }
    project.write("d/v.json", "{");
    project.vecrun(&["accept"]).assert(1, "1 error cannot be accepted");
    assert_eq!(entries(&project), 2);
}

#[test]
fn an_adapter_that_does_not_work_is_not_accepted() {
    let project = project(&[("a", 0, 0), ("b", 1, 1)], "").with("a.sh", "no-such-command");
    project.vecrun(&["accept"]).assert(1, "answered no case").assert(1, "no-such-command");
    assert_eq!(project.read("runner.toml"), CONFIG);
}

#[test]
fn each_implementation_gets_a_list_of_its_own() {
    let project = project(&[("a", 0, 9), ("ok", 1, 1)], "").with(LIST, "precious");
    project.write("runner.toml", format!("{CONFIG}[implementations.'b/c']\ncommand = 'sh a.sh'\n"));
    project
        .vecrun(&["accept"])
        .assert(0, "wrote known-failures-b-c.toml")
        .assert(0, "wrote known-failures-echo.toml");
    assert_eq!((project.run(&[]).status, project.read(LIST).as_str()), (0, "precious"));

    project.vecrun(&["accept", "--impl-cmd", "sh a.sh"]).assert(2, "--known-failures");
    let unnamed = ["--impl-cmd", "sh a.sh", "--known-failures", "new.toml"];
    project.vecrun(&[&["accept"], &unnamed[..]].concat()).assert(0, "wrote new.toml");
    assert_eq!(project.run(&unnamed).status, 0);
}

#[test]
fn what_an_adapter_cannot_observe_is_partial_once_accepted() {
    let blind = |pointers| format!(r#"*id*) say '"output":{{"a":1}},"unobservable":[{pointers}]';;"#);
    let project = project(&[], &blind(r#""/b""#));
    project.write("d/v.json", vector_file("echo", &[("x", json!(1), json!({"a": 1, "b": 2}))]));
    project.run(&[]).assert("x", "fail", "nothing accounts for the unchecked");
    project.vecrun(&["accept"]).assert(0, "1 new entry");
    assert_eq!(project.run(&[]).assert("x", "partial", "cannot observe").status, 0);
    write_adapter(&project, &blind(r#""/a","/b""#));
    project.run(&[]).assert("x", "fail", "stale");
}

#[test]
fn a_pin_covers_what_is_steady_in_an_answer() {
    let error = |text| format!(r#""error":"{text}""#);
    let blind = |pointers| format!(r#""output":{{"a":0}},"unobservable":[{pointers}]"#);
    for (accepted, later, status) in [
        (error("no key at line 7 of a/b"), error("no key at line 12 of c/d"), 0),
        (error("no key"), error("no memory"), 1),
        (blind(r#""/b","/c""#), blind(r#""/c","/b""#), 0),
        (r#""output":{"a":0,"b":1,"c":1}"#.to_owned(), blind(r#""/b","/c""#), 1),
    ] {
        let project = project(&[("ok", 0, 0)], &format!("*null*) say '{accepted}';;"));
        project
            .write("d/w.json", vector_file("echo", &[("x", json!([null]), json!({"a": 1, "b": 1, "c": 1}))]));
        project.vecrun(&["accept"]).assert(0, "1 new entry");
        write_adapter(&project, &format!("*null*) say '{later}';;"));
        assert_eq!(project.run(&[]).status, status, "{accepted} {later}");
    }
}

#[test]
fn only_flaky_lets_a_pinned_answer_vary() {
    let group = "[[known_failures]]\nglob = '*::b'\nreason = 'any'\n";
    for (addition, status) in [("flaky = true\n", "known_failure"), (group, "fail")] {
        let project = project(&[("a", 0, 0), ("b", 1, 9)], "");
        project.vecrun(&["accept"]).assert(0, "1 new entry");
        // An entry for a group is still the case's own if it pins the case.
        project.write(LIST, project.read(LIST).replace("case = ", "glob = ") + addition);
        write_adapter(&project, r#"*:1}*) reply '{"n":7}';;"#);
        project.run(&[]).assert("b", status, "");
    }
}

#[test]
fn an_entry_with_pins_or_for_a_group_may_cover_two_cases() {
    let project = project(&[("a", 0, 0), ("b", 1, 9)], "");
    project.vecrun(&["accept"]).assert(0, "1 new entry");
    write_vectors(&project, "d/copy.json", &[("b", 1, 9)]);
    for list in [project.read(LIST).as_str(), "known_failures = [{glob = 'b', reason = 'why'}]"] {
        project.write(LIST, list);
        assert_eq!(project.run(&[]).statuses(), ["known_failure", "pass", "known_failure"], "{list}");
    }
}
