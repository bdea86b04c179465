//! What vectors cannot say: that an input has no answer, and which random signatures are accepted.

use serde_json::{Value, json};

use crate::Operation;

const PUSH: &str = include_str!("../../../../vectors/meshline/push.json");
const CERTIFICATES: &str = include_str!("../../../../vectors/meshline/operations/device-certificate.json");
const NOTIFICATIONS: &str = include_str!("../../../../vectors/meshline/operations/notification.json");

fn operation(name: &str) -> Operation {
    super::operations().into_iter().find(|operation| operation.name() == name).unwrap()
}

fn parsed(file: &str) -> Value {
    serde_json::from_str(file).unwrap()
}

#[track_caller]
fn assert_no_answer(name: &str, input: &Value, complaint: &str) {
    let error = operation(name).evaluate(&input.to_string()).unwrap_err().to_string();
    assert!(error.contains(complaint), "{error}");
}

#[test]
fn a_random_signature_must_be_by_the_signer_and_of_the_object() {
    for (file, member, object) in [
        (CERTIFICATES, "account_signature", "certificate"),
        (NOTIFICATIONS, "relay_signature", "notification"),
    ] {
        let file = parsed(file);
        let operation = operation(file["name"].as_str().unwrap());
        let vectors = file["vectors"].as_array().unwrap();
        let unsigned = vectors.iter().find(|vector| vector["id"] == "not_yet_signed").unwrap();
        let signature = unsigned["expected"][member].as_str().unwrap();
        let verifies =
            |input: &Value| operation.verifies(&format!("/{member}"), &input.to_string(), signature).unwrap();

        let mut input = unsigned["input"].clone();
        assert!(verifies(&input), "{member}");
        input[object]["push_gateway"] = "https://other.example/".into();
        assert!(!verifies(&input), "{member}");
    }
}

#[test]
fn a_malformed_key_or_group_identity_has_no_answer() {
    let file = parsed(PUSH);
    for (pointer, value, complaint) in [
        ("/group_identity/nonce", json!("AAAA"), "a 16-byte `nonce`"),
        ("/group_identity/relay_id", json!("0x00"), "a well-formed `relay_id`"),
        ("/relay_private_key", json!("A".repeat(43)), "not a P-256 private key"),
        ("/relay_private_key", json!("AAAA"), "expected 32 bytes"),
        ("/relay_private_key", Value::Null, "invalid type: null"),
        ("/recipient_account_public_key", json!("AAAA"), "a compressed P-256 point"),
        ("/network_context", json!("neo:1"), "expected a network context"),
    ] {
        let mut input = file["keys"].clone();
        input["network_context"] = file["network_context"].clone();
        *input.pointer_mut(pointer).unwrap() = value;
        assert_no_answer("meshline-keys", &input, complaint);
    }
}

/// "Does not verify" would satisfy every negative tampering vector.
#[test]
fn an_original_with_an_unreadable_key_or_signature_has_no_answer() {
    let file = parsed(PUSH);
    let notification = &file["notifications"][0]["object"];
    for member in ["public_key", "relay_signature"] {
        let mut input = json!({
            "network_context": file["network_context"], "original": notification, "notification": notification,
        });
        input["original"][member] = "AAAA".into();
        assert_no_answer("meshline-notification-tampering", &input, &format!("`{member}` is not"));
    }
}

#[test]
fn an_incomplete_or_impossible_scenario_has_no_answer() {
    let context = &parsed(PUSH)["network_context"];
    let undecided = json!({"network_context": context, "deduplication_available": true, "requests": [{}]});
    assert_no_answer("meshline-deduplication", &undecided, "`initial_decision`");
    assert_no_answer("meshline-device-status", &json!({"active": true, "certificate": {}}), "`expires_at`");
    let adoption = json!({"event": "certificate_adopted", "certificate": {"push_gateway": null}});
    assert_no_answer("meshline-gateway-state", &json!({"steps": [adoption]}), "`push_gateway`");
    assert_no_answer("meshline-notification-response", &json!({}), "missing field `response`");
    for status in [99, 600] {
        let input = json!({"response": {"http_status": status}});
        assert_no_answer("meshline-notification-response", &input, "from 100 to 599");
    }
}
