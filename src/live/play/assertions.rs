//! The steps that judge what arrived, and when.

use std::{
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{POLL_INTERVAL, Play};
use crate::{
    base::interrupt,
    live::{
        evidence::{self, essence},
        inbox::clock_ms,
        pattern::{self, Mismatch},
        scenario::{Check, Quiet, Receive, Wait},
        stop::{Stop, Try, brief},
    },
};

impl Play<'_> {
    /// A late or wrong message is kept all the same, so that the criteria on its parts can be judged.
    pub(super) fn receive(&mut self, receive: &Receive, name: Option<&str>) -> Try {
        let channel = self.scope.text(&receive.receive)?;
        let trigger = receive.of.as_ref().map(|of| self.scope.get(of).cloned()).transpose()?;
        // From when a request left, and not from its reply, which an implementation could hold back.
        let since =
            trigger.as_ref().map_or(Some(clock_ms()), |of| of["sent_ms"].as_u64().or(of["at_ms"].as_u64()));
        let since = since.ok_or_else(|| Stop::error("`of` must name a request or a message"))?;
        let [earliest, latest] = [receive.after_ms, receive.within_ms]
            .map(|limit| limit.map(|milliseconds| self.player.scaled(milliseconds)));
        let cause = evidence::sent(trigger.as_ref().map_or_else(|| self.scope.get(&channel), Ok)?);
        let deadline = Instant::now() + self.timeout() + latest.max(earliest).unwrap_or_default();
        let message = self.next(&channel, receive.filter.as_ref(), deadline, &cause)?;
        self.keep(name, message.clone());
        let exchange = || [cause.clone(), evidence::received(&message)].concat();
        if let Some(pattern) = &receive.matches
            && let Some(mismatch) = pattern::mismatch(&self.scope, pattern, &message)?
        {
            return Err(self.unmet(&channel, mismatch, exchange()));
        }
        let delay =
            Duration::from_millis(message["at_ms"].as_u64().unwrap_or_default().saturating_sub(since));
        let wanted = match (earliest, latest) {
            (Some(limit), _) if delay < limit => format!("a message after at least {} ms", limit.as_millis()),
            (_, Some(limit)) if delay > limit => format!("a message within {} ms", limit.as_millis()),
            _ => return Ok(()),
        };
        Err(self.unmet(
            &channel,
            Mismatch::new(wanted, format!("it after {} ms", delay.as_millis())),
            exchange(),
        ))
    }

    fn next(
        &mut self,
        name: &str,
        filter: Option<&Value>,
        deadline: Instant,
        cause: &[String],
    ) -> Try<Value> {
        let channel = self.channel(name)?;
        let (inbox, mut position) = (channel.inbox.clone(), channel.next);
        let mut passed_over = Vec::new();
        while let Some(message) = inbox.wait(position, deadline)? {
            position += 1;
            if filter.map_or(Ok(true), |filter| pattern::matches(&self.scope, filter, &message))? {
                self.channel(name)?.next = position;
                return Ok(message);
            }
            passed_over.push(message);
        }
        let wanted = match filter {
            Some(filter) => format!("a message like {}", brief(&self.scope.expand(filter)?)),
            None => "a message".into(),
        };
        let got = if Instant::now() < deadline { "none before the channel closed" } else { "none in time" };
        let exchange = [cause, &evidence::received(&passed_over.into())].concat();
        Err(self.unmet(name, Mismatch::new(wanted, got.into()), exchange))
    }

    pub(super) fn quiet(&mut self, quiet: &Quiet) -> Try {
        let deadline = Instant::now() + self.player.scaled(quiet.for_ms);
        let name = self.scope.text(&quiet.quiet)?;
        let channel = self.channel(&name)?;
        match channel.inbox.wait(channel.next, deadline)? {
            Some(message) => {
                let mismatch = Mismatch::new("no message".into(), brief(&essence(&message)));
                Err(self.unmet(&name, mismatch, evidence::received(&message)))
            }
            None if Instant::now() < deadline => Err(Stop::Unmet(format!("{name}: it has closed already"))),
            None => Ok(()),
        }
    }

    pub(super) fn wait(&mut self, wait: &Wait) -> Try {
        let since = match &wait.of {
            Some(of) => self.scope.get(of)?["at_ms"].as_u64(),
            None => Some(clock_ms()),
        };
        let since = since.ok_or_else(|| Stop::error("`of` must name a message"))?;
        let passed = Duration::from_millis(clock_ms().saturating_sub(since));
        let end = Instant::now() + self.player.scaled(wait.wait_ms).saturating_sub(passed);
        while let Some(left) =
            end.checked_duration_since(Instant::now()).filter(|_| !interrupt::is_requested())
        {
            thread::sleep(left.min(POLL_INTERVAL));
        }
        Ok(())
    }

    pub(super) fn check(&mut self, check: &Check, name: Option<&str>) -> Try {
        let path = self.scope.text(&check.check)?;
        let root = path.split('.').next().unwrap_or_default();
        self.refresh(root)?;
        let found = self.scope.find(&path)?.cloned();
        let is_absent = found.is_none();
        let mut value = found.unwrap_or_default();
        if let (Some(filter), Value::Array(items)) = (&check.filter, &mut value) {
            let select =
                |item| pattern::matches(&self.scope, filter, &item).map(|is_kept| is_kept.then_some(item));
            *items = items.drain(..).map(select).filter_map(Result::transpose).collect::<Try<_>>()?;
        }
        let mismatch = if check.filter.is_some() && !value.is_array() {
            Some(Mismatch::new("a list".into(), brief(&value)))
        } else {
            pattern::mismatch(&self.scope, &check.matches, &value)?
        };
        let verdict = match mismatch {
            Some(mismatch) => {
                let whole = self.scope.get(root)?;
                // A list of messages is shown itself; anything else, by the message that it is part of.
                let shown = if evidence::is_message(&value[0]) { &value } else { whole };
                let exchange = [evidence::sent(whole), evidence::received(shown)];
                Err(self.unmet(&path, mismatch, exchange.concat()))
            }
            None if is_absent && pattern::only_denies(&check.matches) => Err(Stop::error(format_args!(
                "there is no `{path}`, so `$not` checks nothing; correct the path, or allow `null` with `$any`"
            ))),
            None => Ok(()),
        };
        self.keep(name, value);
        verdict
    }

    /// Brings up to date the variable that shows a channel's messages, or all that were received.
    fn refresh(&mut self, name: &str) -> Try {
        if name == "received" {
            self.scope.set(name, self.received.seen()?);
        } else if let Some(channel) = self.channels.get(name)
            && let Value::Object(mut variable) = self.scope.get(name)?.clone()
        {
            variable.insert("seen".into(), channel.inbox.seen()?);
            self.scope.set(name, variable.into());
        }
        Ok(())
    }

    /// The failure of a step, whose evidence is kept for its criterion.
    pub(super) fn unmet(&mut self, place: &str, mismatch: Mismatch, exchange: Vec<String>) -> Stop {
        let Mismatch { path, wanted, got } = mismatch;
        let heading =
            [format!("    at: {place}{path}"), format!("wanted: {wanted}"), format!("   got: {got}")];
        self.evidence = heading.into_iter().chain(exchange).collect();
        Stop::Unmet(format!("{place}{path}: expected {wanted}, got {got}"))
    }
}
