//! Each format of a report.

use std::collections::HashMap;

use quick_xml::{Reader, escape::unescape, events::Event};
use sha2::{Digest, Sha256};

use super::*;

const MARKUP: &str =
    "</script><img src=x> ]]> &amp; \"'` ``` | \\| [a](b) \u{0}\u{1b}[2J\u{202e}\u{ffff}\r\n# end";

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
    assert!(text.starts_with("note 3 cases, such as vectors/echo.json::case-0: slow\n\nright: "), "{text}");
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
        assert_eq!([claimed("testsuite"), found], [count; 2], "{attribute}");
        // The schema has no `skipped` there.
        assert!(attribute == "skipped" || claimed("testsuites") == count, "{attribute}");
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
fn an_implementation_that_checked_nothing_is_not_carried_by_another() {
    let project = project_of(2).with(
        "runner.toml",
        "[implementations.right]\nanswers = 'right'\n[implementations.idle]\nanswers = 'none'\n\
         known_failures = [{operation = 'echo', expect = 'skip', reason = 'not yet'}]\n",
    );
    record(&project, "none", |_| json!({"unsupported": "not yet"}));
    vecrun(&project, "run --impl right --output right.json").assert(0, "ok");
    vecrun(&project, "run --impl idle --output idle.json").assert(1, "nothing was checked");
    for command in ["run", "report right.json idle.json"] {
        for format in ["text", "junit", "markdown", "html"] {
            vecrun(&project, &format!("{command} --format {format}")).assert(1, "nothing was checked");
        }
        let json = vecrun(&project, &format!("{command} --format json"));
        let report: vecrun::report::Report = serde_json::from_str(&json.assert(1, "").stdout).unwrap();
        assert!(!report.summary.is_green());
    }
    let summary = vecrun::Harness::new().config(project.path("runner.toml")).report().unwrap().summary;
    assert_eq!((summary.pass, summary.skip, summary.is_green()), (2, 2, false));
}

#[cfg(unix)]
#[test]
fn junit_has_times_and_json_only_when_asked() {
    let adapter = common::shell_adapter(r#"[ "$input" = '{"n":1}' ] && sleep 0.2; reply "$input""#);
    let project =
        project_of(2).with("a.sh", adapter).with("runner.toml", "[implementations.a]\ncommand = 'sh a.sh'");
    vecrun(&project, "run --times --output timed.json");
    for command in ["run --format junit", "report timed.json --format junit"] {
        let elements = elements(&vecrun(&project, command).stdout);
        let seconds = |position: usize| elements[position].1["time"].parse::<f64>().unwrap();
        assert!(seconds(0) >= 0.2 && seconds(1) >= 0.2 && seconds(elements.len() - 1) > 0.0, "{elements:?}");
    }
    assert_eq!(
        vecrun(&project, "run --format json").stdout,
        vecrun(&project, "run --format json --jobs 2").stdout
    );
}
