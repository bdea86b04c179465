//! The scenario player: the peer of a live implementation. It knows steps and transports, not cases.
//!
//! A scenario is a request like any other. Its output maps each criterion to `"met"`, or to what went
//! wrong, and the engine compares that with the file's expectation.

mod handshake;
mod host;
mod identity;
mod inbox;
mod pattern;
mod play;
mod profile;
mod scenario;
mod schema;
mod scope;
mod stop;
mod transport;

use std::{env, time::Duration};

pub use profile::{Profile, Role};
pub use schema::schema;

use self::{
    scenario::Scenario,
    stop::{Stop, Try},
};
use super::SCENARIO;
use crate::{
    Launch,
    implementation::{Answer, Implementation, Offer, Outcome, Pace, Request},
    support::parallel,
};

/// The argument that makes this program the reference node's launcher.
pub(crate) const REFERENCE_NODE: &str = "reference-node";
const HANDSHAKE: &str = "ncp-native-server-handshake";

/// The suite's own scenario files, by name.
pub const SUITE_FILES: [(&str, &str); 5] = [
    ("vectors/node-l2/aaas.json", include_str!("../../../../../vectors/node-l2/aaas.json")),
    ("vectors/node-l2/bridge.json", include_str!("../../../../../vectors/node-l2/bridge.json")),
    (
        "vectors/node-l2/high-availability.json",
        include_str!("../../../../../vectors/node-l2/high-availability.json"),
    ),
    ("vectors/node-l2/tls.json", include_str!("../../../../../vectors/node-l2/tls.json")),
    ("vectors/node-l2/topology.json", include_str!("../../../../../vectors/node-l2/topology.json")),
];

/// A live implementation, started afresh for each request.
#[derive(Debug)]
pub struct Player {
    name: String,
    launch: Launch,
    profile: Profile,
}

/// The implementation that `launch` hosts.
pub fn implementation(name: impl Into<String>, launch: Launch, profile: Profile) -> Player {
    Player { name: name.into(), launch, profile }
}

/// The reference node, in whichever shape a scenario requires.
///
/// It is the current program run again, which both `vecrun` and [`crate::Harness::run`] allow for.
pub fn reference() -> Player {
    let program = env::current_exe().map_or_else(|_| "vecrun".into(), |path| path.display().to_string());
    implementation("reference", Launch::program(vec![program, REFERENCE_NODE.into()]), Profile::reference())
}

/// What the engine is handed.
pub(super) struct NodePlayer;

impl crate::Player for NodePlayer {
    fn implementation(&self, node: &crate::Node<'_>) -> Result<Box<dyn Implementation>, String> {
        match node.table::<Profile>()?.filter(|profile| !profile.roles.is_empty()) {
            _ if node.launch.arguments.is_empty() => Err("has a `node` table, but no `launcher`".into()),
            Some(profile) => Ok(Box::new(implementation(node.name, node.launch.clone(), profile))),
            None => Err("has a `launcher`, and needs a `node` table that lists its `roles`".into()),
        }
    }

    fn reference(&self) -> Option<Box<dyn Implementation>> {
        Some(Box::new(reference()))
    }

    fn node_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<Profile>()
    }
}

impl Player {
    /// A duration of a scenario, stretched for a slow machine.
    fn scaled(&self, milliseconds: u32) -> Duration {
        Duration::from_millis(milliseconds.into()) * self.profile.time_multiplier.get().into()
    }

    /// The longest wait for anything on which the suite sets no limit.
    fn patience(&self) -> Duration {
        self.launch.timeout.min(Duration::from_secs(86_400)) * self.profile.time_multiplier.get().into()
    }

    fn play(&self, request: &Request<'_>) -> Try<Answer> {
        match &*request.operation {
            SCENARIO => {
                let scenario: Scenario = crate::support::parse_input(&request.input)?;
                if !self.profile.meets(scenario.requires) {
                    return Err(Stop::Unsupported(format!("the role {} is not declared", scenario.requires)));
                }
                play::answer(self, &scenario)
            }
            HANDSHAKE => handshake::answer(self, crate::support::parse_input(&request.input)?),
            other => Err(Stop::Unsupported(format!("a launcher does not offer {other}"))),
        }
    }
}

impl Implementation for Player {
    fn name(&self) -> &str {
        &self.name
    }

    fn offers(&self, operation: &str) -> Offer {
        match operation {
            SCENARIO => Offer::Unknown,
            HANDSHAKE if self.profile.roles.contains(&Role::NativeServer) => Offer::Unknown,
            _ => Offer::NotOffered,
        }
    }

    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer> {
        let answer = |request| self.play(request).unwrap_or_else(|stop| Outcome::from(stop).into());
        requests.iter().map(answer).collect()
    }

    fn pace(&self) -> Pace {
        // Cases mostly wait, but starting a launcher can keep a core busy.
        Pace { workers: (parallel::cores() * 3).min(24), batch: 1 }
    }
}
