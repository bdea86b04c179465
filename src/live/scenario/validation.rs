//! Finding a scenario's mistakes before any step is taken.

use super::{Action, Poll, Quiet, Receive, Scenario, Step, transport};
use crate::live::{Binding, binding::one_of, pattern};

impl Scenario {
    /// Checks every step, before any is taken.
    pub fn validate(&self, binding: &Binding) -> Result<(), String> {
        one_of("role", &self.requires, binding.requirements())?;
        for (name, routine) in &self.routines {
            validate(binding, &format!("routines/{name}/steps"), &routine.steps)?;
        }
        validate(binding, "steps", &self.steps)?;
        self.includes
            .iter()
            .try_for_each(|case| validate(binding, &format!("{}: steps", case.name), &case.steps))
    }
}

pub(in crate::live) fn validate(binding: &Binding, place: &str, steps: &[Step]) -> Result<(), String> {
    steps.iter().enumerate().try_for_each(|(position, step)| {
        step.action.validate(binding).map_err(|why| format!("{place}/{position}: {why}"))
    })
}

impl Action {
    /// Refuses members that would have no effect, and mistakes that a passing play might never reach.
    fn validate(&self, binding: &Binding) -> Result<(), String> {
        let patterns = match self {
            Self::Start(start) => {
                return one_of("role", &start.start, binding.role_names());
            }
            Self::Call(call) if call.raw.is_some() && (call.body.is_some() || call.encoding.is_some()) => {
                return Err("`raw` takes the place of `body` and `encoding`".into());
            }
            Self::Transport(members) => return transport(binding, members).map(drop),
            Self::Receive(Receive { of: Some(_), within_ms: None, after_ms: None, .. }) => {
                return Err("`of` needs `within_ms` or `after_ms`".into());
            }
            Self::Poll(Poll { extra_ms: 1.., give_up_ms: Some(_), .. }) => {
                return Err("`extra_ms` has no effect beside `give_up_ms`".into());
            }
            Self::Poll(poll) => return validate(binding, "poll", &poll.poll),
            Self::Each(each) => return validate(binding, "steps", &each.steps),
            Self::Quiet(Quiet { for_ms: 0, .. }) => return Err("a `for_ms` of 0 checks nothing".into()),
            Self::Receive(receive) => receive.filter.iter().chain(&receive.matches).collect(),
            Self::Check(check) => check.filter.iter().chain([&check.matches]).collect(),
            Self::Stream(stream) => stream.ignore.iter().collect(),
            Self::Listen(listen) => {
                if let Some(protocol) = &listen.protocol {
                    one_of("protocol", protocol, binding.mock_protocols())?;
                }
                listen.routes.iter().map(|route| &route.when).collect()
            }
            _ => Vec::new(),
        };
        patterns.into_iter().try_for_each(|pattern| pattern::validate(binding, pattern))
    }
}
