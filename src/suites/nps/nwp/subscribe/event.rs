//! A subscriber's reading of one pushed DiffFrame (§13.2, §12.2, §12.4).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::suites::nps::{
    common::{Rejection, Status},
    nwp::{
        errors::{
            AUTH_REPUTATION_BLOCKED, SUBSCRIBE_INTERRUPTED, SUBSCRIBE_LEASE_EXPIRED, SUBSCRIBE_SEQ_TOO_OLD,
            SUBSCRIBE_STREAM_NOT_FOUND, TOPOLOGY_UNAUTHORIZED,
        },
        topology::Member,
        values::Record,
    },
};

const RESYNC_REQUIRED: &str = "resync_required";

/// The errors that can end an open stream (§12.4, §13.3, §13.4).
const STREAM_ERRORS: [Rejection; 6] = [
    AUTH_REPUTATION_BLOCKED,
    SUBSCRIBE_INTERRUPTED,
    SUBSCRIBE_LEASE_EXPIRED,
    SUBSCRIBE_SEQ_TOO_OLD,
    SUBSCRIBE_STREAM_NOT_FOUND,
    TOPOLOGY_UNAUTHORIZED,
];

/// §13.2.
#[derive(Deserialize)]
struct Envelope {
    subscription_id: String,
    seq: Option<u64>,
    event_type: String,
    payload: Option<Record>,
    cgn_est: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Decoding {
    /// Whether the envelope and the payload are both as their event type requires.
    decoded: bool,
    /// Absent if the envelope is faulty.
    #[serde(flatten)]
    event: Option<Event>,
}

#[derive(Serialize, JsonSchema)]
struct Event {
    /// The event's type.
    decoded_event_type: String,
    /// Its number.
    decoded_seq: Option<u64>,
    /// Its estimated cost. No default is made up.
    decoded_cgn_est: Option<u32>,
    /// Whether this type of event may omit `seq`.
    seq_optional: bool,
    /// Whether it reports a change, as heartbeats and errors do not.
    counts_toward_max_events: bool,
    /// Whether the subscription ends with it.
    stream_terminal: bool,
    /// The JSON type of each member of the payload.
    payload_shape: BTreeMap<String, &'static str>,
    #[serde(flatten)]
    meaning: Option<Meaning>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Meaning {
    /// `member_joined`, `member_left` and `member_updated`.
    Membership {
        /// `full_member_object`, if the payload is one.
        payload_kind: Option<&'static str>,
        /// Whether it is less than that.
        payload_excludes_full_member: bool,
        /// Whether `changes` is an object of fields, and not a whole member.
        changes_is_field_level_diff: bool,
        /// The event's `seq`.
        topology_version_after_event: Option<u64>,
    },
    /// `anchor_state`.
    AnchorState {
        /// The sub-type.
        decoded_field: Option<String>,
        /// `resync_required`, if the sub-type amounts to that.
        treat_as: Option<&'static str>,
    },
    /// `resync_required`.
    Resync {
        /// Whether the reason is one of the three defined.
        reason_in_enum: bool,
    },
    /// `error`.
    Error {
        /// The payload's `code`.
        error: Option<String>,
        /// The status of that code, if it is one that ends streams.
        status: Option<Status>,
        /// Whether the code tells the subscriber that it lost its authorization.
        transport_disconnect_distinct_from_auth_loss: bool,
    },
}

pub(super) fn decode(diff: &Value) -> Decoding {
    let envelope = Envelope::deserialize(diff).ok().filter(|envelope| {
        diff.is_object()
            && !envelope.subscription_id.is_empty()
            && (envelope.seq.is_some() || envelope.event_type == RESYNC_REQUIRED)
    });
    let Some(Envelope { seq, event_type, payload, cgn_est, .. }) = envelope else {
        return Decoding { decoded: false, event: None };
    };
    let payload = payload.unwrap_or_default();
    let payload_shape = payload.iter().map(|(name, value)| (name.clone(), type_name(value))).collect();
    let payload = Value::Object(payload);
    let meaning = meaning(&event_type, seq, &payload);
    let rebased = matches!(meaning, Some(Meaning::AnchorState { treat_as: Some(_), .. }));
    Decoding {
        decoded: fits(&event_type, &payload),
        event: Some(Event {
            decoded_seq: seq,
            decoded_cgn_est: cgn_est,
            seq_optional: event_type == RESYNC_REQUIRED,
            counts_toward_max_events: !matches!(event_type.as_str(), "heartbeat" | "error" | RESYNC_REQUIRED),
            stream_terminal: rebased || matches!(event_type.as_str(), "error" | RESYNC_REQUIRED),
            payload_shape,
            meaning,
            decoded_event_type: event_type,
        }),
    }
}

/// Whether the event type is defined and the payload has its shape.
fn fits(event_type: &str, payload: &Value) -> bool {
    match event_type {
        "create" | "update" | "delete" => true,
        "heartbeat" => payload.as_object().is_some_and(Record::is_empty),
        "error" => payload["code"].is_string(),
        "member_joined" => is_member(payload),
        "member_left" => payload["nid"].is_string(),
        "member_updated" => payload["nid"].is_string() && payload["changes"].is_object(),
        "anchor_state" => {
            payload["field"].as_str().is_some_and(|field| details_fit(field, &payload["details"]))
        }
        RESYNC_REQUIRED => has_resync_reason(payload),
        _ => false,
    }
}

fn details_fit(field: &str, details: &Value) -> bool {
    let is_u32 = |name: &str| u32::deserialize(&details[name]).is_ok();
    match field {
        "version_rebased" => details["previous_version"].is_u64() && details["new_version"].is_u64(),
        "anchor_failover" => {
            details["successor_nid"].is_string()
                && details["cluster_epoch"].is_u64()
                && matches!(details["reason"].as_str(), Some("planned" | "active_lost"))
        }
        "anchor_quorum_lost" => is_u32("quorum_size") && is_u32("available"),
        // §12.2: an unknown sub-type is ignored, and the subscription stays open.
        _ => true,
    }
}

fn meaning(event_type: &str, seq: Option<u64>, payload: &Value) -> Option<Meaning> {
    Some(match event_type {
        "member_joined" | "member_left" | "member_updated" => {
            let (whole, changes) = (is_member(payload), &payload["changes"]);
            Meaning::Membership {
                payload_kind: whole.then_some("full_member_object"),
                payload_excludes_full_member: !whole,
                changes_is_field_level_diff: changes.is_object() && !is_member(changes),
                // §12.3.
                topology_version_after_event: seq,
            }
        }
        "anchor_state" => {
            let field = payload["field"].as_str();
            let treat_as = (field == Some("version_rebased")).then_some(RESYNC_REQUIRED);
            Meaning::AnchorState { decoded_field: field.map(str::to_owned), treat_as }
        }
        RESYNC_REQUIRED => Meaning::Resync { reason_in_enum: has_resync_reason(payload) },
        "error" => {
            let code = payload["code"].as_str();
            let status =
                STREAM_ERRORS.iter().find(|known| Some(known.error) == code).map(|known| known.status);
            Meaning::Error {
                error: code.map(str::to_owned),
                status,
                transport_disconnect_distinct_from_auth_loss: status == Some(Status::AuthForbidden),
            }
        }
        _ => return None,
    })
}

fn is_member(value: &Value) -> bool {
    Member::deserialize(value).is_ok_and(|member| member.is_complete())
}

fn has_resync_reason(payload: &Value) -> bool {
    matches!(payload["reason"].as_str(), Some("version_too_old" | "anchor_rebased" | "server_state_lost"))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
