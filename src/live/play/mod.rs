//! Taking a scenario's steps.

mod assertions;
mod control_flow;
mod exchanges;
mod follow;
mod reserve_port;
mod score;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock, mpsc},
    time::Duration,
};

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tokio::{
    runtime::{Builder, Runtime},
    sync::watch,
};

use self::exchanges::{Channel, timed};
pub use self::exchanges::{Encode, Outgoing};
pub(super) use self::{
    control_flow::{Decline, Let, Pace},
    follow::Follow,
    reserve_port::ReservePort,
    score::answer,
};
use super::{
    ScenarioPlayer,
    host::{Host, Need, offered},
    inbox::{Inbox, clock_ms},
    scenario::{self, Action, Included, Scenario, Start, Step},
    scope::{Scope, as_text},
    stop::{Stop, Try},
};
use crate::{
    base::interrupt,
    model::{Caveat, CaveatKind},
};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// How many steps one play may take, counting each round of a poll.
const MOST_STEPS: usize = 100_000;
/// The longest wait for a message once the case has failed. Later criteria often wait in vain, one after
/// another, and can no longer change the verdict.
const TIMEOUT_AFTER_FAILURE_MS: u32 = 2000;

/// A runtime for one play. Dropping it ends every connection and mock.
pub fn runtime() -> Try<Runtime> {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(Stop::error)
}

/// One play of a scenario, as a [`Transport`](super::Transport) sees it.
// The fields are dropped in this order, so nothing outlives the folder.
pub struct Play<'a> {
    player: &'a ScenarioPlayer,
    scenario: &'a Scenario,
    includes: &'a [Included],
    scope: Scope,
    host: Option<Host>,
    channels: BTreeMap<String, Channel>,
    /// Every response, event and frame that the implementation answered with.
    received: Inbox,
    released: watch::Sender<BTreeSet<String>>,
    caveats: mpsc::Sender<Caveat>,
    /// What the step that failed last has to show.
    evidence: Vec<String>,
    mock_error: Arc<OnceLock<String>>,
    has_started: bool,
    has_failed: bool,
    depth: usize,
    steps_taken: usize,
    /// How many steps have succeeded whose failure would have counted.
    judgements: usize,
    runtime: Runtime,
    folder: TempDir,
}

impl<'a> Play<'a> {
    fn new(
        player: &'a ScenarioPlayer,
        scenario: &'a Scenario,
        includes: &'a [Included],
        caveats: mpsc::Sender<Caveat>,
    ) -> Try<Self> {
        let folder = TempDir::with_prefix("vecrun-").map_err(Stop::error)?;
        let mut scope = Scope::new(player.binding.clone(), player.time_multiplier.get());
        scope.seed = player.running.as_ref().and_then(|node| node.seed).unwrap_or(scope.seed);
        scope.set("state_dir", new_state_dir(&folder)?);
        (player.binding.prepare)(&mut scope, folder.path())?;
        for (name, value) in scenario.names.iter().chain(&player.variables) {
            scope.set(name, value.clone());
        }
        Ok(Self {
            player,
            scenario,
            includes,
            scope,
            host: None,
            channels: BTreeMap::new(),
            received: Inbox::default(),
            released: watch::Sender::default(),
            caveats,
            evidence: Vec::new(),
            mock_error: Arc::default(),
            has_started: false,
            has_failed: false,
            depth: 0,
            steps_taken: 0,
            judgements: 0,
            runtime: runtime()?,
            folder,
        })
    }

    /// The variables, for a step's templates.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    fn timeout(&self) -> Duration {
        let timeout = self.player.timeout();
        if self.has_failed { timeout.min(self.player.scaled(TIMEOUT_AFTER_FAILURE_MS)) } else { timeout }
    }

    fn take(&mut self, step: &Step) -> Try {
        let common = &step.common;
        self.steps_taken += 1;
        self.evidence.clear();
        if interrupt::is_requested() {
            return Err(Stop::error(interrupt::REASON));
        } else if self.steps_taken > MOST_STEPS {
            return Err(Stop::error(format_args!("the play takes more than {MOST_STEPS} steps")));
        } else if common.criterion.is_some()
            && (self.depth > 0
                || step.may_fail_freely()
                || common.if_offered.is_some()
                || common.if_given.is_some())
        {
            return Err(Stop::error(
                "a `criterion` belongs on a case's own step, without `warning`, `give_up_ms` or a condition",
            ));
        }
        if let Some(endpoint) = &common.if_offered
            && !self.is_offered(endpoint)?
        {
            let why = format!("a step was left out, for want of the `{endpoint}` endpoint");
            self.caveat(CaveatKind::LeftOut, why);
            return Ok(());
        }
        if let Some(endpoint) = &common.if_given
            && offered(endpoint, &self.scope.get("endpoints")?[endpoint]).is_err()
        {
            return Ok(());
        }
        let name = common.name.as_deref().map(|name| self.scope.text(name)).transpose()?;
        if let Some(name) = &name {
            // If the step fails, later ones must not judge an earlier result in its place.
            self.scope.unset(name);
        }
        let judgements = self.judgements;
        match (self.act(&step.action, name.as_deref()), &common.warning) {
            (Err(Stop::Unsupported(why)), _) if common.optional => {
                self.caveat(CaveatKind::LeftOut, format!("a step was left out: {why}"));
                return Ok(());
            }
            (Err(stop), Some(warning)) if !stop.is_fatal() => {
                self.caveat(CaveatKind::Warning, warning.clone())
            }
            (result, _) => result?,
        }
        if step.may_fail_freely() {
            self.judgements = judgements;
        } else if step.action.judges() {
            self.judgements += 1;
        }
        Ok(())
    }

    fn is_offered(&self, endpoint: &str) -> Try<bool> {
        match offered(endpoint, &self.scope.get("endpoints")?[endpoint]) {
            Err(Stop::Unsupported(_)) => Ok(false),
            given => given.map(|_| true),
        }
    }

    fn act(&mut self, action: &Action, name: Option<&str>) -> Try {
        match action {
            Action::Start(start) => self.start(start),
            Action::Control(control) => self.control(&control.control, name),
            Action::Listen(listen) => self.listen(listen),
            Action::Release(release) => {
                self.released.send_modify(|released| released.extend([release.release.clone()]));
                Ok(())
            }
            Action::Call(call) => self.call(call, name),
            Action::Stream(stream) => self.stream(stream, name),
            Action::Transport(members) => {
                let transport = scenario::transport(&self.player.binding, members).map_err(Stop::Error)?;
                transport.take(self, name)?;
                self.judgements += usize::from(transport.judges());
                Ok(())
            }
            Action::Send(send) => self.send(send, name),
            Action::Close(close) => {
                self.channel(&self.scope.text(&close.close)?).map(|channel| channel.close())
            }
            Action::Receive(receive) => self.receive(receive, name),
            Action::Quiet(quiet) => self.quiet(quiet),
            Action::Check(check) => self.check(check, name),
            Action::Wait(wait) => self.wait(wait),
            Action::Poll(poll) => self.poll(poll),
            Action::Each(each) => self.each(each, name),
            Action::Run(run) => self.run(run, name),
            Action::Play(_) => self.play_includes(),
        }
    }

    fn start(&mut self, start: &Start) -> Try {
        if start.fresh {
            self.scope.set("state_dir", new_state_dir(&self.folder)?);
        }
        let config = self.scope.expand(&start.config)?;
        let need = match self.host.take_if(|_| !start.fresh) {
            Some(earlier) => earlier.shut_down().map(|()| Need::Restart)?,
            None if start.any_state => Need::Any,
            None => Need::Fresh,
        };
        self.stop_host(false)?;
        let host = Host::start_in(need, self.player, &start.start, config)?;
        self.scope.set("endpoints", host.endpoints.clone());
        self.host = Some(host);
        self.has_started = true;
        Ok(())
    }

    fn stop_host(&mut self, after_failure: bool) -> Try {
        self.host.take().map_or(Ok(()), |host| host.stop(after_failure))
    }

    fn control(&mut self, command: &Value, name: Option<&str>) -> Try {
        let mut members: Map<String, Value> = self.scope.typed(command)?;
        let operation = as_text(&members.remove("operation").unwrap_or_default());
        self.player.binding.check_control(&operation, &members)?;
        let host = self.host.as_mut().ok_or_else(|| Stop::error("`control` comes before `start`"))?;
        let (request, sent_ms) =
            (json!({"line": format!("launcher: {operation}"), "body": members}), clock_ms());
        let reply = host.ask(&operation, members)?;
        self.keep(name, timed(json!({"content": reply, "request": request, "at_ms": clock_ms()}), sent_ms));
        Ok(())
    }

    fn keep(&mut self, name: Option<&str>, value: Value) {
        if let Some(name) = name {
            self.scope.set(name, value);
        }
    }

    fn caveat(&self, kind: CaveatKind, text: String) {
        self.caveats.send(Caveat { kind, text }).ok();
    }
}

/// An empty folder within the play's.
fn new_state_dir(folder: &TempDir) -> Try<Value> {
    let state = TempDir::with_prefix_in("state-", folder).map_err(Stop::error)?;
    serde_json::to_value(state.keep()).map_err(Stop::error)
}
