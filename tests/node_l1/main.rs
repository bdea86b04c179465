//! The L1 scenarios: each criterion can fail, and an optional case can be declined.
#![cfg(all(feature = "cli", feature = "live", unix))]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/faults.rs"]
mod faults;

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use common::Project;
use faults::{Criteria, TIME_MULTIPLIERS, Table, failed_criteria};
use serde_json::{Value, json};
use vecrun::suites::nps::node::player::{self, L1_FILES};

const VECRUN: &str = env!("CARGO_BIN_EXE_vecrun");

fn table() -> Table {
    toml::from_str(include_str!("faults.toml")).unwrap()
}

/// The scenario files, with a throughput case of 25 entries and 3 pulls.
fn files() -> impl Iterator<Item = (&'static str, Value)> {
    L1_FILES.into_iter().map(|(name, text)| {
        let mut file: Value = serde_json::from_str(text).unwrap();
        if name.ends_with("throughput.json") {
            file["names"] = json!({"ENTRIES": 25, "PULLS": 3, "LEFT": 22});
        }
        (name, file)
    })
}

fn project(launcher: &Value, time_multiplier: u8) -> Project {
    let node = json!({"roles": ["host"], "time_multiplier": time_multiplier, "version": "1", "nid": "urn:nps:node:example.com:one"});
    let config = json!({"implementations": {"one": {"launcher": launcher, "timeout": 4, "node": node}}});
    let project = Project::new().with("runner.toml", toml::to_string(&config).unwrap());
    files().fold(project, |project, (name, file)| project.with(name, file.to_string()))
}

/// Why `case` does not end with this status and these failures, if it does not.
fn complaint(launcher: &Value, case: &str, status: &str, criteria: &Criteria) -> Option<String> {
    let mut result = Value::Null;
    for time_multiplier in TIME_MULTIPLIERS {
        result = project(launcher, time_multiplier).run(&["--filter", case]).case(case).clone();
        // `failed_criteria` would pass over any other difference, and L1 has none.
        let mut differences = result["differences"].as_array().into_iter().flatten();
        assert!(differences.all(|difference| difference["actual"].is_string()), "{result:#}");
        if result["status"] == status && failed_criteria(&result) == *criteria {
            return None;
        }
    }
    Some(format!(
        "{case} with {launcher}: wanted {criteria:?}, got {:#}",
        json!([result["reason"], result["differences"]])
    ))
}

#[test]
fn the_files_fit_the_schema_and_every_criterion_has_a_fault() {
    let (table, validator) = (table(), jsonschema::validator_for(player::schema().as_value()).unwrap());
    for (name, file) in files() {
        validator.validate(&file).unwrap_or_else(|error| panic!("{name}: {error}"));
        for case in file["cases"].as_array().unwrap() {
            let broken: BTreeSet<_> = table[case["id"].as_str().unwrap()].values().flatten().collect();
            assert_eq!(broken, case["expected"].as_object().unwrap().keys().collect(), "{}", case["id"]);
        }
    }
}

#[test]
fn each_fault_fails_just_its_criteria() {
    let table = table();
    let complaints: Vec<_> = thread::scope(|scope| {
        let plays = table.iter().map(|(case, faults)| {
            scope.spawn(move || {
                let play = |(fault, criteria)| {
                    complaint(&json!([VECRUN, "reference-node", "--fault", fault]), case, "fail", criteria)
                };
                faults.iter().filter_map(play).collect::<Vec<_>>()
            })
        });
        Vec::from_iter(plays).into_iter().flat_map(|play| play.join().unwrap()).collect()
    });
    assert!(complaints.is_empty(), "{}", complaints.join("\n\n"));
}

#[test]
fn a_short_throughput_case_passes() {
    assert_eq!(complaint(&json!([VECRUN, "reference-node"]), "TC-N1-NWP-04", "pass", &Criteria::new()), None);
}

/// A launcher that hosts nothing, and gives these endpoints.
fn offering(endpoints: &Value) -> Value {
    json!(["sh", "-c", r#"while read -r line; do echo "$0"; done"#, json!({"ok": endpoints}).to_string()])
}

#[test]
fn only_a_case_that_the_node_declines_is_not_applicable() {
    let certify = |launcher: &Value, result: &str| {
        let project = project(launcher, 4);
        project.vecrun(&["certify", "--profile", "l1", "--manifest", "l1.json"]).assert(1, "not certified");
        let manifest: Value = serde_json::from_str(&project.read("l1.json")).unwrap();
        let cases = manifest["cases"].as_array().unwrap().iter().filter(|case| case["result"] == result);
        cases.map(|case| case["id"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let names = ["ncp", "inbox", "resolve", "announce", "anchors", "agents", "graph", "push"];
    let lacking: Value = names.into_iter().map(|name| (name, json!({"unsupported": "none"}))).collect();
    assert_eq!(certify(&offering(&lacking), "na"), ["TC-N1-NIP-04", "TC-N1-NDP-04", "TC-N1-NWP-05"]);
    let no_host = json!(["sh", "-c", r#"while read -r line; do echo '{"unsupported": "no host"}'; done"#]);
    assert_eq!(certify(&no_host, "na"), [""; 0]);
}

#[test]
fn a_node_may_decline_by_a_well_formed_error_and_by_no_other() {
    for (body, status) in [
        (json!({"status": "NPS-SERVER-NOT-IMPLEMENTED", "error": "NDP-NO-GRAPH"}), "skip"),
        (json!({"status": "NPS-SERVER-UNSUPPORTED", "error": "NDP-NO-GRAPH"}), "skip"),
        (json!({"status": "NPS-SERVER-INTERNAL", "error": "NDP-NO-GRAPH"}), "fail"),
        (json!("Not Implemented"), "fail"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let graph = format!("http://{}/graph", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                write!(stream, "HTTP/1.1 501 No\r\nconnection: close\r\n\r\n{body}").ok();
            }
        });
        let launcher = offering(&json!({"graph": graph, "announce": {"unsupported": "none"}}));
        let report = project(&launcher, 16).run(&["--filter", "TC-N1-NDP-04"]);
        assert_eq!(report.statuses(), [status], "{report:#?}");
    }
}
