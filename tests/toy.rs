//! A suite from outside the crate gets all of vecrun: `examples/toy`, as a command and in a harness.
//!
//! This program is also that command, when `AS_TOY` is set, since Cargo gives tests no path to an example.

#[path = "../examples/toy/tally/mod.rs"]
mod tally;

mod common;

use std::{
    env,
    process::{Command, ExitCode},
};

use common::{Finished, Project, shell_adapter};
use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use vecrun::{Closures, Harness, report::Status};

const AS_TOY: &str = "VECRUN_TEST_AS_TOY";

fn main() -> ExitCode {
    if env::var_os(AS_TOY).is_some() {
        return tally::program().main();
    }
    let tests: [(&str, fn()); 6] = [
        ("run_plays_the_embedded_vectors", run_plays_the_embedded_vectors),
        ("a_faulty_node_fails_its_criterion", a_faulty_node_fails_its_criterion),
        ("lint_and_fill_know_the_layout", lint_and_fill_know_the_layout),
        ("explore_finds_a_difference", explore_finds_a_difference),
        ("only_the_suite_s_own_things_are_known", only_the_suite_s_own_things_are_known),
        ("a_harness_takes_the_suite", a_harness_takes_the_suite),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}

fn toy(project: &Project, arguments: &[&str]) -> Finished {
    let mut command = Command::new(env::current_exe().unwrap());
    Finished::of(command.args(arguments).env(AS_TOY, "1").current_dir(project.path("")))
}

fn digits(examples: Value) -> String {
    json!({"tally": "digits", "examples": examples}).to_string()
}

fn run_plays_the_embedded_vectors() {
    let finished = toy(&Project::new(), &["run", "suite:tally", "--format", "json"]);
    let report = common::Report { status: finished.status, json: finished.json() };
    assert_eq!((report.status, report.cases().len()), (0, 4), "{:#}", report.json);
    report.assert("adds until reset", "pass", "").assert("several digits", "pass", "").assert(
        "misprint",
        "known_failure",
        "modulo 10",
    );
}

fn a_faulty_node_fails_its_criterion() {
    let launcher = json!([env::current_exe().unwrap(), "counter", "--deaf"]);
    let project = Project::new().with("runner.toml", format!("implementations.deaf.launcher = {launcher}"));
    toy(&project, &["run", "suite:tally", "--filter", "reset"]).assert(1, "wanted: 105");
}

fn lint_and_fill_know_the_layout() {
    let project = Project::new()
        .with("bad.json", digits(json!([{"label": "a", "number": "twelve", "digit": 3}])))
        .with("new.json", digits(json!([{"label": "a", "number": 58}])));
    toy(&project, &["lint", "suite:tally"]).assert(0, "");
    toy(&project, &["lint", "bad.json"]).assert(1, "twelve");
    toy(&project, &["fill", "new.json", "--in-place"]).assert(0, "");
    assert_eq!(serde_json::from_str::<Value>(&project.read("new.json")).unwrap()["examples"][0]["digit"], 3);
}

fn explore_finds_a_difference() {
    if !cfg!(unix) {
        return;
    }
    let config =
        format!("implementations.sevens.command = {}", json!(shell_adapter(r#"reply '{"digit":7}'"#)));
    let project = Project::new()
        .with("runner.toml", config)
        .with("vectors/a.json", digits(json!([{"label": "a", "number": 7, "digit": 7}])));
    toy(&project, &["run"]).assert(0, "");
    toy(&project, &["explore", "--impl", "sevens", "--tries", "50"]).assert(1, "/digit");
}

fn only_the_suite_s_own_things_are_known() {
    let project = Project::new();
    toy(&project, &["schema", "tally-check-digit"]).assert(0, "The number to protect");
    toy(&project, &["certify"]).assert(2, "unrecognized subcommand");
    let steps = json!([{"criterion": "a", "connect": "127.0.0.1:9"}]);
    let case = json!({"id": "a", "requires": "counter", "steps": steps, "expected": {"a": "met"}});
    project.write("a.json", json!({"scenarios": "Tally", "cases": [case]}).to_string());
    toy(&project, &["run", "a.json"]).assert(1, ", dial");
}

fn a_harness_takes_the_suite() {
    let last_digit = Closures::new("last-digit").operation("tally-check-digit", |input: Value| {
        Ok(json!({"digit": input["number"].as_u64().map(|number| number % 10)}))
    });
    let report =
        Harness::new().suite(tally::suite()).path("suite:tally").implementation(last_digit).report().unwrap();
    let status = |name| report.cases.iter().find(|case| case.name.ends_with(name)).unwrap().status;
    assert_eq!([status("one digit"), status("several digits")], [Status::Pass, Status::Fail]);
}
