//! A task's OpenTelemetry context (NPS-5 §3.1.2).

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::suites::nps::node::reference::fault::Fault;

const SAMPLED: u8 = 0x01;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Context {
    trace_id: String,
    span_id: String,
    trace_flags: u8,
}

impl Context {
    /// A new span: in the caller's trace if its W3C `traceparent` is valid, or else in a new one.
    pub fn continuing(traceparent: Option<&str>) -> Self {
        match traceparent.and_then(Self::parse) {
            Some(caller) if Fault::CallerSpanReused.is_on() => caller,
            Some(caller) if !Fault::TraceparentIgnored.is_on() => caller.child(),
            None if Fault::NoTraceStarted.is_on() => {
                Self { trace_id: "0".repeat(32), span_id: "0".repeat(16), trace_flags: 0 }
            }
            _ => Self { trace_id: random_id(), span_id: new_span_id(), trace_flags: SAMPLED },
        }
    }

    pub fn child(&self) -> Self {
        Self { span_id: new_span_id(), ..self.clone() }
    }

    fn parse(traceparent: &str) -> Option<Self> {
        let ["00", trace_id, span_id, flags] = traceparent.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_hex = |text: &str, length| {
            text.len() == length && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        };
        let is_id = |text: &str, length| is_hex(text, length) && text.bytes().any(|digit| digit != b'0');
        let trace_flags = u8::from_str_radix(flags, 16).ok().filter(|_| is_hex(flags, 2))?;
        (is_id(trace_id, 32) && is_id(span_id, 16)).then(|| Self {
            trace_id: trace_id.to_owned(),
            span_id: span_id.to_owned(),
            trace_flags,
        })
    }
}

/// A UUID's version digit, which is in its first half, keeps either kind of id from being zero.
fn random_id() -> String {
    Uuid::new_v4().simple().to_string()
}

fn new_span_id() -> String {
    random_id()[..16].to_owned()
}
