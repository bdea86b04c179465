//! The steps `let`, `decline`, `pace` and `reserve_port`.

use std::{
    collections::BTreeMap,
    future,
    net::{Ipv4Addr, TcpListener},
    num::NonZeroU16,
    thread,
    time::Instant,
};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{POLL_INTERVAL, Play, round};
use crate::live::{
    Stop, Transport, Try,
    lock::lock,
    pattern,
    scenario::{self, Step},
};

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

/// Keeps other plays from this port of 127.0.0.1 until the case ends, and needs it to be free.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct ReservePort {
    reserve_port: u16,
}

impl Transport for ReservePort {
    fn take(&self, play: &mut Play<'_>, _: Option<&str>) -> Try {
        let port = self.reserve_port;
        if play.player.running.is_some() {
            return Ok(());
        }
        let turn = lock(&format!("port-{port}"))?;
        // The runtime is dropped after the implementation has stopped.
        play.runtime.spawn(async move {
            let _turn = turn;
            future::pending::<()>().await;
        });
        // The last play's node may still be on its way out.
        let deadline = Instant::now() + play.player.scaled(1000);
        while let Err(error) = TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            if Instant::now() > deadline {
                return Err(Stop::error(format_args!("the case needs port {port} of 127.0.0.1: {error}")));
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }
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
