//! What `runner.toml` says of a node that is already running, and the keys that it is configured with.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Profile, Role,
    identity::{AUTHORITY, Identities},
};
use crate::{
    Invalid, Launch, Node,
    live::{RunningNode, loopback},
    support::read_text,
};

const SEED: &str = "seed";
const KEYS: &str = "keys.json";
const KEY_TABLES: [&str; 2] = ["member_keys", "trusted_issuers"];
const TLS_FILES: [&str; 3] = ["certificate", "private_key", "trust_anchor"];
/// Each role of a `start`, whether it keeps state from case to case, and its endpoints.
const ROLES: [(&str, bool, &[&str]); 8] = [
    ("anchor", true, &["nwp", "announce"]),
    ("registry", true, &["announce", "resolve"]),
    ("ingress", false, &["tls"]),
    ("bridge", false, &["mcp", "a2a", "agent_card", "grpc"]),
    ("service", false, &["nwp"]),
    ("worker", false, &["ncp"]),
    ("native-server", false, &["ncp"]),
    ("host", true, &["ncp", "inbox", "resolve", "announce", "anchors", "agents", "graph", "push"]),
];

/// A shell command, or a program and its arguments.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a shell command, or a list of a program and its arguments")]
pub enum Command {
    /// For the system's shell.
    Shell(String),
    /// Run without a shell.
    Program(Vec<String>),
}

impl Command {
    /// The command, with the folder and the environment of `settings`.
    pub(crate) fn launch(&self, settings: &Launch) -> Launch {
        let arguments = match self {
            Self::Shell(command) => Launch::shell(command).arguments,
            Self::Program(arguments) => arguments.clone(),
        };
        Launch { arguments, ..settings.clone() }
    }
}

/// An endpoint of every role that has one of its name, or one role's own endpoints.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an endpoint, or a table of one role's endpoints")]
pub enum Endpoints {
    /// Such as `http://localhost:17433` or `localhost:17443`.
    One(String),
    /// By name.
    OfRole(BTreeMap<String, String>),
}

/// The running node that `profile` describes.
pub(super) fn running_node(node: &Node<'_>, profile: &Profile) -> Result<RunningNode, String> {
    let nid = profile.nid.as_ref().ok_or("is a running node, and needs its `nid`")?;
    let mut running = RunningNode::default();
    let launch = |command: &Option<Command>| command.as_ref().map(|command| command.launch(&node.launch));
    (running.reset, running.restart, running.control) =
        (launch(&profile.reset), launch(&profile.restart), launch(&profile.control));
    running.endpoints = endpoints(profile)?;
    if running.reset.is_none() && !profile.configurable.is_empty() {
        return Err("has `configurable` settings, but no `reset` command to apply them".into());
    }
    running.stateless =
        ROLES.iter().filter(|(_, keeps_state, _)| !keeps_state).map(|role| role.0.into()).collect();
    running.configurable = profile.configurable.clone();
    running.configurable.insert("state_dir".into());
    running.settings = profile.settings.clone();
    running.settings.insert("nid".into(), json!(nid));
    if let Some(depth) = profile.max_depth {
        running.settings.insert("max_depth".into(), depth.get().into());
    }
    for (name, address) in &profile.mocks {
        let candidates =
            loopback::candidates(address).map_err(|error| format!("has a wrong mock `{name}`: {error}"))?;
        running.mocks.insert(name.clone(), candidates[0].1);
    }
    let folder = keys_folder(node, profile);
    let unreadable = |error| format!("has keys in {} that cannot be read: {error}", folder.display());
    running.seed = read_seed(&folder).map_err(unreadable)?;
    if running.seed.is_some() {
        running.settings.extend(read_keys(&folder).map_err(unreadable)?);
        running.configurable.extend(TLS_FILES.map(String::from));
    }
    for name in KEY_TABLES.into_iter().chain(TLS_FILES) {
        running.advice.insert(name.into(), format!("the `{name}` that `vecrun node-keys` writes"));
    }
    Ok(running)
}

fn endpoints(profile: &Profile) -> Result<BTreeMap<String, Map<String, Value>>, String> {
    let mut roles = BTreeMap::<String, Map<String, Value>>::new();
    let shared = profile.endpoints.iter().filter_map(|(name, given)| match given {
        Endpoints::One(endpoint) => Some((None, name, endpoint)),
        Endpoints::OfRole(_) => None,
    });
    let own = profile.endpoints.iter().flat_map(|(role, given)| match given {
        Endpoints::One(_) => Vec::new(),
        Endpoints::OfRole(all) => all.iter().map(|(name, endpoint)| (Some(role), name, endpoint)).collect(),
    });
    // A role's own come last, and so replace the shared ones.
    for (owner, name, endpoint) in shared.chain(own) {
        let place = owner.map_or(name.clone(), |role| format!("{role}.{name}"));
        loopback::candidates(endpoint).map_err(|error| format!("has a wrong endpoint `{place}`: {error}"))?;
        let is_owner =
            |role: &str| owner.is_none_or(|owner| owner == role || (role == "anchor" && is_shape(owner)));
        let users: Vec<_> = ROLES
            .iter()
            .filter(|(role, _, names)| is_owner(role) && names.contains(&name.as_str()))
            .collect();
        if users.is_empty() {
            let known: Vec<_> =
                ROLES.iter().map(|(role, _, names)| format!("{role} has {}", names.join(", "))).collect();
            return Err(format!("has the endpoint `{place}`, which no role has: {}", known.join("; ")));
        }
        for (role, ..) in users {
            roles
                .entry((*role).into())
                .or_default()
                .insert(name.clone(), endpoint.trim_end_matches('/').into());
        }
    }
    for (role, _, names) in ROLES {
        let Some(given) = roles.get_mut(role) else { continue };
        for name in names {
            given.entry(*name).or_insert_with(
                || json!({"unsupported": format!("the running node needs the endpoint `{name}`")}),
            );
        }
    }
    Ok(roles)
}

/// Whether `role` is how a profile declares the role `anchor`.
fn is_shape(role: &str) -> bool {
    [Role::SingleAnchor, Role::MultiAnchor].iter().any(|shape| shape.to_string() == role)
}

/// Where a running node's keys are kept.
pub fn keys_folder(node: &Node<'_>, profile: &Profile) -> PathBuf {
    node.root.join(profile.keys.as_deref().unwrap_or("vecrun-keys".as_ref()))
}

fn read_seed(folder: &Path) -> Result<Option<[u8; 16]>, Invalid> {
    let text = match read_text(&folder.join(SEED)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    let mut seed = [0; 16];
    hex::decode_to_slice(text.trim(), &mut seed)
        .map_err(|_| Invalid::new("`seed` is not 32 hex characters"))?;
    Ok(Some(seed))
}

fn read_keys(folder: &Path) -> Result<Map<String, Value>, Invalid> {
    let wrong = |error: &dyn std::fmt::Display| Invalid::new(format!("{KEYS}: {error}"));
    let text = read_text(&folder.join(KEYS)).map_err(|error| wrong(&error))?;
    let mut keys: Map<String, Value> = serde_json::from_str(&text).map_err(|error| wrong(&error))?;
    keys.retain(|name, _| KEY_TABLES.contains(&name.as_str()));
    Ok(keys)
}

/// Writes into `folder` what a running node must trust: the keys of `members`, of the issuer, and for TLS.
/// Keys that are there already stay the same.
pub fn write_keys(folder: &Path, members: impl IntoIterator<Item = String>) -> Result<(), Invalid> {
    let known = read_seed(folder)?;
    if known.is_none() && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Invalid::new("the folder holds other files; name an empty one as `keys`"));
    }
    let seed = known.unwrap_or_else(|| uuid::Uuid::new_v4().into_bytes());
    let identities = Identities::from_seed(seed);
    let keys = json!({
        "member_keys": identities.public_keys(members)?,
        "trusted_issuers": identities.public_keys([AUTHORITY.to_owned()])?,
    });
    fs::create_dir_all(folder)?;
    if known.is_none() {
        // Whoever has the seed is trusted by the node.
        fs::write(folder.join(".gitignore"), "*\n")?;
        create_private(&folder.join(SEED))?.write_all(format!("{}\n", hex::encode(seed)).as_bytes())?;
    }
    if !TLS_FILES.iter().all(|name| folder.join(name).with_extension("pem").exists()) {
        create_private(&folder.join("private_key.pem"))?;
        identities.write_server_files(folder)?;
    }
    Ok(fs::write(folder.join(KEYS), format!("{keys:#}\n"))?)
}

fn create_private(path: &Path) -> io::Result<fs::File> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}
