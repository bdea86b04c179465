//! The members of each kind of step. The comments are also the descriptions in the schema.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Step;
use crate::json::present;

/// Starts the launcher, after stopping any earlier one, and sets `endpoints`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Start {
    pub start: String,
    pub config: Value,
    /// Whether this is a new node, with an empty `state_dir`, and not the earlier one restarted.
    #[serde(default)]
    pub fresh: bool,
    /// Whether a node that is already running will do as it is, with no reset.
    #[serde(default)]
    pub any_state: bool,
}

/// Sends the launcher any other request.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Control {
    pub control: Value,
}

/// Hosts a mock, as a channel of this name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Listen {
    pub listen: String,
    /// Default: `http`.
    pub protocol: Option<String>,
    /// The first that matches a request answers it.
    #[serde(default)]
    pub routes: Vec<Route>,
    /// Gives each HTTP request its body in base64, as `raw`.
    #[serde(default)]
    pub raw: bool,
}

/// How a mock answers some requests.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Route {
    /// A pattern of the request.
    pub when: Value,
    /// How many requests the route takes. Default: all.
    pub times: Option<u32>,
    /// How long to hold the reply: a number, or a template of one.
    pub delay_ms: Option<Value>,
    /// Holds the reply until a `release` step of this name.
    pub until: Option<String>,
    /// Without it, the request is never answered.
    pub reply: Option<Reply>,
}

/// A mock's answer. Its templates can use `request`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Reply {
    /// The HTTP status, or a template of it. Default: 200.
    pub status: Option<Value>,
    /// A JSON body, or one message.
    pub body: Option<Value>,
    /// A body of JSON lines, or several messages.
    #[serde(default)]
    pub lines: Vec<Value>,
}

/// Lets go the replies that are held `until` this name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Release {
    pub release: String,
}

/// Makes an HTTP request to this URL and waits for the response.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Call {
    pub call: String,
    /// Such as `DELETE`. Default: `POST` with a body, and else `GET`.
    pub method: Option<String>,
    /// The body's very bytes, in base64.
    pub raw: Option<String>,
    #[serde(default)]
    pub headers: Map<String, Value>,
    /// With it the request is a POST, and without it a GET.
    pub body: Option<Value>,
    /// One of the binding's encodings, if the body is not plain JSON.
    pub encoding: Option<String>,
    /// Does not wait, but opens a channel whose first message is the response.
    #[serde(default)]
    pub background: bool,
}

/// Like `call`, but opens a channel of the response's events.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Stream {
    pub stream: String,
    #[serde(default)]
    pub headers: Map<String, Value>,
    pub body: Option<Value>,
    pub encoding: Option<String>,
    /// A pattern of events to drop.
    pub ignore: Option<Value>,
}

/// Sends this message.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct SendMessage {
    pub send: Value,
    /// A channel that a transport opened.
    pub on: String,
    /// One of the transport's encodings, if not its default.
    pub encoding: Option<String>,
    /// More messages, to go in the same write: a list, or a template of one.
    pub then: Option<Value>,
    /// Positions in the bytes at which to pause, so that they arrive in pieces: a list, or a template of one.
    pub pause_at: Option<Value>,
}

/// Drops this channel's connection.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Close {
    pub close: String,
}

/// Waits for this channel's next message.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Receive {
    pub receive: String,
    /// Passes over messages that do not match this pattern.
    #[serde(rename = "where")]
    pub filter: Option<Value>,
    /// A pattern that the message must match.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub matches: Option<Value>,
    /// A limit that the suite sets on its arrival.
    pub within_ms: Option<u32>,
    /// The time before which it must not arrive.
    pub after_ms: Option<u32>,
    /// The request or message from which those times run. Default: the start of this step.
    pub of: Option<String>,
}

/// Needs this channel to have no new message for a time.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Quiet {
    pub quiet: String,
    pub for_ms: u32,
}

/// Matches the value at this path.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Check {
    pub check: String,
    /// Of a list, keeps the items that match this pattern.
    #[serde(rename = "where")]
    pub filter: Option<Value>,
    /// The pattern. `null` means absent.
    #[serde(deserialize_with = "Value::deserialize")]
    pub matches: Value,
}

/// Lets this time pass, as a specification may require.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Wait {
    pub wait_ms: u32,
    /// The message from whose arrival it runs. Default: the start of this step.
    pub of: Option<String>,
}

/// Takes `steps` once for each item of this list, with the item as the variable that `as` names.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Each {
    pub each: Value,
    pub steps: Vec<Step>,
}

/// Repeats these steps until they all succeed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Poll {
    pub poll: Vec<Step>,
    /// Time to allow beyond the usual.
    #[serde(default)]
    pub extra_ms: u32,
    /// After this long, go on without failing, and leave the judging to later steps.
    pub give_up_ms: Option<u32>,
}

/// Runs the routine of this name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Run {
    pub run: String,
    /// Its parameters. The step's `as` is one too.
    #[serde(default)]
    pub with: Map<String, Value>,
}

/// Plays the case's `includes`, each on a fresh implementation, and needs all their criteria met.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct PlayIncludes {
    #[serde(rename = "play")]
    _play: Includes,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Includes {
    Includes,
}
