//! What the Meshline layout asks of an implementation, and which files it refuses.

#![cfg(all(feature = "cli", feature = "meshline"))]

mod common;

use std::{collections::BTreeSet, fs, path::Path};

use common::{Project, Report, repository};
use serde_json::{Value, json};

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// One of our files with only these sections.
fn ours(name: &str, sections: &[&str]) -> Value {
    let mut file = read(&repository(&format!("vectors/meshline/{name}.json")));
    let is_kept = |name: &str| sections.contains(&name);
    file.as_object_mut().unwrap().retain(|name, value| value.is_string() || is_kept(name));
    file
}

fn take(file: &mut Value, pointer: &str) -> Value {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    file.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(name).unwrap()
}

fn run(file: &Value) -> Report {
    Project::new().with("v.json", file.to_string()).run(&["v.json"])
}

/// The names of the cases with this status, without their file.
fn named<'a>(report: &'a Report, status: &str) -> Vec<&'a str> {
    let cases = report.names().into_iter().zip(report.statuses()).filter(|(_, actual)| *actual == status);
    cases.map(|(name, _)| name.split_once("::").map_or("", |(_, name)| name)).collect()
}

/// Runs an implementation that is right in all else, but has a signature, public key or id only if its
/// request shows it. Each value that it copies must fail another case. Returns how many there are.
fn assert_nothing_can_be_copied(file: &Value) -> usize {
    let operations: Vec<_> =
        vecrun::suites::built_in().into_iter().flat_map(|suite| suite.operations).collect();
    let is_derived = |name: &str| {
        ["signature", "public_key", "relay_id", "recipient_account"].iter().any(|end| name.ends_with(end))
    };
    let project = Project::new().with("v.json", file.to_string());
    let (mut answers, mut copied) = (String::new(), BTreeSet::new());
    for line in project.vecrun(&["requests", "v.json"]).stdout.lines() {
        let request: Value = serde_json::from_str(line).unwrap();
        let operation = operations.iter().find(|operation| request["operation"] == operation.name()).unwrap();
        let mut output: Value =
            serde_json::from_str(&operation.evaluate(&request["input"].to_string()).unwrap()).unwrap();
        let has_key = line.contains("private_key");
        for (_, value) in output.as_object_mut().unwrap().iter_mut().filter(|(name, _)| is_derived(name)) {
            let text = value.as_str().unwrap();
            if !line.contains(text) {
                *value = "unknown".into();
            } else if has_key {
                copied.insert(text.to_owned());
            }
        }
        answers += &format!("{}\n", json!({"id": request["id"], "output": output}));
    }
    project.write("answers.jsonl", answers);
    let report = project.run(&["v.json", "--answers", "answers.jsonl"]);
    assert_eq!(named(&report, "error"), [""; 0]);

    let differences = report.cases().iter().filter_map(|case| case["differences"].as_array()).flatten();
    let missed: BTreeSet<_> = differences.filter_map(|difference| difference["expected"].as_str()).collect();
    let unasked: Vec<_> = copied.iter().filter(|value| !missed.contains(value.as_str())).collect();
    assert!(unasked.is_empty(), "these need not be computed: {unasked:?}");
    copied.len()
}

#[test]
fn no_signature_key_or_id_can_be_copied_from_the_request() {
    let push = ours("push", &["keys", "device_certificates", "notifications"]);
    assert!(assert_nothing_can_be_copied(&push) > 70);

    let identity = ours("identity-auth", &["device_identity", "device_certificate"]);
    assert_eq!(assert_nothing_can_be_copied(&identity), 2);

    // Alone, so that `device_certificate` does not answer for the keys.
    let mut sessions = ours("identity-auth", &["device_identity", "device_certificate", "session_auth"]);
    let signers = sessions["session_auth"]["signers"].as_object().unwrap().iter();
    let inline = signers.filter_map(|(name, pointer)| {
        Some((name.strip_suffix("_ref")?, sessions.pointer(pointer.as_str()?)?.clone()))
    });
    sessions["session_auth"]["signers"] = inline.collect();
    take(&mut sessions, "/device_identity");
    take(&mut sessions, "/device_certificate");
    assert_eq!(assert_nothing_can_be_copied(&sessions), 4);

    let mut messages =
        ours("message-encryption", &["envelope_signature", "payload", "timeline", "notification"]);
    for section in ["field_cases", "signature_tampering", "retry_cases"] {
        take(&mut messages, &format!("/notification/{section}"));
    }
    assert!(assert_nothing_can_be_copied(&messages) > 10);
}

#[test]
fn signing_is_asked_for_only_where_the_file_has_the_private_key() {
    let mut file = ours("push", &["keys", "device_certificates", "notifications"]);
    for section in ["device_certificates", "notifications"] {
        file[section].as_array_mut().unwrap().truncate(1);
    }
    take(&mut file, "/keys/certificate_account_private_key");
    let report = run(&file);
    let signing: Vec<_> =
        named(&report, "pass").into_iter().filter(|name| name.contains("signing")).collect();
    assert_eq!(
        signing,
        ["device_certificates/device_signing::with_gateway", "notifications/signing::direct"]
    );
    assert_eq!(report.status, 0);

    take(&mut file, "/keys");
    assert_eq!(run(&file).statuses(), ["pass", "pass"]);
}

#[test]
fn the_recipient_s_account_is_checked_only_against_its_key() {
    let mut file = ours("push", &["keys"]);
    file["keys"]["recipient_account_public_key"] = file["keys"]["relay_public_key"].clone();
    assert_eq!(named(&run(&file), "fail"), ["keys", "keys/recipient_account"]);

    take(&mut file, "/keys/recipient_account_public_key");
    assert_eq!(run(&file).status, 0);

    file["keys"] = json!({"recipient_device_identity": file["keys"]["recipient_device_identity"]});
    run(&file).assert("::keys", "error", "empty expectation");
}

#[test]
fn boxes_written_beside_an_envelope_signature_are_read() {
    let mut file = ours("message-encryption", &["envelope_signature", "payload", "timeline"]);
    for field in ["unsigned_object", "recipient_boxes"] {
        let pointer = take(&mut file, &format!("/envelope_signature/{field}_ref"));
        file["envelope_signature"][field] = file.pointer(pointer.as_str().unwrap()).unwrap().clone();
    }
    assert_eq!(run(&file).status, 0);

    file["envelope_signature"]["recipient_boxes"] = file["timeline"]["request"]["sender_boxes"].clone();
    assert_eq!(named(&run(&file), "fail"), ["envelope_signature/key_box/opening"]);

    // Without the recipient's key, only their form is left to check.
    take(&mut file, "/payload");
    assert_eq!(run(&file).status, 0);
    file["envelope_signature"]["recipient_boxes"].as_array_mut().unwrap().push("box".into());
    assert_eq!(named(&run(&file), "fail"), ["envelope_signature/key_boxes"]);
}

#[track_caller]
fn assert_not_covered(file: &Value, topic: &str) {
    let report = run(file);
    assert_eq!((report.status, report.statuses()), (1, vec!["error"]), "{topic}");
    report.assert("", "error", &format!("does not cover Meshline's vectors on {topic}"));
}

#[test]
fn a_file_on_another_topic_is_one_error() {
    for (section, topic) in [
        ("grants", "contacts"),
        ("body", "message content"),
        ("channel_id", "channels"),
        ("keying", "groups"),
        ("keyspace", "the DHT"),
    ] {
        let mut file = ours("push", &["gateway_urls"]);
        file[section] = json!({});
        assert_not_covered(&file, topic);
    }
    let mut file = ours("message-encryption", &["notification"]);
    file["notification"]["variants"][1]["envelope"]["$type"] = "meshline.group.message".into();
    assert_not_covered(&file, "groups");
}

#[test]
#[ignore = "needs ../shared"]
fn nothing_can_be_copied_in_the_published_files() {
    for name in ["push-notifications", "identity-auth", "message-encryption"] {
        let file = read(&repository(&format!("../shared/vectors/meshline/{name}-v1.json")));
        assert!(assert_nothing_can_be_copied(&file) > 0, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn each_published_file_on_another_topic_is_one_error() {
    for (name, topic) in
        [("contacts-v1", "contacts"), ("message-content-v1", "message content"), ("groups-excerpt", "groups")]
    {
        assert_not_covered(
            &read(&repository(&format!("../shared/vectors/meshline-more/{name}.json"))),
            topic,
        );
    }
}
