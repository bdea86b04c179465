//! A live implementation, as the engine sees it.

use std::{collections::BTreeSet, fs::File, num::NonZeroU8, sync::Arc, time::Duration};

use serde_json::{Map, Value};

use super::{Binding, RunningNode, Stop, Try, play, scenario::Scenario};
use crate::{
    base::parallel,
    implementation::{Answer, Implementation, Launch, Offer, Outcome, Pace, Request},
    model::{Caveat, CaveatKind, operation},
};

/// Plays scenarios against the implementation that a launcher hosts, started afresh for each.
#[non_exhaustive]
pub struct ScenarioPlayer {
    /// The implementation's name.
    pub name: String,
    /// The operation whose requests are scenarios.
    pub operation: &'static str,
    /// What the protocol adds.
    pub binding: Arc<Binding>,
    /// How to start the launcher.
    pub launch: Launch,
    /// The roles that the implementation declares. They decide which cases apply.
    pub roles: BTreeSet<String>,
    /// Stretches every deadline and lifetime, for a slow machine.
    pub time_multiplier: NonZeroU8,
    /// Variables of every play. They replace a file's `names`.
    pub variables: Map<String, Value>,
    /// A node to play in place of starting the launcher, one case at a time.
    pub running: Option<Arc<RunningNode>>,
}

impl ScenarioPlayer {
    /// A player for an implementation that has declared no role yet.
    pub fn new(name: impl Into<String>, operation: &'static str, binding: Binding, launch: Launch) -> Self {
        Self {
            name: name.into(),
            operation,
            binding: Arc::new(binding),
            launch,
            roles: BTreeSet::new(),
            time_multiplier: NonZeroU8::MIN,
            variables: Map::new(),
            running: None,
        }
    }

    /// A duration of a scenario, stretched for a slow machine.
    pub fn scaled(&self, milliseconds: u32) -> Duration {
        Duration::from_millis(milliseconds.into()) * self.time_multiplier.get().into()
    }

    /// The longest wait for anything on which the scenario sets no limit.
    pub fn timeout(&self) -> Duration {
        // The cap keeps deadlines from overflowing.
        self.launch.timeout.min(Duration::from_secs(86_400)) * self.time_multiplier.get().into()
    }

    /// The answer to one scenario.
    pub fn play(&self, request: &Request<'_>) -> Answer {
        self.try_play(request).unwrap_or_else(|stop| self.stopped(stop))
    }

    /// The answer for a play that ended without a verdict.
    pub fn stopped(&self, stop: Stop) -> Answer {
        match stop {
            Stop::Declined(why) => {
                let caveats = vec![Caveat { kind: CaveatKind::Declined, text: why.clone() }];
                Answer { caveats, ..Outcome::NotOffered(why).into() }
            }
            // What the operator gives is written down, as the roles are, and so accounts for the skip.
            Stop::Unsupported(why) if self.running.is_some() => Outcome::NotOffered(why).into(),
            other => Outcome::from(other).into(),
        }
    }

    /// Keeps others from a running node until the result is dropped.
    pub fn take_turn(&self) -> Try<Option<File>> {
        self.running.as_deref().map(RunningNode::take_turn).transpose()
    }

    fn try_play(&self, request: &Request<'_>) -> Try<Answer> {
        let scenario: Scenario = operation::parse(&request.input)?;
        scenario.validate(&self.binding).map_err(Stop::Error)?;
        let declarations = self.binding.declarations(&scenario.requires);
        if !declarations.iter().any(|role| self.roles.contains(*role)) {
            return Ok(Outcome::NotOffered(format!(
                "the role {} is not declared",
                declarations.join(" or ")
            ))
            .into());
        }
        let _turn = self.take_turn()?;
        play::answer(self, &scenario)
    }
}

impl Implementation for ScenarioPlayer {
    fn name(&self) -> &str {
        &self.name
    }

    fn offers(&self, operation: &str) -> Offer {
        if operation == self.operation { Offer::Unknown } else { Offer::NotOffered }
    }

    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer> {
        requests.iter().map(|request| self.play(request)).collect()
    }

    fn pace(&self) -> Pace {
        if self.running.is_some() {
            return Pace { workers: 1, batch: 1 };
        }
        // Cases mostly wait, but starting a launcher can keep a core busy.
        Pace { workers: (parallel::cores() * 3).min(24), batch: 1 }
    }
}
