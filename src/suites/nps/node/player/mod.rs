//! The peer of a live NPS node: the scenario player with NPS's binding, and the handshake vectors as bytes.

mod binding;
mod functions;
mod grpc;
mod handshake;
mod identity;
mod native;
mod older_tls;
mod profile;
mod running;

use std::env;

pub use profile::{Profile, Role};
pub use running::{Command, Endpoints, keys_folder, write_keys};

use super::{L1_SCENARIO, L2_SCENARIO};
use crate::{
    Launch,
    implementation::{Answer, Implementation, Offer, Pace, Request},
    live::{ScenarioPlayer, Try},
    support::parse_input,
};

/// The argument that makes this program the reference node's launcher.
pub(crate) const REFERENCE_NODE: &str = "reference-node";
const HANDSHAKE: &str = "ncp-native-server-handshake";

/// The scenario files of L1, by name.
pub const L1_FILES: [(&str, &str); 5] = [
    ("vectors/node-l1/discovery.json", include_str!("../../../../../vectors/node-l1/discovery.json")),
    ("vectors/node-l1/inbox.json", include_str!("../../../../../vectors/node-l1/inbox.json")),
    ("vectors/node-l1/log.json", include_str!("../../../../../vectors/node-l1/log.json")),
    ("vectors/node-l1/native.json", include_str!("../../../../../vectors/node-l1/native.json")),
    ("vectors/node-l1/throughput.json", include_str!("../../../../../vectors/node-l1/throughput.json")),
];

/// The scenario files of L2, by name.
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
pub struct Player {
    scenarios: ScenarioPlayer,
    profile: Profile,
}

/// The implementation that `launch` hosts.
pub fn implementation(name: impl Into<String>, launch: Launch, profile: Profile) -> Player {
    let mut scenarios = ScenarioPlayer::new(name, L2_SCENARIO, binding::binding(), launch);
    scenarios.roles = profile.roles.iter().map(Role::to_string).collect();
    scenarios.time_multiplier = profile.time_multiplier;
    if let Some(depth) = profile.max_depth {
        scenarios
            .variables
            .extend(["MAX_DEPTH", "OTHER_MAX_DEPTH"].map(|name| (name.into(), depth.get().into())));
    }
    Player { scenarios, profile }
}

/// The schema of a scenario file.
pub fn schema() -> schemars::Schema {
    let mut schema = binding::binding().schema("NPS-Node-L2");
    let marker = &mut schema.ensure_object()["properties"]["scenarios"];
    *marker =
        serde_json::json!({"description": marker["description"], "enum": ["NPS-Node-L1", "NPS-Node-L2"]});
    schema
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
        let profile = node.table::<Profile>()?.filter(|profile| !profile.roles.is_empty());
        let profile = profile.ok_or("is a live node, and needs a `node` table that lists its `roles`")?;
        let running = match node.launch.arguments[..] {
            [] if profile.endpoints.is_empty() => {
                return Err("has a `node` table, but no `launcher` or `endpoints`".into());
            }
            [] => Some(running::running_node(node, &profile)?),
            _ if profile.is_of_running_node() => {
                return Err("has both a `launcher` and the settings of a running node; keep one".into());
            }
            _ => None,
        };
        let mut player = implementation(node.name, node.launch.clone(), profile);
        if let Some(running) = running {
            player.scenarios.variables.insert("IUT".into(), player.profile.nid.clone().into());
            player.scenarios.running = Some(running.into());
        }
        Ok(Box::new(player))
    }

    fn reference(&self) -> Option<Box<dyn Implementation>> {
        Some(Box::new(reference()))
    }

    fn node_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<Profile>()
    }
}

impl Player {
    fn handshake(&self, request: &Request<'_>) -> Try<Answer> {
        handshake::answer(&self.scenarios, parse_input(&request.input)?)
    }
}

impl Implementation for Player {
    fn name(&self) -> &str {
        &self.scenarios.name
    }

    fn offers(&self, operation: &str) -> Offer {
        match operation {
            HANDSHAKE if self.profile.roles.contains(&Role::NativeServer) => Offer::Unknown,
            L1_SCENARIO => Offer::Unknown,
            _ => self.scenarios.offers(operation),
        }
    }

    fn answer(&self, requests: &[Request<'_>]) -> Vec<Answer> {
        let answer = |request: &Request<'_>| match &*request.operation {
            HANDSHAKE => self.handshake(request).unwrap_or_else(|stop| self.scenarios.stopped(stop)),
            _ => self.scenarios.play(request),
        };
        requests.iter().map(answer).collect()
    }

    fn pace(&self) -> Pace {
        self.scenarios.pace()
    }
}
