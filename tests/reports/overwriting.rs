//! Which files an output may replace.

use super::*;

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
