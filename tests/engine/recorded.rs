//! Answers made elsewhere.

use crate::{common::Project, echo_project, numbered};

const ANSWERS: [&str; 2] = ["--answers", "a.jsonl"];

/// Three vectors, and the right reply to each.
fn answered() -> (Project, Vec<String>) {
    let project = echo_project().with("v.json", numbered(3));
    let requests = project.vecrun(&["requests"]).stdout;
    (project, requests.lines().map(|line| line.replace("\"input\"", "\"output\"") + "\n").collect())
}

#[test]
fn answers_may_come_in_any_order_and_agree_twice() {
    let (project, lines) = answered();
    let report =
        project.with("a.jsonl", [&lines[2], "\n", &lines[0], &lines[1], &lines[0]].concat()).run(&ANSWERS);
    assert_eq!((report.statuses(), report.status), (vec!["pass"; 3], 0));
}

#[test]
fn missing_conflicting_and_unreadable_answers_are_errors() {
    let (project, lines) = answered();
    let other = lines[0].replace("{\"n\":0}", "{\"n\":5}");
    let report =
        project.with("a.jsonl", [&lines[0], &lines[1], "oops\n", &other, &lines[0]].concat()).run(&ANSWERS);
    report.assert("c0", "error", "conflicting").assert("c1", "pass", "").assert(
        "c2",
        "error",
        "missing answer",
    );
    report.assert("a.jsonl::line 3", "error", "not JSON");
}

#[test]
fn an_old_answer_does_not_satisfy_a_changed_input() {
    let (project, lines) = answered();
    let changed = numbered(3).replacen("\"input\": {", "\"input\": {\"new\": true,", 1);
    let report = project.with("a.jsonl", lines.concat()).with("v.json", changed).run(&ANSWERS);
    report.assert("c0", "error", "missing answer").assert("line 1", "error", "stale answer");
}

#[test]
fn answers_for_the_rest_of_the_project_are_not_stale() {
    let (project, lines) = answered();
    let project = project.with("a.jsonl", lines.concat()).with("part.json", numbered(1));
    assert_eq!(project.run(&["part.json", ANSWERS[0], ANSWERS[1]]).statuses(), ["pass"]);
}
