//! The report formats, and `vecrun report`.
#![cfg(feature = "cli")]

mod common;

use std::collections::HashMap;

use common::{Project, utf16, vector_file};
use quick_xml::{Reader, escape::unescape, events::Event};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// A report of format 1, with every status and field. It is never regenerated.
const STORED: &str = include_str!("fixtures/report-format-1.json");
const FORMATS: [&str; 5] = ["text", "json", "junit", "markdown", "html"];
const MARKUP: &str =
    "</script><img src=x> ]]> &amp; \"'` ``` | \\| [a](b) \u{0}\u{1b}[2J\u{202e}\u{ffff}\r\n# end";

/// Records the answers of an implementation in the file `name`.
fn record(project: &Project, name: &str, reply: impl Fn(&Value) -> Value) {
    let requests = project.vecrun(&["requests"]).stdout;
    let answer = |line| {
        let request: Value = serde_json::from_str(line).unwrap();
        let mut reply = reply(&request["input"]);
        reply["id"] = request["id"].clone();
        format!("{reply}\n")
    };
    project.write(name, requests.lines().map(answer).collect::<String>());
}

/// `count` cases, which the answers in `right` all pass and those in `wrong` all fail.
fn project_of(count: usize) -> Project {
    let ids: Vec<_> = (0..count).map(|n| format!("case-{n}")).collect();
    let vectors: Vec<_> = (0..).zip(&ids).map(|(n, id)| (&**id, json!({"n": n}), json!({"n": n}))).collect();
    let project =
        Project::new().with("runner.toml", "").with("vectors/echo.json", vector_file("echo", &vectors));
    record(&project, "right", |input| json!({"output": input}));
    record(&project, "wrong", |_| json!({"output": {"n": "x".repeat(300)}}));
    project
}

/// Runs `vecrun` on the words of `line`.
fn vecrun(project: &Project, line: &str) -> common::Finished {
    project.vecrun(&line.split(' ').collect::<Vec<_>>())
}

/// Five cases, with the three shards of `right` in 1.json, 2.json and 3.json.
fn sharded() -> Project {
    let project = project_of(5);
    for index in 1..=3 {
        vecrun(&project, &format!("run --answers right --shard {index}/3 --output {index}.json"))
            .assert(0, "ok");
    }
    project
}

fn edit(project: &Project, name: &str, change: impl FnOnce(&mut Value)) {
    let mut report = serde_json::from_str(&project.read(name)).unwrap();
    change(&mut report);
    project.write(name, report.to_string());
}

fn stored_as(format: &str) -> String {
    let finished =
        Project::new().with("old.json", STORED).vecrun(&["report", "old.json", "--format", format]);
    assert_eq!(finished.status, 1, "{finished:#?}");
    finished.stdout
}

/// A report in `format` on a run with [`MARKUP`] in an id, a description, a key, a value, an error and a name.
fn with_markup(format: &str) -> String {
    let vectors = json!({"name": "echo", "vectors": [
        {"id": MARKUP, "description": MARKUP, "input": [MARKUP], "expected": {MARKUP: MARKUP}},
        {"id": "errs", "input": 0, "expected": {"a": 1}},
    ]});
    let project = Project::new().with("runner.toml", "").with("vectors/echo.json", vectors.to_string());
    record(
        &project,
        "answers",
        |input| if input == 0 { json!({"error": MARKUP}) } else { json!({"output": {}}) },
    );
    let name = MARKUP.replace('\0', "");
    let finished = project.vecrun(&["run", "--answers", "answers", "--name", &name, "--format", format]);
    assert_eq!(finished.status, 1, "{finished:#?}");
    finished.stdout
}

/// Each element's name and attributes, in document order. Panics unless the tags are balanced.
fn elements(xml: &str) -> Vec<(String, HashMap<String, String>)> {
    let mut reader = Reader::from_str(xml);
    let mut found = Vec::new();
    let text = |bytes: &[u8]| unescape(str::from_utf8(bytes).unwrap()).unwrap().into_owned();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                let attributes = tag.attributes().map(Result::unwrap);
                let attributes = attributes
                    .map(|attribute| (text(attribute.key.0.as_ref()), text((*attribute.value).as_ref())));
                found.push((text(tag.name().0.as_ref()), attributes.collect()));
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

#[test]
fn every_format_records_the_digest_and_the_implementation() {
    let project = project_of(2);
    let digest = hex::encode(Sha256::digest(project.read("vectors/echo.json")));
    for format in FORMATS {
        vecrun(&project, &format!("run --answers right --name my-sdk --format {format} --output out"))
            .assert(0, "my-sdk: 2 cases: 2 pass");
        let report = project.read("out");
        assert!(report.contains(&digest) && report.contains("my-sdk"), "{report}");
    }
}

#[test]
fn the_extension_picks_the_format_unless_one_is_given() {
    let project = project_of(1);
    for (file, start) in
        [("a.json", "{"), ("a.XML", "<?xml"), ("a.md", "## "), ("new/a.html", "<!doctype html>")]
    {
        vecrun(&project, &format!("run --answers right --output {file}")).assert(0, "ok");
        assert!(project.read(file).starts_with(start), "{file}");
    }
    vecrun(&project, "run --answers right --output a.html --format json").assert(0, "ok");
    assert!(project.read("a.html").starts_with('{'));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_a_run_that_passed() {
    let project = project_of(1);
    for format in FORMATS {
        vecrun(&project, &format!("run --answers right --format {format} --output /dev/full"))
            .assert(1, "cannot write /dev/full");
    }
}

#[test]
fn the_json_report_has_one_case_a_line() {
    let report = vecrun(&project_of(3), "run --answers wrong --format json").stdout;
    let cases =
        report.lines().filter_map(|line| serde_json::from_str::<Value>(line.trim_end_matches(',')).ok());
    assert_eq!(cases.filter(|case| case["status"] == "fail").count(), 3);
}

#[test]
fn a_stored_report_is_read_without_loss() {
    let mut stored: Value = serde_json::from_str(STORED).unwrap();
    stored["vecrun"] = env!("CARGO_PKG_VERSION").into();
    let again = stored_as("json");
    assert_eq!(serde_json::from_str::<Value>(&again).unwrap(), stored);
    assert!(again.contains("18446744073709551617"));
}

#[test]
fn text_junit_and_markdown_read_as_reviewed() {
    common::assert_generated("tests/fixtures/report.txt", &stored_as("text"));
    common::assert_generated("tests/fixtures/report.xml", &stored_as("junit"));
    common::assert_generated("tests/fixtures/report.md", &stored_as("markdown"));
}

#[test]
fn a_note_that_many_passes_share_is_shown_once() {
    let project = project_of(3);
    vecrun(&project, "run --answers right --output a.json");
    edit(&project, "a.json", |report| (0..3).for_each(|n| report["cases"][n]["notes"] = json!(["slow"])));
    let text = vecrun(&project, "report a.json").stdout;
    assert!(text.starts_with("note vectors/echo.json::case-0 and 2 more\n    slow\n\nright: "), "{text}");
}

#[test]
fn junit_counts_agree_with_its_elements() {
    let elements = elements(&stored_as("junit"));
    for (attribute, tag, count) in [
        ("tests", "testcase", 9),
        ("failures", "failure", 1),
        ("errors", "error", 2),
        ("skipped", "skipped", 2),
    ] {
        let claimed = |parent| {
            let parents = elements.iter().filter(|(name, _)| name == parent);
            parents.map(|(_, attributes)| attributes[attribute].parse::<usize>().unwrap()).sum::<usize>()
        };
        let found = elements.iter().filter(|(name, _)| name == tag).count();
        assert_eq!([claimed("testsuites"), claimed("testsuite"), found], [count; 3], "{attribute}");
    }
}

#[test]
fn a_run_that_checked_nothing_looks_failed_in_every_format() {
    let project = project_of(2);
    record(&project, "none", |_| json!({"unsupported": "not yet"}));
    project.write("k.toml", "known_failures = [{operation = 'echo', expect = 'skip', reason = 'not yet'}]");
    for format in ["text", "junit", "markdown", "html"] {
        vecrun(&project, &format!("run --answers none --known-failures k.toml --format {format}"))
            .assert(1, "nothing was checked");
    }
    vecrun(&project, "run --answers none --known-failures k.toml --output none.json");
    let elements = elements(&vecrun(&project, "report none.json --format junit").assert(1, "").stdout);
    assert_eq!(elements[0].1["errors"], "1");
    assert!(elements.iter().any(|(name, _)| name == "error"));
}

#[test]
fn control_characters_are_spelt_out() {
    for format in ["text", "junit", "markdown", "html"] {
        let report = with_markup(format);
        assert!(!report.contains(['\0', '\u{1b}', '\u{202e}', '\u{ffff}', '\r']), "{format}");
        assert!(report.contains(r"u{1b}[2J"), "{format}");
    }
}

#[test]
fn markup_stays_text_in_junit() {
    let elements = elements(&with_markup("junit"));
    let names: Vec<_> =
        elements.iter().map(|(name, _)| name).filter(|name| !name.starts_with("propert")).collect();
    assert_eq!(names, ["testsuites", "testsuite", "testcase", "failure", "testcase", "error"]);
    let (_, case) = elements.iter().find(|(name, _)| name == "testcase").unwrap();
    assert!(case["name"].contains("</script><img src=x> ]]> &amp; \"'"));
}

#[test]
fn markup_stays_text_in_html() {
    let page = with_markup("html");
    assert!(!page.contains("<img"));
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
fn markup_stays_in_code_in_markdown() {
    let report = with_markup("markdown");
    for line in report.lines().filter(|line| !line.starts_with("    ")) {
        let mut outside_code = line.split("````").step_by(2);
        assert!(!outside_code.any(|text| text.contains("<img") || text.contains("# end")), "{line}");
    }
    let totals: Vec<_> = report.lines().skip(2).take(3).collect();
    assert!(totals.iter().all(|row| row.replace(r"\|", "").matches('|').count() == 8), "{totals:#?}");
}

#[test]
fn markdown_is_bounded_and_says_what_it_left_out() {
    let report = vecrun(&project_of(2000), "run --answers wrong --format markdown").stdout;
    assert!(report.len() < 200_000);
    let left_out = 2000 - report.matches("**fail** ").count();
    assert!(report.contains(&format!("And {left_out} more")));
    assert!(report.contains("**2000 fail**"));
}

#[test]
fn shards_merge_into_the_report_of_a_whole_run() {
    let project = project_of(5);
    project.write("known.toml", "[[known_failures]]\ncase = \"gone\"\nreason = \"names no case\"\n");
    let run = "run --answers right --answers wrong --known-failures known.toml";
    let whole = vecrun(&project, &format!("{run} --format json")).stdout;
    for count in [1, 3, 7] {
        let mut merge = "report --format json".to_owned();
        for index in (1..=count).rev() {
            vecrun(&project, &format!("{run} --shard {index}/{count} --output {index}.json"));
            merge += &format!(" {index}.json");
        }
        assert_eq!(vecrun(&project, &merge).assert(1, "stale known failure").stdout, whole);
    }
}

#[test]
fn a_merged_report_merges_again() {
    let project = sharded();
    vecrun(&project, "report 1.json 2.json 3.json --output right.json").assert(0, "right: 5 cases: 5 pass");
    vecrun(&project, "run --answers wrong --output wrong.json");
    let merged = vecrun(&project, "report right.json wrong.json --format json").assert(1, "").json();
    assert_eq!(merged["implementations"], json!(["right", "wrong"]));
    assert_eq!([&merged["summary"]["pass"], &merged["summary"]["fail"]], [5, 5]);
    vecrun(&project, "report right.json 1.json 2.json 3.json").assert(2, "case-0` is repeated");
}

#[test]
fn runs_on_different_cases_add_up() {
    let project = project_of(3);
    vecrun(&project, "run --answers right --filter case-0 --output a.json");
    vecrun(&project, "run --answers right --filter case-2 --output b.json");
    vecrun(&project, "report a.json b.json").assert(0, "right: 2 cases: 2 pass");
    vecrun(&project, "report a.json a.json").assert(2, "case-0` is repeated");
}

#[test]
fn copies_of_a_file_share_rows() {
    let project = project_of(1);
    project.write("elsewhere/echo.json", project.read("vectors/echo.json"));
    vecrun(&project, "run --answers right --output a.json");
    vecrun(&project, "run elsewhere --answers wrong --output b.json");
    let merged = vecrun(&project, "report a.json b.json --format json").json();
    assert_eq!(merged["files"].as_array().unwrap().len(), 1);
    assert_eq!(merged["cases"][1]["name"], "vectors/echo.json::case-0");
}

#[test]
fn a_missing_or_repeated_shard_is_refused() {
    let project = sharded();
    vecrun(&project, "report 1.json 3.json --output out.html").assert(2, "shard 2/3 is missing");
    assert!(!project.path("out.html").exists());
    vecrun(&project, "report 2.json").assert(2, "shards 1/3, 3/3 are missing");
    vecrun(&project, "report 1.json 2.json 2.json 3.json").assert(2, "shard 2/3 is repeated");
    vecrun(&project, "run --answers wrong --shard 2/3 --output other.json");
    vecrun(&project, "report 1.json other.json 3.json").assert(2, "`right`: shard 2/3 is missing");
    vecrun(&project, "run --answers right --shard 1/4000000000 --output many.json");
    vecrun(&project, "report many.json").assert(2, "and 3999999989 more are missing");
}

#[test]
fn shards_of_different_runs_are_refused() {
    let project = sharded();
    vecrun(&project, "run --answers right --shard 2/2 --output half.json");
    vecrun(&project, "report 1.json half.json 3.json").assert(2, "the same N");
    // The two selections are of one size.
    vecrun(&project, "run --answers right --filter case-0 --filter case-1 --shard 1/2 --output a.json");
    vecrun(&project, "run --answers right --filter case-2 --filter case-3 --shard 2/2 --output b.json");
    vecrun(&project, "report a.json b.json").assert(2, "different selections");
}

#[test]
fn reports_on_different_content_are_refused() {
    let project = project_of(1);
    vecrun(&project, "run --answers right --output a.json");
    project.write("vectors/echo.json", project.read("vectors/echo.json") + "\n");
    vecrun(&project, "run --answers wrong --output b.json");
    vecrun(&project, "report a.json b.json").assert(2, "vectors/echo.json differs between the runs");
}

#[test]
fn a_report_that_contradicts_itself_is_refused() {
    type Change = fn(&mut Value);
    let changes: [(Change, &str); 7] = [
        (
            |report| report["cases"][0]["status"] = "fail".into(),
            "the summary has 2 `pass`, but the cases have 1",
        ),
        (|report| report["summary"]["skip"] = u32::MAX.into(), "`skip`, but the cases have 0"),
        (|report| report["cases"][0]["implementation"] = "other".into(), "not in `implementations`"),
        (|report| report["shard"]["count"] = 0.into(), "there can be no shard 2/0"),
        (|report| report["shard"]["selected"] = 50.into(), "should have 17 results"),
        (|report| *report = json!({"format": 2, "results": []}), "newer than this vecrun's 1"),
        (|report| *report = json!({"name": "echo", "vectors": []}), "not a report"),
    ];
    let project = sharded();
    for (change, complaint) in changes {
        project.write("changed.json", project.read("2.json"));
        edit(&project, "changed.json", change);
        vecrun(&project, "report 1.json changed.json 3.json")
            .assert(2, complaint)
            .assert(2, "changed.json: ");
    }
}

#[test]
fn a_report_redirected_by_powershell_is_read() {
    vecrun(&Project::new().with("old.json", utf16(STORED)), "report old.json").assert(1, "beta: 4 cases");
}

#[test]
fn a_report_is_not_written_over_its_input() {
    let project = Project::new().with("old.json", STORED);
    vecrun(&project, "report old.json --output old.json").assert(2, "would be overwritten");
}

#[test]
fn an_earlier_report_of_any_format_is_replaced() {
    let project = project_of(2).with("out", "");
    for format in FORMATS.iter().chain(&FORMATS) {
        for answers in ["right", "wrong"] {
            let run = vecrun(&project, &format!("run --answers {answers} --format {format} --output out"));
            assert_eq!(run.stderr, "", "{format}");
            project.write("redirected", utf16(&project.read("out")));
            vecrun(&project, "run --answers right --output redirected").assert(0, "ok");
        }
    }
    for _ in 0..2 {
        vecrun(&project, "requests --output requests.jsonl").assert(0, "");
    }
}

#[test]
fn any_other_file_needs_force() {
    let project = project_of(2);
    let report = |format| vecrun(&project, &format!("run --answers right --format {format}")).stdout;
    let others = [
        project.read("vectors/echo.json"),
        project.read("wrong"),
        vecrun(&project, "requests").stdout + &project.read("wrong"),
        format!("{}  echo.json\n", "0".repeat(64)),
        format!("My notes\n{}", report("text")),
        format!("{}My notes\n", report("markdown")),
        report("junit").replace("vecrun", "pytest"),
        "<!doctype html>\n<title>Home</title>\n".to_owned(),
        r#"{"format": 1, "cases": []}"#.to_owned(),
    ];
    project.write("old.json", report("json"));
    for command in ["run --answers right --output", "report old.json --output", "requests --output"] {
        for other in &others {
            project.write("kept", other);
            vecrun(&project, &format!("{command} kept")).assert(2, "give --force");
            assert_eq!(project.read("kept"), *other);
        }
        vecrun(&project, &format!("{command} kept --force")).assert(0, "");
        assert_ne!(project.read("kept"), others[8]);
    }
    vecrun(&project, "run --answers right --output right --force").assert(2, "is an input");
    vecrun(&project, "fill vectors/echo.json --answers right --out kept").assert(2, "kept exists");
}
