//! What an implementation declares about itself in `runner.toml`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    num::NonZeroU8,
    path::PathBuf,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Command, Endpoints};

/// The `[implementations.NAME.node]` table.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// The roles that the implementation plays. They decide which cases apply.
    pub roles: BTreeSet<Role>,
    /// Stretches every deadline and lifetime, for a slow machine.
    pub time_multiplier: NonZeroU8,
    /// The greatest `topology.depth` that its Anchor serves, if that is documented and cannot be set to 3.
    pub max_depth: Option<NonZeroU8>,
    /// The implementation's name in the manifest. Default: its name in `runner.toml`.
    pub name: Option<String>,
    /// Its version. `vecrun certify` needs this.
    pub version: Option<String>,
    /// Its root NID. `vecrun certify` needs this.
    pub nid: Option<String>,
    /// Why it does without `TC-N2-AaaS-06` or `TC-N2-AaaS-07`, by that id. The manifest has the case as `na`.
    pub exceptions: BTreeMap<String, String>,
    /// The loopback endpoints of a node that is already running, in place of a `launcher`.
    pub endpoints: BTreeMap<String, Endpoints>,
    /// Empties the running node before each case. It reads the `start` request.
    pub reset: Option<Command>,
    /// Restarts the running node, and keeps its state. It reads the `start` request.
    pub restart: Option<Command>,
    /// Reads any other request of the launcher protocol, and writes the reply.
    pub control: Option<Command>,
    /// Members of the binding's `config` that the running node has for good.
    pub settings: Map<String, Value>,
    /// Members of the binding's `config` that `reset` applies.
    pub configurable: BTreeSet<String>,
    /// The loopback addresses at which the running node expects vecrun's mocks, by their names.
    pub mocks: BTreeMap<String, String>,
    /// The folder of `vecrun node-keys`. Default: `vecrun-keys`.
    pub keys: Option<PathBuf>,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            roles: BTreeSet::new(),
            time_multiplier: NonZeroU8::MIN,
            max_depth: None,
            name: None,
            version: None,
            nid: None,
            exceptions: BTreeMap::new(),
            endpoints: BTreeMap::new(),
            reset: None,
            restart: None,
            control: None,
            settings: Map::new(),
            configurable: BTreeSet::new(),
            mocks: BTreeMap::new(),
            keys: None,
        }
    }
}

impl Profile {
    /// Whether it has any key that is only for a running node.
    pub(super) fn is_of_running_node(&self) -> bool {
        !self.endpoints.is_empty()
            || !self.settings.is_empty()
            || !self.configurable.is_empty()
            || !self.mocks.is_empty()
            || self.keys.is_some()
            || [&self.reset, &self.restart, &self.control].into_iter().any(Option::is_some)
    }

    /// The reference node's, with both shapes of Anchor.
    pub fn reference() -> Self {
        use Role::*;
        Self {
            roles: [
                SingleAnchor,
                MultiAnchor,
                Registry,
                Ingress,
                Bridge,
                Service,
                Worker,
                NativeServer,
                Host,
            ]
            .into(),
            name: Some("vecrun-reference-node".into()),
            version: Some(env!("CARGO_PKG_VERSION").into()),
            nid: Some("urn:nps:node:vecrun.test:reference".into()),
            ..Self::default()
        }
    }
}

/// A part that an implementation can play.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The only Anchor of its cluster.
    SingleAnchor,
    /// One of several Anchors, with failover.
    MultiAnchor,
    /// An NDP Registry.
    Registry,
    /// A terminator of NCP over TLS.
    Ingress,
    /// An inbound Bridge for MCP, A2A and gRPC.
    Bridge,
    /// An Action service with a NOP orchestrator.
    Service,
    /// A sender of AlignStream frames.
    Worker,
    /// A native-mode NCP server, for the handshake vectors.
    NativeServer,
    /// A daemon that hosts agents, for NPS-Node-L1.
    Host,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
