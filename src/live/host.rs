//! The launcher's process, and our side of its protocol.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    RunningNode, ScenarioPlayer, loopback,
    scope::as_text,
    stop::{Stop, Try, brief},
};
use crate::implementation::process::{NoLine, Process};

/// A line from a launcher.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Done. For `start`, this has the endpoints.
    Ok(Map<String, Value>),
    /// The implementation has no such role or operation.
    Unsupported(String),
    /// The launcher failed.
    Error(String),
}

/// How long after its sockets close the exit of a crashed launcher may take to show.
const CRASH_LAG: Duration = Duration::from_millis(100);

/// How long a launcher gets to leave by itself at the end of a case.
const GRACE: Duration = Duration::from_secs(1);

/// What the launcher gave for the endpoint `name`, unless it said why there is none.
///
/// An endpoint that it does not mention is an error. As a skip, a misspelt name would go unnoticed.
pub(super) fn offered<'a>(name: &str, given: &'a Value) -> Try<&'a Value> {
    match given["unsupported"].as_str() {
        Some(why) => Err(Stop::Unsupported(why.into())),
        None if given.is_null() => Err(Stop::error(format_args!(
            r#"the launcher gave no `{name}` endpoint; for one that is lacking, give {{"unsupported": "why"}}"#
        ))),
        None => Ok(given),
    }
}

/// The state in which a case needs the implementation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// With nothing left from an earlier start.
    Fresh,
    /// Started again, with the state that it had.
    Restart,
    /// As it is.
    Any,
}

enum Backend {
    Launcher(Process),
    Running(Arc<RunningNode>),
}

/// A running implementation.
pub struct Host {
    backend: Backend,
    timeout: Duration,
    pub(super) endpoints: Value,
}

impl Host {
    /// Starts the implementation in `role`. Its endpoints must all be on loopback.
    pub fn start(player: &ScenarioPlayer, role: &str, config: Value) -> Try<Self> {
        Self::start_in(Need::Fresh, player, role, config)
    }

    pub(super) fn start_in(need: Need, player: &ScenarioPlayer, role: &str, config: Value) -> Try<Self> {
        let timeout = player.timeout();
        if let Some(node) = &player.running {
            let endpoints = node.start(role, &config, need, timeout)?.into();
            return Ok(Self { backend: Backend::Running(node.clone()), timeout, endpoints });
        }
        let process = Process::spawn(&player.launch)
            .map_err(|error| Stop::error(format_args!("the launcher did not start: {error}")))?;
        let mut host = Self { backend: Backend::Launcher(process), timeout, endpoints: Value::Null };
        let endpoints = host.ask("start", [("role".into(), role.into()), ("config".into(), config)])?;
        for (name, endpoint) in endpoints.iter().filter(|(name, given)| offered(name, given).is_ok()) {
            loopback::address(&as_text(endpoint)).map_err(|error| {
                host.blame(format_args!("gave a `{name}` that is refused: {}", brief(&error)))
            })?;
        }
        Ok(Self { endpoints: endpoints.into(), ..host })
    }

    /// The endpoint of this name.
    pub fn endpoint(&self, name: &str) -> Try<String> {
        offered(name, &self.endpoints[name]).map(as_text)
    }

    pub(super) fn ask(
        &mut self,
        operation: &str,
        members: impl IntoIterator<Item = (String, Value)>,
    ) -> Try<Map<String, Value>> {
        // The members stay in the manual's order, for launchers that read lines with patterns.
        let members: Vec<_> = [("operation".to_owned(), operation.into())]
            .into_iter()
            .chain(members)
            .map(|(name, value)| format!("{}:{value}", json!(name)))
            .collect();
        let request = format!("{{{}}}", members.join(","));
        let line = match &mut self.backend {
            Backend::Running(node) => node.ask(operation, &request, self.timeout)?,
            Backend::Launcher(process) => {
                process.send(request);
                process.receive(Instant::now() + self.timeout).map_err(|fault| self.blame(fault))?
            }
        };
        match serde_json::from_str(&line) {
            Ok(Reply::Ok(members)) => Ok(members),
            Ok(Reply::Unsupported(why)) => Err(Stop::Unsupported(why)),
            Ok(Reply::Error(why)) => Err(self.blame(format_args!("failed: {why}"))),
            Err(_) => Err(self.blame(format_args!(
                "wrote a line that is not one of ok, unsupported and error: {}",
                brief(&line)
            ))),
        }
    }

    /// Stops the implementation. It is an error if the launcher has already exited. A failure may be the
    /// first sign of a crash, so `after_failure` waits a moment for that exit.
    pub fn stop(self, after_failure: bool) -> Try {
        self.end(if after_failure { CRASH_LAG } else { Duration::ZERO }, GRACE)
    }

    /// Stops the implementation, and gives it all the time that it needs to save its state.
    pub(super) fn shut_down(self) -> Try {
        let grace = self.timeout;
        self.end(Duration::ZERO, grace)
    }

    fn end(mut self, crash_lag: Duration, grace: Duration) -> Try {
        let Backend::Launcher(process) = &mut self.backend else { return Ok(()) };
        match process.receive(Instant::now() + crash_lag) {
            Err(NoLine::Silence) => {
                process.close_input();
                let deadline = Instant::now() + grace;
                while process.receive(deadline).is_ok() && Instant::now() < deadline {}
                Ok(())
            }
            Err(NoLine::Closed(Some(status))) => {
                Err(self.blame(format_args!("exited during the case ({status})")))
            }
            Err(fault) => Err(self.blame(fault)),
            Ok(line) => Err(self.blame(format_args!("wrote a line that answers nothing: {}", brief(&line)))),
        }
    }

    /// An error that names the launcher and shows its last output, or names the `control` command.
    fn blame(&self, what: impl std::fmt::Display) -> Stop {
        let Backend::Launcher(process) = &self.backend else {
            return Stop::error(format_args!("the `control` command {what}"));
        };
        let tail: String = process.stderr_tail().iter().map(|line| format!("\nstderr: {line}")).collect();
        Stop::error(format_args!("the launcher {what}{tail}"))
    }
}
