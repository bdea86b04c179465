//! `vecrun certify`, and the manifest that it writes.

use serde_json::{Value, json};

use crate::{common::Project, node};

const IDENTITY: &str = "node.version = '1.0'\nnode.nid = 'urn:nps:node:example.com:one'";

/// The exit status, and the manifest's entries by their id less `TC-N2-`.
fn certify(project: &Project) -> (i32, Value) {
    let finished = project.vecrun(&["certify", "--manifest", "l2.json"]);
    assert_eq!(project.vecrun(&["manifest", "check", "l2.json"]).status, finished.status, "{finished:#?}");
    let manifest: Value = serde_json::from_str(&project.read("l2.json")).unwrap();
    let cases = manifest["cases"].as_array().unwrap().iter();
    (
        finished.status,
        cases.map(|case| (&case["id"].as_str().unwrap()["TC-N2-".len()..], case.clone())).collect(),
    )
}

fn ids_with<'a>(cases: &'a Value, result: &str) -> Vec<&'a str> {
    cases
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, case)| case["result"] == result)
        .map(|(id, _)| id.as_str())
        .collect()
}

#[test]
fn the_reference_node_is_certified_outside_the_checkout() {
    let (status, cases) = certify(&Project::new());
    assert_eq!(
        (status, ids_with(&cases, "pass").len(), ids_with(&cases, "na")),
        (0, 37, vec!["HA-09"]),
        "{cases:#}"
    );
}

#[test]
fn roles_and_exceptions_decide_what_is_not_applicable() {
    let settings = "node.roles = ['single-anchor', 'service']\nnode.exceptions.TC-N2-AaaS-07 = 'No streams.'";
    let (status, cases) = certify(&node(&[], &format!("{settings}\n{IDENTITY}")));
    assert_eq!(
        (status, ids_with(&cases, "pass").len(), ids_with(&cases, "na").len()),
        (0, 19, 19),
        "{cases:#}"
    );
    assert_eq!(cases["HA-09"]["result"], "pass");
    assert_eq!(cases["AaaS-07"], json!({"id": "TC-N2-AaaS-07", "result": "na", "message": "No streams."}));
}

#[test]
fn a_known_failure_is_a_failure_and_an_unplayed_case_a_skip() {
    let known = "known_failures = [{case = 'TC-N2-Tls-01', fields = ['/no-alpn-gets-alert-120'], reason = 'Lax TLS.'}]";
    let project =
        node(&["--fault", "alpn-optional"], &format!("node.roles = ['ingress']\n{IDENTITY}\n{known}"));
    let (status, cases) = certify(&project);
    assert_eq!((status, ids_with(&cases, "fail")), (1, vec!["Tls-01"]), "{cases:#}");
    assert_eq!(cases["Tls-01"]["message"], "Not met: no-alpn-gets-alert-120. Lax TLS.");
    assert_eq!(ids_with(&cases, "pass"), ["Tls-02", "Tls-03", "Tls-04"]);
    for id in ["AaaS-01", "AaaS-07", "AnchorTopo-01", "HA-09"] {
        assert_eq!(cases[id]["result"], "skip", "{id}");
    }
}

#[test]
fn a_profile_that_makes_no_manifest_is_refused() {
    for (settings, complaint) in [
        (IDENTITY.to_owned(), "lists its `roles`"),
        ("node.roles = ['bridge']".to_owned(), "needs a `version`"),
        (format!("node.roles = ['single-anchor', 'multi-anchor']\n{IDENTITY}"), "declares both"),
        (
            format!("node.roles = ['bridge']\nnode.exceptions.TC-N2-AaaS-01 = 'No.'\n{IDENTITY}"),
            "only TC-N2-AaaS-06",
        ),
        ("node.roles = ['bridge']\nnode.time_multiplier = 0".to_owned(), "time_multiplier"),
    ] {
        let project = node(&[], &settings);
        project.vecrun(&["certify", "--manifest", "l2.json"]).assert(2, complaint);
        assert!(!project.path("l2.json").exists());
    }
}

#[test]
fn a_manifest_says_that_deadlines_were_stretched() {
    let project = node(&[], &format!("node.roles = ['registry']\nnode.time_multiplier = 3\n{IDENTITY}"));
    certify(&project);
    assert!(project.read("l2.json").contains("deadlines 3 times as long"));
}

#[test]
fn a_manifest_names_the_launcher_and_what_rests_on_the_binding() {
    let settings = format!(
        "environment.TOKEN = 'hunter2'\nnode.roles = ['registry']\nnode.time_multiplier = 4\n{IDENTITY}"
    );
    let project = node(&[], &settings);
    project
        .vecrun(&["certify", "--manifest", "l2.json", "--family", "registry"])
        .assert(0, "certified for registry alone");
    let text = project.read("l2.json");
    let method = &serde_json::from_str::<Value>(&text).unwrap()["vecrun"];
    assert!(method["launcher"].as_str().unwrap().ends_with(" reference-node"), "{method}");
    assert_eq!(
        (&method["time_multiplier"], &method["caveats"]["TC-N2-HA-07"][0]["kind"]),
        (&json!(4), &json!("binding"))
    );
    assert!(!text.contains("hunter2"));
}

#[test]
fn the_reference_is_not_played_unasked_beside_another_implementation() {
    let project = Project::new().with("runner.toml", "[implementations.one]\ncommand = 'cat'\n");
    for profile in ["l1", "l2"] {
        project
            .vecrun(&["certify", "--profile", profile, "--manifest", "out.json"])
            .assert(2, "--impl reference");
    }
    let project = node(&[], &format!("node.roles = ['registry']\n{IDENTITY}"));
    project.vecrun(&["certify", "--profile", "l1", "--manifest", "out.json"]).assert(2, "`host`");
}
