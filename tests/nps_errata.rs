//! The NPS errata and our own vectors, held against the published vectors in `../shared`.

#![cfg(all(unix, feature = "cli", feature = "nps"))]

mod common;

use std::{fs, path::Path};

use common::{Project, Report, repository, shell_adapter};
use serde_json::{Value, json};
use walkdir::WalkDir;

const PUBLISHED: &str = "../shared/vectors/nps";

/// Rewrites a vector so that the reference answers it as an implementation would that takes a published
/// vector at its word.
type Reading = fn(&mut Value);

/// The published vectors from whose letter the reference departs, each with the rule that they imply.
const READINGS: [(&str, Reading); 9] = [
    ("nip.alpha19.advisory.001", an_absent_extension_attests_nothing),
    ("nip.ident.010", assurance_is_enforced_by_default),
    ("nip.ident.011", assurance_is_enforced_by_default),
    ("nip.ident.013", an_empty_assurance_level_is_none),
    ("nop.lease.001", a_renewal_counts_from_its_own_time),
    ("nop.spawnspec.003", the_idle_limit_is_within_the_runtime),
    ("nwp.portable-node.003", the_legacy_media_type_is_accepted),
    ("nwp.subscribe.004", a_heartbeat_needs_no_number),
    ("nwp.subscribe.016", a_failover_needs_no_epoch),
];

fn by_default(object: &mut Value, member: &str, value: Value) {
    object.as_object_mut().unwrap().entry(member).or_insert(value);
}

fn an_absent_extension_attests_nothing(vector: &mut Value) {
    if vector["input"]["ident"].is_object() {
        by_default(&mut vector["input"], "certificate_extensions", json!({}));
        let nothing =
            [("assurance_level", json!("")), ("node_roles", json!([])), ("capabilities", json!([]))];
        for (extension, value) in nothing {
            by_default(&mut vector["input"]["certificate_extensions"], extension, value);
        }
    }
}

fn assurance_is_enforced_by_default(vector: &mut Value) {
    if vector["input"]["x509_extension"].is_object() {
        by_default(&mut vector["input"], "phase3_enforcement", json!(true));
    }
}

fn an_empty_assurance_level_is_none(vector: &mut Value) {
    if vector["input"]["ident_frame"]["assurance_level"] == "" {
        vector["input"]["ident_frame"]["assurance_level"].take();
        // No signature is left to admit the frame on. Any error still shows.
        vector["expected"].as_object_mut().unwrap().remove("match");
    }
}

/// Such a renewal is a release and a fresh claim, and is refused just when the release is.
fn a_renewal_counts_from_its_own_time(vector: &mut Value) {
    let lists = vector["input"]["events"].as_array().zip(vector["expected"]["outcomes"].as_array());
    let Some((events, outcomes)) = lists else { return };
    let mut script = Vec::new();
    for (event, outcome) in events.iter().zip(outcomes) {
        let doing = |op: &str| {
            let mut event = event.clone();
            event["op"] = op.into();
            event
        };
        match (event["op"].as_str(), outcome.as_str()) {
            (Some("renew"), Some("granted")) => {
                script.extend([(doing("release"), json!("released")), (doing("claim"), outcome.clone())]);
            }
            (Some("renew"), _) => script.push((doing("release"), outcome.clone())),
            _ => script.push((event.clone(), outcome.clone())),
        }
    }
    let (events, outcomes): (Vec<_>, Vec<_>) = script.into_iter().unzip();
    (vector["input"]["events"], vector["expected"]["outcomes"]) = (events.into(), outcomes.into());
}

fn the_idle_limit_is_within_the_runtime(vector: &mut Value) {
    let limit = |name: &str| vector["input"]["spawn_spec"][name].as_u64();
    if limit("idle_timeout_seconds").zip(limit("max_runtime_seconds")).is_some_and(|(idle, most)| idle > most)
    {
        vector["input"]["spawn_spec"]["image"].take();
    }
}

fn the_legacy_media_type_is_accepted(vector: &mut Value) {
    if vector["input"]["content_type"] == "application/x-nps-frame" {
        by_default(&mut vector["input"], "accept_legacy_media_type", json!(true));
    }
}

fn a_heartbeat_needs_no_number(vector: &mut Value) {
    if vector["input"]["diff"]["event_type"] == "heartbeat" {
        by_default(&mut vector["input"]["diff"], "seq", json!(1));
    }
}

fn a_failover_needs_no_epoch(vector: &mut Value) {
    if vector["input"]["diff"]["payload"]["field"] == "anchor_failover" {
        let details = &mut vector["input"]["diff"]["payload"]["details"];
        by_default(details, "cluster_epoch", json!(1));
        by_default(details, "reason", json!("planned"));
    }
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Runs the reference on the files in `folder`, after `edit` has changed each one's vectors.
fn run_edited(folder: &str, edit: impl Fn(&mut Vec<Value>)) -> Report {
    let project = Project::new();
    let paths = WalkDir::new(repository(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    for (number, path) in paths.filter(|path| path.is_file()).enumerate() {
        let mut file = read(&path);
        edit(file["vectors"].as_array_mut().unwrap());
        if file["vectors"] != json!([]) {
            project.write(&format!("vectors/{number}.json"), file.to_string());
        }
    }
    project.run(&["vectors"])
}

/// The ids of the cases that have one of `statuses`.
fn with_status<'a>(report: &'a Report, statuses: &[&str]) -> Vec<&'a str> {
    let cases = report.cases().iter().filter(|case| statuses.iter().any(|status| case["status"] == *status));
    cases.map(|case| case["name"].as_str().unwrap().rsplit("::").next().unwrap()).collect()
}

const UNMET: [&str; 4] = ["fail", "error", "known_failure", "skip"];

#[test]
fn none_of_our_vectors_fails_an_implementation_that_obeys_the_published_ones() {
    let report = run_edited("vectors/nps", |vectors| {
        for vector in vectors {
            READINGS.iter().for_each(|(_, reading)| reading(vector));
        }
    });
    assert_eq!((with_status(&report, &UNMET), report.status), (vec![], 0));
}

#[test]
#[ignore = "needs ../shared"]
fn the_readings_are_those_of_the_published_vectors() {
    let as_published = run_edited(PUBLISHED, |_| {});
    for id in with_status(&as_published, &["known_failure"]) {
        assert!(READINGS.iter().any(|(case, _)| *case == id), "{id} has no reading");
    }
    let report = run_edited(PUBLISHED, |vectors| {
        vectors.retain_mut(|vector| {
            let Some((_, reading)) = READINGS.iter().find(|(case, _)| vector["id"] == *case) else {
                return false;
            };
            reading(vector);
            // A vector that has been changed has no erratum to set its prose aside.
            let is_prose = |name: &str| ["reason_for_rejection", "client_action", "phase"].contains(&name);
            vector["expected"].as_object_mut().unwrap().retain(|name, _| !is_prose(name));
            true
        });
    });
    assert_eq!((with_status(&report, &UNMET), report.cases().len()), (vec![], READINGS.len()));
}

#[test]
#[ignore = "needs ../shared"]
fn no_erratum_excuses_an_implementation_that_refuses_everything() {
    for (error, status) in [
        ("NIP-CERT-SIGNATURE-INVALID", "NPS-AUTH-UNAUTHENTICATED"),
        ("NIP-REVOKE-FRAME-INVALID", "NPS-CLIENT-BAD-FRAME"),
        ("NIP-TRUST-FRAME-INVALID", "NPS-CLIENT-BAD-FRAME"),
        ("NWP-AUTH-NID-SCOPE-VIOLATION", "NPS-AUTH-FORBIDDEN"),
    ] {
        let refusal = json!({"error": error, "status": status, "match": false, "decoded": false, "fire_and_forget": false});
        let project = Project::new().with("a.sh", shell_adapter(&format!("reply '{refusal}'")));
        let report = project.run(&[repository(PUBLISHED).to_str().unwrap(), "--impl-cmd", "sh a.sh"]);
        assert_eq!(with_status(&report, &["known_failure"]), [""; 0], "{error}");
        let passed = with_status(&report, &["pass"]);
        assert!(!passed.contains(&"nip.ident.003") && !passed.contains(&"nip.ident.008"), "{error}");
    }
}

/// Otherwise they would be refused whatever the signature covers.
#[test]
#[ignore = "needs ../shared"]
fn the_tampered_frames_are_sent_with_the_signature_of_their_earlier_form() {
    let errata = read(&repository("src/suites/nps/nip/errata.json"));
    let report = run_edited(PUBLISHED, |vectors| {
        vectors.retain(|vector| vector["input"]["ident_frame_after_tamper"].is_object());
        for vector in vectors {
            let erratum = errata["errata"].as_array().unwrap().iter().find(|it| it["case"] == vector["id"]);
            let patch = &erratum.unwrap()["input_patch"];
            let mut frame = vector["input"]["ident_frame_after_tamper"].take();
            frame["signature"] = patch["ident_frame_after_tamper"]["signature"].clone();
            match vector["input"].get("originally_signed_purpose") {
                Some(purpose) => frame["lineage"]["purpose"] = purpose.clone(),
                None => drop(frame.as_object_mut().unwrap().remove("lineage")),
            }
            vector["input"] = json!({"ident_frame": frame, "issuer_public_key": patch["issuer_public_key"]});
            vector["expected"] = json!({"match": true});
        }
    });
    assert_eq!(report.statuses(), ["pass", "pass"]);
}
