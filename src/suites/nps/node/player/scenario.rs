//! Scenarios as they are written. `docs/scenarios.md` explains templates and patterns.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{pattern, profile::Requirement};
use crate::{suites::nps::node::wire::launcher::Role, support::json::present};

/// A request's input, as `layout.toml` puts it together.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    #[serde(default)]
    pub names: Map<String, Value>,
    #[serde(default)]
    pub routines: BTreeMap<String, Routine>,
    pub requires: Requirement,
    #[serde(default)]
    pub binding: Vec<String>,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub includes: Vec<Included>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Included {
    pub name: String,
    pub steps: Vec<Step>,
}

/// Steps that cases share.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Routine {
    /// What the steps do.
    #[serde(default, rename = "description")]
    _description: String,
    /// Templates of the parameters that no caller gives.
    #[serde(default)]
    pub with: Map<String, Value>,
    pub steps: Vec<Step>,
}

/// One thing to do or to check.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub(super) struct Step {
    pub common: Common,
    pub action: Action,
}

/// What any step may have.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct Common {
    /// The acceptance criterion that fails if this step does. Only on a case's own steps.
    pub criterion: Option<String>,
    /// What to note in the report if this step fails, which then decides nothing.
    pub warning: Option<String>,
    /// An endpoint without which the step is left out.
    pub if_offered: Option<String>,
    /// The variable that gets the step's result, or the channel that it opens.
    #[serde(rename = "as")]
    pub name: Option<String>,
}

#[derive(Debug, JsonSchema)]
#[serde(untagged)]
pub(super) enum Action {
    Start(Start),
    Control(Control),
    Listen(Listen),
    Release(Release),
    Call(Call),
    Stream(Stream),
    Grpc(Grpc),
    Connect(Connect),
    Send(SendFrame),
    Close(Close),
    Receive(Receive),
    Quiet(Quiet),
    Check(Check),
    Poll(Poll),
    Run(Run),
    Play(PlayIncludes),
}

impl Action {
    /// Whether this can fail by what the implementation does, leaving aside any steps within it.
    pub fn judges(&self) -> bool {
        match self {
            Self::Call(_)
            | Self::Grpc(_)
            | Self::Receive(_)
            | Self::Quiet(_)
            | Self::Check(_)
            | Self::Play(_) => true,
            // These two only begin an exchange, which later steps judge.
            Self::Stream(_)
            | Self::Connect(_)
            | Self::Start(_)
            | Self::Control(_)
            | Self::Listen(_)
            | Self::Release(_)
            | Self::Send(_)
            | Self::Close(_)
            | Self::Poll(_)
            | Self::Run(_) => false,
        }
    }

    /// Refuses what would otherwise be ignored, perhaps only on the day when it matters.
    fn validate(&self) -> Result<(), String> {
        let patterns = match self {
            Self::Receive(Receive { of: Some(_), within_ms: None, .. }) => {
                return Err("`of` needs `within_ms`".into());
            }
            Self::Poll(Poll { extra_ms: 1.., give_up_ms: Some(_), .. }) => {
                return Err("`extra_ms` has no effect beside `give_up_ms`".into());
            }
            Self::Quiet(Quiet { for_ms: 0, .. }) => return Err("a `for_ms` of 0 checks nothing".into()),
            Self::Receive(receive) => receive.filter.iter().chain(&receive.matches).collect(),
            Self::Check(check) => check.filter.iter().chain([&check.matches]).collect(),
            Self::Stream(stream) => stream.ignore.iter().collect(),
            Self::Listen(listen) => listen.routes.iter().map(|route| &route.when).collect(),
            _ => Vec::new(),
        };
        patterns.into_iter().try_for_each(pattern::validate)
    }
}

impl Step {
    /// Whether the play goes on as if this step had succeeded, when it has not.
    pub fn may_fail_freely(&self) -> bool {
        self.common.warning.is_some() || matches!(self.action, Action::Poll(Poll { give_up_ms: Some(_), .. }))
    }
}

type Parser = fn(Map<String, Value>) -> Result<Action, String>;

/// The member that says what kind a step is. serde's untagged enums would not say what is wrong with one.
const VERBS: [(&str, Parser); 16] = [
    ("start", |step| parse(step).map(Action::Start)),
    ("control", |step| parse(step).map(Action::Control)),
    ("listen", |step| parse(step).map(Action::Listen)),
    ("release", |step| parse(step).map(Action::Release)),
    ("call", |step| parse(step).map(Action::Call)),
    ("stream", |step| parse(step).map(Action::Stream)),
    ("grpc", |step| parse(step).map(Action::Grpc)),
    ("connect", |step| parse(step).map(Action::Connect)),
    ("send", |step| parse(step).map(Action::Send)),
    ("close", |step| parse(step).map(Action::Close)),
    ("receive", |step| parse(step).map(Action::Receive)),
    ("quiet", |step| parse(step).map(Action::Quiet)),
    ("check", |step| parse(step).map(Action::Check)),
    ("poll", |step| parse(step).map(Action::Poll)),
    ("run", |step| parse(step).map(Action::Run)),
    ("play", |step| parse(step).map(Action::Play)),
];

impl TryFrom<Map<String, Value>> for Step {
    type Error = String;

    fn try_from(mut step: Map<String, Value>) -> Result<Self, String> {
        let common =
            ["criterion", "warning", "if_offered", "as"].iter().filter_map(|name| step.remove_entry(*name));
        let common = parse(common.collect())?;
        let (verb, parse) = VERBS
            .iter()
            .find(|(verb, _)| step.contains_key(*verb))
            .ok_or_else(|| format!("a step needs one of: {}", VERBS.map(|(verb, _)| verb).join(", ")))?;
        let action = parse(step).and_then(|action| action.validate().map(|()| action));
        Ok(Self { common, action: action.map_err(|why| format!("in a `{verb}` step: {why}"))? })
    }
}

fn parse<T: DeserializeOwned>(members: Map<String, Value>) -> Result<T, String> {
    serde_json::from_value(members.into()).map_err(|error| error.to_string())
}

/// Starts the launcher, after stopping any earlier one, and sets `endpoints`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    pub start: Role,
    pub config: Value,
}

/// Sends the launcher any other request.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Control {
    pub control: Value,
}

/// Hosts a mock, as a channel of this name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Listen {
    pub listen: String,
    #[serde(default)]
    pub protocol: Protocol,
    /// The first that matches a request answers it.
    #[serde(default)]
    pub routes: Vec<Route>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Protocol {
    #[default]
    Http,
    Ncp,
}

/// How a mock answers some requests.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Route {
    /// A pattern of the request.
    pub when: Value,
    /// How many requests the route takes. Default: all.
    pub times: Option<u32>,
    /// How long to hold the reply.
    #[serde(default)]
    pub delay_ms: u32,
    /// Holds the reply until a `release` step of this name.
    pub until: Option<String>,
    /// Without it, the request is never answered.
    pub reply: Option<Reply>,
}

/// A mock's answer. Its templates can use `request`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply {
    /// The HTTP status. Default: 200.
    pub status: Option<u16>,
    /// A JSON body, or an NCP frame.
    pub body: Option<Value>,
    /// A body of JSON lines, or several NCP frames.
    #[serde(default)]
    pub lines: Vec<Value>,
}

/// Lets go the replies that are held `until` this name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Release {
    pub release: String,
}

/// Makes an HTTP request to this URL and waits for the response.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Call {
    pub call: String,
    #[serde(default)]
    pub headers: Map<String, Value>,
    /// With it the request is a POST, and without it a GET.
    pub body: Option<Value>,
    /// `json` or `msgpack`, if the body is an NWP frame.
    pub encoding: Option<String>,
}

/// Like `call`, but opens a channel of the response's events.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Stream {
    pub stream: String,
    #[serde(default)]
    pub headers: Map<String, Value>,
    pub body: Option<Value>,
    pub encoding: Option<String>,
    /// A pattern of events to drop.
    pub ignore: Option<Value>,
}

/// Calls `NwpIngress/Invoke` at this address.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grpc {
    pub grpc: String,
    pub action_id: String,
    pub params: Value,
}

/// Opens a channel of NCP frames to this address, and sends the preamble.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Connect {
    pub connect: String,
    /// `alpn`, the NID of the client's `certificate`, and whether its `issuer` is `trusted` or `untrusted`.
    pub tls: Option<Value>,
}

/// Sends this frame.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SendFrame {
    pub send: Value,
    /// A channel that `connect` opened.
    pub on: String,
    /// `json`, the default, or `msgpack`.
    pub encoding: Option<String>,
}

/// Drops this channel's connection.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Close {
    pub close: String,
}

/// Waits for this channel's next message.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Receive {
    pub receive: String,
    /// Passes over messages that do not match this pattern.
    #[serde(rename = "where")]
    pub filter: Option<Value>,
    /// A pattern that the message must match.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub matches: Option<Value>,
    /// A limit that the suite sets on its arrival.
    pub within_ms: Option<u32>,
    /// The message from which the limit runs. Default: the start of this step.
    pub of: Option<String>,
}

/// Needs this channel to have no new message for a time.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Quiet {
    pub quiet: String,
    pub for_ms: u32,
}

/// Matches the value at this path.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    pub check: String,
    /// Of a list, keeps the items that match this pattern.
    #[serde(rename = "where")]
    pub filter: Option<Value>,
    /// The pattern. `null` means absent.
    #[serde(deserialize_with = "Value::deserialize")]
    pub matches: Value,
}

/// Repeats these steps until they all succeed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Poll {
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
pub(super) struct Run {
    pub run: String,
    /// Its parameters. The step's `as` is one too.
    #[serde(default)]
    pub with: Map<String, Value>,
}

/// Plays the case's `includes`, each on a fresh implementation, and needs all their criteria met.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PlayIncludes {
    #[serde(rename = "play")]
    _play: Includes,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Includes {
    Includes,
}
