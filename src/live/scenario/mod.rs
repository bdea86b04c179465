//! Scenarios as they are written. `docs/reference/scenarios.md` explains templates and patterns.

mod actions;
mod validation;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

pub(super) use self::{actions::*, validation::validate};
use super::{Binding, Transport};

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

/// Another case of the file, for a `play` step.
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
