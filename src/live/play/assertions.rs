//! The steps that judge what arrived.

use std::time::Instant;

use serde_json::Value;

use super::{Play, RECEIVED, SENT};
use crate::live::{
    inbox::clock_ms,
    pattern::{self, Mismatch},
    scenario::{Check, Quiet, Receive},
    stop::{Stop, Try, brief},
};

impl Play<'_> {
    /// A late or wrong message is kept all the same, so that the criteria on its parts can be judged.
    pub(super) fn receive(&mut self, receive: &Receive, name: Option<&str>) -> Try {
        let since = match &receive.of {
            Some(message) => self.scope.get(message)?["at_ms"].as_u64(),
            None => Some(clock_ms()),
        };
        let since = since.ok_or_else(|| Stop::error("`of` must name a message"))?;
        let limit = receive.within_ms.map(|milliseconds| self.player.scaled(milliseconds));
        let message =
            self.next(receive, Instant::now() + self.player.timeout() + limit.unwrap_or_default())?;
        self.keep(name, message.clone());
        if let Some(pattern) = &receive.matches {
            self.judge(&receive.receive, pattern, &message, &message)?;
        }
        let delay = message["at_ms"].as_u64().unwrap_or_default().saturating_sub(since);
        match limit {
            Some(limit) if u128::from(delay) > limit.as_millis() => Err(Stop::Unmet(format!(
                "{}: the message came after {delay} ms, and the limit is {} ms",
                receive.receive,
                limit.as_millis()
            ))),
            _ => Ok(()),
        }
    }

    fn next(&mut self, receive: &Receive, deadline: Instant) -> Try<Value> {
        let channel = self.channel(&receive.receive)?;
        let (inbox, mut position) = (channel.inbox.clone(), channel.next);
        let mut passed_over = Vec::new();
        while let Some(message) = inbox.wait(position, deadline)? {
            position += 1;
            if receive
                .filter
                .as_ref()
                .map_or(Ok(true), |filter| pattern::matches(&self.scope, filter, &message))?
            {
                self.channel(&receive.receive)?.next = position;
                return Ok(message);
            }
            passed_over.push(essence(&message));
        }
        let why = if Instant::now() < deadline { "before it closed" } else { "in time" };
        Err(Stop::Unmet(match &receive.filter {
            None => format!("{}: no message came {why}", receive.receive),
            Some(filter) => format!(
                "{}: no message like {} came {why}, only {}",
                receive.receive,
                brief(&self.scope.expand(filter)?),
                brief(&Value::from(passed_over))
            ),
        }))
    }

    pub(super) fn quiet(&mut self, quiet: &Quiet) -> Try {
        let deadline = Instant::now() + self.player.scaled(quiet.for_ms);
        let channel = self.channel(&quiet.quiet)?;
        match channel.inbox.wait(channel.next, deadline)? {
            Some(message) => Err(Stop::Unmet(format!(
                "{}: expected no message, got {}",
                quiet.quiet,
                brief(&essence(&message))
            ))),
            None if Instant::now() < deadline => {
                Err(Stop::Unmet(format!("{}: it has closed already", quiet.quiet)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn check(&mut self, check: &Check, name: Option<&str>) -> Try {
        let path = self.scope.text(&check.check)?;
        let root = path.split('.').next().unwrap_or_default();
        self.refresh(root)?;
        let mut value = self.scope.get(&path)?.clone();
        if let Some(filter) = &check.filter {
            let Value::Array(items) = value else {
                return Err(Stop::Unmet(format!("{path}: expected a list, got {}", brief(&value))));
            };
            let select =
                |item| pattern::matches(&self.scope, filter, &item).map(|is_kept| is_kept.then_some(item));
            value = items.into_iter().map(select).filter_map(Result::transpose).collect::<Try<_>>()?;
        }
        let verdict = self.judge(&path, &check.matches, &value, self.scope.get(root)?);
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

    /// Matches `value`, and on failure shows the `message` that it is part of.
    fn judge(&self, place: &str, pattern: &Value, value: &Value, message: &Value) -> Try {
        let Some(Mismatch { path, difference }) = pattern::mismatch(&self.scope, pattern, value)? else {
            return Ok(());
        };
        let mut why = format!("{place}{path}: {difference}");
        if let Some(request) = message["request"].as_str() {
            why += &format!("\n{SENT} {}", brief(&request));
        }
        if message["at_ms"].is_u64() {
            why += &format!("\n{RECEIVED} {}", brief(&essence(message)));
        }
        Err(Stop::Unmet(why))
    }
}

/// A message without what would only lengthen a failure.
fn essence(message: &Value) -> Value {
    let mut message = message.clone();
    if let Value::Object(members) = &mut message {
        let is_repeated = members.contains_key("body");
        members.retain(|name, value| match name.as_str() {
            "at_ms" | "number" | "headers" | "request" | "server_sent" => false,
            "content" => !is_repeated,
            _ => !value.is_null(),
        });
    }
    message
}
