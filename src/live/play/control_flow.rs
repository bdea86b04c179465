//! The steps that repeat, group or end others, and `let`.

use std::{collections::BTreeMap, mem, num::NonZeroU16, sync::Arc, thread, time::Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{POLL_INTERVAL, Play};
use crate::live::{
    Stop, Transport, Try,
    evidence::essence,
    pattern,
    scenario::{self, Each, Poll, Run, Step},
    scope::as_text,
    stop::brief,
};

/// How deep routines and polls may nest.
const MOST_DEPTH: usize = 16;

impl Play<'_> {
    pub(super) fn poll(&mut self, poll: &Poll) -> Try {
        let timeout = match poll.give_up_ms {
            Some(milliseconds) => self.player.scaled(milliseconds),
            None => self.timeout() + self.player.scaled(poll.extra_ms),
        };
        let deadline = Instant::now() + timeout;
        loop {
            // The last round begins after the deadline, however long the one before it took.
            let is_last = Instant::now() >= deadline;
            match self.nested(&poll.poll) {
                Err(Stop::Unmet(_)) if !is_last => thread::sleep(POLL_INTERVAL),
                Err(Stop::Unmet(_)) if poll.give_up_ms.is_some() => return Ok(()),
                result => return result,
            }
        }
    }

    pub(super) fn each(&mut self, each: &Each, name: Option<&str>) -> Try {
        let (name, items) = self.items(each, name)?;
        items.into_iter().try_for_each(|item| {
            self.scope.set(name, item.clone());
            self.nested(&each.steps).map_err(|stop| {
                if !self.evidence.is_empty() {
                    self.evidence.insert(0, round(name, &item));
                }
                stop.within(round(name, &item))
            })
        })
    }

    /// The variable of an `each`, and its values.
    pub(super) fn items<'n>(&self, each: &Each, name: Option<&'n str>) -> Try<(&'n str, Vec<Value>)> {
        let name = name.ok_or_else(|| Stop::error("`each` needs `as`"))?;
        match self.scope.expand(&each.each)? {
            Value::Array(items) if !items.is_empty() && !each.steps.is_empty() => Ok((name, items)),
            // What is not written out comes from the implementation.
            other if each.each.is_string() && !each.steps.is_empty() => Err(Stop::Unmet(format!(
                "{}: expected a list with items, got {}",
                as_text(&each.each),
                brief(&other)
            ))),
            _ => Err(Stop::error("`each` needs at least one item and one step, or it checks nothing")),
        }
    }

    pub(super) fn run(&mut self, run: &Run, name: Option<&str>) -> Try {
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
}

/// Says which item of an `each` a step was taken with.
pub(super) fn round(name: &str, item: &Value) -> String {
    format!("with {name} = {}", brief(&essence(item)))
}

/// Gives this template's value the name in `as`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Let {
    #[serde(rename = "let")]
    template: Value,
}

impl Transport for Let {
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try {
        let name = name.ok_or_else(|| Stop::error("`let` needs `as`"))?;
        let value = play.scope.expand(&self.template)?;
        play.scope.set(name, value);
        Ok(())
    }
}

/// Ends the case as one that does not apply, for this reason, if the implementation declines what is optional.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Decline {
    decline: String,
    /// An endpoint that it declines by saying that it is unsupported.
    unless_offered: Option<String>,
    /// The path of a value that declines if it `matches`.
    #[serde(rename = "if")]
    path: Option<String>,
    matches: Option<Value>,
}

impl Transport for Decline {
    fn take(&self, play: &mut Play<'_>, _: Option<&str>) -> Try {
        let declines = match (&self.unless_offered, &self.path, &self.matches) {
            _ if play.has_failed => {
                return Err(Stop::error("`decline` would hide a criterion that has failed"));
            }
            (Some(endpoint), None, None) => !play.is_offered(endpoint)?,
            (None, Some(path), Some(pattern)) => {
                pattern::validate(&play.player.binding, pattern).map_err(Stop::Error)?;
                pattern::matches(&play.scope, pattern, play.scope.get(path)?)?
            }
            _ => return Err(Stop::error("`decline` needs either `unless_offered`, or `if` and `matches`")),
        };
        if declines { Err(Stop::Declined(self.decline.clone())) } else { Ok(()) }
    }
}

/// Like `each`, but on a schedule. A round that is late begins at once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Pace {
    pace: Value,
    per_second: NonZeroU16,
    /// Responses of each round, whose times are summed up in the variable `timings`.
    #[serde(default)]
    timed: Vec<String>,
    steps: Vec<Step>,
}

impl Transport for Pace {
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try {
        scenario::validate(&play.player.binding, "steps", &self.steps).map_err(Stop::Error)?;
        let items: Vec<Value> = play.scope.typed(&self.pace)?;
        let name = name
            .filter(|_| !items.is_empty())
            .ok_or_else(|| Stop::error("`pace` needs `as`, and an item"))?;
        play.scope.unset("timings");
        let mut times = BTreeMap::<_, Vec<u64>>::new();
        let mut due = Instant::now();
        for item in items {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            due += play.player.scaled(1000) / u32::from(self.per_second.get());
            let round = round(name, &item);
            play.scope.set(name, item);
            play.nested(&self.steps).map_err(|stop| stop.within(round))?;
            for timed in &self.timed {
                let elapsed = play.scope.get(timed)?["elapsed_ms"].as_u64();
                times
                    .entry(timed)
                    .or_default()
                    .push(elapsed.ok_or_else(|| Stop::error("`timed` must name responses"))?);
            }
        }
        play.scope.set("timings", times.into_iter().map(|(timed, times)| (timed, summary(times))).collect());
        Ok(())
    }
}

/// Percentiles by nearest rank, of at least one time.
fn summary(mut times: Vec<u64>) -> Value {
    times.sort_unstable();
    let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    let mean = times.iter().sum::<u64>() as f64 / times.len() as f64;
    json!({"count": times.len(), "mean_ms": mean, "p50_ms": percentile(50), "p99_ms": percentile(99), "max_ms": percentile(100)})
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_99th_percentile_forgives_one_time_in_a_hundred() {
        let with_slow = |slow: usize| super::summary([vec![500; slow], vec![1; 1000 - slow]].concat());
        assert_eq!((&with_slow(10)["p99_ms"], &with_slow(11)["p99_ms"]), (&1.into(), &500.into()));
        assert_eq!(with_slow(500)["mean_ms"], 250.5);
    }
}
