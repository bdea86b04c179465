//! Scenarios as they are written. `docs/reference/scenarios.md` explains templates and patterns.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{Binding, Transport, binding::one_of, pattern};
use crate::json::present;

/// A request's input, as the suite's layout puts it together.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    #[serde(default)]
    pub names: Map<String, Value>,
    #[serde(default)]
    pub routines: BTreeMap<String, Routine>,
    pub requires: String,
    #[serde(default)]
    pub binding: Vec<String>,
    #[serde(default)]
    pub self_reported: Vec<String>,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub includes: Vec<Included>,
}

impl Scenario {
    /// Checks every step, before any is taken.
    pub fn validate(&self, binding: &Binding) -> Result<(), String> {
        one_of("role", &self.requires, binding.requirements())?;
        for (name, routine) in &self.routines {
            validate(binding, &format!("routines/{name}/steps"), &routine.steps)?;
        }
        validate(binding, "steps", &self.steps)?;
        self.includes
            .iter()
            .try_for_each(|case| validate(binding, &format!("{}: steps", case.name), &case.steps))
    }
}

pub(super) fn validate(binding: &Binding, place: &str, steps: &[Step]) -> Result<(), String> {
    steps.iter().enumerate().try_for_each(|(position, step)| {
        step.action.validate(binding).map_err(|why| format!("{place}/{position}: {why}"))
    })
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
    /// The acceptance criterion that fails if this step does. Only on a case's own steps, and those of
    /// its own `each`.
    pub criterion: Option<String>,
    /// What to note in the report if this step fails, which then decides nothing.
    pub warning: Option<String>,
    /// An endpoint without which the step is left out.
    pub if_offered: Option<String>,
    /// An endpoint that the launcher need not give here. Without it, the step has nothing to check.
    pub if_given: Option<String>,
    /// Whether the rest of the step is left out, and the play goes on, if the launcher answers `unsupported`.
    #[serde(default)]
    pub optional: bool,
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
    Send(SendMessage),
    Close(Close),
    Receive(Receive),
    Quiet(Quiet),
    Check(Check),
    Wait(Wait),
    Poll(Poll),
    Each(Each),
    Run(Run),
    Play(PlayIncludes),
    /// The members of a step that the binding adds.
    #[schemars(skip)]
    Transport(Map<String, Value>),
}

impl Action {
    /// Whether this can fail by what the implementation does, leaving aside any steps within it.
    pub fn judges(&self) -> bool {
        // Opening a channel only begins an exchange, which later steps judge.
        matches!(
            self,
            Self::Call(Call { background: false, .. })
                | Self::Receive(_)
                | Self::Quiet(_)
                | Self::Check(_)
                | Self::Play(_)
        )
    }

    /// Refuses what would otherwise be ignored, perhaps only on the day when it matters.
    fn validate(&self, binding: &Binding) -> Result<(), String> {
        let patterns = match self {
            Self::Start(start) => {
                return one_of("role", &start.start, binding.roles.iter().map(|role| role.0));
            }
            Self::Call(call) if call.raw.is_some() && (call.body.is_some() || call.encoding.is_some()) => {
                return Err("`raw` takes the place of `body` and `encoding`".into());
            }
            Self::Transport(members) => return transport(binding, members).map(drop),
            Self::Receive(Receive { of: Some(_), within_ms: None, after_ms: None, .. }) => {
                return Err("`of` needs `within_ms` or `after_ms`".into());
            }
            Self::Poll(Poll { extra_ms: 1.., give_up_ms: Some(_), .. }) => {
                return Err("`extra_ms` has no effect beside `give_up_ms`".into());
            }
            Self::Poll(poll) => return validate(binding, "poll", &poll.poll),
            Self::Each(each) => return validate(binding, "steps", &each.steps),
            Self::Quiet(Quiet { for_ms: 0, .. }) => return Err("a `for_ms` of 0 checks nothing".into()),
            Self::Receive(receive) => receive.filter.iter().chain(&receive.matches).collect(),
            Self::Check(check) => check.filter.iter().chain([&check.matches]).collect(),
            Self::Stream(stream) => stream.ignore.iter().collect(),
            Self::Listen(listen) => {
                let protocols = [HTTP].into_iter().chain(binding.mocks.iter().map(|mock| mock.0));
                one_of("protocol", listen.protocol.as_deref().unwrap_or(HTTP), protocols)?;
                listen.routes.iter().map(|route| &route.when).collect()
            }
            _ => Vec::new(),
        };
        patterns.into_iter().try_for_each(|pattern| pattern::validate(binding, pattern))
    }
}

impl Step {
    /// The `each` that this is, if its steps count as the case's own and so may have criteria.
    pub fn own_loop(&self) -> Option<&Each> {
        let Common {
            criterion: None, warning: None, if_offered: None, if_given: None, optional: false, ..
        } = self.common
        else {
            return None;
        };
        let Action::Each(each) = &self.action else { return None };
        Some(each)
    }

    /// Whether the play goes on as if this step had succeeded, when it has not.
    pub fn may_fail_freely(&self) -> bool {
        self.common.warning.is_some() || matches!(self.action, Action::Poll(Poll { give_up_ms: Some(_), .. }))
    }
}

/// The protocol of a mock that names none.
pub(super) const HTTP: &str = "http";

type Parser = fn(Map<String, Value>) -> Result<Action, String>;

/// The member that says what kind a step is. serde's untagged enums would not say what is wrong with one.
const VERBS: [(&str, Parser); 16] = [
    ("start", |step| parse(step).map(Action::Start)),
    ("control", |step| parse(step).map(Action::Control)),
    ("listen", |step| parse(step).map(Action::Listen)),
    ("release", |step| parse(step).map(Action::Release)),
    ("call", |step| parse(step).map(Action::Call)),
    ("stream", |step| parse(step).map(Action::Stream)),
    ("send", |step| parse(step).map(Action::Send)),
    ("close", |step| parse(step).map(Action::Close)),
    ("receive", |step| parse(step).map(Action::Receive)),
    ("quiet", |step| parse(step).map(Action::Quiet)),
    ("check", |step| parse(step).map(Action::Check)),
    ("wait_ms", |step| parse(step).map(Action::Wait)),
    ("poll", |step| parse(step).map(Action::Poll)),
    ("each", |step| parse(step).map(Action::Each)),
    ("run", |step| parse(step).map(Action::Run)),
    ("play", |step| parse(step).map(Action::Play)),
];

impl TryFrom<Map<String, Value>> for Step {
    type Error = String;

    fn try_from(mut step: Map<String, Value>) -> Result<Self, String> {
        let common = ["criterion", "warning", "if_offered", "if_given", "optional", "as"]
            .iter()
            .filter_map(|name| step.remove_entry(*name));
        let common = parse(common.collect())?;
        let action = match VERBS.iter().find(|(verb, _)| step.contains_key(*verb)) {
            Some((verb, parse)) => parse(step).map_err(|why| format!("in a `{verb}` step: {why}"))?,
            None => Action::Transport(step),
        };
        Ok(Self { common, action })
    }
}

/// Reads a step that is not one of the player's own.
pub(super) fn transport(binding: &Binding, step: &Map<String, Value>) -> Result<Box<dyn Transport>, String> {
    let Some(verb) = binding.verbs.iter().find(|verb| step.contains_key(verb.name)) else {
        let verbs = VERBS.iter().map(|(verb, _)| *verb).chain(binding.verbs.iter().map(|verb| verb.name));
        return Err(format!("a step needs one of: {}", verbs.collect::<Vec<_>>().join(", ")));
    };
    (verb.parse)(step.clone()).map_err(|why| format!("in a `{}` step: {why}", verb.name))
}

pub(super) fn parse<T: DeserializeOwned>(members: Map<String, Value>) -> Result<T, String> {
    serde_json::from_value(members.into()).map_err(|error| error.to_string())
}

/// Starts the launcher, after stopping any earlier one, and sets `endpoints`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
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
pub(super) struct Control {
    pub control: Value,
}

/// Hosts a mock, as a channel of this name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Listen {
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
pub(super) struct Route {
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
pub(super) struct Reply {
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
pub(super) struct Release {
    pub release: String,
}

/// Makes an HTTP request to this URL and waits for the response.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Call {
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
pub(super) struct Stream {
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
pub(super) struct SendMessage {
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
    /// The time before which it must not arrive.
    pub after_ms: Option<u32>,
    /// The request or message from which those times run. Default: the start of this step.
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

/// Lets this time pass, as a specification may require.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Wait {
    pub wait_ms: u32,
    /// The message from whose arrival it runs. Default: the start of this step.
    pub of: Option<String>,
}

/// Takes `steps` once for each item of this list, with the item as the variable that `as` names.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Each {
    pub each: Value,
    pub steps: Vec<Step>,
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
