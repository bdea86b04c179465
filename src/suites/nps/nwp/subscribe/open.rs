//! A node's answer to a SubscribeFrame (§13.1, §13.2, §12.2).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::suites::nps::{
    common::{Halt, Rejection},
    nwp::{
        errors::{
            RESERVED_TYPE_UNSUPPORTED, SUBSCRIBE_FILTER_UNSUPPORTED, SUBSCRIBE_SEQ_TOO_OLD,
            TOPOLOGY_FILTER_UNSUPPORTED, TOPOLOGY_UNSUPPORTED_SCOPE,
        },
        filter::Filter,
        frames::{CapsFrame, NodeCapabilities, ResponseKind},
        topology::authorize_stream,
        values::Record,
    },
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct SubscribeFrame {
    /// The client's name for the subscription.
    subscription_id: String,
    /// A reserved subscription type.
    #[serde(rename = "type")]
    reserved_type: Option<String>,
    /// The data to watch. Required without `type`.
    anchor_ref: Option<String>,
    /// Selects events, as in `nwp-filter-dsl`.
    filter: Option<Value>,
    /// An opaque position to resume from.
    cursor: Option<String>,
    /// The parameters of `topology.stream`.
    #[serde(default)]
    topology: StreamRequest,
}

#[derive(Default, Deserialize, JsonSchema)]
struct StreamRequest {
    /// `cluster`, which is the default.
    scope: Option<String>,
    /// Lists of strings under `tags_any`, `tags_all` and `node_roles`.
    filter: Option<Record>,
    /// The topology version to resume from, if there is no cursor.
    since_version: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Publisher {
    /// What the node supports.
    #[serde(default)]
    node_capabilities: NodeCapabilities,
    /// The caller's capabilities. If absent, the caller has all that it needs.
    ident_capabilities: Option<Vec<String>>,
    /// The events that the node can still replay. If absent, all of them.
    node_buffer_window: Option<Window>,
    /// The `seq` at which the node issued the frame's cursor. If absent, nothing is said about replay.
    cursor_seq: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct Window {
    /// The oldest event kept.
    min_seq: u64,
    /// The newest event.
    max_seq: u64,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Opened {
    /// The type of the response.
    response_kind: ResponseKind,
    /// The response.
    response: CapsFrame<Acknowledgement>,
    /// The response's `data`.
    response_data: [Acknowledgement; 1],
    /// The one element of that.
    ack: Acknowledgement,
    /// The first missed event that is sent again.
    #[serde(skip_serializing_if = "Option::is_none")]
    first_replayed_seq: Option<u64>,
    /// Whether `since_version` is too old, so that the stream begins with `resync_required`.
    resync_required: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Acknowledgement {
    /// The frame's `subscription_id`.
    subscription_id: String,
    /// `open`.
    status: &'static str,
}

impl SubscribeFrame {
    pub(super) fn lacks_target(&self) -> bool {
        self.reserved_type.is_none() && self.anchor_ref.is_none()
    }
}

impl Publisher {
    pub(super) fn open(&self, frame: SubscribeFrame) -> Result<Opened, Halt> {
        let since_version = match frame.reserved_type.as_deref() {
            None => {
                let filterable = self.node_capabilities.subscribe_filter;
                SUBSCRIBE_FILTER_UNSUPPORTED.unless(filterable || frame.filter.is_none())?;
                Filter::parse_optional(frame.filter.as_ref())?;
                None
            }
            Some("topology.stream") => {
                authorize_stream(self.ident_capabilities.as_deref())?;
                frame.topology.check()?;
                frame.topology.since_version
            }
            Some(_) => return Err(RESERVED_TYPE_UNSUPPORTED.into()),
        };

        // §12.2: a cursor takes precedence, and only a cursor that is too old is an error.
        let last_seen = if frame.cursor.is_some() { self.cursor_seq } else { since_version };
        let next = last_seen.and_then(|seq| seq.checked_add(1));
        let (oldest, newest) =
            self.node_buffer_window.as_ref().map_or((0, u64::MAX), |window| (window.min_seq, window.max_seq));
        let too_old = next.is_some_and(|next| next < oldest);
        SUBSCRIBE_SEQ_TOO_OLD.unless(!too_old || frame.cursor.is_none())?;

        let ack = Acknowledgement { subscription_id: frame.subscription_id, status: "open" };
        Ok(Opened {
            response_kind: ResponseKind::CapsFrame,
            response: CapsFrame::new(None, vec![ack.clone()]),
            response_data: [ack.clone()],
            ack,
            first_replayed_seq: next.filter(|next| (oldest..=newest).contains(next)),
            resync_required: too_old,
        })
    }
}

impl StreamRequest {
    fn check(&self) -> Result<(), Rejection> {
        TOPOLOGY_UNSUPPORTED_SCOPE.unless(matches!(self.scope.as_deref(), None | Some("cluster")))?;
        let is_supported = |(key, values): (&String, &Value)| {
            matches!(key.as_str(), "tags_any" | "tags_all" | "node_roles")
                && values.as_array().is_some_and(|values| values.iter().all(Value::is_string))
        };
        TOPOLOGY_FILTER_UNSUPPORTED.unless(self.filter.iter().flatten().all(is_supported))
    }
}
