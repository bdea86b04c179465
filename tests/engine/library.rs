//! Closures and evaluators that a user's crate registers.

use serde::{Deserialize, Serialize};
use serde_json::json;
use vecrun::{Closures, Harness, Invalid, Operation, report::Status};

use crate::common::{Project, vector_file};

#[derive(Deserialize)]
struct Division {
    dividend: i64,
    divisor: i64,
}

#[derive(Serialize)]
struct Quotient {
    quotient: i64,
}

fn divide(Division { dividend, divisor }: Division) -> Result<Quotient, Invalid> {
    Ok(Quotient { quotient: dividend / divisor })
}

fn harness(project: &Project) -> Harness {
    Harness::new().config(project.path("runner.toml"))
}

fn divisions(config: &str) -> Project {
    let vector = |id, divisor, quotient| {
        (id, json!({"dividend": 6, "divisor": divisor}), json!({"quotient": quotient}))
    };
    let vectors = [
        vector("panics", json!(0), 0),
        vector("right", json!(2), 3),
        vector("wrong", json!(3), 3),
        vector("text", json!("2"), 3),
    ];
    Project::new()
        .with("runner.toml", config)
        .with("vectors/divide.json", vector_file("divide", &vectors))
        .with("vectors/other.json", vector_file("other", &[("other", json!(1), json!(1))]))
}

#[test]
fn closures_are_judged_and_a_panic_costs_only_its_case() {
    let project = divisions("[implementations.mine]\nknown_failures = [{case = 'wrong', reason = 'r'}]");
    let report =
        harness(&project).implementation(Closures::new("mine").operation("divide", divide)).report().unwrap();
    let statuses: Vec<_> = report.cases.iter().map(|case| case.status).collect();
    assert_eq!(statuses, [Status::Error, Status::Pass, Status::KnownFailure, Status::Error, Status::Fail]);
    assert_eq!(report.cases[0].reason.as_deref(), Some("the evaluator panicked: attempt to divide by zero"));
    assert_eq!(
        report.cases[3].reason.as_deref(),
        Some("invalid input: divisor: invalid type: string \"2\", expected i64")
    );
}

#[test]
fn for_the_reference_an_operation_without_an_evaluator_is_an_error() {
    let report = harness(&divisions("")).operation(Operation::new("divide", divide)).report().unwrap();
    assert_eq!(
        (report.summary.pass, report.summary.fail, report.summary.error, report.summary.skip),
        (1, 1, 3, 0)
    );
}

#[test]
fn random_signatures_are_verified_on_both_sides() {
    let vector = |id, message, signature| (id, json!(message), json!({"signature": signature}));
    let vectors =
        [vector("sound", "a", "a-1"), vector("corrupt vector", "a", "x-1"), vector("bad signer", "b", "b-1")];
    let project =
        Project::new().with("runner.toml", "").with("vectors/v.json", vector_file("sign", &vectors));
    let statuses = |signer: Closures| -> Vec<_> {
        let reference = Operation::new("sign", |message: String| Ok(json!({"signature": message + "-1"})))
            .with_signature("/signature", |message: String, signature| signature.starts_with(&message));
        let signer = signer.operation("sign", |_: String| Ok(json!({"signature": "a-2"})));
        let report = harness(&project).operation(reference).implementation(signer).report().unwrap();
        report.cases.iter().map(|case| case.status).collect()
    };
    assert_eq!(statuses(Closures::new("signer")), [Status::Fail; 3]);
    assert_eq!(
        statuses(Closures::new("signer").random_signatures()),
        [Status::Pass, Status::Fail, Status::Fail]
    );
}

#[test]
fn a_closure_that_hangs_costs_its_case() {
    let vectors = [1, 0, 2].map(|n| (["hangs", "before", "after"][n], json!(n), json!(n)));
    let project = Project::new()
        .with("runner.toml", "implementations.mine.timeout = 2")
        .with("vectors/v.json", vector_file("echo", &vectors));
    let mine = Closures::new("mine").operation("echo", |n: u8| {
        if n == 0 {
            std::thread::sleep(std::time::Duration::MAX);
        }
        Ok(n)
    });
    let cases = harness(&project).implementation(mine).report().unwrap().cases;
    assert_eq!(
        cases.iter().map(|case| case.status).collect::<Vec<_>>(),
        [Status::Pass, Status::Error, Status::Pass]
    );
    assert!(cases[1].reason.as_ref().unwrap().contains("timed out"));
}

#[test]
fn nan_and_infinity_are_not_null() {
    let vectors = ["NaN", "inf", "-inf", "none"].map(|text| (text, json!(text), json!({"x": [null]})));
    let project =
        Project::new().with("runner.toml", "").with("vectors/v.json", vector_file("parse", &vectors));
    let parse = |text: String| Ok(std::collections::BTreeMap::from([("x", [text.parse::<f32>().ok()])]));
    let report =
        harness(&project).implementation(Closures::new("mine").operation("parse", parse)).report().unwrap();
    assert_eq!((report.summary.error, report.cases[3].status), (3, Status::Pass));
}
