//! The launcher's process, and our side of its protocol.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::{
    Player,
    stop::{Stop, Try, brief},
};
use crate::{
    implementation::process::{NoLine, Process},
    suites::nps::node::wire::{
        launcher::{Command, Reply, Role},
        loopback,
    },
};

/// How long after its sockets close a crashed launcher may take to be seen gone.
const CRASH_LAG: Duration = Duration::from_millis(100);

/// What the launcher gave for the endpoint `name`, unless it said why there is none.
///
/// The role is declared, so to say nothing of an endpoint is an error: a skip would let a slip pass.
pub(super) fn offered<'a>(name: &str, given: &'a Value) -> Try<&'a Value> {
    match given["unsupported"].as_str() {
        Some(why) => Err(Stop::Unsupported(why.into())),
        None if given.is_null() => Err(Stop::error(format_args!(
            r#"the launcher gave no `{name}` endpoint; for one that is lacking, give {{"unsupported": "why"}}"#
        ))),
        None => Ok(given),
    }
}

/// A running implementation.
pub(super) struct Host {
    process: Process,
    patience: Duration,
}

impl Host {
    /// Starts the implementation in `role`, and gives its endpoints, which are all on loopback.
    pub fn start(player: &Player, role: Role, config: Value) -> Try<(Self, Value)> {
        let process = Process::spawn(&player.launch)
            .map_err(|error| Stop::error(format_args!("the launcher did not start: {error}")))?;
        let mut host = Self { process, patience: player.patience() };
        let endpoints = host.ask(&Command::Start { role, config })?;
        for (name, endpoint) in endpoints.iter().filter(|(name, given)| offered(name, given).is_ok()) {
            loopback::address(&super::scope::as_text(endpoint)).map_err(|error| {
                host.blame(format_args!("gave a `{name}` that is refused: {}", brief(&error)))
            })?;
        }
        Ok((host, endpoints.into()))
    }

    pub fn ask(&mut self, command: &Command) -> Try<Map<String, Value>> {
        self.process.send(serde_json::to_string(command).map_err(Stop::error)?);
        let line = self.process.receive(Instant::now() + self.patience).map_err(|fault| self.blame(fault))?;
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

    /// Stops the implementation. It is an error if it has gone by itself, which a failure may hint at.
    pub fn stop(mut self, after_failure: bool) -> Try {
        let lag = if after_failure { CRASH_LAG } else { Duration::ZERO };
        match self.process.receive(Instant::now() + lag) {
            Err(NoLine::Silence) => {
                self.process.stop();
                Ok(())
            }
            Err(NoLine::Closed(Some(status))) => {
                Err(self.blame(format_args!("exited during the case ({status})")))
            }
            Err(fault) => Err(self.blame(fault)),
            Ok(line) => Err(self.blame(format_args!("wrote a line that answers nothing: {}", brief(&line)))),
        }
    }

    fn blame(&self, what: impl std::fmt::Display) -> Stop {
        let tail: String =
            self.process.stderr_tail().iter().map(|line| format!("\nstderr: {line}")).collect();
        Stop::error(format_args!("the launcher {what}{tail}"))
    }
}
