//! Every criterion of every L2 scenario can fail: it does on a reference node with the fault that
//! `node_faults.toml` names for it. That all of them hold on the sound node is tested by the vectors.
#![cfg(all(feature = "cli", feature = "live"))]

mod common;
#[path = "common/faults.rs"]
mod faults;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::thread;

use common::Project;
use faults::{Criteria, TIME_MULTIPLIERS, Table, failed_criteria};
use serde_json::{Value, json};
use vecrun::suites::nps::node::{player, reference};

/// Plays mostly wait, some of them for a message that the fault keeps from coming.
const PLAYS_AT_ONCE: usize = 16;

fn table() -> Table {
    toml::from_str(include_str!("node_faults.toml")).unwrap()
}

/// The text of each case's file, and its criteria, by its id.
fn scenarios() -> BTreeMap<String, (&'static str, Criteria)> {
    let mut scenarios = BTreeMap::new();
    for (_, text) in player::SUITE_FILES {
        for case in serde_json::from_str::<Value>(text).unwrap()["cases"].as_array().unwrap() {
            let criteria = case["expected"].as_object().unwrap().keys().cloned().collect();
            scenarios.insert(case["id"].as_str().unwrap().to_owned(), (text, criteria));
        }
    }
    scenarios
}

#[test]
fn every_criterion_has_a_fault() {
    let table = table();
    for (case, (_, criteria)) in scenarios() {
        let broken: Criteria =
            table.get(&case).into_iter().flat_map(BTreeMap::values).flatten().cloned().collect();
        assert_eq!(broken, criteria, "the criteria of {case} in node_faults.toml, and in its scenario");
    }
}

#[test]
fn every_fault_is_put_to_use() {
    let mut used: BTreeSet<_> = table().into_values().flat_map(BTreeMap::into_keys).collect();
    let of_l1: Table = toml::from_str(include_str!("node_l1/faults.toml")).unwrap();
    used.extend(of_l1.into_values().flat_map(BTreeMap::into_keys));
    // tests/player/ has these.
    used.extend(["caps-without-node-id", "depth-is-always-3", "errors-without-hint"].map(String::from));
    let offered: BTreeSet<_> = reference::faults().into_iter().map(|(name, _)| name).collect();
    assert_eq!(used.symmetric_difference(&offered).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn the_reference_node_has_help() {
    Project::new().vecrun(&["reference-node", "--help"]).assert(0, "--list-faults");
}

#[test]
fn an_unknown_fault_is_a_usage_error() {
    Project::new()
        .vecrun(&["reference-node", "--fault", "gremlins"])
        .assert(2, "no fault is named \"gremlins\"");
}

#[test]
fn each_fault_fails_its_criteria() {
    let (table, scenarios) = (table(), scenarios());
    let rows = table
        .iter()
        .flat_map(|(case, faults)| faults.iter().map(move |(fault, criteria)| (case, fault, criteria)));
    let rows = Mutex::new(rows);
    let next_row = || rows.lock().unwrap().next();
    let complaints = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..PLAYS_AT_ONCE {
            scope.spawn(|| {
                while let Some((case, fault, criteria)) = next_row() {
                    let whole = scenarios[case].0;
                    let beginning = cut_short(whole, case, criteria);
                    let attempts =
                        [(&*beginning, 1)].into_iter().chain(TIME_MULTIPLIERS.map(|times| (whole, times)));
                    let mut results = attempts.map(|(file, times)| play(file, case, fault, times));
                    let mut last = Value::Null;
                    if !results.any(|result| {
                        last = result;
                        last["status"] == "fail" && failed_criteria(&last).is_superset(criteria)
                    }) {
                        let detail = json!([last["reason"], last["differences"]]);
                        complaints
                            .lock()
                            .unwrap()
                            .push(format!("{case} with {fault} must fail {criteria:?}\n{detail:#}"));
                    }
                }
            });
        }
    });
    let complaints = complaints.into_inner().unwrap();
    assert!(complaints.is_empty(), "{}", complaints.join("\n\n"));
}

/// The file, with `case` ending as soon as it has tried each of `criteria`. Most faults show by then.
fn cut_short(file: &str, case: &str, criteria: &Criteria) -> String {
    let mut file: Value = serde_json::from_str(file).unwrap();
    let case = file["cases"].as_array_mut().unwrap().iter_mut().find(|candidate| candidate["id"] == case);
    let steps = case.unwrap()["steps"].as_array_mut().unwrap();
    let first_try = |name: &String| {
        steps.iter().position(|step| step.to_string().contains(&format!(r#""criterion":"{name}""#)))
    };
    let end = criteria.iter().filter_map(first_try).max().unwrap();
    steps.truncate(end + 1);
    // A case must end with a criterion, and a loop may not.
    steps.push(json!({"criterion": "end", "check": "IUT", "matches": {"$type": "string"}}));
    file.to_string()
}

/// The report's entry for one case, played against a node with one fault.
fn play(file: &str, case: &str, fault: &str, time_multiplier: u8) -> Value {
    let shape = if case == "TC-N2-HA-09" { "single-anchor" } else { "multi-anchor" };
    let config = json!({
        "implementations": {"faulty": {
            "launcher": [env!("CARGO_BIN_EXE_vecrun"), "reference-node", "--fault", fault],
            // The multiplier stretches the time-out too.
            "timeout": 3,
            "node": {"time_multiplier": time_multiplier, "roles": [shape, "registry", "ingress", "bridge", "service", "worker"]},
        }},
    });
    let project =
        Project::new().with("runner.toml", toml::to_string(&config).unwrap()).with("vectors/a.json", file);
    project.run(&["--filter", case]).case(case).clone()
}
