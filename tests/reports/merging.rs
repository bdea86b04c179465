//! Shards, and `vecrun report`.

use super::*;

/// Five cases, with the three shards of `right` in 1.json, 2.json and 3.json.
fn sharded() -> Project {
    let project = project_of(5);
    for index in 1..=3 {
        vecrun(&project, &format!("run --answers right --shard {index}/3 --output {index}.json"))
            .assert(0, "ok");
    }
    project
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
fn a_shard_of_skips_is_red_only_once_all_are() {
    let project = project_of(2).with(
        "k.toml",
        "known_failures = [{operation = 'echo', expect = 'skip', flaky = true, reason = 'no'}]",
    );
    for (skipped, status) in [(1, 0), (2, 1)] {
        let is_skipped = |input: &Value| input["n"].as_u64() < Some(skipped);
        record(&project, "some", |input| {
            if is_skipped(input) { json!({"unsupported": "no"}) } else { json!({"output": input}) }
        });
        let run = "run --answers some --known-failures k.toml --shard";
        for index in 1..=2 {
            vecrun(&project, &format!("{run} {index}/2 --output {index}.json")).assert(0, "ok");
        }
        vecrun(&project, "report 1.json 2.json").assert(status, "");
        vecrun(&project, &format!("{run} 1/1")).assert(status, "");
    }
}

#[test]
fn checkouts_with_either_line_end_merge() {
    let project = project_of(2);
    let text = project.read("vectors/echo.json");
    vecrun(&project, "run --answers right --name linux --output lf.json");
    project.write("vectors/echo.json", text.replace('\n', "\r\n"));
    vecrun(&project, "run --answers right --name windows --output crlf.json");
    vecrun(&project, "report crlf.json lf.json --output both.json").assert(0, "ok");
    vecrun(&project, "run --answers right --name third --output third.json");
    vecrun(&project, "report both.json third.json").assert(0, "third: 2 cases");
}
