//! Adapters that behave, and adapters that do not.

use std::{
    io::Read,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::{
    ECHO,
    common::{Project, Report, shell_adapter, vector_file},
    echo_project, numbered,
};

/// Five cases against an echo that does `deed` in place of answering the third.
fn misbehaving(deed: &str, timeout: &str) -> Report {
    let body =
        format!(r#"if [ "$input" = '{{"n":2}}' ]; then {deed}; else reply "$input"; fi; previous=$id"#);
    let project = echo_project().with("v.json", numbered(5)).with("bad.sh", shell_adapter(&body));
    let report = project.run(&["--impl-cmd", "sh bad.sh", "--timeout", timeout]);
    assert_eq!(report.statuses(), ["pass", "pass", "error", "pass", "pass"], "{:#}", report.json);
    assert_eq!(report.status, 1);
    report
}

#[test]
fn a_crash_costs_its_case_and_shows_standard_error() {
    let report = misbehaving("echo boom >&2; exit 3", "30");
    report
        .assert("c2", "error", "exit status: 3")
        .assert("c2", "error", "stderr: boom")
        .assert("c2", "error", "hint:");
}

#[test]
fn a_crash_is_seen_though_a_grandchild_holds_the_pipe() {
    misbehaving("sleep 60 & exit 3", "30").assert("c2", "error", "exit status: 3");
}

#[test]
fn a_hang_costs_its_case() {
    misbehaving("sleep 60", "2").assert("c2", "error", "timed out");
}

#[test]
fn a_dropped_request_costs_its_case() {
    misbehaving(":", "2").assert("c2", "error", "timed out");
}

#[test]
fn noise_costs_its_case_though_a_reply_follows() {
    misbehaving(r#"echo debugging; reply "$input""#, "30").assert("c2", "error", "not JSON");
}

#[test]
fn an_oversized_line_costs_its_case() {
    misbehaving("head -c 17000000 /dev/zero | tr '\\0' x", "30").assert("c2", "error", "limit of 16 MiB");
}

#[test]
fn a_wrong_id_costs_its_case() {
    misbehaving(r#"id=nobody; reply "$input""#, "30").assert("c2", "error", "the id `nobody`");
}

#[test]
fn the_id_of_another_request_does_not_cost_that_one() {
    misbehaving(r#"id=$previous; reply "$input""#, "2");
}

#[test]
fn two_replies_to_one_request_are_an_error() {
    misbehaving(r#"reply "$input"; reply '{"n":9}'"#, "30").assert("c2", "error", "twice");
}

#[test]
fn a_flood_on_standard_error_costs_its_case() {
    misbehaving("yes flooding-the-log-with-a-long-line >&2", "60").assert("c2", "error", "standard error");
}

#[test]
fn an_ambiguous_reply_costs_its_case() {
    misbehaving(r#"reply '{"n":2},"error":"also"'"#, "30").assert("c2", "error", "exactly one of");
    misbehaving(r#"reply '{"n":9,"n":2}'"#, "30").assert("c2", "error", "duplicate key `n`");
}

#[test]
fn a_crash_that_does_not_recur_is_not_forgotten() {
    let once = r#"if [ -e crashed ]; then reply "$input"; else touch crashed; exit 1; fi"#;
    misbehaving(once, "30").assert("c2", "error", "did not recur");
}

#[test]
fn unflushed_output_is_named() {
    let project = echo_project().with("v.json", numbered(1));
    let report = project.run(&["--impl-cmd", "sh echo.sh | sort", "--timeout", "1", "--start-timeout", "1"]);
    report.assert("c0", "error", "flush");
}

#[test]
fn restarts_are_bounded() {
    let body = r#"case $input in *:0}) reply "$input";; *) exit 1;; esac"#;
    let project = echo_project().with("v.json", numbered(300)).with("a.sh", shell_adapter(body));
    let report = project.run(&["--impl-cmd", "echo >> starts; sh a.sh", "--jobs", "1"]);
    assert_eq!(report.statuses()[1..], ["error"; 299]);
    assert_eq!(project.read("starts").len(), 65);
}

#[test]
fn an_adapter_that_never_replies_is_given_up_at_once() {
    for (command, starts) in [("exit 1", 4), ("sleep 600", 2)] {
        let project = echo_project().with("v.json", numbered(300));
        let command = format!("echo >> starts; {command}");
        let report = project.run(&["--impl-cmd", &command, "--timeout", "1", "--start-timeout", "1"]);
        assert_eq!(report.statuses(), ["error"; 300]);
        assert_eq!(project.read("starts").len(), starts);
    }
}

#[test]
fn a_slow_start_is_not_a_slow_reply() {
    let project = echo_project().with("v.json", numbered(1));
    assert_eq!(project.run(&["--impl-cmd", "sleep 1; sh echo.sh", "--timeout", "0.1"]).statuses(), ["pass"]);
}

#[test]
fn a_bad_exit_after_the_last_reply_fails_the_run_whatever_is_listed() {
    let project = echo_project()
        .with("v.json", numbered(2))
        .with("k.toml", "known_failures = [{case = 'c1', expect = 'error', flaky = true, reason = 'r'}]");
    let report =
        project.run(&["--impl-cmd", "sh echo.sh; echo leak >&2; exit 23", "--known-failures", "k.toml"]);
    report.assert("c0", "pass", "").assert("c1", "error", "exit status: 23").assert(
        "c1",
        "error",
        "stderr: leak",
    );
}

#[test]
fn one_process_answers_pipelined_requests_in_any_order() {
    // It answers in pairs, the second first, so it would wait for ever if it were asked one at a time.
    let body =
        r#"if [ -n "$held" ]; then reply "$input"; echo "$held"; held=; else held=$(reply "$input"); fi"#;
    let project = echo_project().with("v.json", numbered(6)).with("pairs.sh", shell_adapter(body));
    assert_eq!(project.run(&["--impl-cmd", "echo >> starts; sh pairs.sh"]).statuses(), ["pass"; 6]);
    assert_eq!(project.read("starts").len(), 1);
}

#[test]
fn a_request_holds_only_id_operation_and_input_and_is_sent_once() {
    let vector = |id| json!({"id": id, "description": "d", "kind": "negative", "input": {"n": 1}, "expected": {"n": 1}});
    let file = json!({"name": "echo", "vectors": [vector("a"), vector("b")]});
    let project = echo_project().with("v.json", file.to_string());
    assert_eq!(project.run(&["--impl-cmd", "tee sent | sh echo.sh"]).statuses(), ["pass"; 2]);
    let sent = project.read("sent");
    assert_eq!(sent, project.vecrun(&["requests"]).stdout);
    let mut request: serde_json::Value = serde_json::from_str(&sent).unwrap();
    request["id"].take();
    assert_eq!(request, json!({"id": null, "operation": "echo", "input": {"n": 1}}));
}

#[test]
fn an_error_never_satisfies_a_negative_vector() {
    let project = Project::new()
        .with("v.json", vector_file("echo", &[("a", json!({}), json!({"error": "no"}))]))
        .with("a.sh", shell_adapter(r#"echo "{\"id\":\"$id\",\"error\":\"no\"}""#));
    project.run(&["v.json", "--impl-cmd", "sh a.sh"]).assert("a", "error", "no");
}

#[test]
fn a_misspelt_declared_operation_fails_the_run() {
    let config =
        "paths = ['v.json']\n[implementations.a]\ncommand = 'sh echo.sh'\noperations = ['echo', 'ehco']\n";
    let report = echo_project().with("runner.toml", config).with("v.json", numbered(1)).run(&[]);
    report.assert("c0", "pass", "").assert("ehco", "error", "did you mean `echo`");
}

#[test]
fn folder_and_environment_reach_the_adapter() {
    let config =
        "paths = ['v.json']\n[implementations.a]\ncommand = 'sh a.sh'\nfolder = 'sub'\nenvironment.N = '0'\n";
    let project = Project::new()
        .with("runner.toml", config)
        .with("v.json", numbered(1))
        .with("sub/a.sh", shell_adapter(r#"reply "{\"n\":$N}""#));
    assert_eq!(project.run(&[]).statuses(), ["pass"]);
}

#[test]
fn several_implementations_are_judged_side_by_side() {
    let project =
        echo_project().with("v.json", numbered(2)).with("zero.sh", shell_adapter(r#"reply '{"n":0}'"#));
    let report =
        project.run(&[ECHO[0], ECHO[1], "--impl-cmd", "sh zero.sh", "--name", "echo", "--name", "zero"]);
    assert_eq!(report.statuses(), ["pass", "pass", "pass", "fail"]);
    assert_eq!(report.cases()[3]["implementation"], "zero");
}

/// Signals a run whose adapter hangs on the third case, with a grandchild. Returns its output.
fn signalled(signal: &str) -> String {
    // The grandchild holds the pipe `alive` open, so reading it to its end waits for its death.
    let body = r#"if [ "$input" = '{"n":2}' ]; then sleep 600 > alive & wait; else reply "$input"; fi"#;
    let project = echo_project().with("v.json", numbered(3)).with("hang.sh", shell_adapter(body));
    assert!(Command::new("mkfifo").arg(project.path("alive")).status().unwrap().success());
    let mut command =
        project.command(&["run", "--format", "json", "--impl-cmd", "sh hang.sh", "--timeout", "600"]);
    let run = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut alive = std::fs::File::open(project.path("alive")).unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {signal} {}", run.id())])
            .status()
            .unwrap()
            .success()
    );
    let output = run.wait_with_output().unwrap();
    assert!(!output.status.success());
    let (sender, died) = std::sync::mpsc::channel();
    thread::spawn(move || sender.send(alive.read_to_end(&mut Vec::new())));
    died.recv_timeout(Duration::from_secs(60)).expect("the grandchild outlived the run").unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_interrupt_keeps_the_results_so_far_and_leaves_no_child() {
    let report = Report { status: 1, json: serde_json::from_str(&signalled("INT")).unwrap() };
    assert_eq!(report.statuses(), ["pass", "pass", "error"]);
    report.assert("c2", "error", "interrupted");
}

#[test]
fn even_a_killed_run_leaves_no_child() {
    assert_eq!(signalled("KILL"), "");
}

#[test]
fn a_line_after_the_last_reply_is_an_error() {
    let project = echo_project().with("v.json", numbered(2));
    project
        .run(&["--impl-cmd", "sh echo.sh; echo goodbye"])
        .assert("c0", "pass", "")
        .assert("c1", "error", "goodbye");
}

#[test]
fn the_defaults_of_unused_members_are_no_outcome() {
    let report = misbehaving(r#"echo "{\"id\":\"$id\",\"unsupported\":false}""#, "30");
    report.assert("c2", "error", "exactly one of");
    let body = r#"reply "$input,\"unsupported\":false,\"error\":\"\"""#;
    let project = echo_project().with("v.json", numbered(1)).with("echo.sh", shell_adapter(body));
    assert_eq!(project.run(&ECHO).statuses(), ["pass"]);
}

#[test]
fn an_operation_that_always_crashes_does_not_cost_the_others() {
    let project = echo_project()
        .with("d/a.json", numbered(100).replace("echo", "crash"))
        .with("d/b.json", numbered(2))
        .with("a.sh", shell_adapter(r#"case $line in *crash*) exit 1;; esac; reply "$input""#));
    let report = project.run(&["d", "--impl-cmd", "sh a.sh"]);
    assert!(report.json.to_string().contains("keeps failing at `crash`"));
    assert_eq!(report.statuses()[100..], ["pass"; 2]);
}
