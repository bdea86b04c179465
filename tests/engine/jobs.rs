//! Several processes and implementations at once.

use serde_json::Value;

use crate::{
    ECHO,
    common::{Project, shell_adapter},
    echo_project, numbered,
};

/// An echo that answers only once `count` of its processes have started.
fn meeting(count: usize) -> Project {
    let wait =
        format!("echo >> starts; while [ $(wc -l < starts) -lt {count} ]; do sleep 0.02; done; sh echo.sh");
    echo_project().with("v.json", numbered(40)).with("meet.sh", wait)
}

#[test]
fn jobs_gives_an_adapter_that_many_processes() {
    let project = meeting(3);
    assert_eq!(project.run(&["--impl-cmd", "sh meet.sh", "--jobs", "3"]).statuses(), ["pass"; 40]);
    assert_eq!(project.read("starts").len(), 3);
    let project = meeting(2)
        .with("runner.toml", "paths = ['v.json']\n[implementations.a]\ncommand = 'sh meet.sh'\njobs = 2");
    assert_eq!(project.run(&[]).status, 0);
}

#[test]
fn implementations_run_side_by_side_unless_there_is_one_job() {
    let both = |command| ["--impl-cmd", command, "--impl-cmd", command, "--name", "a", "--name", "b"];
    assert_eq!(meeting(2).run(&both("sh meet.sh")).status, 0);
    let project = meeting(1);
    project.run(&[&both("echo in >> log; sh echo.sh; echo out >> log")[..], &["--jobs", "1"]].concat());
    assert_eq!(project.read("log"), "in\nout\nin\nout\n");
}

#[test]
fn the_report_is_that_of_a_serial_run_and_a_fault_costs_one_case() {
    let body =
        r#"echo "at $input" >&2; case $input in *:7}) reply 0;; *:31}) echo '?';; *) reply "$input";; esac"#;
    let project = echo_project().with("v.json", numbered(200)).with("echo.sh", shell_adapter(body));
    let cases = |jobs| {
        let report = project.run(&[ECHO[0], ECHO[1], "--jobs", jobs]);
        assert_eq!(report.json["summary"]["pass"], 198);
        report.assert("c31", "error", "not JSON");
        let keep = |case: &Value| ["name", "status", "differences", "stderr"].map(|key| case[key].clone());
        report.cases().iter().map(keep).collect::<Vec<_>>()
    };
    assert_eq!(cases("1"), cases("4"));
}

#[test]
fn fail_fast_ends_with_the_first_failure_and_asks_little_more() {
    let body = r#"echo >> asked; case $input in *:2}) reply 0;; *) reply "$input";; esac"#;
    let project = echo_project().with("v.json", numbered(2000)).with("echo.sh", shell_adapter(body));
    let report = project.run(&[ECHO[0], ECHO[1], "--fail-fast", "--jobs", "1"]);
    assert_eq!((report.statuses(), report.status), (vec!["pass", "pass", "fail"], 1));
    assert!(project.read("asked").len() < 10);
}
