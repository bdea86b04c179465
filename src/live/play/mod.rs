//! Playing a scenario's steps in order, and keeping the score of its criteria.

mod assertions;
mod exchanges;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, mem,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tokio::{
    runtime::{Builder, Runtime},
    sync::watch,
};

use self::exchanges::Channel;
pub use self::exchanges::{Encode, Outgoing};
use super::{
    ScenarioPlayer,
    host::{Host, offered},
    inbox::{Inbox, clock_ms},
    scenario::{self, Action, Included, Poll, Run, Scenario, Start, Step},
    scope::{Scope, as_text},
    stop::{Stop, Try},
};
use crate::{
    base::{interrupt, parallel},
    implementation::{Answer, Outcome},
};

const MET: &str = "met";
/// These begin the lines of a failure that show the exchange.
const SENT: char = '→';
const RECEIVED: char = '←';
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// How deep routines and polls may nest.
const MOST_DEPTH: usize = 16;
/// How many steps one play may take, counting each round of a poll.
const MOST_STEPS: usize = 100_000;
/// How many included cases are played at once.
const INCLUDED_AT_ONCE: usize = 3;

/// Each criterion, with the first thing that went wrong with it.
type Score = BTreeMap<String, Option<Stop>>;

pub(super) fn answer(player: &ScenarioPlayer, scenario: &Scenario) -> Try<Answer> {
    let (notes, noted) = mpsc::channel();
    let score = Play::new(player, scenario, &scenario.includes, notes)?.score(&scenario.steps)?;
    let binding = (!scenario.binding.is_empty()).then(|| format!("binding: {}", scenario.binding.join("; ")));
    let mut notes: Vec<_> = binding.into_iter().chain(noted.try_iter().collect::<BTreeSet<_>>()).collect();
    let mut output = json!({});
    let mut shown = BTreeSet::new();
    for (criterion, stop) in score {
        let text = stop.map_or(MET.into(), |stop| stop.to_string());
        // The exchange is JSON, which is hard to read once it is quoted as a string of the output.
        let (exchange, why): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with([SENT, RECEIVED]));
        if shown.insert(exchange.concat()) {
            notes.extend(exchange.iter().map(|line| format!("{criterion} {line}")));
        }
        output[criterion] = why.join("; ").into();
    }
    Ok(Answer { notes, ..Outcome::Output(output.to_string()).into() })
}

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
    notes: mpsc::Sender<String>,
    depth: usize,
    steps_taken: usize,
    /// How many steps have succeeded whose failure would have counted.
    judgements: usize,
    runtime: Runtime,
    _folder: TempDir,
}

impl<'a> Play<'a> {
    fn new(
        player: &'a ScenarioPlayer,
        scenario: &'a Scenario,
        includes: &'a [Included],
        notes: mpsc::Sender<String>,
    ) -> Try<Self> {
        let folder = TempDir::with_prefix("vecrun-").map_err(Stop::error)?;
        let state = folder.path().join("state");
        fs::create_dir(&state).map_err(Stop::error)?;
        let mut scope = Scope::new(player.binding.clone(), player.time_multiplier.get());
        scope.set("state_dir", serde_json::to_value(state).map_err(Stop::error)?);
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
            notes,
            depth: 0,
            steps_taken: 0,
            judgements: 0,
            runtime: runtime()?,
            _folder: folder,
        })
    }

    /// The variables, for a step's templates.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// After a criterion fails the play goes on, so that the others are judged. Any other failure ends it.
    fn score(mut self, steps: &[Step]) -> Try<Score> {
        if steps.last().is_none_or(|step| step.common.criterion.is_none()) {
            return Err(Stop::error("the last step needs a `criterion`, or its failure would go unseen"));
        }
        let mut score = Score::new();
        let mut ended: Option<Stop> = None;
        let mut judged = BTreeSet::new();
        for (position, step) in steps.iter().enumerate() {
            let judgements = self.judgements;
            let stop = ended.clone().or_else(|| self.take(step).err());
            judged.extend(step.common.criterion.as_ref().filter(|_| self.judgements > judgements));
            // A skip would hide the criteria that have already failed.
            if let Some(Stop::Unsupported(why)) = &stop
                && score.values().any(Option::is_some)
            {
                ended = Some(Stop::Unreached(format!("unsupported: {why}")));
            }
            match (ended.clone().or(stop), &step.common.criterion) {
                (Some(stop), _) if stop.is_fatal() => {
                    return Err(stop.within(format_args!("steps/{position}")));
                }
                (stop, Some(criterion)) => {
                    let first = score.entry(criterion.clone()).or_default();
                    *first = first.take().or(stop);
                }
                (Some(Stop::Unmet(why)), None) => {
                    ended = Some(Stop::Unreached(format!("steps/{position}: {why}")))
                }
                (stop, None) => ended = stop,
            }
        }
        self.stop_host(score.values().any(Option::is_some))?;
        match score.iter().find(|(criterion, stop)| stop.is_none() && !judged.contains(criterion)) {
            Some((criterion, _)) => Err(Stop::error(format_args!(
                "the criterion {criterion:?} checks nothing: none of its steps could have failed"
            ))),
            None => Ok(score),
        }
    }

    fn take(&mut self, step: &Step) -> Try {
        let common = &step.common;
        self.steps_taken += 1;
        if interrupt::is_requested() {
            return Err(Stop::error(interrupt::REASON));
        } else if self.steps_taken > MOST_STEPS {
            return Err(Stop::error(format_args!("the play takes more than {MOST_STEPS} steps")));
        } else if common.criterion.is_some()
            && (self.depth > 0 || step.may_fail_freely() || common.if_offered.is_some())
        {
            return Err(Stop::error(
                "a `criterion` belongs on a case's own step, without `warning`, `give_up_ms` or `if_offered`",
            ));
        }
        if let Some(endpoint) = &common.if_offered
            && !self.is_offered(endpoint)?
        {
            self.note(format!("a step was left out, for want of the `{endpoint}` endpoint"));
            return Ok(());
        }
        let name = common.name.as_deref().map(|name| self.scope.text(name)).transpose()?;
        if let Some(name) = &name {
            // If the step fails, later ones must not judge an earlier result in its place.
            self.scope.unset(name);
        }
        let judgements = self.judgements;
        match (self.act(&step.action, name.as_deref()), &common.warning) {
            (Err(stop), Some(warning)) if !stop.is_fatal() => self.note(format!("warning: {warning}")),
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
            Action::Send(send) => self.send(send),
            Action::Close(close) => self.channel(&close.close).map(|channel| channel.close()),
            Action::Receive(receive) => self.receive(receive, name),
            Action::Quiet(quiet) => self.quiet(quiet),
            Action::Check(check) => self.check(check, name),
            Action::Poll(poll) => self.poll(poll),
            Action::Run(run) => self.run(run, name),
            Action::Play(_) => self.play_includes(),
        }
    }

    fn start(&mut self, start: &Start) -> Try {
        let config = self.scope.expand(&start.config)?;
        self.stop_host(false)?;
        let host = Host::start(self.player, &start.start, config)?;
        self.scope.set("endpoints", host.endpoints.clone());
        self.host = Some(host);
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
        let reply = host.ask(&operation, members)?;
        self.keep(name, json!({"content": reply, "at_ms": clock_ms()}));
        Ok(())
    }

    fn poll(&mut self, poll: &Poll) -> Try {
        let timeout = match poll.give_up_ms {
            Some(milliseconds) => self.player.scaled(milliseconds),
            None => self.player.timeout() + self.player.scaled(poll.extra_ms),
        };
        let deadline = Instant::now() + timeout;
        loop {
            match self.nested(&poll.poll) {
                Err(Stop::Unmet(_)) if Instant::now() < deadline => thread::sleep(POLL_INTERVAL),
                Err(Stop::Unmet(_)) if poll.give_up_ms.is_some() => return Ok(()),
                result => return result,
            }
        }
    }

    fn run(&mut self, run: &Run, name: Option<&str>) -> Try {
        let routine = self.scenario.routines.get(&run.run);
        let routine =
            routine.ok_or_else(|| Stop::error(format_args!("there is no routine {:?}", run.run)))?;
        let mut parameters = self.scope.parameters.clone();
        parameters.extend(name.map(|name| ("as".to_owned(), Arc::new(name.into()))));
        for (name, template) in &run.with {
            parameters.insert(name.clone(), self.scope.expand(template)?.into());
        }
        let outer = mem::replace(&mut self.scope.parameters, parameters);
        let defaults = routine.with.iter().try_for_each(|(name, template)| {
            if !self.scope.parameters.contains_key(name) {
                let value = self.scope.expand(template)?;
                self.scope.parameters.insert(name.clone(), value.into());
            }
            Ok(())
        });
        let result = defaults.and_then(|()| self.nested(&routine.steps));
        self.scope.parameters = outer;
        result
    }

    fn nested(&mut self, steps: &[Step]) -> Try {
        if self.depth == MOST_DEPTH {
            return Err(Stop::error(format_args!("routines and polls nest deeper than {MOST_DEPTH}")));
        } else if steps.is_empty() {
            return Err(Stop::error("a routine or a poll needs at least one step"));
        }
        self.depth += 1;
        let result = steps.iter().try_for_each(|step| self.take(step));
        self.depth -= 1;
        result
    }

    fn play_includes(&mut self) -> Try {
        if self.includes.is_empty() {
            return Err(Stop::error("there are no `includes` to play, and an included case has none"));
        }
        let (player, scenario, notes) = (self.player, self.scenario, &self.notes);
        let play = |case: &'a Included| {
            let score =
                Play::new(player, scenario, &[], notes.clone()).and_then(|play| play.score(&case.steps));
            let failure = |(criterion, stop): (String, Option<Stop>)| {
                Some(Stop::Unmet(format!("{criterion}: {}", stop?)))
            };
            let stop = score.map_or_else(Some, |score| score.into_iter().find_map(failure));
            stop.map(|stop| stop.within(&case.name))
        };
        let mut stops = Vec::new();
        parallel::in_order(self.includes, INCLUDED_AT_ONCE, play, |stop| stops.extend(stop));
        let failures: Vec<_> = stops.iter().filter(|stop| !stop.is_fatal()).map(Stop::to_string).collect();
        match stops.iter().find(|stop| matches!(stop, Stop::Error(_))) {
            Some(error) => Err(error.clone()),
            None if !failures.is_empty() => Err(Stop::Unmet(failures.join("\n"))),
            None => stops.pop().map_or(Ok(()), Err),
        }
    }

    fn keep(&mut self, name: Option<&str>, value: Value) {
        if let Some(name) = name {
            self.scope.set(name, value);
        }
    }

    fn note(&self, note: String) {
        self.notes.send(note).ok();
    }
}
