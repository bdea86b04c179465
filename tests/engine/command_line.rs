//! Selection, exit statuses and the text of failures.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::{
    ECHO,
    common::{Finished, Project, vector_file},
    echo_project, numbered,
};

const ONE_WRONG: &str = r#"{"name": "echo", "vectors": [
  {"id": "right", "input": {"a": 1}, "expected": {"a": 1}},
  {"id": "it's wrong", "description": "Two fields differ.",
   "input": {"a": 1, "b": [true]}, "expected": {"a": 2, "b": [true, null]}}
]}"#;

#[test]
fn a_failure_says_where_what_and_how_to_rerun() {
    let finished = echo_project().with("v.json", ONE_WRONG).vecrun(&["run", ECHO[0], ECHO[1]]);
    let expected = r#"fail v.json::it's wrong
    --> v.json:3:3
    Two fields differ.
    the output is not as expected
      /a
        expected: 2
          actual: 1
      /b/1
        expected: null
          actual: (absent)
    rerun: vecrun run "v.json::it's wrong" --impl-cmd 'sh echo.sh'

sh echo.sh: 2 cases: 1 pass, 0 partial, 0 known_failure, 0 skip, 1 fail, 0 error
FAILED
"#;
    assert_eq!((finished.stdout.as_str(), finished.status), (expected, 1));
}

#[test]
fn the_rerun_command_runs_just_that_case_whatever_its_name() {
    let id = "$(touch pwned) `x` \"'; \n\u{1b}[2J -x";
    let project = echo_project()
        .with("v.json", vector_file("echo", &[(id, json!(1), json!(2)), ("b", json!(1), json!(1))]));
    let report = project.run(&ECHO);
    let rerun =
        report.cases()[0]["rerun"].as_str().unwrap().replacen("vecrun", env!("CARGO_BIN_EXE_vecrun"), 1);
    let finished = Finished::of(Command::new("sh").args(["-c", &rerun]).current_dir(project.path("")));
    finished.assert(1, "1 case: 0 pass");
    assert!(!project.path("pwned").exists() && !finished.stdout.contains('\u{1b}'));
}

#[test]
fn filters_select_and_each_must_match() {
    let project = echo_project().with("v.json", numbered(12));
    assert_eq!(
        project.run(&[ECHO[0], ECHO[1], "--filter", "c1"]).names(),
        ["v.json::c1", "v.json::c10", "v.json::c11"]
    );
    assert_eq!(project.run(&[ECHO[0], ECHO[1], "--exact", "--filter", "v.json::c1"]).names(), ["v.json::c1"]);
    project
        .vecrun(&["run", ECHO[0], ECHO[1], "--filter", "c1", "--filter", "zzz"])
        .assert(1, "no case matches `zzz`");
    project.vecrun(&["list", "--filter", "zzz"]).assert(1, "no case matches");
}

#[test]
fn a_filter_does_not_hide_a_file_that_could_not_be_read() {
    let project = echo_project().with("d/good.json", numbered(1)).with("d/bad.json", "{");
    assert_eq!(project.run(&["d", ECHO[0], ECHO[1], "--filter", "c0"]).statuses(), ["error", "pass"]);
}

#[test]
fn shards_divide_the_cases_between_them() {
    let project = echo_project().with("v.json", numbered(7));
    let shard =
        |part| project.run(&[ECHO[0], ECHO[1], "--shard", part]).names().join(" ").replace("v.json::", "");
    assert_eq!([shard("1/3"), shard("2/3"), shard("3/3")], ["c0 c3 c6", "c1 c4", "c2 c5"]);
}

#[test]
fn a_wrong_command_line_or_configuration_is_status_2() {
    Project::new().vecrun(&["run"]).assert(2, "no runner.toml");
    let project = echo_project().with("v.json", numbered(1));
    project.vecrun(&["run", "missing.json"]).assert(2, "no such file");
    project.vecrun(&["run", "--shard", "4/3"]).assert(2, "K/N");
    project.vecrun(&["run", "--timeout", "NaN"]).assert(2, "above 0");
    project.vecrun(&["run", "--impl", "refrence"]).assert(2, "did you mean `reference`");
    project.vecrun(&["run", "--format", "json", "--output", "v.json"]).assert(2, "would be overwritten");
    project.write("runner.toml", "pathes = []");
    project.vecrun(&["run"]).assert(2, "line 1").assert(2, "unknown field `pathes`");
    project.write("runner.toml", "[implementations.mine]\ntimeout = 3");
    project.vecrun(&["run", "v.json"]).assert(2, "needs `command`");
}

#[test]
fn names_do_not_depend_on_how_a_path_is_spelt() {
    let project = Project::new().with("runner.toml", "").with("vectors/a/v.json", numbered(1));
    let absolute = project.path("vectors").canonicalize().unwrap();
    for path in ["vectors", "./vectors/a/", "vectors/a/../a/v.json", absolute.to_str().unwrap()] {
        assert_eq!(project.vecrun(&["list", path, "vectors/a"]).stdout, "vectors/a/v.json::c0\n");
    }
    let inside = Finished::of(project.command(&["list"]).current_dir(project.path("vectors/a")));
    assert_eq!(inside.stdout, "vectors/a/v.json::c0\n");
}

#[test]
fn show_prints_the_case_and_its_answer() {
    let project = echo_project().with("v.json", ONE_WRONG);
    let shown = project.vecrun(&["show", "wrong", "--format", "json", ECHO[0], ECHO[1]]).json();
    assert_eq!(shown["expected"], json!({"a": 2, "b": [true, null]}));
    assert_eq!(shown["answers"][0]["output"], json!({"a": 1, "b": [true]}));
    project.vecrun(&["show", "right", ECHO[0], ECHO[1]]).assert(0, "verdict on sh echo.sh: pass");
    project.vecrun(&["show", "r"]).assert(1, "2 cases match");
}

#[test]
fn a_closed_pipe_is_no_fault_and_changes_no_verdict() {
    let project = echo_project().with("v.json", numbered(3000));
    for (arguments, status) in
        [(&["list"][..], 0), (&["requests"], 0), (&["run"], 1), (&["completions", "bash"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let finished = Finished::of(project.command(arguments).stdout(writer).stderr(Stdio::piped()));
        assert_eq!((finished.status, finished.stderr.as_str()), (status, ""), "{arguments:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_a_green_run() {
    let project = echo_project().with("v.json", numbered(1));
    let arguments = ["run", ECHO[0], ECHO[1], "--format", "json", "--output", "/dev/full"];
    project.vecrun(&arguments).assert(1, "No space left");
    let full = std::fs::File::create("/dev/full").unwrap();
    Finished::of(project.command(&arguments[..3]).stdout(full)).assert(1, "No space left");
}

#[test]
fn a_report_that_cannot_be_written_whole_leaves_the_old_one() {
    let project = echo_project().with("v.json", numbered(50)).with("report.json", "old");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run --force --output report.json > /dev/null";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_vecrun")]).current_dir(project.path(""));
    Finished::of(&mut command).assert(1, "cannot write report.json");
    assert_eq!(project.read("report.json"), "old");
}

#[test]
fn a_filter_does_not_hide_an_unclaimed_section() {
    let project = echo_project().with("v.json", numbered(2).replacen('{', r#"{"vectros": [],"#, 1));
    assert_eq!(project.run(&[ECHO[0], ECHO[1], "--filter", "c0"]).statuses(), ["error", "pass"]);
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let config = "paths = ['d']\n[implementations.a]\nanswers = 'a.jsonl'\nknown_failures = ['known.toml']";
    let files = [("runner.toml", config), ("a.jsonl", ""), ("known.toml", ""), ("d/broken.json", "{")];
    let project = files.iter().fold(Project::new(), |project, (name, text)| project.with(name, text));
    for (name, text) in files {
        project.vecrun(&["run", "--output", name]).assert(2, "would be overwritten");
        assert_eq!(project.read(name), text);
    }
    project.vecrun(&["requests", "--output", "runner.toml"]).assert(2, "would be overwritten");
}

#[test]
fn no_output_replaces_a_file_that_an_exact_filter_spared() {
    let project = echo_project().with("v.json", numbered(1)).with("w.json", numbered(1));
    for command in ["run", "requests"] {
        project
            .vecrun(&[command, ".", "--exact", "--filter=v.json::c0", "--output=w.json"])
            .assert(2, "would be overwritten");
    }
    assert_eq!(project.read("w.json"), numbered(1));
}

#[test]
fn an_output_that_is_a_standard_stream_is_appended_to() {
    for redirection in [">>", "2>>"] {
        let project = echo_project().with("v.json", numbered(1)).with("log", "earlier\n");
        let script = format!(r#""$0" requests --output log {redirection} log"#);
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_vecrun")]).current_dir(project.path(""));
        assert!(command.status().unwrap().success());
        assert!(project.read("log").starts_with("earlier\n{\"id\""), "{}", project.read("log"));
    }
}

#[test]
fn every_command_minds_what_an_adapter_writes_after_its_last_reply() {
    let draft = r#"{"name": "echo", "vectors": [{"id": "new", "input": 1}]}"#;
    let project = echo_project().with("v.json", numbered(1)).with("draft.txt", draft);
    for noise in ["junk", r"\377"] {
        let adapter = format!(r"--impl-cmd={}; printf '{noise}\n'", ECHO[1]);
        project.vecrun(&["run", &adapter]).assert(1, "after its last reply");
        assert!(project.vecrun(&["show", "c0", &adapter]).stdout.contains("after its last reply"));
        project.vecrun(&["fill", "draft.txt", "--in-place", &adapter]).assert(1, "after its last reply");
        assert_eq!(project.read("draft.txt"), draft);
    }
}

#[test]
fn one_error_in_many_cases_is_written_only_a_few_times() {
    let finished = echo_project().with("v.json", numbered(50)).vecrun(&["run"]);
    finished.assert(1, "error 50 cases, such as v.json::c0: unknown operation `echo`");
    assert_eq!(finished.stdout.matches("unknown operation").count(), 2);
}
