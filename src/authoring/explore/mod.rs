//! Differential testing, seeded by vectors and knowing no protocol.
//!
//! A disagreement is shrunk as soon as it is met, so that stopping at any time loses nothing.

mod cause;
mod findings;
mod shrink;
mod simpler;
mod towards_seed;
mod trial;

use std::collections::HashSet;

use indexmap::IndexMap;

use self::{
    cause::Cause,
    trial::{Dispute, Trial},
};
pub(crate) use self::{
    findings::{Finding, Findings},
    trial::{Group, Objection},
};
use super::{
    search::{Panel, Purpose, Replies, Search, Settings, Totals, Use, Vector},
    vary::{Candidate, Response, change::pattern, hash},
};
use crate::{base::interrupt, cases::Case, model::Difference, run::Project};

/// Disputes that a finding may explain get so many tries for shrinking, and then one for every four others.
const FREE_TRIES: usize = 1000;

#[derive(Default)]
pub(crate) struct Exploration {
    pub findings: Findings,
    /// Seeds on which the implementations differ.
    pub differing_seeds: usize,
    /// Crashes and time-outs that did not come again when the input was sent alone, by message.
    pub unrepeatable: IndexMap<String, usize>,
    /// For each implementation's known failures: its position, with the id and with the operation and input.
    accepted: HashSet<(usize, String)>,
    /// Tries that went into shrinking what proved to be no news.
    wasted: usize,
    disputed_seeds: Vec<(usize, Dispute)>,
}

pub(crate) fn explore<'a>(
    project: &'a Project,
    cases: &[Case<'a>],
    panel: Panel,
    settings: Settings,
    progress: &dyn Fn(&Totals, &Exploration),
) -> (Totals, Exploration) {
    let (mut search, mut exploration) = (Search::new(project, panel, settings), Exploration::default());
    // Known failures have no part in the search, so that it goes as it did before they were accepted.
    let mut seeds = cases.to_vec();
    seeds.retain(|case| exploration.is_seed(&mut search, *case));
    search.run(&seeds, &mut exploration, progress);
    (search.totals, exploration)
}

impl Exploration {
    fn is_seed<'a>(&mut self, search: &mut Search<'a>, case: Case<'a>) -> bool {
        let members = &search.panel.members;
        let failing: Vec<_> =
            (0..members.len()).filter(|side| !members[*side].entries_for(case).is_empty()).collect();
        let reason = match (failing.first(), members.iter().find(|tested| tested.excludes(case))) {
            (Some(side), _) => format!("a known failure of `{}`", members[*side].name),
            (None, Some(tested)) => format!("excluded for `{}`", tested.name),
            (None, None) => return true,
        };
        search.leave_out(reason);
        if let Some(seed) = search.seed(case) {
            let keys = [seed.name.to_owned(), format!("{} {}", seed.operation, seed.input)];
            self.accepted.extend(failing.iter().flat_map(|side| keys.clone().map(|key| (*side, key))));
        }
        false
    }

    /// Whether each implementation that differs, or else the one that they differ from, lists `key`.
    fn is_accepted(&self, dispute: &Dispute, key: &str) -> bool {
        let lists = |side: usize| self.accepted.contains(&(side, key.to_owned()));
        lists(dispute.witness) || dispute.objections.iter().all(|(side, _)| lists(*side))
    }

    fn record(
        &mut self,
        search: &Search<'_>,
        seed: usize,
        dispute: Dispute,
        cause: Option<Cause>,
        is_accepted: bool,
    ) {
        let seed = &search.seeds[seed];
        let group = dispute.group(search, seed.operation);
        let id = match &cause {
            Some(Cause { places, content }) => {
                findings::id(&group, places.iter().chain(content).map(String::as_str))
            }
            None => findings::id(&group, [seed.input.as_str()]),
        };
        let request = format!("{} {}", seed.operation, dispute.input);
        let is_accepted =
            is_accepted || self.is_accepted(&dispute, &id) || self.is_accepted(&dispute, &request);
        let vector = Vector {
            id,
            description: seed.describe(&dispute.input),
            operation: seed.operation.to_owned(),
            input: dispute.input.clone(),
            expected: search.relevance[seed.operation].expectation(&dispute.output, &seed.comparison),
            comparison: seed.comparison.clone().into_owned(),
        };
        self.findings.add(group, Finding { vector, dispute, is_accepted, cause });
    }

    /// Shrinks and records a dispute, if it may be news.
    fn look_into(
        &mut self,
        search: &mut Search<'_>,
        operation: &str,
        candidate: &Candidate,
        dispute: Dispute,
    ) {
        let seed = search.generator.seed_of(operation, candidate);
        let cause = |search: &Search<'_>, dispute: &Dispute| {
            let mut cause =
                Cause::of(&search.generator.operations[operation], &search.seeds[seed].input, &dispute.input);
            // Restarts are too slow to shrink a text far, so what is left of it says little.
            cause.content.retain(|_| !dispute.was_costly);
            cause
        };
        let group = dispute.group(search, operation);
        if self.findings.may_explain(&group, &cause(search, &dispute)) {
            let places =
                candidate.changes.iter().fold(0, |key, change| hash(key, pattern(&change.pointer).bytes()));
            let edit = candidate.text_edit().map_or(places, |(context, _)| context);
            let is_affordable = !dispute.was_costly && self.wasted <= FREE_TRIES + search.totals.tries / 4;
            if !is_affordable || !self.findings.is_due(&group, edit) {
                return;
            }
        }
        if !self.findings.has_room(&group) || !self.repeats(search, seed, &dispute) {
            return;
        }
        let is_accepted = self.is_accepted(&dispute, &format!("{operation} {}", dispute.input));
        let count = |findings: &Findings| findings.groups.values().map(Vec::len).sum::<usize>();
        let (before, (smallest, tries)) = (count(&self.findings), shrink::shrink(search, seed, dispute));
        let cause = cause(search, &smallest);
        // What the end of the search cut short would have another id than it has in full.
        if search.is_out_of_time() && self.findings.may_explain(&smallest.group(search, operation), &cause) {
            return;
        }
        self.record(search, seed, smallest, Some(cause), is_accepted);
        self.wasted += if count(&self.findings) > before { 0 } else { tries };
    }

    /// Whether a crash or time-out is the input's own doing.
    fn repeats(&mut self, search: &mut Search<'_>, seed: usize, dispute: &Dispute) -> bool {
        if !dispute.was_costly {
            return true;
        }
        let replies = search.panel.ask(&[search.seeds[seed].request(dispute.input.clone())]);
        if replies[0].was_costly || interrupt::is_requested() {
            return true;
        }
        for (_, objection) in &dispute.objections {
            if let Objection::NoAnswer(message) = objection {
                *self.unrepeatable.entry(message.clone()).or_default() += 1;
            }
        }
        false
    }
}

impl<'a> Purpose<'a> for Exploration {
    fn take_up(&mut self, search: &mut Search<'a>, replies: Vec<(usize, Replies)>) -> Vec<Use> {
        for (seed, Replies { answers, .. }) in &replies {
            let seed = &search.seeds[*seed];
            let compared = answers
                .iter()
                .skip(1)
                .flat_map(|other| trial::differences(search, seed, &seed.input, [&answers[0], other]));
            let differences: Vec<_> = compared.collect();
            search.relevance.entry(seed.operation).or_default().observe(&seed.expected, &differences);
        }
        let mut judge = |(position, replies): (usize, Replies)| {
            let seed = &search.seeds[position];
            let dispute = match trial::judge(search, seed, &seed.input, &replies) {
                Trial::Dropped(why) => return Use::None(why),
                Trial::Agreed(output) => return Use::Agreed(output),
                Trial::Disputed(dispute) => dispute,
            };
            // Where the answers differ even in shape, every variation would only say so again.
            let is_partial =
                |difference: &Difference| difference.expected.is_some() && difference.actual.is_some();
            let is_usable = dispute.differences().all(is_partial)
                && dispute
                    .objections
                    .iter()
                    .all(|(_, objection)| matches!(objection, Objection::Differences(_)));
            let used = if is_usable { Use::Disputed(dispute.output.clone()) } else { Use::Lend };
            search.seeds[position].excused.extend(trial::excused(&dispute));
            self.differing_seeds += usize::from(dispute.differences().next().is_some());
            self.disputed_seeds.push((position, dispute));
            used
        };
        replies.into_iter().map(&mut judge).collect()
    }

    /// Groups depend on the form of all the seeds' outputs, which the generator has now.
    fn begin(&mut self, search: &mut Search<'a>) {
        for (seed, dispute) in std::mem::take(&mut self.disputed_seeds) {
            if self.findings.has_room(&dispute.group(search, search.seeds[seed].operation)) {
                self.record(search, seed, dispute, None, false);
            }
        }
    }

    fn learn(&mut self, search: &mut Search<'a>, operation: &'a str, candidate: Candidate, replies: Replies) {
        let seed = &search.seeds[search.generator.seed_of(operation, &candidate)];
        let trial = trial::judge(search, seed, &candidate.input, &replies);
        let response = match &trial {
            _ if replies.was_costly => Response::Costly,
            Trial::Dropped(_) => Response::Refused,
            Trial::Agreed(output) => Response::Output(output),
            Trial::Disputed(_) => Response::Disputed,
        };
        search.generator.operations[operation].note(&candidate, response);
        match trial {
            Trial::Dropped(_) => search.totals.dropped += 1,
            Trial::Agreed(_) => {}
            Trial::Disputed(dispute) => self.look_into(search, operation, &candidate, dispute),
        }
    }
}
