//! Keeping the score of a case's criteria, and making an answer of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::mpsc,
};

use serde_json::json;

use super::{Play, control_flow::round};
use crate::{
    base::parallel,
    json,
    live::{
        ScenarioPlayer, Stop, Try,
        scenario::{Included, Scenario, Step},
    },
    model::{Answer, Caveat, CaveatKind, Evidence, Outcome},
};

const MET: &str = "met";
/// How many included cases are played at once.
const INCLUDED_AT_ONCE: usize = 4;

#[derive(Clone)]
struct Failure {
    stop: Stop,
    evidence: Vec<String>,
}

#[derive(Default)]
struct Score {
    /// Each criterion, with the first thing that went wrong with it.
    criteria: BTreeMap<String, Option<Failure>>,
    /// The criteria that had a step which could have failed.
    judged: BTreeSet<String>,
    /// Why no more steps are taken.
    ended: Option<Failure>,
    /// The items of the `each` steps under way.
    rounds: Vec<String>,
}

pub(in crate::live) fn answer(player: &ScenarioPlayer, scenario: &Scenario) -> Try<Answer> {
    let (sender, receiver) = mpsc::channel();
    let score = Play::new(player, scenario, &scenario.includes, sender)?.score(&scenario.steps)?;
    let stated =
        [(CaveatKind::Binding, &scenario.binding), (CaveatKind::SelfReported, &scenario.self_reported)];
    let stated = stated
        .into_iter()
        .flat_map(|(kind, texts)| texts.iter().map(move |text| Caveat { kind, text: text.clone() }));
    let caveats: Vec<_> = stated.chain(receiver.try_iter().collect::<BTreeSet<_>>()).collect();
    let has_failed = score.criteria.values().any(Option::is_some);
    let notes = caveats.iter().filter_map(|Caveat { kind, text }| match kind {
        CaveatKind::Warning => Some(format!("warning: {text}")),
        CaveatKind::LeftOut | CaveatKind::Declined => Some(text.clone()),
        // These are the same in every run, and help only to understand a failure.
        CaveatKind::Binding | CaveatKind::SelfReported => has_failed.then(|| format!("binding: {text}")),
    });
    let notes = notes.collect();
    let (mut output, mut evidence) = (json!({}), Vec::new());
    for (criterion, failure) in score.criteria {
        output[&criterion] = failure.as_ref().map_or(MET.into(), |failure| failure.stop.to_string()).into();
        evidence.extend(
            failure.map(|failure| Evidence { pointer: json::below("", &criterion), lines: failure.evidence }),
        );
    }
    Ok(Answer { notes, caveats, evidence, ..Outcome::Output(output.to_string()).into() })
}

impl<'a> Play<'a> {
    /// After a criterion fails the play goes on, so that the others are judged. Any other failure ends it.
    fn score(mut self, steps: &[Step]) -> Try<Score> {
        if !ends_with_criterion(steps) {
            return Err(Stop::error("the last step needs a `criterion`, or its failure would go unseen"));
        }
        let mut score = Score::default();
        self.take_own(steps, "steps", &mut score)?;
        self.stop_host(self.has_failed)?;
        if let Some(why) = self.mock_error.get() {
            return Err(Stop::error(format_args!("a mock could not answer: {why}")));
        }
        let mut met = score.criteria.iter().filter(|(_, failure)| failure.is_none()).map(|(name, _)| name);
        if let Some(criterion) = met.find(|criterion| !score.judged.contains(*criterion)) {
            return Err(Stop::error(format_args!(
                "the criterion {criterion:?} checks nothing: none of its steps could have failed"
            )));
        } else if !self.has_started && !self.has_failed {
            return Err(Stop::error("the scenario never starts the implementation, so it checks nothing"));
        }
        Ok(score)
    }

    /// Takes the steps that may have criteria.
    fn take_own(&mut self, steps: &[Step], within: &str, score: &mut Score) -> Try {
        for (position, step) in steps.iter().enumerate() {
            let place = format!("{within}/{position}");
            let judgements = self.judgements;
            let stop = match (step.own_loop(), score.ended.is_some()) {
                (Some(each), has_ended) => {
                    let inner = format!("{place}/steps");
                    if !has_ended {
                        match self.items(each, step.common.name.as_deref()) {
                            Ok((name, items)) => items.into_iter().try_for_each(|item| {
                                score.rounds.push(round(name, &item));
                                self.scope.set(name, item);
                                self.take_own(&each.steps, &inner, score).map(|()| drop(score.rounds.pop()))
                            })?,
                            Err(stop) => self.record(stop, None, &place, score)?,
                        }
                    }
                    if score.ended.is_some() {
                        self.take_own(&each.steps, &inner, score)?;
                    }
                    continue;
                }
                (None, false) => self.take(step).err(),
                (None, true) => None,
            };
            let criterion = step.common.criterion.as_ref();
            score.judged.extend(criterion.filter(|_| self.judgements > judgements).cloned());
            if let Some(stop) = stop {
                self.record(stop, criterion, &place, score)?;
            }
            if let Some(first) =
                criterion.map(|criterion| score.criteria.entry(criterion.clone()).or_default())
                && let (None, Some(ended)) = (&first, &mut score.ended)
            {
                // Only the first criterion that is cut off shows the exchange.
                let brief = vec![ended.stop.to_string()];
                *first = Some(Failure {
                    stop: ended.stop.clone(),
                    evidence: mem::replace(&mut ended.evidence, brief),
                });
            }
        }
        Ok(())
    }

    /// Notes a step's failure: as that of its criterion, or else as the end of the play.
    fn record(&mut self, stop: Stop, criterion: Option<&String>, place: &str, score: &mut Score) -> Try {
        let mut evidence = mem::take(&mut self.evidence);
        if evidence.is_empty() {
            evidence.push(stop.to_string());
        }
        evidence.splice(..0, score.rounds.iter().cloned());
        let stop = score.rounds.iter().rev().fold(stop, Stop::within);
        match (stop, criterion) {
            // A skip would hide the criteria that have already failed.
            (Stop::Unsupported(why), _) if self.has_failed => {
                let stop = Stop::Unreached(format!("unsupported: {why}"));
                score.ended = Some(Failure { evidence: vec![stop.to_string()], stop });
            }
            (stop, _) if stop.is_fatal() => return Err(stop.within(place)),
            (stop, Some(criterion)) => {
                score
                    .criteria
                    .entry(criterion.clone())
                    .or_default()
                    .get_or_insert(Failure { stop, evidence });
            }
            (Stop::Unmet(why), None) => {
                evidence.insert(0, format!("not reached: {place} failed"));
                score.ended = Some(Failure { stop: Stop::Unreached(format!("{place}: {why}")), evidence });
            }
            (stop, None) => score.ended = Some(Failure { stop, evidence }),
        }
        self.has_failed = true;
        Ok(())
    }

    pub(super) fn play_includes(&mut self) -> Try {
        if self.includes.is_empty() {
            return Err(Stop::error("there are no `includes` to play, and an included case has none"));
        }
        let (player, scenario, caveats) = (self.player, self.scenario, &self.caveats);
        let play = |case: &'a Included| {
            let score =
                Play::new(player, scenario, &[], caveats.clone()).and_then(|play| play.score(&case.steps));
            let (criterion, failure) = match score {
                Ok(score) => score.criteria.into_iter().find_map(|(name, failure)| Some((name, failure?)))?,
                Err(stop) => return Some(Failure { stop: stop.within(&case.name), evidence: Vec::new() }),
            };
            let place = format!("{}: {criterion}", case.name);
            let stop = Stop::Unmet(format!("{place}: {}", failure.stop));
            let indented = failure.evidence.iter().map(|line| format!("  {line}"));
            Some(Failure { stop, evidence: [place].into_iter().chain(indented).collect() })
        };
        let mut failures = Vec::new();
        let at_once = if player.running.is_some() { 1 } else { INCLUDED_AT_ONCE };
        parallel::in_order(self.includes, at_once, play, |failure| failures.extend(failure));
        let (mut fatal, unmet): (Vec<_>, Vec<_>) =
            failures.into_iter().partition(|failure| failure.stop.is_fatal());
        self.has_started = true;
        match fatal.iter().find(|failure| matches!(failure.stop, Stop::Error(_))) {
            Some(error) => Err(error.stop.clone()),
            None if unmet.is_empty() => fatal.pop().map_or(Ok(()), |failure| Err(failure.stop)),
            None => {
                self.evidence = unmet.iter().flat_map(|failure| failure.evidence.clone()).collect();
                Err(Stop::Unmet(
                    unmet.iter().map(|failure| failure.stop.to_string()).collect::<Vec<_>>().join("; "),
                ))
            }
        }
    }
}

fn ends_with_criterion(steps: &[Step]) -> bool {
    steps.last().is_some_and(|step| {
        step.common.criterion.is_some()
            || step.own_loop().is_some_and(|each| ends_with_criterion(&each.steps))
    })
}
