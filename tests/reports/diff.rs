//! `vecrun diff`.

use super::*;

/// Writes the report `name` on vectors, each with its id, its number, which it expects back, and the answer.
fn report(project: &Project, name: &str, cases: &[(&str, u64, u64)], options: &str) {
    let vectors: Vec<_> = cases.iter().map(|(id, n, _)| (*id, json!({"n": n}), json!({"n": n}))).collect();
    project.write("runner.toml", "");
    project.write("vectors/echo.json", vector_file("echo", &vectors));
    let answer = |input: &Value| cases.iter().find(|(_, n, _)| input["n"] == *n).unwrap().2;
    record(project, "answers", |input| json!({"output": {"n": answer(input)}}));
    vecrun(project, &format!("run --answers answers --name lib-{name} --output {name}.json{options}"));
}

/// Takes away what the first release did not write.
fn age(project: &Project, name: &str) {
    edit(project, name, |report| {
        for case in report["cases"].as_array_mut().unwrap() {
            case.as_object_mut().unwrap().retain(|member, _| member != "digest" && member != "output");
        }
    });
}

/// Each change's kind, with the old and the new id.
fn changes(project: &Project) -> Vec<String> {
    let diff = vecrun(project, "diff old.json new.json --format json").json();
    let id =
        |side: &Value| side["name"].as_str().map_or("-", |name| name.rsplit("::").next().unwrap()).to_owned();
    let line = |change: &Value| {
        format!("{} {} {}", change["change"].as_str().unwrap(), id(&change["old"]), id(&change["new"]))
    };
    diff["changes"].as_array().unwrap().iter().map(line).collect()
}

/// One change of each kind, in a suite whose numbers have all shifted.
fn upgraded() -> Project {
    let project = Project::new();
    report(
        &project,
        "old",
        &[("1", 10, 10), ("2", 20, 0), ("3", 30, 0), ("4", 40, 0), ("5", 50, 50), ("6", 60, 60)],
        "",
    );
    report(
        &project,
        "new",
        &[("2", 10, 0), ("3", 20, 20), ("4", 30, 1), ("5", 40, 0), ("7", 50, 50), ("6", 70, 0)],
        "",
    );
    project
}

#[test]
fn cases_are_matched_by_content_in_old_reports_too() {
    let project = upgraded();
    for aged in [None, Some("old.json"), Some("new.json")] {
        aged.inspect(|name| age(&project, name));
        assert_eq!(
            changes(&project),
            ["regressed 1 2", "fixed 2 3", "changed_answer 3 4", "added - 6", "removed 6 -"]
        );
    }
}

#[test]
fn text_and_markdown_read_as_reviewed() {
    let project = upgraded();
    for (format, fixture) in [("text", "report-diff.txt"), ("markdown", "report-diff.md")] {
        let diff = vecrun(&project, &format!("diff old.json new.json --format {format}"));
        common::assert_generated(&format!("tests/fixtures/{fixture}"), &diff.assert(1, "regressed").stdout);
    }
}

#[test]
fn only_a_regression_fails() {
    let project = Project::new();
    report(&project, "old", &[("a", 1, 0), ("b", 2, 2)], "");
    report(&project, "new", &[("a", 1, 7), ("c", 3, 0)], "");
    vecrun(&project, "diff old.json new.json").assert(0, "0 regressed, 0 fixed, 1 changed answer");
    vecrun(&project, "diff old.json old.json").assert(0, "2 unchanged");
}

#[test]
fn an_edited_vector_keeps_its_id() {
    let project = Project::new();
    report(&project, "old", &[("a", 1, 1)], "");
    report(&project, "new", &[("a", 2, 1)], "");
    vecrun(&project, "diff old.json new.json").assert(1, "a: pass → fail; the vector changed");
}

#[test]
fn known_failures_neither_hide_a_regression_nor_a_fix() {
    let entry = |id| format!("[[known_failures]]\ncase = '{id}'\nreason = 'a bug'\n");
    let project =
        Project::new().with("old.toml", entry("b")).with("new.toml", ["a", "b", "c"].map(entry).concat());
    report(&project, "old", &[("a", 1, 1), ("b", 2, 0), ("c", 3, 0)], " --known-failures old.toml");
    report(&project, "new", &[("a", 1, 0), ("b", 2, 2), ("c", 3, 0)], " --known-failures new.toml");
    assert_eq!(changes(&project), ["regressed a a", "fixed b b", "changed_status c c"]);
}

#[test]
fn a_case_that_is_no_longer_checked_has_regressed() {
    let project = Project::new().with("old.json", STORED).with("new.json", STORED);
    edit(&project, "new.json", |report| {
        report["cases"][6] = json!({
            "name": report["cases"][6]["name"], "file": report["cases"][6]["file"],
            "implementation": "beta", "status": "skip", "reason": "not offered",
        });
        (report["summary"]["pass"], report["summary"]["skip"]) = (2.into(), 2.into());
    });
    vecrun(&project, "diff old.json new.json").assert(1, "rejects-a-sign [beta]: pass → skip; not offered");
}

#[test]
fn reports_that_cannot_be_compared_are_refused() {
    let project = Project::new();
    report(&project, "old", &[("a", 1, 1)], "");
    report(&project, "new", &[("b", 2, 2)], "");
    vecrun(&project, "diff old.json new.json").assert(2, "nothing was compared");
    vecrun(&project, "diff old.json vectors/echo.json").assert(2, "echo.json: not a report");
}

#[test]
fn a_diff_replaces_only_a_report() {
    let project = upgraded();
    for format in ["text", "markdown", "json", "text"] {
        vecrun(&project, &format!("diff old.json new.json --format {format} --output out"))
            .assert(1, "1 fixed");
    }
    vecrun(&project, "diff old.json new.json --output answers").assert(2, "give --force");
    vecrun(&project, "diff old.json new.json --output old.json").assert(2, "is an input");
}
