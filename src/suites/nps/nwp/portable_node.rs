//! Admission and dispatch in a Memory, Action or Complex Node (§16.5.1, §9.5).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    errors::{
        HTTP_ACCEPT_UNSATISFIABLE, HTTP_BODY_TOO_LARGE, HTTP_CONTENT_TYPE_UNSUPPORTED,
        HTTP_FRAME_BODY_MALFORMED, NATIVE_FRAME_UNSUPPORTED,
    },
    serving::{NoResponse, Served, Telemetry},
};
use crate::{Invalid, suites::nps::common::Rejection};

const FRAME: &str = "application/nwp-frame";
const LEGACY_FRAME: &str = "application/x-nps-frame";
const CAPSULE: &str = "application/nwp-capsule";
const MANIFEST: &str = "application/nwp-manifest+json";
const ERROR: &str = "application/nwp-error+json";

/// Decides what a portable node server does with one request (NWP §16.5.1, §9.5).
///
/// Cancellation comes first. Over HTTP the checks then run in this order: path, method,
/// `Content-Type`, `Accept`, size, body. A frame that the path or the node's role does not take is a
/// malformed body, and an unknown path is a bare 404.
#[derive(Deserialize, JsonSchema)]
pub(super) struct NodeInput {
    /// How the request arrived.
    transport: Transport,
    /// The node's role.
    node_role: Role,
    /// The HTTP method. Required over HTTP.
    method: Option<String>,
    /// The HTTP path, ending in `/.nwm`, `/query` or `/invoke`. Required over HTTP.
    path: Option<String>,
    /// The `Content-Type` header.
    content_type: Option<String>,
    /// The `Accept` header. If absent, anything is accepted.
    accept: Option<String>,
    /// The size of the body.
    #[serde(default)]
    body_bytes: u64,
    /// The largest body allowed. If absent, the size is not at issue.
    max_body_bytes: Option<u64>,
    /// The type of the frame: `query`, `action` or any other.
    frame_kind: Option<String>,
    /// Whether the body decodes; true by default.
    body_valid: Option<bool>,
    /// Whether the node still takes `application/x-nps-frame`, which alpha.18 made optional.
    #[serde(default)]
    accept_legacy_media_type: bool,
    /// Whether the caller has cancelled.
    #[serde(default)]
    cancelled: bool,
    /// `X-NWP-Request-ID`, or the frame's `request_id`.
    correlation_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Transport {
    Http,
    Native,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Role {
    Memory,
    Action,
    Complex,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct NodeDecision {
    /// What the node does.
    decision: Step,
    #[serde(flatten)]
    reply: Reply,
    #[serde(flatten)]
    rejection: Option<Rejection>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Step {
    ServeManifest,
    DispatchQuery,
    DispatchAction,
    Reject,
    ErrorFrame,
    Abort,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Reply {
    /// Over HTTP.
    Http {
        /// The HTTP status.
        http_status: u16,
        /// The response's media type, if it has a body.
        #[serde(skip_serializing_if = "Option::is_none")]
        content_type: Option<&'static str>,
        /// The `Allow` header of a 405.
        #[serde(skip_serializing_if = "Option::is_none")]
        allow: Option<&'static str>,
        /// Whether a frame was admitted under the legacy media type.
        legacy_media_type_accepted: bool,
    },
    /// In native mode.
    Native {
        /// `caps` or `error`.
        response_frame: &'static str,
    },
    /// After cancellation.
    Silent {
        /// Nothing is sent.
        response: NoResponse,
    },
}

pub(super) fn evaluate(input: NodeInput) -> Result<Served<NodeDecision>, Invalid> {
    let decision = match (&input.transport, &input.method, &input.path) {
        // Item 7.
        _ if input.cancelled => NodeDecision::new(Step::Abort, Reply::Silent { response: NoResponse::None }),
        (Transport::Native, ..) => input.native(),
        (Transport::Http, Some(method), Some(path)) => input.http(method, path),
        (Transport::Http, ..) => return Err(Invalid::new("an HTTP request needs `method` and `path`")),
    };
    // Item 8.
    let telemetry_outcome = match decision.decision {
        Step::ServeManifest | Step::DispatchQuery | Step::DispatchAction => Telemetry::Success,
        Step::Reject | Step::ErrorFrame => Telemetry::Rejected,
        Step::Abort => Telemetry::Cancelled,
    };
    Ok(Served { decision, correlation_id: input.correlation_id, telemetry_outcome })
}

impl NodeInput {
    /// Item 1: where the frame goes, if this node takes it.
    fn dispatch(&self) -> Option<Step> {
        match (self.frame_kind.as_deref()?, &self.node_role) {
            _ if self.body_valid == Some(false) => None,
            ("query", Role::Memory | Role::Complex) => Some(Step::DispatchQuery),
            ("action", Role::Action | Role::Complex) => Some(Step::DispatchAction),
            _ => None,
        }
    }

    fn native(&self) -> NodeDecision {
        match self.dispatch() {
            Some(step) => NodeDecision::new(step, Reply::Native { response_frame: "caps" }),
            None => NodeDecision {
                decision: Step::ErrorFrame,
                reply: Reply::Native { response_frame: "error" },
                rejection: Some(NATIVE_FRAME_UNSUPPORTED),
            },
        }
    }

    fn http(&self, method: &str, path: &str) -> NodeDecision {
        // Items 1 and 2. What precedes the last segment is the node's own path (§3.2).
        match (path.rsplit_once('/').map(|(_, last)| last), method) {
            (Some(".nwm"), "GET") if self.accepts(MANIFEST) => {
                NodeDecision::ok(Step::ServeManifest, MANIFEST, false)
            }
            (Some(".nwm"), "GET") => NodeDecision::error(400, HTTP_ACCEPT_UNSATISFIABLE),
            (Some(".nwm"), _) => NodeDecision::unrouted(405, Some("GET")),
            (Some("query"), "POST") => self.admit(Step::DispatchQuery),
            (Some("invoke"), "POST") => self.admit(Step::DispatchAction),
            (Some("query" | "invoke"), _) => NodeDecision::unrouted(405, Some("POST")),
            _ => NodeDecision::unrouted(404, None),
        }
    }

    /// Items 3 to 5.
    fn admit(&self, route: Step) -> NodeDecision {
        let sent = essence(self.content_type.as_deref().unwrap_or_default());
        let legacy = self.accept_legacy_media_type && sent == LEGACY_FRAME;
        if sent != FRAME && !legacy {
            NodeDecision::error(400, HTTP_CONTENT_TYPE_UNSUPPORTED)
        } else if !self.accepts(CAPSULE) {
            NodeDecision::error(400, HTTP_ACCEPT_UNSATISFIABLE)
        } else if self.max_body_bytes.is_some_and(|limit| self.body_bytes > limit) {
            NodeDecision::error(413, HTTP_BODY_TOO_LARGE)
        } else if self.dispatch() != Some(route) {
            NodeDecision::error(400, HTTP_FRAME_BODY_MALFORMED)
        } else {
            NodeDecision::ok(route, CAPSULE, legacy)
        }
    }

    /// RFC 9110 §12.5.1: the most specific matching range decides, and a weight of zero refuses.
    fn accepts(&self, media_type: &str) -> bool {
        let Some(header) = self.accept.as_deref().filter(|header| !header.trim().is_empty()) else {
            return true;
        };
        let is_zero_weight = |parameter: &str| {
            let weight = parameter.trim().strip_prefix(['q', 'Q']).and_then(|rest| rest.strip_prefix('='));
            weight.is_some_and(|weight| weight.parse() == Ok(0.0))
        };
        [media_type, "application/*", "*/*"]
            .into_iter()
            .find_map(|wanted| header.split(',').find(|range| essence(range) == wanted))
            .is_some_and(|range| !range.split(';').any(is_zero_weight))
    }
}

/// A media type without its parameters, in lower case (RFC 9110 §8.3.1).
fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

impl NodeDecision {
    fn new(decision: Step, reply: Reply) -> Self {
        Self { decision, reply, rejection: None }
    }

    fn ok(step: Step, media_type: &'static str, legacy_media_type_accepted: bool) -> Self {
        let content_type = Some(media_type);
        Self::new(
            step,
            Reply::Http { http_status: 200, content_type, allow: None, legacy_media_type_accepted },
        )
    }

    fn unrouted(http_status: u16, allow: Option<&'static str>) -> Self {
        let reply = Reply::Http { http_status, content_type: None, allow, legacy_media_type_accepted: false };
        Self::new(Step::Reject, reply)
    }

    fn error(http_status: u16, rejection: Rejection) -> Self {
        let content_type = Some(ERROR);
        let reply = Reply::Http { http_status, content_type, allow: None, legacy_media_type_accepted: false };
        Self { decision: Step::Reject, reply, rejection: Some(rejection) }
    }
}
