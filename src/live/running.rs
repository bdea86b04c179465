//! A node that is already running, and what its operator lets the player do with it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, Read, Seek, Write},
    net::{SocketAddr, TcpStream},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{
    MESSAGE_BYTES, Stop, Try,
    host::{Need, offered},
    lock::lock,
    loopback,
    scope::as_text,
    stop::brief,
};
use crate::{base::interrupt, implementation::Launch};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A node that the player neither starts nor stops. A case that needs more than is given here is skipped.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunningNode {
    /// Each role's endpoints, as a launcher would give them. They may be on `localhost`.
    pub endpoints: BTreeMap<String, Map<String, Value>>,
    /// Empties the node. It reads the `start` request.
    pub reset: Option<Launch>,
    /// Restarts the node and keeps its state. It reads the `start` request.
    pub restart: Option<Launch>,
    /// Reads any other request to a launcher, and writes the reply.
    pub control: Option<Launch>,
    /// The roles that keep nothing from one case to the next, and so can do without `reset`.
    pub stateless: BTreeSet<String>,
    /// Members of a `config` that are fixed in the node.
    pub settings: Map<String, Value>,
    /// Members of a `config` that need no check: `reset` applies them, or they are the same in every play.
    pub configurable: BTreeSet<String>,
    /// What to do about a missing setting, by its name, where the usual advice is wrong.
    pub advice: BTreeMap<String, String>,
    /// The fixed addresses at which the node expects mocks, by their names.
    pub mocks: BTreeMap<String, SocketAddr>,
    /// What every play's keys derive from.
    pub seed: Option<[u8; 16]>,
}

impl RunningNode {
    /// Waits until no other play, of this process or another, uses these endpoints.
    pub fn take_turn(&self) -> Try<File> {
        lock(&format!("node-{}", hex::encode(&Sha256::digest(json!(self.endpoints).to_string())[..8])))
    }

    /// Brings the node into the state that a `start` asks for, and gives the role's endpoints.
    pub(super) fn start(
        &self,
        role: &str,
        config: &Value,
        need: Need,
        timeout: Duration,
    ) -> Try<Map<String, Value>> {
        let keeps_state = !self.stateless.contains(role);
        let (name, command, is_needed) = match need {
            Need::Restart if keeps_state => ("restart", &self.restart, true),
            _ => ("reset", &self.reset, need == Need::Fresh && keeps_state),
        };
        let endpoints = self.endpoints.get(role).filter(|endpoints| !endpoints.is_empty());
        let mut missing = Vec::new();
        missing.extend(endpoints.is_none().then(|| format!("`endpoints` for the role {role}")));
        missing.extend((is_needed && command.is_none()).then(|| format!("a `{name}` command")));
        let wanted = config.as_object().into_iter().flatten();
        missing.extend(
            wanted
                .filter(|(name, value)| !self.has(name, value))
                .map(|(name, value)| self.missing_setting(name, value)),
        );
        let (Some(endpoints), []) = (endpoints, &missing[..]) else {
            return Err(Stop::Unsupported(format!("the running node needs {}", missing.join("; "))));
        };
        if let Some(command) = command {
            let request = json!({"operation": "start", "role": role, "config": config});
            run(name, command, &request.to_string(), timeout)?;
        }
        // After a command, the node may need time to listen again.
        let deadline = Instant::now() + if command.is_some() { timeout } else { Duration::ZERO };
        let reach = |(name, given): (&String, &Value)| match offered(name, given) {
            Ok(endpoint) => Ok((name.clone(), reach(name, &as_text(endpoint), deadline)?.into())),
            Err(_) => Ok((name.clone(), given.clone())),
        };
        endpoints.iter().map(reach).collect()
    }

    /// The reply to a request other than `start`.
    pub(super) fn ask(&self, operation: &str, request: &str, timeout: Duration) -> Try<String> {
        let lack =
            || Stop::Unsupported(format!("the running node needs a `control` command, for `{operation}`"));
        run("control", self.control.as_ref().ok_or_else(lack)?, request, timeout)
    }

    fn has(&self, name: &str, wanted: &Value) -> bool {
        let is_fixed_mock = || {
            let address = loopback::address(&as_text(wanted));
            address.is_ok_and(|address| self.mocks.values().any(|mock| *mock == address))
        };
        self.configurable.contains(name)
            || self.settings.get(name).map_or_else(is_fixed_mock, |has| covers(has, wanted))
    }

    /// How a skip names a setting that the node lacks, with what to do about it.
    fn missing_setting(&self, name: &str, wanted: &Value) -> String {
        match self.advice.get(name) {
            Some(advice) => advice.clone(),
            // A mock's port changes with each run, so the wanted value would be of no use.
            None if wanted.to_string().contains("127.0.0.1") => {
                format!(
                    "`{name}` to lead to a mock (fix its address in `mocks`, or list `{name}` in `configurable`)"
                )
            }
            None => format!("`{name}` = {} (in `settings`, or listed in `configurable`)", brief(wanted)),
        }
    }
}

/// Whether a setting is what a case wants. A table may have more entries.
fn covers(has: &Value, wanted: &Value) -> bool {
    match (has, wanted) {
        (Value::Object(has), Value::Object(wanted)) => {
            wanted.iter().all(|(name, entry)| has.get(name) == Some(entry))
        }
        _ => has == wanted,
    }
}

/// The endpoint with the IP address on which it accepts a connection.
fn reach(name: &str, endpoint: &str, deadline: Instant) -> Try<String> {
    let candidates = loopback::candidates(endpoint).map_err(Stop::error)?;
    loop {
        let accepting = candidates
            .iter()
            .find(|(_, address)| TcpStream::connect_timeout(address, Duration::from_secs(5)).is_ok());
        if let Some((literal, _)) = accepting {
            return Ok(literal.clone());
        } else if Instant::now() >= deadline || interrupt::is_requested() {
            return Err(Stop::error(format_args!(
                "nothing listens at the running node's `{name}`, {endpoint}"
            )));
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// Runs one of the operator's commands to its end, and gives its standard output.
fn run(name: &str, launch: &Launch, request: &str, timeout: Duration) -> Try<String> {
    let run = || {
        let (program, arguments) = launch.arguments.split_first().ok_or(io::Error::other("it is empty"))?;
        // Files and not pipes, which a node that the command leaves running would hold open.
        let (mut input, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        writeln!(input, "{request}")?;
        input.rewind()?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .envs(&launch.environment)
            .current_dir(launch.folder.as_deref().unwrap_or(".".as_ref()));
        // Such a node must outlive a Ctrl-C that is meant for us.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        let deadline = Instant::now() + timeout;
        loop {
            match child.try_wait()? {
                Some(status) if status.success() => return text(output),
                Some(status) => {
                    return Err(io::Error::other(format!(
                        "{status}\nstderr: {}",
                        brief(&text(errors)?.trim())
                    )));
                }
                None if Instant::now() < deadline && !interrupt::is_requested() => {
                    thread::sleep(POLL_INTERVAL)
                }
                None => {
                    return child
                        .kill()
                        .and(child.wait())
                        .and(Err(io::Error::other("it did not end in time")));
                }
            }
        }
    };
    run().map_err(|error| Stop::error(format_args!("the `{name}` command failed: {error}")))
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MESSAGE_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
