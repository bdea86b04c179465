//! The decisions of an established connection: keepalive, early data, migration, backpressure (NCP §7.7).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    errors,
    frame::{self, Byte},
};
use crate::Invalid;

const MIN_INTERVAL_MS: u64 = 1_000;
const SILENT_INTERVALS: u64 = 3;
const CLOSE_WITHIN_MS: u64 = 500;

/// Applies the connection hardening rules NCP-P19-01 to NCP-P19-08 (NCP §7.7).
///
/// The input names no rule. Each rule whose fields are present is applied, in the order of the fields
/// here, and sees the clocks as the earlier ones left them. Times are milliseconds since the session began.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The client's `ping_interval_ms`; 0 is no offer.
    client_ping_ms: Option<u64>,
    /// The server's `ping_interval_ms`; 0 is no offer.
    server_ping_ms: Option<u64>,
    /// The keepalive interval, where it is given and not negotiated.
    effective_interval_ms: Option<u64>,
    /// When the last valid frame arrived.
    last_valid_inbound_ms: Option<u64>,
    /// When the last application frame was sent.
    last_application_send_ms: Option<u64>,
    /// What has happened since.
    events: Option<Vec<Event>>,
    /// The type of the frame that is received or is to be sent.
    frame: Option<Byte>,
    /// The payload length of a received frame.
    payload_length: Option<u64>,
    /// When that frame arrived.
    received_at_ms: Option<u64>,
    /// The time at which to look at the two clocks.
    evaluate_at_ms: Option<u64>,
    /// How many probes are waiting to be sent.
    #[serde(default)]
    queued_probe_count: u64,
    /// How many streams are open.
    #[serde(default)]
    active_streams: u64,
    /// Whether the QUIC or TLS handshake is confirmed.
    #[serde(default)]
    handshake_confirmed: bool,
    /// NPS data that the peer sent without waiting for that. Only its presence matters.
    early_data: Option<serde_json::Value>,
    /// The NID to which the session is bound.
    bound_nid: Option<String>,
    /// The NID presented on a new QUIC path.
    migrated_nid: Option<String>,
    /// What the carrier would take now, in bytes.
    carrier_credit_bytes: Option<u64>,
    /// What is left of the stream's window. Without it, there is no window.
    ncp_window_cgn: Option<u64>,
}

/// Something that happened on the connection.
#[derive(Deserialize, JsonSchema)]
struct Event {
    /// When.
    at_ms: u64,
    /// What. Only `valid_inbound_frame` resets the dead-peer clock.
    event: String,
}

/// The fields of each rule that was applied.
#[derive(Default, PartialEq, Serialize, JsonSchema)]
pub(super) struct Output {
    #[serde(flatten)]
    keepalive: Option<Keepalive>,
    /// When the last valid frame arrived.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_valid_inbound_ms: Option<u64>,
    /// Whether the received frame, or the early data, is accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<bool>,
    #[serde(flatten)]
    probe: Option<Probe>,
    #[serde(flatten)]
    liveness: Option<Liveness>,
    /// Whether refused early data may be sent again once the handshake is confirmed.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_confirmation: Option<bool>,
    #[serde(flatten)]
    migration: Option<Migration>,
    /// Whether the frame may be sent now.
    #[serde(skip_serializing_if = "Option::is_none")]
    send_allowed: Option<bool>,
    /// The code of the first error, or `null`.
    error: Option<&'static str>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
struct Keepalive {
    /// Whether either peer offered an interval.
    keepalive_enabled: bool,
    /// The lower offer, but at least 1000; `null` without an offer.
    effective_interval_ms: Option<u64>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
struct Probe {
    /// The NopFrame to queue now, or `null`.
    enqueue: Option<NopFrame>,
    /// How many probes are then waiting.
    queued_probe_count: u64,
}

/// A keepalive probe.
#[derive(PartialEq, Serialize, JsonSchema)]
struct NopFrame {
    /// The frame type, `"0x07"`.
    frame: Byte,
    /// Always 0.
    payload_length: u64,
}

#[derive(PartialEq, Serialize, JsonSchema)]
struct Liveness {
    /// The connection's state (NCP §2.5).
    state: State,
    /// How many timeout errors are sent: 0 or 1.
    error_count: u8,
    /// How many streams are cancelled.
    cancelled_streams: u64,
    /// When the carrier must be closed: 500 after the third silent interval ended. Otherwise `null`.
    close_by_ms: Option<u64>,
    /// Whether application frames may still be sent.
    allow_later_application_frames: bool,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Established,
    Closing,
}

#[derive(PartialEq, Serialize, JsonSchema)]
struct Migration {
    /// Whether the connection may move to the new path.
    migration_allowed: bool,
    /// Whether the session goes on. A change of NID ends it.
    session_preserved: bool,
}

pub(super) fn evaluate(input: Input) -> Result<Output, Invalid> {
    let mut output = Output { keepalive: keepalive(&input), ..Output::default() };
    output.receive(&input);
    if let Some(now) = input.evaluate_at_ms {
        output.check_clocks(&input, now);
    }
    output.refuse_early_data(&input);
    output.migrate(&input);
    output.send_allowed = may_send(&input);
    if output == Output::default() {
        return Err(Invalid::new("the input has the fields of no rule in NCP §7.7"));
    }
    Ok(output)
}

/// NCP-P19-01.
fn keepalive(input: &Input) -> Option<Keepalive> {
    input.client_ping_ms.or(input.server_ping_ms)?;
    let offers = [input.client_ping_ms, input.server_ping_ms].into_iter().flatten();
    let interval = offers.filter(|&offer| offer != 0).min().map(|offer| offer.max(MIN_INTERVAL_MS));
    Some(Keepalive { keepalive_enabled: interval.is_some(), effective_interval_ms: interval })
}

/// NCP-P19-08.
fn may_send(input: &Input) -> Option<bool> {
    let window_open = input.frame == Some(frame::NOP) || input.ncp_window_cgn != Some(0);
    input.carrier_credit_bytes.map(|credit| credit > 0 && window_open)
}

impl Output {
    /// NCP-P19-02 and NCP-P19-05.
    fn receive(&mut self, input: &Input) {
        let valid = input.events.iter().flatten().filter(|event| event.event == "valid_inbound_frame");
        let mut last = valid.map(|event| event.at_ms).max().max(input.last_valid_inbound_ms);
        if let (Some(Byte(frame_type)), Some(length)) = (input.frame, input.payload_length) {
            let admission = errors::UNKNOWN_TYPE
                .unless(frame::is_registered(frame_type))
                .and(errors::PAYLOAD_TOO_LARGE.unless(Byte(frame_type) != frame::NOP || length == 0));
            self.accepted = Some(admission.is_ok());
            match admission {
                Ok(()) => last = last.max(input.received_at_ms),
                Err(rejection) => self.fail(rejection.error),
            }
        }
        self.last_valid_inbound_ms = last;
    }

    /// NCP-P19-03 and NCP-P19-04. With keepalive disabled, neither clock runs out.
    fn check_clocks(&mut self, input: &Input, now: u64) {
        let negotiated = self.keepalive.as_ref().and_then(|keepalive| keepalive.effective_interval_ms);
        let interval = negotiated.or(input.effective_interval_ms).filter(|&interval| interval != 0);
        let ran_out = |since: u64, intervals: u64| {
            since.checked_add(interval?.checked_mul(intervals)?).filter(|&deadline| deadline <= now)
        };

        let timed_out = self.last_valid_inbound_ms.and_then(|last| ran_out(last, SILENT_INTERVALS));
        let closing = timed_out.is_some();
        if closing {
            self.fail(errors::KEEPALIVE_TIMEOUT.error);
        }
        self.liveness = self.last_valid_inbound_ms.map(|_| Liveness {
            state: if closing { State::Closing } else { State::Established },
            error_count: closing.into(),
            cancelled_streams: if closing { input.active_streams } else { 0 },
            close_by_ms: timed_out.map(|deadline| deadline.saturating_add(CLOSE_WITHIN_MS)),
            allow_later_application_frames: !closing,
        });

        self.probe = input.last_application_send_ms.map(|last| {
            let due = !closing && input.queued_probe_count == 0 && ran_out(last, 1).is_some();
            Probe {
                enqueue: due.then_some(NopFrame { frame: frame::NOP, payload_length: 0 }),
                queued_probe_count: input.queued_probe_count + u64::from(due),
            }
        });
    }

    /// NCP-P19-06.
    fn refuse_early_data(&mut self, input: &Input) {
        if input.early_data.is_some() {
            self.accepted = Some(input.handshake_confirmed && self.accepted != Some(false));
            if !input.handshake_confirmed {
                self.retry_after_confirmation = Some(true);
                self.fail("NCP-EARLY-DATA-REJECTED");
            }
        }
    }

    /// NCP-P19-07.
    fn migrate(&mut self, input: &Input) {
        if let (Some(bound), Some(migrated)) = (&input.bound_nid, &input.migrated_nid) {
            let same = bound == migrated;
            self.migration = Some(Migration {
                migration_allowed: same && input.handshake_confirmed,
                session_preserved: same,
            });
            if !same {
                self.fail(errors::NID_MISMATCH.error);
            }
        }
    }

    fn fail(&mut self, error: &'static str) {
        self.error.get_or_insert(error);
    }
}
